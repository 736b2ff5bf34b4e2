//! The plain way to limit a motion, which a better one must not fall short of.

use tangency::{BodyId, Scene, SweepQuery};

/// Freezes every vertex that is hit, until none is. The body must be the scene's only one.
pub fn fractions(scene: &mut Scene, body: BodyId, [starts, ends]: [&[[f32; 3]]; 2]) -> Vec<f32> {
    let (mut ends, mut fractions) = (ends.to_vec(), vec![1.0; starts.len()]);
    loop {
        scene.set_motion(body, starts, &ends).unwrap();
        let steps = scene.sweep(&SweepQuery::new().geometry(false)).unwrap().earliest_impacts().unwrap();
        let hit: Vec<_> =
            (0..starts.len()).filter(|&vertex| steps[vertex] < 1.0 && fractions[vertex] > 0.0).collect();
        if hit.is_empty() {
            return fractions;
        }
        hit.into_iter().for_each(|vertex| (ends[vertex], fractions[vertex]) = (starts[vertex], 0.0));
    }
}
