//! Comparing two backends' results.

use tangency::glam::Vec3;
use tangency::verify::{self, Difference};
use tangency::{
    Boxes, Cast, ContactQuery, Contacts, CrossingQuery, Detection, Engine, Error, Filter, HitQuery, Mesh,
    OrientedBox, Particles, Sampler, Scene, SpeculativeQuery, Strands, SweepQuery,
};

use crate::support::*;

fn contacts(scene: &mut Scene) -> Contacts {
    scene.contacts(&ContactQuery::new()).unwrap()
}

/// Holds the second scene's contacts to the first's.
fn difference([mut ours, mut theirs]: [Scene; 2]) -> Option<Difference> {
    let results = [&mut ours, &mut theirs].map(contacts);
    verify::contacts(&ours, &ContactQuery::new(), results.each_ref()).unwrap()
}

fn first_differing_row(scenes: [Scene; 2]) -> Option<usize> {
    let message = difference(scenes)?.to_string();
    let row = message.split_once("in row ").and_then(|(_, rest)| rest.split(':').next()?.parse().ok());
    Some(row.expect(&message))
}

fn chain(xs: [f32; 3], y: f32) -> Scene {
    scene_of(&Engine::cpu(), &xs.map(|x| [x, x * y, 0.0, 1.0])).0
}

#[test]
fn both_backends_agree_on_every_query() {
    let floor = [[-4.0, -4.0, 0.0], [4.0, -4.0, 0.0], [0.0, 4.0, 0.0]];
    let rod = |z: f32| [[0.0, 0.0, z - 0.05], [0.5, 0.25, z + 2.0], [0.0, 1.0, z + 3.0]];
    let engines = engines();
    let mut scenes = engines.each_ref().map(|engine| {
        let mut scene = engine.scene();
        scene.add(Mesh::new(&floor, &[[0, 1, 2]])).unwrap();
        let body = scene.add(Strands::new(&rod(0.0), &[[0, 1], [1, 2]]).radius(0.1)).unwrap();
        scene.set_motion(body, &rod(0.0), &rod(-2.5)).unwrap();
        scene
    });
    let mut run = |query: &dyn Fn(&mut Scene) -> tangency::Result<Contacts>| {
        scenes.each_mut().map(|scene| query(scene).ok().filter(|rows| !rows.is_empty()).unwrap())
    };
    let (near, swept, ahead) = (ContactQuery::new(), SweepQuery::new(), SpeculativeQuery::new());
    let contacts = run(&|scene| scene.contacts(&near));
    let crossings = run(&|scene| scene.crossings(&CrossingQuery::new()));
    let impacts = run(&|scene| scene.sweep(&swept));
    let speculative = run(&|scene| scene.speculative_contacts(&ahead));
    let [impacts, speculative] = [&impacts, &speculative].map(|rows| [0, 1].map(|i| (&engines[i], &rows[i])));
    assert_eq!(verify::contacts(&scenes[0], &near, contacts.each_ref()).unwrap(), None);
    assert_eq!(verify::crossings(&scenes[0], crossings.each_ref()).unwrap(), None);
    assert_eq!(verify::sweeps(&scenes[0], &swept, impacts).unwrap(), None);
    assert_eq!(verify::speculative_contacts(&scenes[0], &ahead, speculative).unwrap(), None);

    let (down, [cpu, gpu]) = ([0.0, 0.1, -1.0], &mut scenes);
    let casts = [Cast::ray([1.0, -1.0, 9.0], down), Cast::sphere([0.0, 0.0, 9.0], 0.5, down)];
    for query in [HitQuery::first(), HitQuery::any(), HitQuery::all()] {
        let [ours, theirs] = [&mut *cpu, &mut *gpu].map(|scene| scene.cast(&casts, &query).unwrap());
        assert!(ours.len() >= casts.len());
        assert_eq!(verify::casts(&casts, &query, [(cpu, &ours), (gpu, &theirs)]).unwrap(), None);
    }
}

#[test]
fn a_missing_pair_or_a_changed_gap_or_normal_is_a_difference() {
    let against = |xs, y| first_differing_row([chain([0.0, 1.5, 3.0], 0.0), chain(xs, y)]);
    assert_eq!(against([0.0, 1.5, 3.0], 0.0), None);
    assert_eq!(against([0.0, 1.5, 3.0f32.next_up()], 0.0), None);
    assert_eq!(against([0.0, 1.5, 9.0], 0.0), Some(1));
    assert_eq!(against([-9.0, 1.5, 3.0], 0.0), Some(0));
    assert_eq!(against([0.0, 1.5, 3.0001], 0.0), Some(1));
    assert_eq!(against([0.0, 1.5, 3.0], 1e-4), Some(0));
}

#[test]
fn a_difference_names_the_row_and_both_contacts() {
    assert_eq!(
        difference([3.0, 9.0].map(|x| chain([0.0, 1.5, x], 0.0))).unwrap().to_string(),
        "the backends differ, with 2 and 1 rows; the first difference is in row 1: \
         (vertex 1 of body 0 and vertex 2 of body 0, gap -0.5, normal [1.0, 0.0, 0.0]) against nothing"
    );
}

#[test]
fn geometry_on_one_side_only_is_a_difference() {
    let (mut scene, query) = (chain([0.0, 1.5, 3.0], 0.0), ContactQuery::new());
    let results = [contacts(&mut scene), scene.contacts(&query.clone().geometry(false)).unwrap()];
    assert!(verify::contacts(&scene, &query, results.each_ref()).unwrap().is_some());
}

