//! A rigid mesh that collides with itself, swept far and at rest, on the CPU.

use tangency::generate::{Generator, Preset};
use tangency::{Engine, Pose, RigidMotion, SweepQuery};

use crate::{Outcome, median, timed};

pub fn run(triangles: usize) -> Outcome {
    let generator = Generator::new(Preset::Fold, triangles / 10);
    let (mesh, edge) = (generator.frame(0)?, generator.edge_length().expect("a mesh has edges"));
    let start = Pose::default().axis_angle([1.0, 2.0, 3.0], 0.7);
    let motions = [
        ("at rest, with no pose", None),
        ("at rest", Some(RigidMotion::new(start, [0.0; 3], [0.0; 3]))),
        ("shifted by its width", Some(RigidMotion::new(start, [1.0, 0.3, 0.2], [0.0; 3]))),
        ("shifted and turned by a radian", Some(RigidMotion::new(start, [1.0, 0.3, 0.2], [0.0, 1.0, 0.0]))),
    ];
    for (margin, (name, motion)) in
        [0.0, 0.16].into_iter().flat_map(|margin| motions.map(|motion| (margin, motion)))
    {
        let (mut first, mut next, mut pairs) = (Vec::new(), Vec::new(), 0);
        for _ in 0..5 {
            let mut scene = Engine::cpu().scene();
            let body = scene.add(mesh.body(0.0))?;
            for times in [&mut first, &mut next] {
                let (found, time) = timed(|| {
                    motion.map_or(Ok(()), |motion| scene.set_rigid_motion(body, motion))?;
                    scene.sweep(&SweepQuery::new().margin(margin * edge))
                });
                times.push(time);
                pairs = found?.len();
            }
        }
        let [first, next] = [first, next].map(median);
        println!(
            "rigid-sweep, margin {margin} edges, {name}: {pairs} pairs in {first:.1} ms, and then in {next:.2} ms"
        );
    }
    Ok(())
}
