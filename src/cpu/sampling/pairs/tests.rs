use glam::Vec3;

use super::leaf_samples::{leaf_aabb, reaching};
use super::*;
use crate::cpu::bvh::scene::SceneBvhs;
use crate::engine::Engine;
use crate::generate::{Generator, Preset};
use crate::geometry::aabb;
use crate::query::contacts::ContactQuery;
use crate::query::sampling::Sampler;
use crate::types::Stats;

/// The six slabs that an 18-DOP has beside an AABB's.
fn slabs(job: &Job, set: usize, ids: &[u32]) -> [[f32; 2]; 6] {
    let vertices = ids.iter().flat_map(|&id| job.input.tables.vertices(job.sets[set].class.feature(), id));
    [[1, 1, 0], [1, -1, 0], [1, 0, 1], [1, 0, -1], [0, 1, 1], [0, 1, -1]].map(|direction| {
        let direction = glam::IVec3::from(direction).as_vec3().normalize();
        vertices.clone().fold([f32::MAX, f32::MIN], |[lo, hi], vertex| {
            let [x, y, z, radius] = job.input.vertices[vertex as usize];
            let (place, reach) = (direction.dot(Vec3::new(x, y, z)), radius + job.margin / 2.0);
            [lo.min(place - reach), hi.max(place + reach)]
        })
    })
}

/// The pairs of primitives left to draw from by leaves' AABBs, their 18-DOPs, the bias, and those two together.
fn pairs_left(preset: Preset, margin_in_edges: f32) -> [u32; 4] {
    let generator = Generator::new(preset, 8000);
    let mut scene = Engine::cpu().scene();
    scene.add(generator.frame(0).unwrap().body(0.0)).unwrap();
    let query = ContactQuery::new().margin(margin_in_edges * generator.edge_length().unwrap_or(0.0));
    let (job, mut bvhs) = (
        crate::query::sampling::job(&mut scene.context, &query, &Sampler::new(0).bias(true)).unwrap(),
        SceneBvhs::default(),
    );
    bvhs.update(Level::new(), &job, |set| job.needs_bvh(set), &mut Stats::default()).unwrap();

    let mut left = [0; 4];
    for traversal in job.traversals() {
        let [(ours, our_slabs), (theirs, their_slabs)] = [traversal.queries, traversal.targets].map(|set| {
            let bvh = &bvhs.aabbs[job.bounding().bvh_set()][set];
            (bvh, bvh.leaves.iter().map(|leaf| slabs(&job, set, &leaf.ids)).collect::<Vec<_>>())
        });
        let first = |a: usize| if traversal.queries == traversal.targets { a } else { 0 };
        let all = (0..ours.leaves.len()).flat_map(|a| (first(a)..theirs.leaves.len()).map(move |b| (a, b)));
        for (a, b) in all.filter(|&(a, b)| aabb::overlap(leaf_aabb(ours, a), leaf_aabb(theirs, b))) {
            let dops_meet =
                our_slabs[a].iter().zip(their_slabs[b]).all(|(a, b)| a[0] <= b[1] && b[0] <= a[1]);
            let pairs = |[on_a, on_b]: [u8; 2]| {
                (ours.occupied_lanes(a) & u32::from(on_a)).count_ones()
                    * (theirs.occupied_lanes(b) & u32::from(on_b)).count_ones()
            };
            let biased =
                pairs([reaching(ours, a, leaf_aabb(theirs, b)), reaching(theirs, b, leaf_aabb(ours, a))]);
            let counts = [pairs([u8::MAX; 2]), biased].map(|count| [count, count * u32::from(dops_meet)]);
            left.iter_mut().zip(counts.as_flattened()).for_each(|(sum, count)| *sum += count);
        }
    }
    left
}

/// Prints the figures of docs/sampling.md.
#[test]
fn the_bias_leaves_fewer_pairs_than_18_dops_would() {
    for (preset, margin) in [(Preset::Fold, 0.16), (Preset::Fold, 0.6), (Preset::Uniform, 0.0)] {
        let left = pairs_left(preset, margin);
        let [_, dops, bias, both] = left.map(|count| 100 * count / left[0]);
        println!("{preset:?} at {margin}: 18-DOPs leave {dops}%, the bias {bias}%, both {both}%");
        assert!(0 < both && both <= bias && bias < dops && dops < 100);
    }
}
