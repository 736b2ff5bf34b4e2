//! Random poses, coordinates and neighbours.

use std::f32::consts::TAU;

use fastrand::Rng;
use tangency::glam::Vec3;
use tangency::{
    BodyId, Boxes, Cast, ContactQuery, CrossingQuery, Detection, Engine, Filter, HitQuery, Hits, Mesh,
    OrientedBox, Particles, Pose, Probe, RigidMotion, Scene, SpeculativeQuery, Strands, SweepQuery, Tracker,
};

use super::twins::{EDGE, Twins, any_pose, assert_same, hemmed_sheet, is_lazy, placed, sheet, signed};
use crate::shapes::{Shape, noise};
use crate::support::{cramped_gpu, engines};

type Call<'a, T> = &'a dyn Fn(&mut Scene) -> tangency::Result<T>;

const APART: Filter = Filter::new().self_collision(false);

/// The sheet among a few of every other kind of body, which are drawn anew around its vertices.
struct Crowd {
    twins: Twins,
    random: Rng,
    sheet: BodyId,
    others: [BodyId; 3],
    boxes: BodyId,
}

impl Crowd {
    fn new(engine: &Engine, shape: &Shape, filter: Filter, seed: u64) -> Self {
        let (mut twins, points) = (Twins::new(engine), [[0.0; 3]; 12]);
        // The last two vertices have no triangle: one has a segment, and the other nothing.
        let (vertices, count) = (
            [&shape.vertices[..], &[[0.0, 0.0, 0.2], [0.1, 0.0, 0.2]]].concat(),
            shape.vertices.len() as u32,
        );
        let segments = [[count / 2, count], [0, 1]];
        let grains = twins.add(Particles::new(&points).radius(0.7 * EDGE), Filter::new());
        let sheet =
            twins.add(Mesh::new(&vertices, &shape.triangles).segments(&segments).radius(0.02 * EDGE), filter);
        let strands = twins.add(
            Strands::new(&points, &[[0, 1], [1, 2], [3, 4], [6, 7], [9, 10]]).radius(0.1 * EDGE),
            Filter::new(),
        );
        let scraps =
            twins.add(Mesh::new(&points, &[[0, 1, 2], [3, 4, 5], [6, 7, 8], [9, 10, 11]]), Filter::new());
        let boxes = twins.add(Boxes::new(&[OrientedBox::new([0.0; 3], [EDGE; 3])]), Filter::new());
        Self { twins, random: Rng::with_seed(seed), sheet, others: [grains, strands, scraps], boxes }
    }

    /// Returns the points that they lie around.
    fn scatter(&mut self) -> Vec<Vec3> {
        let vertices: Vec<_> = self.twins.explicit.body(self.sheet).unwrap().positions().collect();
        let random = &mut self.random;
        let places = [
            vertices.len() - 1,
            vertices.len() - 2,
            random.usize(..vertices.len()),
            random.usize(..vertices.len()),
        ];
        let centres = places.map(|place| Vec3::from(vertices[place]));
        for body in self.others {
            let from: Vec<_> =
                (0..12).map(|at| (centres[at / 3] + noise(random) * 2.0 * EDGE).into()).collect();
            let to: Vec<_> =
                from.iter().map(|&at| (Vec3::from(at) + noise(random) * 2.0 * EDGE).into()).collect();
            self.twins.both(|scene| scene.set_motion(body, &from, &to));
        }
        let pose = Pose::at(centres[2].to_array()).rotation([(); 4].map(|()| signed(random)));
        let (boxes, shift) = (self.boxes, (noise(random) * EDGE).to_array());
        self.twins.both(|scene| scene.set_rigid_motion(boxes, RigidMotion::new(pose, shift, [0.0; 3])));
        centres.into()
    }

    fn assert_pairs_agree(&mut self) {
        let near = ContactQuery::new().margin(0.4 * EDGE);
        let sweep = SweepQuery::new().margin(0.1 * EDGE);
        let found = [
            self.twins.ask(|scene| scene.contacts(&near)),
            self.twins.ask(|scene| scene.contacts(&near.clone().surface(true))),
            self.twins.ask(|scene| scene.contacts(&near.clone().merged(true).shifts(true))),
            self.twins.ask(|scene| scene.crossings(&CrossingQuery::new())),
            self.twins.ask(|scene| scene.sweep(&sweep)),
            self.twins.ask(|scene| scene.speculative_contacts(&SpeculativeQuery::new())),
        ];
        assert!(found.iter().all(|found| {
            found.iter().any(|pair| [pair.a(), pair.b()].iter().any(|own| own.body() == self.sheet))
        }));
        let [ours, theirs] =
            [&mut self.twins.lazy, &mut self.twins.explicit].map(|scene| scene.safe_step(&sweep).unwrap());
        assert_eq!(ours.fraction(), theirs.fraction());
    }

