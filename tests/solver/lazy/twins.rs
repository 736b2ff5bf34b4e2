//! Two scenes with the same bodies: one is given poses and modal coordinates, and the other the vertices that those mean.

use fastrand::Rng;
use tangency::glam::{DQuat, DVec3, Vec3};
use tangency::{Body, BodyId, Contacts, Engine, Filter, Pose, RigidMotion, Scene, Stats, UpdatePolicy};

use crate::shapes::Shape;

type Points = Vec<[f32; 3]>;

pub const EDGE: f32 = 2.0 / 90.0;

/// A waved sheet from -1 to 1 in x and y, of 16,200 triangles.
pub fn sheet() -> Shape {
    Shape::sheet(90).map(|at| {
        let at = at * 2.0 - 1.0;
        Vec3::new(at.x, at.y, 0.1 * (5.0 * at.x).sin() * (3.0 * at.y).cos())
    })
}

/// The sheet, with a strip along one side folded back to within a third of an edge, and a corner pushed through it.
pub fn hemmed_sheet() -> Shape {
    sheet().map(|at| {
        let beyond = (at.x - 0.9).max(0.0);
        let side = if at.y > 0.8 && beyond > 0.05 { -1.0 } else { 1.0 };
        Vec3::new(
            at.x - 1.93 * beyond,
            at.y + 0.1 * beyond,
            side * beyond.min(0.01) * 0.7 + 0.05 * at.y.sin(),
        )
    })
}

pub fn modes(vertices: &[[f32; 3]], count: usize) -> Vec<Vec<[f32; 3]>> {
    let wave = |[x, y, _]: [f32; 3], by: f32| [0.2 * (by * y).sin(), -0.1 * x, (by * x + y).cos()];
    (1..=count).map(|mode| vertices.iter().map(|&at| wave(at, mode as f32)).collect()).collect()
}

pub fn signed(random: &mut Rng) -> f64 {
    2.0 * random.f64() - 1.0
}

pub fn any_pose(random: &mut Rng, distance: f64) -> Pose {
    Pose::at([(); 3].map(|()| distance * signed(random))).rotation([(); 4].map(|()| signed(random)))
}

/// As the manual defines them.
pub fn placed(rest: &[[f32; 3]], modes: &[Vec<[f32; 3]>], coordinates: &[f64], pose: Pose) -> Vec<[f32; 3]> {
    let widen = |point: [f32; 3]| Vec3::from(point).as_dvec3();
    let place = |vertex: usize| {
        let terms = modes.iter().zip(coordinates).map(|(mode, &by)| widen(mode[vertex]) * by);
        let sum = terms.fold(widen(rest[vertex]), |sum, term| sum + term);
        (DQuat::from_array(pose.quaternion()) * sum + DVec3::from(pose.position())).as_vec3().into()
    };
    (0..rest.len()).map(place).collect()
}

pub fn is_lazy(stats: &Stats) -> bool {
    stats.features_rebuilt() + stats.features_refitted() < 8000
}

pub struct Twins {
    pub lazy: Scene,
    pub explicit: Scene,
    /// Each body's rest shape and modes.
    shapes: Vec<(Points, Vec<Points>)>,
}

impl Twins {
    pub fn new(engine: &Engine) -> Self {
        let mut explicit = engine.scene();
        explicit.set_update_policy(UpdatePolicy::Rebuild);
        Self { lazy: engine.scene(), explicit, shapes: Vec::new() }
    }

    pub fn both(&mut self, change: impl Fn(&mut Scene) -> tangency::Result<()>) {
        change(&mut self.lazy).and_then(|()| change(&mut self.explicit)).unwrap();
    }

    pub fn add<'a>(&mut self, body: impl Into<Body<'a>>, filter: Filter) -> BodyId {
        let body = body.into().filter(filter);
        let id = self.lazy.add(body.clone()).and_then(|_| self.explicit.add(body)).unwrap();
        self.shapes.push((self.lazy.body(id).unwrap().positions().collect(), Vec::new()));
        id
    }

    pub fn set_modes(&mut self, body: BodyId, count: usize) {
        let (rest, own) = &mut self.shapes[body.index()];
        *own = modes(rest, count);
        self.lazy.set_modes(body, own).unwrap();
    }

    pub fn positions(&self, body: BodyId, (coordinates, pose): (&[f64], Pose)) -> Vec<[f32; 3]> {
        let (rest, modes) = &self.shapes[body.index()];
        placed(rest, modes, coordinates, pose)
    }

    pub fn set_modal_motion(&mut self, body: BodyId, from: (&[f64], Pose), to: (&[f64], Pose)) {
        self.lazy.set_modal_motion(body, from, to).unwrap();
        self.explicit.set_motion(body, &self.positions(body, from), &self.positions(body, to)).unwrap();
    }

    pub fn set_pose(&mut self, body: BodyId, pose: Pose) {
        self.lazy.set_pose(body, pose).unwrap();
        self.explicit.set_positions(body, &self.positions(body, (&[], pose))).unwrap();
    }

    pub fn shift(&mut self, body: BodyId, from: Pose, shift: [f64; 3]) {
        let motion = RigidMotion::new(from, shift, [0.0; 3]);
        self.lazy.set_rigid_motion(body, motion).unwrap();
        let [from, to] = [from, motion.pose_at(1.0)].map(|pose| self.positions(body, (&[], pose)));
        self.explicit.set_motion(body, &from, &to).unwrap();
    }

    /// The lazy scene's result, which is the other's to the last bit.
    #[track_caller]
    pub fn ask(&mut self, query: impl Fn(&mut Scene) -> tangency::Result<Contacts>) -> Contacts {
        let (ours, theirs) = (query(&mut self.lazy).unwrap(), query(&mut self.explicit).unwrap());
        assert_same(&ours, &theirs);
        ours
    }
}

#[track_caller]
pub fn assert_same(ours: &Contacts, theirs: &Contacts) {
    let difference = ours.iter().zip(theirs).find(|(ours, theirs)| ours != theirs);
    assert!(
        ours.len() == theirs.len() && difference.is_none(),
        "{} and {}: {difference:?}",
        ours.len(),
        theirs.len()
    );
}
