//! The drum of `benches/loops` as it vibrates, on the CPU. The two sides take each step in turn.

use rayon::prelude::*;
use tangency::glam::{DQuat, DVec3, Vec3};
use tangency::{BodyId, ContactQuery, Contacts, Engine, Pose, Result, Scene, UpdatePolicy};

use crate::drum::Drum;
use crate::{Outcome, timed};

const MODES: usize = 16;
const STEPS: u32 = 100;

struct Vibrating {
    drum: Drum,
    modes: Vec<Vec<[f32; 3]>>,
    /// The same, vertex by vertex.
    rows: Vec<[[f32; 3]; MODES]>,
}

impl Vibrating {
    /// Each mode moves the wall in and out, in up to five waves around it.
    fn new(triangles: usize) -> Self {
        let drum = Drum::new(triangles);
        let displacement = |[x, y, z]: [f32; 3], mode: usize| {
            let height = ((2 + mode % 4) as f32 * y.atan2(x)).cos() * ((mode / 4) as f32 * z * 2.0).cos();
            [x * height, y * height, 0.0]
        };
        let rows: Vec<[_; MODES]> =
            drum.vertices.iter().map(|&at| std::array::from_fn(|mode| displacement(at, mode))).collect();
        Self {
            drum,
            modes: (0..MODES).map(|mode| rows.iter().map(|row| row[mode]).collect()).collect(),
            rows,
        }
    }

    fn coordinates(step: u32) -> [f64; MODES] {
        std::array::from_fn(|mode| 3e-4 * (0.1 * f64::from(step) * (1.0 + mode as f64)).sin())
    }

    fn positions(&self, step: u32, pose: Pose, positions: &mut Vec<[f32; 3]>) {
        let (coordinates, rotation) = (Self::coordinates(step), DQuat::from_array(pose.quaternion()));
        let widen = |point: [f32; 3]| Vec3::from(point).as_dvec3();
        let place = |(&rest, row): (&[f32; 3], &[[f32; 3]; MODES])| {
            let sum =
                row.iter().zip(coordinates).fold(widen(rest), |sum, (&mode, by)| sum + widen(mode) * by);
            (rotation * sum + DVec3::from(pose.position())).as_vec3().into()
        };
        self.drum.vertices.par_iter().zip(&self.rows).map(place).collect_into_vec(positions);
    }
}

struct Side {
    scene: Scene,
    wall: BodyId,
    grains: BodyId,
    /// In milliseconds, for each step.
    times: Vec<f64>,
}

impl Side {
    fn new(engine: &Engine, drum: &Drum) -> Result<Self> {
        let mut scene = engine.scene();
        Ok(Self {
            wall: scene.add(drum.mesh())?,
            grains: scene.add(drum.grains())?,
            scene,
            times: Vec::new(),
        })
    }

    /// The grains follow the drum's centre.
    fn step(&mut self, pose: Pose, place: impl FnOnce(&mut Scene, BodyId) -> Result<()>) -> Result<Contacts> {
        let (found, time) = timed(|| {
            place(&mut self.scene, self.wall)?;
            self.scene.set_pose(self.grains, Pose::at(pose.position()))?;
            self.scene.contacts(&ContactQuery::new())
        });
        self.times.push(time);
        found
    }
}

fn report(name: &str, sides @ [lazy, plain]: [&Side; 2], other: &str) {
    let [mean, other_mean] = sides.map(|side| side.times.iter().sum::<f64>() / f64::from(STEPS));
    let [median, other_median] = [lazy, plain].map(|side| crate::median(side.times.clone()));
    println!(
        "{name}: the median step takes {median:.2} ms, and {other_median:.2} ms {other}: {:.1}x. With the builds, the mean of {STEPS} is {:.1}x",
        other_median / median,
        other_mean / mean
    );
}

pub fn modal(triangles: usize) -> Outcome {
    let (body, mut positions) = (Vibrating::new(triangles), Vec::new());
    for (policy, update) in [(UpdatePolicy::Refit, "a full refit"), (UpdatePolicy::Auto, "the hybrid update")]
    {
        let [mut modal, mut explicit] =
            [Side::new(&Engine::cpu(), &body.drum)?, Side::new(&Engine::cpu(), &body.drum)?];
        explicit.scene.set_update_policy(policy);
        modal.scene.set_modes(modal.wall, &body.modes)?;
        for step in 0..STEPS {
            // It does not turn, so that the explicit side needs no rebuild.
            let pose = Pose::at(Drum::pose(step).position());
            let ours = modal
                .step(pose, |scene, wall| scene.set_modal_pose(wall, &Vibrating::coordinates(step), pose))?;
            let theirs = explicit.step(pose, |scene, wall| {
                body.positions(step, pose, &mut positions);
                scene.set_positions(wall, &positions)
            })?;
            assert!(!ours.is_empty() && ours.keys() == theirs.keys());
        }
        report("modal", [&modal, &explicit], &format!("computing and setting the vertices, with {update}"));
    }
    Ok(())
}

pub fn hybrid(triangles: usize) -> Outcome {
    let (body, mut positions) = (Vibrating::new(triangles), Vec::new());
    let mut sides = [Side::new(&Engine::cpu(), &body.drum)?, Side::new(&Engine::cpu(), &body.drum)?];
    sides[1].scene.set_update_policy(UpdatePolicy::Refit);
    for step in 0..STEPS {
        body.positions(step, Pose::default(), &mut positions);
        let [ours, theirs] = sides
            .each_mut()
            .map(|side| side.step(Pose::default(), |scene, wall| scene.set_positions(wall, &positions)));
        assert_eq!(ours?.keys(), theirs?.keys());
    }
    report("hybrid", sides.each_ref(), "with a full refit");
    Ok(())
}

/// Counts, and no times: the GPU may be emulated.
pub fn uploads(triangles: usize) -> Outcome {
    let (body, engine, mut positions) = (Vibrating::new(triangles), Engine::gpu()?, Vec::new());
    let [mut posed, mut modal, mut explicit] =
        [Side::new(&engine, &body.drum)?, Side::new(&engine, &body.drum)?, Side::new(&engine, &body.drum)?];
    modal.scene.set_modes(modal.wall, &body.modes)?;
    let mut bytes = [0; 3];
    for step in 0..3 {
        let pose = Drum::pose(step);
        body.positions(step, pose, &mut positions);
        let found = [
            posed.step(pose, |scene, wall| scene.set_pose(wall, pose))?,
            modal
                .step(pose, |scene, wall| scene.set_modal_pose(wall, &Vibrating::coordinates(step), pose))?,
            explicit.step(pose, |scene, wall| scene.set_positions(wall, &positions))?,
        ];
        bytes = found.map(|found| found.stats().bytes_uploaded());
    }
    let [posed, modal, explicit] = bytes;
    println!(
        "uploads: a step sends {posed} bytes for a posed drum, {modal} for a modal one, and {explicit} with explicit vertices"
    );
    Ok(())
}