    /// Whether the next query of contacts is answered without the whole sheet.
    fn is_lazy(&mut self) -> bool {
        is_lazy(self.twins.ask(|scene| scene.contacts(&ContactQuery::new().margin(0.4 * EDGE))).stats())
    }

    fn assert_hits_agree(&mut self, centres: &[Vec3]) {
        let random = &mut self.random;
        let (mut casts, mut probes) = (Vec::new(), Vec::new());
        for &centre in centres {
            let [back, aside] = [noise(random) * 30.0, noise(random) * EDGE];
            let (start, along) = (centre + back, (-back).into());
            casts.extend([
                Cast::ray(start.into(), along),
                Cast::ray((centre + Vec3::Z).into(), [0.0, 0.0, -1.0]).reach(1.001),
                Cast::sphere(start.into(), EDGE, along),
                Cast::capsule([start.into(), (start + aside).into()], 0.3 * EDGE, along),
            ]);
            let block = OrientedBox::new(centre.into(), [EDGE, 0.1 * EDGE, 2.0 * EDGE])
                .rotation([1.0, 2.0, 3.0, 4.0]);
            probes.extend([
                Probe::sphere((centre + aside).into(), EDGE).reach(EDGE),
                Probe::oriented_box(block).reach(0.0),
            ]);
        }
        let points: Vec<_> = probes.iter().copied().step_by(2).collect();
        let queries: [Call<'_, Hits>; 5] = [
            &|scene| scene.cast(&casts, &HitQuery::first()),
            &|scene| scene.cast(&casts, &HitQuery::all()),
            &|scene| scene.overlaps(&probes, &HitQuery::all()),
            &|scene| scene.closest_points(&probes),
            &|scene| scene.nearest_features(&points, 5),
        ];
        for (number, query) in queries.into_iter().enumerate() {
            let [ours, theirs] =
                [&mut self.twins.lazy, &mut self.twins.explicit].map(|scene| query(scene).unwrap());
            assert!(!ours.is_empty() && ours.iter().eq(&theirs), "query {number}");
            assert!(number > 0 || is_lazy(ours.stats()));
        }
    }
}

#[test]
fn a_posed_body_has_the_contacts_sweeps_and_hits_of_its_vertices() {
    for (engine, filter) in
        engines().iter().flat_map(|engine| [(engine, APART), (engine, Filter::new().fixed(true))])
    {
        let mut crowd = Crowd::new(engine, &sheet(), filter, 1);
        for distance in [0.0, 1.0, 30.0, 1000.0] {
            let (pose, shift) = (any_pose(&mut crowd.random, distance), noise(&mut crowd.random) * EDGE);
            crowd.twins.shift(crowd.sheet, pose, shift.as_dvec3().into());
            let centres = crowd.scatter();
            assert!(crowd.is_lazy());
            crowd.assert_pairs_agree();
            crowd.twins.set_pose(crowd.sheet, pose);
            crowd.assert_hits_agree(&centres);
        }
    }
}

#[test]
fn so_has_a_modal_body() {
    for engine in engines() {
        let mut crowd = Crowd::new(&engine, &sheet(), APART, 2);
        crowd.twins.set_modes(crowd.sheet, 5);
        // At small strains, nodes and vertices make do with an ancestor's displacements.
        for (distance, size) in [(0.0, 0.1), (1.0, 0.01), (1.0, 0.002), (300.0, 0.1)] {
            let from = [(); 5].map(|()| size * signed(&mut crowd.random));
            let to = from.map(|at| at + 0.1 * size * signed(&mut crowd.random));
            let pose = any_pose(&mut crowd.random, distance);
            let end = RigidMotion::new(pose, [0.01, 0.0, 0.0], [0.0, 0.01, 0.0]).pose_at(1.0);
            crowd.twins.set_modal_motion(crowd.sheet, (&from, pose), (&to, end));
            let [ours, theirs] =
                [&crowd.twins.lazy, &crowd.twins.explicit].map(|scene| scene.body(crowd.sheet).unwrap());
            assert!(ours.positions().eq(theirs.positions()));
            let centres = crowd.scatter();
            assert!(crowd.is_lazy());
            crowd.assert_pairs_agree();
            crowd.twins.set_modal_motion(crowd.sheet, (&from, pose), (&from, pose));
            crowd.assert_hits_agree(&centres);
        }
    }
}

