//! Records the kernels that build an LBVH (Morton codes, LSD radix sort, Karras's hierarchy) and refit it.

use std::mem::offset_of;

use super::batch::{Batch, Extent};
use super::{BvhSet, BvhSpec};
use crate::geometry::lattice::Lattice;
use crate::gpu::kernels::constants::{DIGITS, PYRAMID_LEVELS, SORT_PASSES, WORKGROUP};
use crate::gpu::kernels::{Kernel, Primitives};
use crate::gpu::layout::BuildParams;
use crate::gpu::runtime::buffer::GrowableBuffer;
use crate::gpu::runtime::params::Params;
use crate::gpu::runtime::recorder::{Pass, Recorder, Size};
use crate::gpu::runtime::scan::Counts;
use crate::gpu::runtime::upload::Uploaded;
use crate::job::bvh::DIGIT_BITS;
use crate::job::{Job, Update};
use crate::types::Stage;

/// So many of the pyramid's upper levels get no dispatch. The few nodes that lack them join up to 32 blocks instead.
const UNBUILT_LEVELS: u32 = 4;

/// Buffers that are needed only while one batch is updated.
#[derive(Default)]
pub(crate) struct Scratch {
    breakpoints: GrowableBuffer,
    keys: GrowableBuffer,
    /// The sort ends in the first, and the second then takes the sorted keys.
    pub items: [GrowableBuffer; 2],
    digit_counts: GrowableBuffer,
    cuts: GrowableBuffer,
    cut_counts: Counts,
    leaf_keys: GrowableBuffer,
    pyramid: GrowableBuffer,
}

/// What the updates of one recording share.
pub(crate) struct Builder<'a> {
    pub job: &'a Job,
    pub uploaded: &'a Uploaded,
    pub bvhs: &'a BvhSet,
    pub status: &'a GrowableBuffer,
    pub scratch: &'a mut Scratch,
    pub leaf_size: usize,
}

