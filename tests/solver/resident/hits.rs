//! Rays and closest points from a buffer.

use bytemuck::{Pod, Zeroable};
use fastrand::Rng;
use tangency::glam::Vec3;
use tangency::{
    Boxes, CONTACTS_WGSL, Cast, Element, Error, Filter, HITS_WGSL, HitQuery, Hits, OrientedBox, Particles,
    Probe, ResidentHits, ResidentStatus, Scene, Stats, wgpu,
};

use super::{positions, scene_with};
use crate::caller::{buffer, dispatch, download, encoder, kernel};
use crate::shapes::{Chain, Shape, askew, noise};
use crate::support::GPU;

const DECODER: &str = "
struct Row { point: vec3<f32>, distance: f32, normal: vec3<f32>, is_hit: u32, weights: vec3<f32>, is_borderline: u32, feature: vec2<u32> }
@group(0) @binding(0) var<storage> status: TangencyStatus;
@group(0) @binding(1) var<storage> hits: array<TangencyHit>;
@group(0) @binding(2) var<storage, read_write> rows: array<Row>;

@compute @workgroup_size(TANGENCY_WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let index = tangency_index(group, lane);
    if index < status.count {
        let hit = hits[index];
        rows[index] = Row(
            tangency_hit_point(hit), hit.distance, tangency_hit_normal(hit), u32(tangency_is_hit(hit)),
            tangency_hit_weights(hit), u32(tangency_hit_is_borderline(hit)), tangency_hit_feature(hit),
        );
    }
}";

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Row {
    point: [f32; 3],
    distance: f32,
    normal: [f32; 3],
    is_hit: u32,
    weights: [f32; 3],
    is_borderline: u32,
    feature: [u32; 4],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Ray {
    origin: [f32; 3],
    reach: f32,
    direction: [f32; 3],
    mask: u32,
}

type Record<'a> =
    &'a dyn Fn(&mut Scene, &mut wgpu::CommandEncoder, &mut ResidentHits) -> tangency::Result<Stats>;

fn frame(scene: &mut Scene, hits: &mut ResidentHits, record: Record<'_>) -> (Stats, ResidentStatus) {
    let mut commands = encoder();
    let stats = record(scene, &mut commands, hits).unwrap();
    GPU.queue.submit([commands.finish()]);
    (stats, hits.start_status().wait().unwrap())
}

/// What a kernel sees of a steady frame.
fn seen(scene: &mut Scene, hits: &mut ResidentHits, record: Record<'_>) -> Vec<Row> {
    for _ in 0..6 {
        let (_, status) = frame(scene, hits, record);
        if !hits.make_room(&status).unwrap() {
            break;
        }
    }
    frame(scene, hits, record);
    let (stats, status) = frame(scene, hits, record);
    assert_eq!(
        (stats.device_waits(), stats.buffers_allocated(), status.is_complete()),
        (0, 0, true),
        "{status:?}"
    );
    let (mut commands, rows) = (encoder(), buffer(&vec![Row::zeroed(); status.needed() as usize]));
    dispatch(
        &mut commands,
        &kernel(&[CONTACTS_WGSL, HITS_WGSL, DECODER]),
        &[hits.status(), hits.hits(), &rows],
    );
    GPU.queue.submit([commands.finish()]);
    download(&rows)
}

#[track_caller]
fn assert_hits(scene: &Scene, rows: &[Row], expected: &Hits, is_first: bool) {
    for (query, row) in rows.iter().enumerate().filter(|(_, row)| row.is_borderline == 0) {
        let hit = expected.of(query).next();
        assert_eq!(row.is_hit == 1, hit.is_some(), "{query}: {row:?}");
        let Some(hit) = hit.filter(|_| is_first) else { continue };
        let is_near = |a: [f32; 3], b: [f32; 3]| Vec3::from(a).distance(b.into()) < 1e-3;
        assert!(
            (row.distance - (hit.distance() - hit.depth())).abs() < 1e-5 && is_near(row.point, hit.point()),
            "{row:?} {hit:?}"
        );
        let (kind, first) =
            (hit.feature().kind(), scene.first_feature(hit.feature().body(), hit.feature().kind()).unwrap());
        // Neighbouring features tie at what they share.
        if row.feature[..2] == [kind as u32, first + hit.feature().index()] {
            assert!(
                is_near(row.normal, hit.normal()) && is_near(row.weights, hit.weights()),
                "{row:?} {hit:?}"
            );
        } else {
            assert!(hit.weights().iter().any(|&weight| weight < 1e-3), "{row:?} {hit:?}");
        }
    }
    let borderline = rows.iter().filter(|row| row.is_borderline == 1).count();
    assert!(expected.len() > 200 && borderline <= expected.len() / 50, "{borderline} of {}", expected.len());
}

#[test]
fn rays_and_points_have_the_readbacks_hits() {
    const COUNT: u64 = 5000;
    let (mut random, ball) = (Rng::with_seed(1), Shape::sphere(20).map(|at| askew() * at * 0.6));
    let ray = |at: u64| Ray {
        origin: (noise(&mut random) * 1.2).into(),
        direction: (noise(&mut random) * 3.0).into(),
        reach: [f32::INFINITY, 0.7][at as usize % 2],
        mask: [u32::MAX, u32::MAX, 1, 2, 0][at as usize % 5],
    };
    let rays: Vec<_> = (0..COUNT).map(ray).collect();
    let casts: Vec<_> =
        rays.iter().map(|ray| Cast::ray(ray.origin, ray.direction).reach(ray.reach).mask(ray.mask)).collect();
    let (origins, rays) = (rays.iter().map(|ray| ray.origin).collect::<Vec<_>>(), buffer(&rays));

    // The first has the kernel for thin rays.
    for is_mixed in [false, true] {
        let (mut scene, body) = scene_with(&ball, 0.0);
        if is_mixed {
            let sand: Vec<_> = (0..500).map(|_| noise(&mut random).into()).collect();
            scene.add(Particles::new(&sand).radius(0.03).filter(Filter::new().layer(2))).unwrap();
            scene.add(Chain::straight(-Vec3::ONE, Vec3::ONE, 9).strands().radius(0.05)).unwrap();
            scene
                .add(Boxes::new(&[OrientedBox::new([0.9, 0.0, 0.0], [0.2; 3]).rotation(askew().into())]))
                .unwrap();
            scene.add(ball.map(|at| at * 2.0).mesh().filter(Filter::new().world(4))).unwrap();
        }
        let mut hits = scene.resident_hits(COUNT + 9).unwrap();
        hits.set_positions(body, positions(&ball.vertices));
        let queries = [HitQuery::first(), HitQuery::any()];
        let [first, any] = queries.each_ref().map(|query| {
            seen(&mut scene, &mut hits, &|scene, commands, hits| {
                scene.record_rays(commands, hits, &rays, COUNT, query)
            })
        });
        let nearest = seen(&mut scene, &mut hits, &|scene, commands, hits| {
            scene.record_closest_points(commands, hits, &positions(&origins), COUNT, 0.5)
        });

        scene.set_positions(body, &ball.vertices).unwrap();
        let probes: Vec<_> = origins.iter().map(|&origin| Probe::point(origin).reach(0.5)).collect();
        let (cast, closest) =
            (scene.cast(&casts, &queries[0]).unwrap(), scene.closest_points(&probes).unwrap());
        assert!([&first, &any, &nearest].iter().all(|rows| rows.len() as u64 == COUNT));
        assert_hits(&scene, &first, &cast, true);
        assert_hits(&scene, &any, &cast, false);
        assert_hits(&scene, &nearest, &closest, true);
    }
}

#[test]
fn a_point_at_the_centre_of_a_fine_ball_is_held_against_all_of_it() {
    let (ball, points) = (Shape::sphere(150), [[0.0; 3], [1e-4, 0.0, 0.0], [0.0, 0.9, 0.0]]);
    let (mut scene, body) = scene_with(&ball, 0.0);
    scene.set_positions(body, &ball.vertices).unwrap();
    let mut hits = scene.resident_hits(3).unwrap();
    let rows = seen(&mut scene, &mut hits, &|scene, commands, hits| {
        scene.record_closest_points(commands, hits, &positions(&points), 3, f32::INFINITY)
    });
    let expected = scene.closest_points(&points.map(Probe::point)).unwrap();
    assert!(
        rows.iter()
            .zip(&expected)
            .all(|(row, hit)| row.is_hit == 1 && (row.distance - hit.distance()).abs() < 1e-6),
        "{rows:?}"
    );
}

#[test]
fn worlds_and_masks_choose_the_bodies() {
    let (mut scene, _) = scene_with(&Shape::sheet(1), 0.0);
    scene.add(Shape::sheet(1).mesh().filter(Filter::new().world(4).layer(2))).unwrap();
    let (mut hits, point) = (scene.resident_hits(1).unwrap(), positions(&[[0.5, 0.5, 1.0]]));
    for (world, mask, expected) in [(0, 1, Some(0.75)), (4, 2, Some(1.0)), (4, 1, None), (3, 3, None)] {
        hits.set_world(world);
        hits.set_mask(mask);
        let row = seen(&mut scene, &mut hits, &|scene, commands, hits| {
            scene.record_closest_points(commands, hits, &point, 1, 9.0)
        })[0];
        assert_eq!((row.is_hit == 1).then_some(row.distance), expected, "{world} {mask}");
    }
}

#[test]
fn bad_rays_and_buffers_are_named() {
    let (mut scene, _) = scene_with(&Shape::sheet(1), 0.0);
    let (mut hits, first) = (scene.resident_hits(3).unwrap(), HitQuery::first());
    let good = Ray { origin: [0.5; 3], reach: 9.0, direction: [0.0, 0.0, -1.0], mask: 1 };
    let bad = [
        Ray { origin: [f32::NAN; 3], ..good },
        Ray { direction: [0.0; 3], ..good },
        Ray { reach: -1.0, ..good },
    ];
    for bad in bad {
        let rays = buffer(&[Ray { mask: 0, ..bad }, good, bad]);
        let (_, status) = frame(&mut scene, &mut hits, &|scene, commands, hits| {
            scene.record_rays(commands, hits, &rays, 3, &first)
        });
        assert!(
            matches!(status.check(), Err(Error::BadQuery { element: Element::Query { index: 2, .. }, .. })),
            "{status:?}"
        );
    }
    let mut record = |rays: &[Ray], count, query| {
        scene.record_rays(&mut encoder(), &mut hits, &buffer(rays), count, query).err()
    };
    assert!(matches!(record(&[good; 2], 3, &first), Some(Error::InvalidQueryBuffer { .. })));
    assert!(matches!(record(&[good; 4], 4, &first), Some(Error::InvalidQueryBuffer { .. })));
    assert!(matches!(record(&[good], 1, &HitQuery::all()), Some(Error::Unsupported { .. })));
    let none = buffer(&[good]);
    assert_eq!(
        frame(&mut scene, &mut hits, &|scene, commands, hits| scene
            .record_rays(commands, hits, &none, 0, &first))
        .1
        .needed(),
        0
    );
}