#[test]
fn so_has_a_body_under_the_hybrid_update_which_only_the_cpu_uses() {
    for engine in engines() {
        let (mut crowd, mut were_lazy) = (Crowd::new(&engine, &sheet(), APART, 3), Vec::new());
        let (sheet, rest) = (crowd.sheet, crowd.twins.positions(crowd.sheet, (&[], Pose::default())));
        let modes = super::twins::modes(&rest, 2);
        for step in 0..16 {
            let [from, to] = [step, step + 1]
                .map(|at| placed(&rest, &modes, &[0.01 * f64::from(at), 0.1], Pose::default()));
            crowd.twins.both(|scene| scene.set_motion(sheet, &from, &to));
            let centres = crowd.scatter();
            were_lazy.push(crowd.is_lazy());
            if step >= 13 && were_lazy[step as usize] {
                crowd.assert_hits_agree(&centres);
                crowd.twins.both(|scene| scene.set_motion(sheet, &from, &to));
                crowd.assert_pairs_agree();
            }
        }
        assert!(!were_lazy[0] && were_lazy[13..] == [engine.wgpu().is_none(); 3], "{were_lazy:?}");
    }
}

#[test]
fn a_rigid_body_has_its_pairs_with_itself_at_every_pose_and_speed() {
    for engine in engines() {
        let mut crowd = Crowd::new(&engine, &hemmed_sheet(), Filter::new().rings(1), 4);
        for (distance, speed) in [(0.0, 0.0), (1.0, 1.0), (100.0, 4.0)] {
            let (pose, shift) =
                (any_pose(&mut crowd.random, distance), noise(&mut crowd.random) * speed * EDGE);
            crowd.twins.shift(crowd.sheet, pose, shift.as_dvec3().into());
            crowd.scatter();
            crowd.assert_pairs_agree();
            crowd.twins.shift(crowd.sheet, any_pose(&mut crowd.random, distance), [0.0; 3]);
            assert!(crowd.is_lazy());
            let crossings = crowd.twins.ask(|scene| scene.crossings(&CrossingQuery::new()));
            assert!(crossings.iter().any(|pair| [pair.a().body(), pair.b().body()] == [crowd.sheet; 2]));
        }
    }
}

#[test]
fn a_region_holds_for_a_rigid_bodys_pairs_with_itself() {
    for engine in engines() {
        let (mut twins, near) = (Twins::new(&engine), ContactQuery::new().margin(0.4 * EDGE));
        let body = twins.add(hemmed_sheet().mesh(), Filter::new());
        twins.set_pose(body, Pose::at([0.1; 3]));
        let all = twins.ask(|scene| scene.contacts(&near)).len();
        twins.set_pose(body, Pose::default());
        let some = twins.ask(|scene| scene.contacts(&near.clone().region([0.0; 3], [2.0; 3]))).len();
        assert!(0 < some && some < all);
        assert!(!twins.lazy.any_contact(&near.region([5.0; 3], [6.0; 3])).unwrap());
    }
}

#[test]
fn a_long_shaft_is_thickened_by_its_radius_and_not_by_its_length() {
    let (along, radius) = (Vec3::ONE.normalize(), 0.05);
    let (across, up) = along.any_orthonormal_pair();
    let around = |turn: f32| across * (TAU * turn).cos() + up * (TAU * turn).sin();
    let shaft = Shape::sheet(40).map(|at| around(at.x) * radius + along * (8.0 * at.y - 4.0));
    let hits = [-radius / 400.0, radius / 350.0].map(|clearance| {
        let mut scene = Engine::cpu().scene();
        let body = scene.add(shaft.mesh().filter(APART)).unwrap();
        let grain = around(0.01) * (2.0 * radius + clearance);
        scene.add(Particles::new(&[grain.into()]).radius(radius)).unwrap();
        scene
            .set_rigid_motion(body, RigidMotion::new(Pose::default(), [0.0; 3], along.as_dvec3().into()))
            .unwrap();
        !scene.sweep(&SweepQuery::new()).unwrap().is_empty()
    });
    assert_eq!(hits, [true, false]);
}

