//! Which contacts are surface contacts.

use fastrand::Rng;
use tangency::glam::{DVec3, Quat, Vec3};
use tangency::{
    Body, ContactKind, ContactQuery, Contacts, Engine, Error, Filter, Particles, PeriodicBox, Sampler,
    UpdatePolicy,
};

use crate::oracle::{on_segment, on_triangle, wide};
use crate::shapes::{Chain, FIXED, Shape, askew, noise, rows};
use crate::support::{cramped_gpu, engines};

fn surface() -> ContactQuery {
    ContactQuery::new().surface(true)
}

/// The CPU's contacts, which the GPU's must equal.
#[track_caller]
fn on_both(bodies: &[Body<'_>], query: &ContactQuery) -> Contacts {
    let [cpu, gpu] = engines().map(|engine| {
        let mut scene = engine.scene();
        bodies.iter().for_each(|body| _ = scene.add(body.clone()).unwrap());
        scene.contacts(query).unwrap()
    });
    assert!(rows(&cpu) == rows(&gpu), "{} against {} contacts", cpu.len(), gpu.len());
    cpu
}

/// Two slopes that meet along x = 0.5, each bent up by half the angle.
fn crease(angle: f32) -> Shape {
    Shape::sheet(8).map(|at| at.with_z((at.x - 0.5).abs() * (angle / 2.0).tan()))
}

#[test]
fn a_grain_has_two_contacts_in_a_crease_and_one_on_a_ridge_or_in_a_flat_one() {
    for (angle, query, count) in [
        (1.5, surface(), 2),
        (0.012, surface(), 2),
        (0.008, surface(), 1),
        (0.2, surface().crease_angle(0.25), 1),
        (0.2, surface().crease_angle(0.15), 2),
        (-0.008, surface(), 1),
        (-1.5, surface(), 1),
    ] {
        let floor = crease(angle);
        // Over vertices, and between them.
        for y in [0.5, 0.4375, 0.41] {
            let grain = [[0.5, y, 0.15]];
            let contacts = on_both(
                &[Particles::new(&grain).radius(0.2).into(), floor.mesh().filter(FIXED).into()],
                &query,
            );
            assert_eq!(contacts.len(), count, "{angle} at {y}");
        }
    }
}

#[test]
fn a_sheet_on_a_floor_has_a_contact_for_each_vertex() {
    for (rotation, shift) in
        [(Quat::IDENTITY, 0.0), (Quat::IDENTITY, 0.013), (askew(), 0.0), (askew(), 0.021)]
    {
        let floor = Shape::sheet(16).map(|at| rotation * at);
        let sheet = Shape::sheet(8).map(|at| rotation * (at * 0.5 + Vec3::new(0.25 + shift, 0.25, 0.05)));
        // The sheet is thicker than its edges are long, and yet does not meet itself.
        let contacts =
            on_both(&[sheet.mesh().radius(0.07).into(), floor.mesh().filter(FIXED).into()], &surface());
        assert!(
            contacts.iter().all(|contact| contact.kind() == ContactKind::VertexFace
                && contact.a().body() != contact.b().body())
        );
        let of_sheet = contacts.iter().filter(|contact| contact.a().body().index() == 0);
        assert!(of_sheet.map(|contact| contact.a().index()).eq(0..81));
    }
}

#[test]
fn a_strand_rests_on_its_vertices_and_on_ridges() {
    let floor = Shape::sheet(16).map(|at| askew() * at);
    let strand = Chain::straight(askew() * Vec3::new(0.1, 0.2, 0.05), askew() * Vec3::new(0.9, 0.7, 0.05), 5);
    let contacts =
        on_both(&[strand.strands().radius(0.06).into(), floor.mesh().filter(FIXED).into()], &surface());
    assert!(
        contacts
            .iter()
            .map(|contact| (contact.kind(), contact.a().index()))
            .eq((0..6).map(|vertex| (ContactKind::VertexFace, vertex)))
    );

    let roof = crease(-1.0);
    for y in [0.5, 0.5001, 0.47] {
        let rod = Chain::straight(Vec3::new(-1.0, y - 0.3, 0.05), Vec3::new(2.0, y + 0.3, 0.05), 1);
        let contacts =
            on_both(&[rod.strands().radius(0.2).into(), roof.mesh().filter(FIXED).into()], &surface());
        assert_eq!(contacts.len(), 1, "at {y}");
        assert!((contacts.get(0).unwrap().gap().unwrap() + 0.15).abs() < 1e-4);
    }
}

#[test]
fn a_rod_does_not_pass_through_a_finely_divided_cylinder() {
    // Each edge bends by a fifth of the crease angle.
    let arc = Shape::sheet(100)
        .map(|at| Vec3::new((0.2 * (at.x - 0.5)).sin(), at.y, (0.2 * (at.x - 0.5)).cos() - 1.0));
    let rod = Chain::straight(Vec3::new(-1.0, 0.403, 0.01), Vec3::new(1.0, 0.503, 0.01), 1);
    let contacts =
        on_both(&[rod.strands().radius(0.011).into(), arc.mesh().filter(FIXED).into()], &surface());
    assert!(contacts.iter().any(|contact| contact.gap().unwrap() < -0.000_99));
}

#[test]
fn strands_that_cross_have_one_contact_and_strands_side_by_side_have_many() {
    let along = Chain::straight(Vec3::ZERO, Vec3::X, 8);
    for step in 0..40 {
        let [x, y] = [0.3 + step as f32 * 0.0125, step as f32 * 0.025];
        let across = Chain::straight(Vec3::new(x, y - 1.25, 0.1), Vec3::new(x, y + 0.75, 0.1), 8);
        let grain = [[x, -0.1, -0.3]];
        let bodies = [
            along.strands().radius(0.15).into(),
            across.strands().radius(0.15).into(),
            Particles::new(&grain).radius(0.2).into(),
        ];
        let kinds: Vec<_> = on_both(&bodies, &surface()).keys().iter().map(|key| key.kind()).collect();
        assert_eq!(kinds, [ContactKind::VertexEdge, ContactKind::EdgeEdge], "step {step}");
    }
    for shift in [0.0, 0.04] {
        let beside = Chain::straight(Vec3::new(shift, 0.1, 0.0), Vec3::new(1.0 + shift, 0.1, 0.0), 8);
        let contacts =
            on_both(&[along.strands().radius(0.15).into(), beside.strands().radius(0.15).into()], &surface());
        assert!(
            contacts.len() >= 8 && contacts.iter().all(|contact| (contact.gap().unwrap() + 0.2).abs() < 1e-5)
        );
    }
}

/// A triangle is kept unless a nearer one, or a lower one that is as near, shares a part of it that is near its closest point.
fn keeps_vertex(shape: &Shape, point: DVec3, face: usize, slope: f64) -> bool {
    let closest = |face: usize| on_triangle(point, shape.corners(face).map(wide));
    let (own, distance) = (closest(face), closest(face).distance(point));
    !(0..shape.triangles.len()).filter(|&other| other != face).any(|other| {
        let shared =
            shape.triangles[face].into_iter().filter(|vertex| shape.triangles[other].contains(vertex));
        let shared: Vec<_> = shared.map(|vertex| wide(shape.vertices[vertex as usize])).collect();
        let adjoins = || {
            on_segment(own, [shared[0], shared[shared.len() - 1]]).distance(own) <= slope * distance + 1e-12
        };
        let excess = || closest(other).distance(point) - distance;
        !shared.is_empty()
            && adjoins()
            && if closest(other).distance(own) < 1e-12 { other < face } else { excess() < 0.0 }
    })
}

/// Two edges of one mesh are kept if they are closest inside both, and each is a ridge as the other sees it.
fn keeps_edges(shape: &Shape, edges: [[u32; 2]; 2], slope: f64) -> bool {
    let position = |vertex: u32| wide(shape.vertices[vertex as usize]);
    let [[a0, a1], [b0, b1]] = edges.map(|edge| edge.map(position));
    let (u, v, w) = (a1 - a0, b1 - b0, a0 - b0);
    let determinant = u.dot(u) * v.dot(v) - u.dot(v).powi(2);
    let along = [u.dot(v) * v.dot(w) - v.dot(v) * u.dot(w), u.dot(u) * v.dot(w) - u.dot(v) * u.dot(w)]
        .map(|along| along / determinant);
    let towards_b = (b0 + v * along[1] - a0 - u * along[0]).normalize();
    let is_ridge = |edge: [u32; 2], towards: DVec3, length: f64| {
        let faces = shape.triangles.iter().filter(|face| edge.iter().all(|end| face.contains(end)));
        let apexes = faces.flatten().filter(|vertex| !edge.contains(vertex));
        let wings: Vec<_> = apexes
            .map(|&apex| {
                (position(apex) - position(edge[0])).reject_from(position(edge[1]) - position(edge[0]))
            })
            .collect();
        let rises =
            wings.iter().map(|wing| wing.normalize().dot(towards) * (length / wing.length()).max(1.0));
        let is_flat =
            wings.len() == 2 && wings[0].dot(wings[1]) < 0.0 && rises.clone().all(|rise| rise.abs() <= slope);
        rises.clone().all(|rise| rise <= slope) && !is_flat
    };
    u.normalize().cross(v.normalize()).length() > slope
        && along.iter().all(|along| (0.0..1.0).contains(along))
        && is_ridge(edges[0], towards_b, v.length())
        && is_ridge(edges[1], -towards_b, u.length())
}

/// Two rough sheets, one above the other.
fn layers(random: &mut Rng, roughness: f32) -> Shape {
    let mut rough = |cells: u32, height: f32| {
        Shape::sheet(cells).map(|at| {
            askew() * (at.with_z(height) + noise(random) * Vec3::new(0.4, 0.4, roughness) / cells as f32)
        })
    };
    let (lower, upper) = (rough(9, 0.0), rough(7, 0.06));
    lower.and(&upper).shuffled(random)
}

#[test]
fn random_meshes_have_the_contacts_of_a_brute_force_oracle() {
    let (mut random, mut counts) = (Rng::with_seed(17), [0; 4]);
    for (roughness, angle) in [(0.003, 0.01), (0.02, 0.01), (0.3, 0.01), (1.0, 1e-6), (0.1, 0.3), (0.5, 0.3)]
    {
        let shape = layers(&mut random, roughness);
        let grains: Vec<[f32; 3]> = (0..300)
            .map(|_| {
                (askew() * (noise(&mut random) * Vec3::new(0.6, 0.6, 0.1) + 0.5 * Vec3::ONE.with_z(0.0)))
                    .into()
            })
            .collect();
        let (bodies, query) =
            ([shape.mesh().into(), Particles::new(&grains).into()], ContactQuery::new().margin(0.15));
        let (all, slope) = (on_both(&bodies, &query), f64::from(angle / 2.0).tan());
        let is_kept = |contact: &tangency::Contact| match (contact.a().vertices(), contact.b().vertices()) {
            (&[vertex], [_, _, _]) => {
                let points = if contact.a().body().index() == 0 { &shape.vertices } else { &grains };
                keeps_vertex(&shape, wide(points[vertex as usize]), contact.b().index() as usize, slope)
            }
            (&[a0, a1], &[b0, b1]) => keeps_edges(&shape, [[a0, a1], [b0, b1]], slope),
            _ => true,
        };
        let expected: Vec<_> =
            all.iter().zip(rows(&all)).filter(|(contact, _)| is_kept(contact)).map(|(_, row)| row).collect();
        assert!(rows(&on_both(&bodies, &query.crease_angle(angle))) == expected, "{roughness}, {angle}");
        expected.iter().for_each(|row| counts[row[0] as usize] += 1);
    }
    assert!(
        counts[ContactKind::VertexFace as usize] > 3000 && counts[ContactKind::EdgeEdge as usize] > 50,
        "{counts:?}"
    );
}

#[test]
fn the_nearest_contact_between_two_bodies_is_never_lost() {
    let mut random = Rng::with_seed(5);
    for case in 0..60 {
        let roughness = [0.0, 0.002, 0.05][case % 3];
        let mut ball = |rings| Shape::sphere(rings).map(|at| askew() * (at + noise(&mut random) * roughness));
        let (first, second) = (ball(12), ball(3 + case as u32 % 7));
        let away = noise(&mut random).normalize();
        let second = second.map(|at| at + away * 2.2);
        let [beside, other] = [away.any_orthonormal_vector(), away.cross(away.any_orthonormal_vector())];
        let mut chain =
            |height: f32, along: Vec3| {
                Chain::new((-3..=3).map(|at| {
                    away * height + along * (at as f32 + 0.3) * 0.4 + noise(&mut random) * roughness
                }))
            };
        let (rod, crossing) = (chain(1.1, beside), chain(1.3, beside.lerp(other, case as f32 / 60.0)));
        let pairs: [[Body<'_>; 2]; 3] = [
            [first.mesh().into(), second.mesh().into()],
            [first.mesh().into(), rod.strands().into()],
            [rod.strands().into(), crossing.strands().into()],
        ];
        for [a, b] in pairs {
            let (bodies, query) = (
                [a.filter(FIXED), b.filter(tangency::Filter::new().self_collision(false))],
                ContactQuery::new().margin(0.6),
            );
            let least = |query: &ContactQuery| {
                on_both(&bodies, query).iter().filter_map(|contact| contact.gap()).fold(9.0, f32::min)
            };
            let (all, kept) = (least(&query), least(&query.clone().surface(true)));
            assert!(all < 9.0 && kept <= all + 0.005, "case {case}: {kept} for {all}");
        }
    }
}

#[test]
fn degenerate_meshes_fans_and_exact_ties_are_alike_on_both_backends() {
    let mut random = Rng::with_seed(8);
    for scale in [1e-20, 1.0, 1e12] {
        // On so coarse a lattice most features coincide, touch or have no size.
        let mut point = || (noise(&mut random) * 2.0).round() * scale;
        let vertices: Vec<[f32; 3]> = (0..40).map(|_| point().into()).collect();
        let (grains, chain): (Vec<[f32; 3]>, _) =
            ((0..60).map(|_| point().into()).collect(), Chain::new((0..30).map(|_| point())));
        let soup = Shape { vertices, triangles: (0..70).map(|_| [0; 3].map(|_| random.u32(..40))).collect() };
        let bodies = [soup.mesh().into(), Particles::new(&grains).into(), chain.strands().into()];
        assert!(on_both(&bodies, &surface().margin(1.5 * scale)).len() > 200);
    }
    let rim = (0..5000).map(|at| Quat::from_rotation_z(at as f32 * std::f32::consts::TAU / 5000.0) * Vec3::X);
    let fan = Shape {
        vertices: [Vec3::ZERO].into_iter().chain(rim).map(Into::into).collect(),
        triangles: (1..=5000).map(|at| [0, at, at % 5000 + 1]).collect(),
    };
    for grain in [[0.0, 0.0, 0.1], [0.01, 0.02, 0.1], [-0.5, 0.1, 0.1]] {
        assert_eq!(
            on_both(
                &[Particles::new(&[grain]).radius(0.2).into(), fan.mesh().filter(FIXED).into()],
                &surface()
            )
            .len(),
            1
        );
    }
}

#[test]
fn cached_and_paged_queries_equal_a_fresh_scene() {
    let mut random = Rng::with_seed(2);
    let lower = Shape::sheet(32).map(|at| at * 0.64 + noise(&mut random) * 0.004);
    let (shape, query) =
        (lower.map(|at| at.with_z(0.015 - at.z) + 0.005).and(&lower), surface().margin(0.03));
    for (engine, has_room) in
        engines().map(|engine| (engine, true)).into_iter().chain([(cramped_gpu(), false)])
    {
        let (mut scene, mut fresh, mut reused) = (engine.scene(), Engine::cpu().scene(), 0);
        fresh.set_update_policy(UpdatePolicy::Rebuild);
        scene.set_skin(0.004).unwrap();
        let small = Shape::sheet(14).map(|at| at * 0.28).and(&Shape::sheet(14).map(|at| at * 0.28 + 0.009));
        for mut moved in [small, shape.clone()] {
            let ids = [&mut scene, &mut fresh].map(|scene| scene.add(moved.mesh()).unwrap());
            for step in 0..3 {
                moved = moved.map(|at| at + noise(&mut random) * 2e-4);
                moved.vertices[step][2] += 0.01;
                let found = [(&mut scene, ids[0]), (&mut fresh, ids[1])].map(|(scene, id)| {
                    scene.set_positions(id, &moved.vertices).unwrap();
                    scene.contacts(&query).unwrap()
                });
                assert!(
                    rows(&found[0]) == rows(&found[1]) && !found[0].is_empty(),
                    "{engine:?}, step {step}"
                );
                reused += found[0].stats().pairs_reused();
            }
            scene.remove(ids[0]).and(fresh.remove(ids[1])).unwrap();
        }
        assert_eq!(reused > 0, has_room, "{engine:?}");

        let grains: Vec<[f32; 3]> = (0..14_000)
            .map(|_| (noise(&mut random) * Vec3::new(0.3, 0.3, 0.02) + Vec3::new(0.32, 0.32, 0.0)).into())
            .collect();
        let found = [&mut scene, &mut fresh].map(|scene| {
            scene.add(Particles::new(&grains).filter(Filter::new().self_collision(false))).unwrap();
            scene.add(Shape::sheet(16).mesh().filter(FIXED)).unwrap();
            scene.contacts(&query).unwrap()
        });
        assert!(rows(&found[0]) == rows(&found[1]) && found[0].len() >= grains.len(), "{engine:?}");
    }
}

#[test]
fn a_disabled_or_masked_triangle_leaves_a_rim() {
    let (floor, grain) = (Shape::sheet(4), [[0.5, 0.5, 0.1]]);
    for engine in engines() {
        for is_masked in [false, true] {
            let mut scene = engine.scene();
            scene.add(Particles::new(&grain).radius(0.22)).unwrap();
            let body = scene.add(floor.mesh().filter(FIXED)).unwrap();
            let masks: Vec<_> = (0..25).map(|vertex| u32::from(vertex != 12)).collect();
            if is_masked {
                scene.set_vertex_layers(body, &[], &masks)
            } else {
                scene.set_enabled(body, &[12], false)
            }
            .unwrap();
            // The two diagonal sides of the hole are nearest.
            assert_eq!(scene.contacts(&surface()).unwrap().len(), 2, "{engine:?}");
        }
    }
}

#[test]
fn a_wall_in_a_periodic_cell_gives_one_contact_at_any_image() {
    let floor = Shape::sheet(10);
    let grains: Vec<_> = (0..50)
        .map(|at| [at as f32 - 20.0 + 0.2 + at as f32 * 0.012, 3.3 + (at % 5) as f32 * 0.1, 0.02])
        .collect();
    for engine in engines() {
        let mut scene = engine.scene();
        scene.set_periodic_box(Some(PeriodicBox::new([0.0; 3], [1.0; 3]).axes([true, true, false]))).unwrap();
        scene
            .add(Particles::new(&grains).radius(0.12).filter(tangency::Filter::new().self_collision(false)))
            .unwrap();
        scene.add(floor.mesh().filter(FIXED)).unwrap();
        assert!(
            scene.contacts(&surface()).unwrap().iter().map(|contact| contact.a().index()).eq(0..50),
            "{engine:?}"
        );
    }
}

#[test]
fn bad_options_are_refused() {
    let mut scene = Engine::cpu().scene();
    for angle in [0.0, -1.0, 1.5, f32::NAN] {
        assert!(matches!(
            scene.contacts(&surface().crease_angle(angle)),
            Err(Error::InvalidOption { option: "crease angle", .. })
        ));
    }
    assert!(matches!(scene.contacts(&surface().bounds_only(true)), Err(Error::Unsupported { .. })));
    assert!(matches!(scene.sample(&surface(), &mut Sampler::new(9)), Err(Error::Unsupported { .. })));
}
