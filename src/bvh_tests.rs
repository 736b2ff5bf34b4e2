//! Both backends build the same grid, keys, sort order and topology, bit for bit.

use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::bodies::sets::PROXIMITY;
use crate::bodies::{Body, Filter, Mesh, Particles};
use crate::engine::Engine;
use crate::generate::{Generator, Preset};
use crate::geometry::aabb;
use crate::geometry::distance::sphere::Sphere;
use crate::job::bvh::{Grid, MAX_LEAF_SIZE, Node, leaf_node};
use crate::job::{Job, Output};
use crate::query::broadphase;
use crate::{cpu, gpu};

const PARTICLES: [Preset; 3] = [Preset::Uniform, Preset::Mixed, Preset::Clustered];

/// A BVH as a backend built it.
pub(crate) struct Built {
    pub grid: Grid,
    /// Each primitive's key and id, in sorted order.
    pub sorted: Vec<(u64, u32)>,
    /// The closing leaf included.
    pub nodes: Vec<Node>,
}

impl Built {
    /// Every node as (number, link, escape), in the order of a full traversal. It checks that the leaves come
    /// in order and fit, and that each internal node's AABB is exactly that of its children.
    fn checked_topology(&self, leaf_size: usize) -> Vec<(usize, u32, u32)> {
        let end = self.nodes.len() - 2;
        let (mut at, mut next_leaf, mut topology) = (0, 0, Vec::new());
        while at != end {
            let node = self.nodes[at];
            topology.push((at, node.link, node.escape));
            if at % 2 == 1 {
                assert_eq!(at, leaf_node(next_leaf));
                let size = (self.nodes[at + 2].link - node.link) as usize;
                assert!((1..=leaf_size).contains(&size), "a leaf of {size}");
                next_leaf += 1;
                at = node.escape as usize;
            } else {
                let left = self.nodes[node.link as usize];
                let right = if end == 2 { left } else { self.nodes[left.escape as usize] };
                assert_eq!(right.escape, node.escape);
                let joined = aabb::union([left.lo, left.hi], [right.lo, right.hi]);
                let differences = joined.as_flattened().iter().zip(node.lo.iter().chain(&node.hi));
                // A driver may flush the subnormals that padding makes of zero.
                assert!(
                    differences.into_iter().all(|(a, b)| (a - b).abs() <= 2.0 * f32::MIN_POSITIVE),
                    "node {at}"
                );
                at = node.link as usize;
            }
        }
        assert_eq!(2 * next_leaf, end);
        assert_eq!(self.nodes[end + 1].link as usize, self.sorted.len());
        topology
    }
}

/// Compares the BVH of every set that the job traverses, and returns the last one's grid.
fn assert_twins(job: &Job, leaf_size: usize) -> Grid {
    let sets = (0..job.sets.len()).filter(|&set| job.needs_bvh(set));
    sets.fold(None, |_, set| Some(assert_twin_bvhs(job, set, leaf_size))).expect("a tree")
}

fn assert_twin_bvhs(job: &Job, set: usize, leaf_size: usize) -> Grid {
    let (on_cpu, on_gpu) = (cpu::tests::build(job, set, leaf_size), gpu::tests::build(job, set, leaf_size));
    assert_eq!(on_cpu.grid, on_gpu.grid);
    assert!(on_cpu.sorted.is_sorted(), "the sort is not stable");
    assert!(on_cpu.sorted == on_gpu.sorted, "keys or their order differ");
    assert!(on_cpu.checked_topology(leaf_size) == on_gpu.checked_topology(leaf_size), "topologies differ");
    on_cpu.grid
}

pub(crate) fn generated(preset: Preset, count: usize) -> Vec<Sphere> {
    let body = Generator::new(preset, count).frame(0).unwrap();
    body.positions()
        .iter()
        .zip(body.radii().unwrap())
        .map(|(&[x, y, z], &radius)| [x, y, z, radius])
        .collect()
}