#[test]
fn rounding_alone_brings_a_rigid_bodys_layers_in_and_out_of_the_margin() {
    let flat = sheet().map(|at| at.with_z(0.0));
    let layers = flat
        .map(|at| Vec3::new(at.x * 0.2, at.y * 0.2, 0.0))
        .and(&flat.map(|at| Vec3::new(0.2 * at.x + 0.39, 0.2 * at.y, 0.001)));
    for engine in engines() {
        let (mut twins, mut random, mut counts) = (Twins::new(&engine), Rng::with_seed(5), Vec::new());
        let body = twins.add(layers.mesh(), Filter::new());
        for distance in [0.0, 0.1, 20.0, 20.0] {
            twins.set_pose(body, any_pose(&mut random, distance));
            counts.push(twins.ask(|scene| scene.contacts(&ContactQuery::new().margin(0.000_999_99))).len());
        }
        assert!(counts[2] > 100 && counts[2] != counts[3], "{counts:?}");
    }
}

#[test]
fn candidates_that_fill_several_pages_give_the_same_pairs() {
    let flat = Shape::sheet(32);
    let layers = flat.clone().and(&flat.map(|at| at + Vec3::new(0.003, 0.002, 0.001)));
    let (mut twins, edge) =
        (Twins::new(&cramped_gpu()), Vec3::from(flat.vertices[0]).distance(flat.vertices[1].into()));
    let body = twins.add(layers.mesh(), Filter::new());
    for angle in [0.3, 0.6] {
        twins.set_pose(body, Pose::default().axis_angle([1.0, 2.0, 3.0], angle));
        let found = twins.ask(|scene| scene.contacts(&ContactQuery::new().margin(0.2 * edge)));
        assert!(found.stats().pages() > 1 && (angle == 0.3 || found.stats().features_rebuilt() == 0));
    }
}

#[test]
fn two_posed_bodies_meet_as_their_vertices_do() {
    for engine in engines() {
        let (mut twins, mut random) = (Twins::new(&engine), Rng::with_seed(6));
        let bodies = [(); 2].map(|()| twins.add(sheet().mesh(), APART));
        twins.set_modes(bodies[1], 2);
        for _ in 0..4 {
            let (pose, coordinates) = (any_pose(&mut random, 0.4), [0.1 * signed(&mut random), 0.05]);
            twins.shift(bodies[0], any_pose(&mut random, 0.4), [0.0, 0.0, 0.005]);
            twins.set_modal_motion(bodies[1], (&coordinates, pose), (&[coordinates[0], 0.052], pose));
            let found = twins.ask(|scene| scene.crossings(&CrossingQuery::new()));
            assert!(!found.is_empty() && is_lazy(found.stats()));
            twins.ask(|scene| scene.sweep(&SweepQuery::new()));
            twins.ask(|scene| scene.contacts(&ContactQuery::new().margin(0.2 * EDGE).bounds_only(true)));
        }
    }
}

#[test]
fn a_rotating_body_is_swept_as_if_it_had_been_placed_whole() {
    for engine in engines() {
        let mut crowd = Crowd::new(&engine, &sheet(), APART, 7);
        let (sheet, grains) = (crowd.sheet, crowd.others[0]);
        crowd.twins.both(|scene| scene.set_filter(grains, Filter::new().detection(Detection::Speculative)));
        for angle in [0.01, 0.06, -0.03] {
            let motion =
                RigidMotion::new(any_pose(&mut crowd.random, 2.0), [0.0, 0.01, 0.0], [angle, 0.0, angle]);
            crowd.twins.both(|scene| scene.set_rigid_motion(sheet, motion));
            crowd.scatter();
            // It needs every vertex.
            crowd.twins.explicit.closest_points(&[Probe::point([0.0; 3])]).unwrap();
            let query = SweepQuery::new().max_turn(0.05);
            let [ours, theirs] =
                [&mut crowd.twins.lazy, &mut crowd.twins.explicit].map(|scene| scene.sweep(&query).unwrap());
            assert_same(&ours, &theirs);
            assert!(
                ours.len() > 20 && 4 * ours.stats().features_rebuilt() < theirs.stats().features_rebuilt()
            );
        }
    }
}

