//! What a solver reads beside its contacts, crossings, and the automatic update policy.

use fastrand::Rng;
use tangency::glam::Vec3;
use tangency::{
    Boxes, CONTACTS_WGSL, ContactQuery, CrossingQuery, Error, FeatureKind, OrientedBox, Particles, Scene,
    SweepQuery, TOPOLOGY_WGSL,
};

use super::{assert_keys, keys, positions, scene_with, steady_frame};
use crate::caller::{buffer, dispatch, download, encoder, frame, kernel, whole_frame};
use crate::limits::stack;
use crate::shapes::{Chain, FIXED, Shape, askew, noise, rows};
use crate::support::{GPU, gpu};

const VERTICES: &str = "
@group(0) @binding(0) var<storage> status: TangencyStatus;
@group(0) @binding(1) var<storage> keys: array<TangencyKey>;
@group(0) @binding(2) var<storage> tangency_topology: TangencyTopology;
@group(0) @binding(3) var<storage, read_write> found: array<TangencyVertices>;

@compute @workgroup_size(TANGENCY_WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let index = tangency_index(group, lane);
    if index < status.count {
        found[index] = tangency_vertices(tangency_pair(keys[index]));
    }
}";

/// Every kind of body, each near the others.
fn medley() -> Scene {
    let (mut scene, mut random) = (gpu().scene(), Rng::with_seed(1));
    let sand: Vec<_> =
        (0..300).map(|_| (askew() * (noise(&mut random).abs() * Vec3::new(1.0, 1.0, 0.1))).into()).collect();
    let blocks = [0.3, 0.41].map(|x| {
        OrientedBox::new((askew() * Vec3::new(x, 0.5, -0.06)).into(), [0.05; 3]).rotation(askew().into())
    });
    scene.add(Particles::new(&sand).radius(0.003)).unwrap();
    scene.add(Boxes::new(&blocks)).unwrap();
    scene.add(stack(3, 8, 0.02).map(|at| at + noise(&mut random) * 0.003).mesh()).unwrap();
    scene
        .add(
            Chain::straight(askew() * Vec3::Z * 0.06, askew() * Vec3::new(1.0, 0.9, 0.06), 20)
                .strands()
                .filter(FIXED),
        )
        .unwrap();
    scene
}

#[test]
fn a_kernel_finds_each_contacts_vertices_and_each_vertexs_contacts_and_bound() {
    let (mut scene, query) = (medley(), ContactQuery::new().margin(0.03));
    let mut contacts = scene.resident_contacts(&query, 1).unwrap();
    contacts.enable_by_vertex().and_then(|()| contacts.enable_displacement_bounds()).unwrap();
    let (count, status) = (scene.vertex_count(), frame(&mut scene, &mut contacts).1);
    assert!(status.has_overflowed());
    assert!(
        download::<f32>(contacts.displacement_bounds().unwrap())[..count].iter().all(|&bound| bound == 0.0)
    );
    let lists = download::<u32>(contacts.by_vertex().unwrap());
    assert!(lists[..=count].iter().all(|&start| start == lists[0]));

    let (status, expected) = (steady_frame(&mut scene, &mut contacts), scene.contacts(&query).unwrap());
    assert_eq!(
        status.needed(),
        expected.len() as u64,
        "the scene was chosen to have no borderline pair that is no contact"
    );
    assert!((0..6).all(|kind| rows(&expected).iter().any(|row| row[0] == kind)));

    let (lists, by_vertex) = (download::<u32>(contacts.by_vertex().unwrap()), expected.by_vertex().unwrap());
    for vertex in 0..count {
        assert_eq!(
            lists[lists[vertex] as usize..lists[vertex + 1] as usize],
            *by_vertex.of(vertex),
            "{vertex}"
        );
    }
    let bounds = download::<f32>(contacts.displacement_bounds().unwrap());
    for (found, expected) in bounds.into_iter().zip(scene.displacement_bounds(&expected).unwrap()) {
        assert!((found - expected).abs() < 1e-5, "{found} {expected}");
    }

    let (mut commands, found) = (encoder(), buffer(&vec![[0u32; 8]; expected.len()]));
    let buffers = [contacts.status(), contacts.keys(), &scene.topology_buffer().unwrap(), &found];
    dispatch(&mut commands, &kernel(&[CONTACTS_WGSL, TOPOLOGY_WGSL, VERTICES]), &buffers);
    GPU.queue.submit([commands.finish()]);
    for (contact, found) in expected.iter().zip(download::<[[u32; 4]; 2]>(&found)) {
        for (feature, found) in [contact.a(), contact.b()].into_iter().zip(found) {
            let first = scene.first_feature(feature.body(), FeatureKind::Vertex).unwrap();
            let corner = [8 * feature.index()];
            let own = if feature.kind() == FeatureKind::Box { &corner[..] } else { feature.vertices() };
            assert_eq!(found[..3], [0, 1, 2].map(|at| first + own[at.min(own.len() - 1)]), "{contact:?}");
        }
    }
}

