//! Single pairs in motion, swept many at a time. The tests on public data share this.

use tangency::glam::{DVec3, Vec3};
use tangency::{Body, Contact, Engine, Filter, Mesh, Particles, Scene, Strands, SweepQuery};

/// The tolerance of docs/sweeps.md, as a share of a pair's size.
pub const TOLERANCE: f64 = 3e-5;

/// A vertex's start and end.
pub type Motion = [[f32; 3]; 2];

#[derive(Clone, Debug)]
pub struct Case {
    /// Of one, two or three vertices each.
    pub features: [Vec<Motion>; 2],
    /// Of the first feature.
    pub radius: f32,
}

impl Case {
    pub fn new(a: &[Motion], b: &[Motion], radius: f32) -> Self {
        Self { features: [a.to_vec(), b.to_vec()], radius }
    }
}

/// Each case is two bodies in a world of their own.
pub fn scene_with(engine: &Engine, cases: &[Case]) -> Scene {
    let mut scene = engine.scene();
    for (world, case) in (0..).zip(cases) {
        for (feature, radius) in case.features.iter().zip([case.radius, 0.0]) {
            let [from, to] = [0, 1].map(|end| feature.iter().map(|motion| motion[end]).collect::<Vec<_>>());
            let body: Body<'_> = match feature.len() {
                1 => Particles::new(&from).radius(radius).into(),
                2 => Strands::new(&from, &[[0, 1]]).radius(radius).into(),
                _ => Mesh::new(&from, &[[0, 1, 2]]).radius(radius).into(),
            };
            let id = scene.add(body.filter(Filter::new().world(world))).unwrap();
            scene.set_motion(id, &from, &to).unwrap();
        }
    }
    scene
}

/// What a sweep at margin 0 reports of each case, with its geometry checked.
#[track_caller]
pub fn sweep_each(engine: &Engine, cases: &[Case], query: &SweepQuery) -> Vec<Option<Contact>> {
    let mut found = vec![None; cases.len()];
    for contact in &scene_with(engine, cases).sweep(query).unwrap() {
        let place = contact.a().body().index() / 2;
        assert_bears_out(&contact, &cases[place], 0.0);
        assert!(found[place].replace(contact).is_none());
    }
    found
}

/// The weights give two points that the gap and normal describe at the time of impact. Those of a
/// hit are within the tolerance of the margin, which proves that the pair does not stay clear by more.
#[track_caller]
pub fn assert_bears_out(contact: &Contact, case: &Case, margin: f32) {
    let (impact, weights) = (contact.impact().unwrap(), contact.weights().unwrap());
    let relative = |motion: &Motion| [0, 1].map(|end| widen(motion[end]) - widen(case.features[0][0][end]));
    let size = case.features.iter().flatten().flat_map(relative).map(DVec3::length).fold(0.0, f64::max);
    let tolerance = TOLERANCE * (size + f64::from(case.radius + margin)) + 1e-34;
    let [a, b]: [DVec3; 2] = [0, 1].map(|side| {
        let corners =
            case.features[side].iter().map(relative).map(|[from, to]| from.lerp(to, impact.time().into()));
        corners.zip(weights[side]).map(|(corner, weight)| corner * f64::from(weight)).sum()
    });
    let (gap, normal) = (f64::from(contact.gap().unwrap()), widen(contact.normal().unwrap()));
    assert!((0.0..=1.0).contains(&impact.time()) && (normal.length() - 1.0).abs() < 2e-6, "{contact:?}");
    assert!((b - a).distance(normal * (gap + f64::from(case.radius))) <= tolerance, "{contact:?} {case:?}");
    if impact.status() != tangency::ImpactStatus::Unresolved {
        assert!(a.distance(b) <= f64::from(case.radius + margin) + tolerance, "{contact:?} {case:?}");
    }
}

fn widen(vector: [f32; 3]) -> DVec3 {
    Vec3::from(vector).as_dvec3()
}