#[test]
fn filters_and_edits_reach_a_lazy_body() {
    for engine in engines() {
        let shape = hemmed_sheet();
        let mut crowd = Crowd::new(&engine, &shape, Filter::new(), 8);
        let (sheet, [grains, strands, _], count) = (crowd.sheet, crowd.others, shape.vertices.len() as u32);
        let layers: Vec<_> = (0..count + 2).map(|vertex| 1 + u32::from(vertex % 7 == 0)).collect();
        let edits: [Call<'_, ()>; 9] = [
            &|_| Ok(()),
            &|scene| scene.set_vertex_layers(sheet, &layers, &vec![1; layers.len()]),
            &|scene| scene.set_excluded_pairs(grains, sheet, &[[0, count + 1], [1, count + 1], [4, count]]),
            &|scene| scene.set_radius(sheet, 0.1 * EDGE),
            &|scene| scene.set_filter(sheet, Filter::new().rings(2)),
            &|scene| {
                scene.set_excluded_pairs(
                    sheet,
                    sheet,
                    &(0..count - 5).map(|at| [at, at + 5]).collect::<Vec<_>>(),
                )
            },
            &|scene| scene.set_triangles(sheet, &shape.triangles[100..]),
            &|scene| scene.set_enabled(strands, &[0, 3], false),
            &|scene| scene.set_enabled(sheet, &[count - 3, count / 3], false),
        ];
        for edit in edits {
            crowd.twins.set_pose(sheet, any_pose(&mut crowd.random, 1.0));
            crowd.twins.both(edit);
            crowd.scatter();
            crowd.twins.ask(|scene| scene.contacts(&ContactQuery::new().margin(0.4 * EDGE)));
        }
    }
}

#[test]
fn what_needs_every_vertex_sees_the_last_pose() {
    for engine in engines() {
        let mut crowd = Crowd::new(&engine, &sheet(), APART, 9);
        let (query, mut tracker) = (ContactQuery::new().margin(EDGE), Tracker::new());
        let pose = any_pose(&mut crowd.random, 1.0);
        crowd.twins.set_pose(crowd.sheet, pose);
        crowd.scatter();
        let (gone, boxes) = (crowd.others[0], crowd.boxes);
        crowd.twins.both(|scene| scene.remove(gone).and_then(|()| scene.remove(boxes)));
        let [ours, theirs] = [&mut crowd.twins.lazy, &mut crowd.twins.explicit].map(|scene| {
            let contacts = scene.contacts(&query).unwrap();
            let bounds = scene.displacement_bounds(&contacts).unwrap();
            let limited = scene.limit_motion(&SweepQuery::new()).unwrap();
            assert_eq!(scene.displacement_bounds(&contacts).unwrap(), bounds);
            (bounds, limited.fractions(crowd.others[1]).unwrap().to_vec())
        });
        assert!(ours == theirs);

        let scene = &mut crowd.twins.lazy;
        assert!(scene.events(&query, &mut tracker).unwrap().began().len() > 0);
        scene.set_pose(crowd.sheet, pose).unwrap();
        assert_eq!(scene.events(&query, &mut tracker).unwrap().stats().nodes_visited(), 0);
        let rest = crowd.twins.positions(crowd.sheet, (&[], pose));
        let scene = &mut crowd.twins.lazy;
        scene.set_pose(crowd.sheet, Pose::at([50.0; 3])).unwrap();
        assert!(scene.events(&query, &mut tracker).unwrap().ended().len() > 0);
        // These are what the arrays still hold.
        scene.set_positions(crowd.sheet, &rest).unwrap();
        assert!(scene.events(&query, &mut tracker).unwrap().began().len() > 0);
    }
}

#[test]
fn a_started_query_keeps_the_pose_that_it_was_started_at() {
    for engine in engines() {
        let (mut crowd, query) =
            (Crowd::new(&engine, &hemmed_sheet(), Filter::new(), 10), ContactQuery::new().margin(0.4 * EDGE));
        let frames = [(); 3].map(|()| {
            crowd.twins.set_pose(crowd.sheet, any_pose(&mut crowd.random, 1.0));
            crowd.scatter();
            (crowd.twins.lazy.start_contacts(&query), crowd.twins.explicit.contacts(&query).unwrap())
        });
        frames.into_iter().for_each(|(ours, theirs)| assert_same(&ours.wait().unwrap(), &theirs));
    }
}