#[test]
fn another_estimate_is_a_difference() {
    let (mut scene, query) = (chain([0.0, 1.5, 3.0], 0.0), ContactQuery::new());
    let results = [contacts(&mut scene), scene.sample(&query, &mut Sampler::new(1000)).unwrap()];
    let difference = verify::contacts(&scene, &query, results.each_ref()).unwrap();
    assert!(difference.unwrap().to_string().contains("estimates: None against Some("));
}

#[test]
fn closest_points_must_fit_their_own_gap() {
    let rods = |x: f32| {
        let (mut scene, ends) =
            (Engine::cpu().scene(), [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [x, -1.0, 0.5], [x, 1.0, 0.5]]);
        scene.add(Strands::new(&ends, &[[0, 1], [2, 3]]).radius(0.5)).unwrap();
        scene
    };
    assert_eq!([0.25, 0.251].map(|x| first_differing_row([rods(0.25), rods(x)])), [None, Some(0)]);
}

#[test]
fn a_lost_or_late_impact_is_a_difference() {
    let (engine, query) = (Engine::cpu(), SweepQuery::new());
    let sweep = |end: f32| {
        let (mut scene, from) = (engine.scene(), [[0.0; 3], [4.0, 0.0, 0.0]]);
        let body = scene.add(Particles::new(&from).radius(0.5)).unwrap();
        scene.set_motion(body, &from, &[[0.0; 3], [end, 0.0, 0.0]]).unwrap();
        (scene.sweep(&query).unwrap(), scene)
    };
    let (ours, scene) = sweep(0.0);
    let agrees =
        |end| verify::sweeps(&scene, &query, [(&engine, &ours), (&engine, &sweep(end).0)]).unwrap().is_none();
    assert_eq!([0.0, 1e-6, 0.01, 2.0].map(agrees), [true, true, false, false]);
}

#[test]
fn a_lost_hit_is_a_difference_unless_it_grazes() {
    let [mut ours, mut theirs] = [(); 2].map(|()| Engine::cpu().scene());
    ours.add(Particles::new(&[[0.0; 3]]).radius(0.5).filter(Filter::new().world(3))).unwrap();
    let shapes: [fn(Vec3) -> Cast; 3] = [
        |lowest| Cast::ray(lowest.into(), [1.0, 0.0, 0.0]),
        |lowest| Cast::sphere((lowest + Vec3::Y).into(), 1.0, [1.0, 0.0, 0.0]),
        |lowest| Cast::capsule([3.0, 1.0].map(|up| (lowest + up * Vec3::Y).into()), 1.0, [1.0, 0.0, 0.0]),
    ];
    for shape in shapes {
        let agrees = |depth: f32| {
            let (casts, query) = ([shape(Vec3::new(-50.0, 0.5 - depth, 0.0)).world(3)], HitQuery::first());
            let [some, none] = [&mut ours, &mut theirs].map(|scene| scene.cast(&casts, &query).unwrap());
            assert_eq!([some.len(), none.len()], [1, 0]);
            verify::casts(&casts, &query, [(&mut ours, &some), (&mut theirs, &none)]).unwrap().is_none()
        };
        assert_eq!([1e-5, 0.1].map(agrees), [true, false]);
    }
}

/// Holding each hit against every other, or casting along the whole ray for each unmatched one, would take hours.
#[test]
fn a_ray_of_very_many_hits_is_compared_in_near_linear_time() {
    let (rays, query) = ([Cast::ray([0.0; 3], [1.0, 0.0, 0.0])], HitQuery::all());
    let agrees = |ours: u32, theirs: u32| {
        let [(mut our_scene, our_hits), (mut their_scene, their_hits)] = [ours, theirs].map(|count| {
            let row: Vec<_> = (1..=count).map(|x| [x as f32, 0.0, 0.0, 0.25]).collect();
            let mut scene = scene_of(&Engine::cpu(), &row).0;
            let hits = scene.cast(&rays, &query).unwrap();
            assert_eq!(hits.len(), count as usize);
            (scene, hits)
        });
        let results = [(&mut our_scene, &our_hits), (&mut their_scene, &their_hits)];
        verify::casts(&rays, &query, results).unwrap().is_none()
    };
    assert_eq!([agrees(300_000, 300_000), agrees(10_000, 1)], [true, false]);
}

#[test]
fn what_cannot_be_compared_is_an_error() {
    let (engine, query) = (Engine::cpu(), ContactQuery::new());
    let mut scene = chain([0.0, 1.5, 3.0], 0.0);
    let rows = contacts(&mut scene);
    let against = |scene: &Scene, rows: &Contacts| verify::contacts(scene, &query, [rows; 2]);
    assert!(matches!(against(&engine.scene(), &rows), Err(Error::UnknownBody { .. })));
    assert!(matches!(against(&scene_of(&engine, &[[0.0; 4]]).0, &rows), Err(Error::IndexOutOfRange { .. })));

    let discrete = Filter::new().detection(Detection::Discrete);
    scene.add(Boxes::new(&[OrientedBox::new([0.0; 3], [1.0; 3])]).filter(discrete)).unwrap();
    let with_box = contacts(&mut scene);
    assert!(matches!(against(&scene, &with_box), Err(Error::Unsupported { .. })));
    let swept = verify::sweeps(&scene, &SweepQuery::new(), [(&engine, &rows); 2]);
    assert!(matches!(swept, Err(Error::Unsupported { .. })));
}