impl Builder<'_> {
    /// Gives each BVH the update that its spec names.
    pub fn record(&mut self, recorder: &mut Recorder<'_>, specs: &[BvhSpec]) {
        let mut batches = Batch::all(self.job, specs, &recorder.device.limits);
        // With the largest first, the scratch buffers seldom grow twice.
        batches.sort_by_key(|batch| std::cmp::Reverse(batch.extent().places));
        for mut batch in batches {
            batch.params.leaf_size = self.leaf_size as u32;
            self.record_update(recorder, &batch);
            if batch.params.rebuilds_if != 0 {
                self.record_rebuild_if_degraded(recorder, &batch);
            }
        }
        specs.iter().filter(|spec| spec.relabel).for_each(|spec| self.record_labels(recorder, spec));
    }

    fn record_update(&mut self, recorder: &mut Recorder<'_>, batch: &Batch) {
        self.scratch.fit(recorder, batch);
        if batch.update == Update::Rebuild {
            self.record_keys(recorder, batch);
            self.record_sort(recorder, batch);
        }
        self.record_tree(recorder, batch);
    }

    fn record_rebuild_if_degraded(&mut self, recorder: &mut Recorder<'_>, batch: &Batch) {
        let (params, predicate) =
            (recorder.params(batch.params), recorder.predicate(batch.params.rebuilds_if));
        recorder.stage(Stage::Tree).dispatch(
            Kernel::FitReview,
            Size::Row(1),
            &[&params, &self.bvhs.headers, self.status, &predicate],
        );
        recorder.predicated(Some(batch.params.rebuilds_if), |recorder| {
            self.record_update(recorder, &batch.rebuilt())
        });
    }

    fn record_labels(&self, recorder: &mut Recorder<'_>, spec: &BvhSpec) {
        let (BvhSet { headers, nodes, ids, .. }, set) = (self.bvhs, &self.job.sets[spec.base.bvh as usize]);
        let first = spec.labels_at(set);
        recorder.clear_words(ids, first..first + BvhSpec::label_words(spec.leaf_capacity));
        let params = recorder.params(Batch::new(self.job, &[*spec]).params);
        recorder.stage(Stage::Tree).dispatch(
            Kernel::Labels,
            Size::Threads(spec.leaf_capacity),
            &[&params, headers, nodes, &self.uploaded.tables, ids],
        );
    }

    fn record_keys(&self, recorder: &mut Recorder<'_>, batch: &Batch) {
        let (Uploaded { input, tables, .. }, headers) = (self.uploaded, &self.bvhs.headers);
        let Scratch { breakpoints, keys, items: [even, odd], digit_counts, .. } = &*self.scratch;
        for (primitives, part, params) in self.with_params(recorder, batch.split_for_keys(self.job)) {
            recorder.stage(Stage::Bounds).dispatch(
                Kernel::Bounds { primitives },
                Size::Row(part.params.bvh_count),
                &[&params, input, headers, breakpoints, tables],
            );
            recorder.stage(Stage::Keys).dispatch(
                Kernel::Keys { primitives },
                part.by_primitives(WORKGROUP),
                &[&params, headers, input, keys, even, odd, breakpoints, tables, digit_counts],
            );
        }
    }

    /// Only the device knows how many bits the keys have. It skips the passes that are too many.
    fn record_sort(&self, recorder: &mut Recorder<'_>, batch: &Batch) {
        let (Scratch { keys, items, digit_counts, .. }, headers) = (&*self.scratch, &self.bvhs.headers);
        let steps: Vec<_> = (SORT_PASSES - batch.params.key_bits / DIGIT_BITS..SORT_PASSES)
            .map(|step| (step as usize, recorder.params(BuildParams { step, ..batch.params })))
            .collect();
        let tiles = batch.by_primitives(batch.params.sort_tile);
        let mut pass = recorder.stage(Stage::Sort);
        for (step, params) in &steps {
            let (from, to) = (&items[step % 2], &items[1 - step % 2]);
            pass.dispatch(Kernel::SortCount, tiles, &[params, headers, from, digit_counts]);
            pass.dispatch(Kernel::SortScatter, tiles, &[params, headers, digit_counts, keys, from, to]);
        }
    }

    /// The hierarchy, if it is new, and the AABBs.
    fn record_tree(&self, recorder: &mut Recorder<'_>, batch: &Batch) {
        let Self {
            job,
            status,
            bvhs: BvhSet { headers, nodes, sizes, ids, primitives: sorted, .. },
            uploaded: Uploaded { input, tables, .. },
            ..
        } = *self;
        let (params, pyramid) = (&recorder.params(batch.params), &self.scratch.pyramid);
        let by_source = self.with_params(recorder, batch.split(|set| Primitives::of(job, &job.sets[set])));
        let by_shape = self.with_params(recorder, batch.split(|set| job.sets[set].shape()));
        let height = batch.bvhs().iter().map(|bvh| bvh.leaf_capacity.ilog2()).max().unwrap_or(0);
        let top = height.saturating_sub(UNBUILT_LEVELS).next_multiple_of(PYRAMID_LEVELS);
        let levels: Vec<_> = (0..top)
            .step_by(PYRAMID_LEVELS as usize)
            .map(|step| (step, recorder.params(BuildParams { step, ..batch.params })))
            .collect();
        let branches = &recorder.params(BuildParams { step: top, ..batch.params });

        let mut pass = recorder.stage(Stage::Tree);
        if batch.update == Update::Rebuild {
            self.record_hierarchy(&mut pass, batch, params);
        }
        for &(primitives, part, ref params) in &by_source {
            pass.dispatch(
                Kernel::FitLoad { primitives },
                part.by_primitives(WORKGROUP),
                &[params, ids, input, tables, &sorted[primitives.shape() as usize]],
            );
        }
        for &(shape, part, ref params) in &by_shape {
            let check = (batch.update == Update::Lazy).then_some(Kernel::FitCheck { shape });
            for kernel in check.into_iter().chain([Kernel::FitLeaves { shape }]) {
                let each_leaf = part.by_leaves(WORKGROUP);
                pass.dispatch(kernel, each_leaf, &[params, headers, &sorted[shape as usize], nodes, status]);
            }
        }
        for (step, params) in &levels {
            let each_two_blocks = batch.by_leaves((2 * WORKGROUP) << step);
            pass.dispatch(Kernel::FitPyramid, each_two_blocks, &[params, headers, nodes, pyramid, status]);
        }
        let each_leaf = batch.by_leaves(WORKGROUP);
        pass.dispatch(Kernel::FitBranches, each_leaf, &[branches, headers, pyramid, nodes, sizes, status]);
    }

    fn record_hierarchy(&self, pass: &mut Pass<'_>, batch: &Batch, params: &Params) {
        let (BvhSet { headers, nodes, ids, .. }, tables) = (self.bvhs, &self.uploaded.tables);
        let Scratch { keys, items: [items, sorted_keys], cuts, cut_counts, leaf_keys, .. } = &*self.scratch;
        let [each_primitive, each_word] = [1, u32::BITS].map(|each| batch.by_primitives(each * WORKGROUP));
        pass.dispatch(
            Kernel::Gather,
            each_primitive,
            &[params, headers, items, keys, tables, sorted_keys, ids],
        );
        pass.dispatch(Kernel::LeavesCut, each_word, &[params, sorted_keys, cuts, &cut_counts.values]);
        cut_counts.scan(pass);
        pass.dispatch(
            Kernel::LeavesList,
            each_word,
            &[params, sorted_keys, cuts, &cut_counts.values, leaf_keys, headers],
        );
        pass.dispatch(Kernel::Topology, batch.by_leaves(WORKGROUP), &[params, headers, leaf_keys, nodes]);
    }

    fn with_params<V>(&self, recorder: &mut Recorder<'_>, parts: Vec<(V, Batch)>) -> Vec<(V, Batch, Params)> {
        let add = |(variant, part): (V, Batch)| {
            let params = recorder.params(part.params);
            if self.bvhs.lattice.is_allocated() {
                recorder.overwrite::<Lattice>(&params, offset_of!(BuildParams, lattice), &self.bvhs.lattice);
            }
            (variant, part, params)
        };
        parts.into_iter().map(add).collect()
    }
}

impl Scratch {
    fn fit(&mut self, recorder: &mut Recorder<'_>, batch: &Batch) {
        let Extent { places, rows, breakpoints, leaves } = batch.extent();
        recorder.fit::<[[f32; 4]; 2]>(&mut self.pyramid, leaves);
        if batch.update != Update::Rebuild {
            return;
        }
        recorder.fit::<[[u32; 4]; 3]>(&mut self.breakpoints, breakpoints);
        for buffer in self.items.iter_mut().chain([&mut self.keys]) {
            recorder.fit::<u64>(buffer, places);
        }
        recorder.fit::<u32>(&mut self.digit_counts, DIGITS * rows);
        recorder.fit::<u32>(&mut self.cuts, places / u32::BITS);
        self.cut_counts.fit(recorder, places / u32::BITS);
        recorder.fit::<[u32; 4]>(&mut self.leaf_keys, leaves);
    }
}
