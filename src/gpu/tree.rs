//! Records the stages that build trees.

use std::ops::Range;

use wgpu::BufferUsages;

use super::buffer::Growing;
use super::kernels::{self, DIGITS, PYRAMID_LEVELS, SORT_PASSES, SORT_TILE};
use super::layout::{BuildParams, MAX_TREES, Tree};
use super::recorder::{Params, Recorder, Size};
use super::scan::Counts;
use crate::Stage;
use crate::query::Shape;
use crate::structure::{MAX_SAMPLES, Node, node_count, sample_count, unsampled_bits};

/// What to build a tree over.
#[derive(Clone, Debug)]
pub(super) struct TreeSpec {
    pub elements: Range<usize>,
    pub leaf_size: usize,
    pub leaf_capacity: u32,
}

/// Trees that share their buffers.
#[derive(Default)]
pub(super) struct Forest {
    /// A [`Tree`] for each.
    pub trees: Growing,
    pub nodes: Growing,
    pub sorted_elements: Growing,
    /// For each sorted element, its index in its set.
    pub ids: Growing,
    pub scratch: Scratch,
}

/// Buffers that are needed only while one tree is built.
#[derive(Default)]
pub(super) struct Scratch {
    knots: Growing,
    keys: Growing,
    /// The sort ends in the first, and the second then takes the sorted keys.
    pub items: [Growing; 2],
    digit_counts: Growing,
    cuts: Growing,
    cut_counts: Counts,
    leaf_keys: Growing,
    pyramid: Growing,
}

impl Forest {
    /// Builds a tree for each of `specs`, none of them empty, from the buffer `elements`.
    pub fn build(
        &mut self,
        recorder: &mut Recorder<'_>,
        elements: &Growing,
        shape: Shape,
        specs: &[TreeSpec],
    ) {
        self.fit(recorder, shape, specs);
        let mut node_base = 0;
        for (tree, spec) in (0..).zip(specs) {
            let count = spec.elements.len();
            let values = BuildParams {
                tree,
                count: count as u32,
                element_base: spec.elements.start as u32,
                node_base,
                leaf_size: spec.leaf_size as u32,
                leaf_capacity: spec.leaf_capacity,
                samples: sample_count(count),
                unsampled_bits: unsampled_bits(count),
                tiles: (count as u32).div_ceil(SORT_TILE),
                step: 0,
            };
            let params = recorder.params(values);
            self.scratch.cut_counts.fit(recorder, values.count.div_ceil(u32::BITS));
            self.record_keys(recorder, elements, values, &params);
            self.record_sort(recorder, values);
            self.record_nodes(recorder, elements, values, &params);
            node_base += node_count(spec.leaf_capacity as usize) as u32;
        }
    }

    fn fit(&mut self, recorder: &mut Recorder<'_>, shape: Shape, specs: &[TreeSpec]) {
        let largest = |size: fn(&TreeSpec) -> u32| specs.iter().map(size).max().unwrap_or(0);
        let total = largest(|spec| spec.elements.end as u32);
        let count = largest(|spec| spec.elements.len() as u32);
        let leaves = largest(|spec| spec.leaf_capacity);
        let nodes = specs.iter().map(|spec| node_count(spec.leaf_capacity as usize) as u32).sum();

        recorder.fit_as(&mut self.trees, size_of::<[Tree; MAX_TREES]>() as u64, BufferUsages::UNIFORM);
        recorder.fit::<Node>(&mut self.nodes, nodes);
        recorder.fit_as(
            &mut self.sorted_elements,
            u64::from(total) * shape.element_size(),
            BufferUsages::empty(),
        );
        recorder.fit::<u32>(&mut self.ids, total);

        let Scratch { knots, keys, items: [even, odd], digit_counts, cuts, leaf_keys, pyramid, .. } =
            &mut self.scratch;
        recorder.fit::<[[u32; 4]; 3]>(knots, MAX_SAMPLES);
        for buffer in [keys, even, odd] {
            recorder.fit::<u64>(buffer, count);
        }
        recorder.fit::<u32>(digit_counts, DIGITS * (count.div_ceil(SORT_TILE) + 1));
        recorder.fit::<u32>(cuts, count.div_ceil(u32::BITS));
        recorder.fit::<[u32; 4]>(leaf_keys, leaves);
        recorder.fit::<[[f32; 4]; 2]>(pyramid, leaves);
    }

