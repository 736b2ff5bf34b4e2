//! Between a removal and the next query, a scene acts as one that never had the body.

use fastrand::Rng;
use tangency::{
    Body, BodyId, Boxes, Cast, ContactQuery, Engine, Error, FeatureKind, HitQuery, Mesh, OrientedBox,
    Particles, PeriodicBox, Pose, Scene, SweepQuery,
};

use crate::support::engines;

/// A body of one of three kinds, and how far it has been lifted.
#[derive(Clone, Copy)]
struct Prop {
    kind: u8,
    x: f32,
    lift: f32,
}

impl Prop {
    fn add_to(self, scene: &mut Scene) -> BodyId {
        let points = [[self.x, 0.0, 0.0], [self.x + 1.0, 0.0, 0.0], [self.x, 1.0, 0.0]];
        let boxes = [OrientedBox::new(points[0], [0.4; 3])];
        let body: Body<'_> = match self.kind {
            0 => Particles::new(&points).radius(0.3).into(),
            1 => Mesh::new(&points, &[[0, 1, 2]]).radius(0.1).into(),
            _ => Boxes::new(&boxes).into(),
        };
        let id = scene.add(body).unwrap();
        self.place(scene, id);
        id
    }

    fn place(self, scene: &mut Scene, id: BodyId) {
        scene.set_pose(id, Pose::at([0.0, 0.0, self.lift])).unwrap();
    }
}

fn describe(scene: &Scene) -> impl PartialEq + std::fmt::Debug + use<> {
    let kinds = [FeatureKind::Vertex, FeatureKind::Edge, FeatureKind::Face, FeatureKind::Box];
    let bodies = scene.bodies().map(|body| {
        (
            body.positions().collect::<Vec<_>>(),
            kinds.map(|kind| scene.first_feature(body.id(), kind).unwrap()),
        )
    });
    (scene.bodies().len(), scene.vertex_count(), scene.triangle_count(), bodies.collect::<Vec<_>>())
}

fn answers(scene: &mut Scene, query: u8) -> Vec<String> {
    let ray = [Cast::ray([-5.0, 0.1, 0.1], [1.0, 0.0, 0.0])];
    let found = match query {
        0 => {
            return scene
                .cast(&ray, &HitQuery::all())
                .unwrap()
                .iter()
                .map(|hit| hit.distance().to_string())
                .collect();
        }
        1 => scene.sweep(&SweepQuery::new()).unwrap(),
        _ => scene.contacts(&ContactQuery::new()).unwrap(),
    };
    found.keys().iter().map(|key| format!("{key:?}")).collect()
}

#[test]
fn runs_of_removals_additions_and_moves_leave_a_fresh_scene() {
    for engine in engines() {
        let (mut scene, mut props, mut random) = (engine.scene(), Vec::new(), Rng::with_seed(3));
        let mut answered = 0;
        for _ in 0..400 {
            let (change, place) = (random.u8(..12), random.usize(..props.len().max(1)));
            if props.len() < 4 || change < 4 {
                let prop = Prop { kind: random.u8(..3), x: 4.0 * random.f32(), lift: 0.0 };
                props.push((prop.add_to(&mut scene), prop));
            } else if change < 8 {
                let (id, _) = props.remove(place);
                scene.remove(id).unwrap();
                let errors = [
                    scene.remove(id),
                    scene.set_radius(id, 1.0),
                    scene.edges(id).map(drop),
                    scene.body(id).map(drop),
                ];
                assert!(errors.iter().all(|error| matches!(error, Err(Error::UnknownBody { .. }))));
                assert!(scene.first_feature(id, FeatureKind::Vertex).is_err());
            } else {
                let (id, prop) = &mut props[place];
                prop.lift = 0.3 * random.f32();
                prop.place(&mut scene, *id);
            }
            let mut fresh = engine.scene();
            props.iter().for_each(|(_, prop)| _ = prop.add_to(&mut fresh));
            assert_eq!(describe(&scene), describe(&fresh));
            if let query @ 0..3 = random.u8(..30) {
                let expected = answers(&mut fresh, query);
                assert_eq!(answers(&mut scene, query), expected);
                answered += expected.len();
            }
        }
        assert!(answered > 100);
    }
}

#[test]
fn a_removed_mesh_does_not_keep_a_scene_from_turning_periodic() {
    let mut scene = Engine::cpu().scene();
    let mesh = Prop { kind: 1, x: 0.0, lift: 0.0 }.add_to(&mut scene);
    let cell = Some(PeriodicBox::new([0.0; 3], [9.0; 3]));
    assert!(scene.set_periodic_box(cell).is_err());
    scene.remove(mesh).unwrap();
    scene.set_periodic_box(cell).unwrap();
}