#[test]
fn lists_and_bounds_follow_a_scene_that_grows() {
    let (mut scene, query) = (gpu().scene(), ContactQuery::new().margin(1.0));
    let mut contacts = scene.resident_contacts(&query, 9).unwrap();
    contacts.enable_by_vertex().and_then(|()| contacts.enable_displacement_bounds()).unwrap();
    whole_frame(&mut scene, &mut contacts);
    let far: Vec<_> = (0..5000).map(|at| [at as f32 * 2.0, 0.0, 0.0]).chain([[9998.5, 0.0, 0.0]]).collect();
    scene.add(Particles::new(&far)).unwrap();
    whole_frame(&mut scene, &mut contacts);
    assert_eq!(download::<u32>(contacts.by_vertex().unwrap())[4999..5004], [5002, 5003, 5004, 0, 0]);
    let bounds = download::<f32>(contacts.displacement_bounds().unwrap());
    assert!((bounds[0] - 0.45).abs() < 1e-6 && (0.22..0.225).contains(&bounds[5000]));

    for mut unfit in
        [scene.resident_contacts(&query.surface(true), 9), scene.resident_sweep(&SweepQuery::new(), 9)]
            .map(Result::unwrap)
    {
        assert!(matches!(unfit.enable_displacement_bounds(), Err(Error::Unsupported { .. })));
    }
}

#[test]
fn surface_contacts_from_a_buffer_are_the_readbacks() {
    let mut random = Rng::with_seed(2);
    let (shape, query) = (
        stack(3, 12, 0.02).map(|at| at + noise(&mut random) * 0.004),
        ContactQuery::new().margin(0.03).surface(true),
    );
    let (mut scene, cloth) = scene_with(&shape, 0.001);
    let mut contacts = scene.resident_contacts(&query, 1).unwrap();
    contacts.set_positions(cloth, positions(&shape.vertices));
    let status = steady_frame(&mut scene, &mut contacts);
    scene.set_positions(cloth, &shape.vertices).unwrap();
    assert_keys(&keys(&contacts, &status), &rows(&scene.contacts(&query).unwrap()));
}

#[test]
fn crossings_are_counted_whether_or_not_they_fit() {
    let (flat, mut random, query) = (stack(3, 12, 0.02), Rng::with_seed(3), CrossingQuery::new());
    let (tangled, (mut scene, cloth)) =
        (flat.map(|at| at + noise(&mut random) * 0.02), scene_with(&flat, 0.0));
    let mut crossings = scene.resident_crossings(&query, 1).unwrap();
    assert_eq!(steady_frame(&mut scene, &mut crossings).needed(), 0);

    crossings.set_positions(cloth, positions(&tangled.vertices));
    let (_, counted) = frame(&mut scene, &mut crossings);
    let status = steady_frame(&mut scene, &mut crossings);
    assert!(scene.crossings(&query).unwrap().is_empty(), "the host does not see the buffer");
    scene.set_positions(cloth, &tangled.vertices).unwrap();
    let (expected, settled) = (scene.crossings(&query).unwrap(), crossings.start_contacts().wait().unwrap());
    assert_keys(&keys(&crossings, &status), &rows(&expected));
    assert!(counted.has_overflowed() && counted.needed() == status.needed());
    assert_eq!(
        (settled.keys(), settled.crossing_geometry()),
        (expected.keys(), expected.crossing_geometry())
    );
}

#[test]
fn the_device_refits_until_the_bvhs_have_degraded_and_then_rebuilds() {
    let (sheet, mut random) = (Shape::sheet(40), Rng::with_seed(4));
    let mut points = sheet.vertices.clone();
    let mut scene = gpu().scene();
    let sand = scene.add(Particles::new(&points).radius(0.013)).unwrap();
    let mut sweep = scene.resident_sweep(&SweepQuery::new(), 9000).unwrap();
    let mut step = |points: &[[f32; 3]]| {
        sweep.set_positions(sand, positions(points));
        let status = whole_frame(&mut scene, &mut sweep);
        assert_eq!(status.needed(), 2 * 40 * 41);
        (status.stats().dispatches_skipped() == 0, status.stats().nodes_visited())
    };
    let (_, fresh) = step(&points);
    points.iter_mut().for_each(|point| point[2] += 0.5);
    assert!(!step(&points).0);
    random.shuffle(&mut points);
    let (is_rebuilt, visited) = step(&points);
    assert!(is_rebuilt && visited < 2 * fresh, "{visited} {fresh}");
    assert!(!step(&points).0);
}