pub(crate) fn job_of<'a>(bodies: impl IntoIterator<Item = Body<'a>>, margin: f32) -> Job {
    let mut scene = Engine::cpu().scene();
    for body in bodies {
        scene.add(body).unwrap();
    }
    scene.context.discrete_job(PROXIMITY, margin, Output::default()).unwrap()
}

pub(crate) fn spheres(spheres: Vec<Sphere>) -> Job {
    let (centres, radii): (Vec<_>, Vec<_>) =
        spheres.iter().map(|&[x, y, z, radius]| ([x, y, z], radius)).unzip();
    job_of([Particles::new(&centres).radii(&radii).into()], 0.0)
}

#[test]
fn meshes_and_interleaved_worlds_have_twin_bvhs() {
    let fold = Generator::new(Preset::Fold, 30_000).frame(0).unwrap();
    let sand = Generator::new(Preset::Mixed, 700).frame(0).unwrap();
    assert_twins(&job_of([Mesh::new(fold.positions(), fold.triangles()).radius(1e-3).into()], 0.0), 8);
    let bodies = (0..40).map(|body| {
        let filter = Filter::new().world(body * 7 % 11).fixed(body % 3 == 0);
        if body % 13 == 0 { fold.body(0.0) } else { sand.body(0.0) }.filter(filter)
    });
    assert_eq!(assert_twins(&job_of(bodies, 0.0), 8).world_bits, 4);
}

#[test]
fn generated_scenes_have_twin_bvhs_at_both_backends_leaf_sizes() {
    for preset in PARTICLES {
        for leaf_size in [8, MAX_LEAF_SIZE] {
            assert_twins(&spheres(generated(preset, 150_001)), leaf_size);
        }
    }
}

#[test]
fn only_the_bits_that_a_scene_needs_are_sorted() {
    let bits = |preset| assert_twins(&spheres(generated(preset, 50_000)), 8).key_bits;
    assert!(bits(Preset::Uniform) <= 24);
    assert!(bits(Preset::Clustered) >= 48);
}

#[test]
fn only_a_scene_that_crowds_the_cells_gets_breakpoints() {
    for preset in PARTICLES {
        assert_eq!(assert_twins(&spheres(generated(preset, 50_000)), 8).breakpoints, 0);
    }
    let mut scene = generated(Preset::Uniform, 50_000);
    for (stray, sphere) in scene.iter_mut().step_by(20).enumerate() {
        sphere[stray % 3] = 1e12 * (stray as f32 - 1000.5);
    }
    assert_ne!(assert_twins(&spheres(scene), 8).breakpoints, 0);
}

/// Any float in range, subnormals and both zeros among them, or one from a few that make ties.
fn coordinate() -> impl Strategy<Value = f32> {
    let any_size = (any::<bool>(), 0..=crate::MAX_COORDINATE.to_bits())
        .prop_map(|(negative, bits)| f32::from_bits(bits | u32::from(negative) << 31));
    prop_oneof![1 => any_size, 1 => prop::sample::select(vec![0.0, -0.0, 1e-42, 1.0, -1.0]), 20 => -1.0f32..1.0]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn random_spheres_and_boxes_have_twin_bvhs(
        points in prop::collection::vec(prop::array::uniform3(coordinate()), 1..700),
        octave in -140..0,
        offset in prop::sample::select(vec![0.0, 1e-3, -1e4]),
        leaf_size in 1..=MAX_LEAF_SIZE,
    ) {
        for scale in [1.0, 2f64.powi(octave) as f32] {
            let points: Vec<_> = points.iter().map(|point| point.map(|x| x * scale + offset)).collect();
            assert_twins(&spheres(points.iter().map(|&[x, y, z]| [x, y, z, 0.01 * scale]).collect()), leaf_size);
            let boxes = points.iter().zip(points.iter().rev()).map(|(&a, &b)| aabb::union([a; 2], [b; 2]));
            assert_twins(&broadphase::job_over(Arc::new(boxes.collect()), 1, points.len(), Output::default()), leaf_size);
        }
    }
}