    fn record_keys(
        &self,
        recorder: &mut Recorder<'_>,
        elements: &Growing,
        values: BuildParams,
        params: &Params,
    ) {
        let Scratch { knots, keys, items: [even, odd], .. } = &self.scratch;
        recorder.stage(Stage::Bounds).dispatch(
            &kernels::BOUNDS,
            Size::Row(1),
            &[params, elements, &self.trees, knots],
        );
        let mut pass = recorder.stage(Stage::Keys);
        pass.dispatch(
            &kernels::KEYS,
            Size::Threads(values.count),
            &[params, &self.trees, elements, keys, even, odd, knots],
        );
    }

    /// Records every pass, since only the device knows how many bits the keys have.
    fn record_sort(&self, recorder: &mut Recorder<'_>, values: BuildParams) {
        let Self { trees, scratch: Scratch { keys, items, digit_counts, .. }, .. } = self;
        let steps: Vec<_> =
            (0..SORT_PASSES).map(|step| recorder.params(BuildParams { step, ..values })).collect();
        let tiles = Size::Groups(values.tiles);
        let mut pass = recorder.stage(Stage::Sort);
        for (step, params) in steps.iter().enumerate() {
            let (from, to) = (&items[step % 2], &items[1 - step % 2]);
            pass.dispatch(&kernels::SORT_COUNT, tiles, &[params, trees, from, digit_counts]);
            pass.dispatch(&kernels::SORT_SCAN, Size::Row(DIGITS), &[params, trees, digit_counts]);
            pass.dispatch(&kernels::SORT_SCATTER, tiles, &[params, trees, digit_counts, keys, from, to]);
        }
    }

    fn record_nodes(
        &self,
        recorder: &mut Recorder<'_>,
        elements: &Growing,
        values: BuildParams,
        params: &Params,
    ) {
        let Self { trees, nodes, sorted_elements, ids, scratch } = self;
        let Scratch { keys, items: [items, sorted_keys], cuts, cut_counts, leaf_keys, pyramid, .. } = scratch;
        let levels: Vec<_> = (0..values.leaf_capacity.ilog2())
            .step_by(PYRAMID_LEVELS as usize)
            .map(|step| {
                (
                    Size::Threads(values.leaf_capacity >> (step + 1)),
                    recorder.params(BuildParams { step, ..values }),
                )
            })
            .collect();
        let each_element = Size::Threads(values.count);
        let each_word = Size::Threads(values.count.div_ceil(u32::BITS));
        let each_leaf = Size::Threads(values.leaf_capacity);

        let mut pass = recorder.stage(Stage::Tree);
        pass.dispatch(
            &kernels::GATHER,
            each_element,
            &[params, trees, items, keys, elements, sorted_keys, sorted_elements, ids],
        );
        pass.dispatch(&kernels::LEAVES_CUT, each_word, &[params, sorted_keys, cuts, &cut_counts.values]);
        cut_counts.scan(&mut pass);
        pass.dispatch(
            &kernels::LEAVES_LIST,
            each_word,
            &[params, sorted_keys, cuts, &cut_counts.values, leaf_keys, trees],
        );
        pass.dispatch(&kernels::LEAVES_FILL, each_leaf, &[params, trees, leaf_keys, sorted_elements, nodes]);
        for (blocks, params) in &levels {
            pass.dispatch(&kernels::PYRAMID, *blocks, &[params, trees, nodes, pyramid]);
        }
        pass.dispatch(&kernels::TOPOLOGY, each_leaf, &[params, trees, leaf_keys, pyramid, nodes]);
    }
}
