//! Records the kernels that build an LBVH (Morton codes, LSD radix sort, Karras's hierarchy) and refit it.

use super::{BvhSet, BvhSpec};
use crate::gpu::kernels::constants::{DIGITS, PYRAMID_LEVELS, SORT_PASSES, SORT_TILE};
use crate::gpu::kernels::{Kernel, Primitives};
use crate::gpu::layout::BuildParams;
use crate::gpu::runtime::buffer::GrowableBuffer;
use crate::gpu::runtime::params::Params;
use crate::gpu::runtime::recorder::{Pass, Recorder, Size};
use crate::gpu::runtime::scan::Counts;
use crate::gpu::runtime::upload::Uploaded;
use crate::job::bvh::{MAX_SAMPLES, sample_count, unsampled_bits};
use crate::job::{Job, PrimitiveSet, Update, UpdatePolicy};
use crate::types::Stage;

/// Buffers that are needed only while one BVH is updated.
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
        let mut updated: Vec<_> = specs.iter().filter(|spec| spec.update != Update::Keep).collect();
        // With the largest first, the scratch buffers seldom grow twice.
        updated.sort_by_key(|spec| std::cmp::Reverse(spec.leaf_capacity));
        for spec in updated {
            let (set, values) = (&self.job.sets[spec.base.bvh as usize], self.values(spec));
            let params = recorder.params(values);
            recorder.fit::<[[f32; 4]; 2]>(&mut self.scratch.pyramid, spec.leaf_capacity);
            if spec.update == Update::Rebuild {
                self.scratch.fit(recorder, values);
                self.record_keys(recorder, set, values, &params);
                self.record_sort(recorder, values);
            }
            let levels: Vec<_> = (0..spec.leaf_capacity.ilog2())
                .step_by(PYRAMID_LEVELS as usize)
                .map(|step| {
                    (spec.leaf_capacity >> (step + 1), recorder.params(BuildParams { step, ..values }))
                })
                .collect();
            let mut pass = recorder.stage(Stage::Tree);
            if spec.update == Update::Rebuild {
                self.record_hierarchy(&mut pass, values, &params);
            }
            self.record_aabbs(&mut pass, set, values, &params, &levels);
        }
        specs.iter().filter(|spec| spec.relabel).for_each(|spec| self.record_labels(recorder, spec));
    }

    fn record_labels(&self, recorder: &mut Recorder<'_>, spec: &BvhSpec) {
        let (BvhSet { headers, nodes, ids, .. }, set) = (self.bvhs, &self.job.sets[spec.base.bvh as usize]);
        let [offset, size] = [spec.labels_at(set), BvhSpec::label_words(spec.leaf_capacity)]
            .map(|words| u64::from(words) * size_of::<u32>() as u64);
        recorder.encoder.clear_buffer(ids.get(), offset, Some(size));
        let params = recorder.params(self.values(spec));
        recorder.stage(Stage::Tree).dispatch(
            Kernel::Labels,
            Size::Threads(spec.leaf_capacity),
            &[&params, headers, nodes, &self.uploaded.tables, ids],
        );
    }

    fn values(&self, spec: &BvhSpec) -> BuildParams {
        let (set, updates) = (&self.job.sets[spec.base.bvh as usize], self.job.settings.updates);
        BuildParams {
            at: self.job.input.tables.at,
            base: spec.base,
            lattice: set.bounding.lattice().unwrap_or_default(),
            count: set.count,
            feature: set.class.feature() as u32,
            first: set.first,
            listed: set.listed.into(),
            leaf_size: self.leaf_size as u32,
            leaf_capacity: spec.leaf_capacity,
            samples: sample_count(set.count as usize),
            unsampled_bits: unsampled_bits(set.count as usize),
            tiles: set.count.div_ceil(SORT_TILE),
            skin: updates.skin,
            lazy: (spec.update == Update::Lazy).into(),
            is_new: (spec.update == Update::Rebuild).into(),
            may_degrade: (updates.policy != UpdatePolicy::Refit).into(),
            ends: self.job.input.ends_at(),
            obbs: self.job.input.obbs_at(),
            ..BuildParams::default()
        }
    }

    fn record_keys(
        &self,
        recorder: &mut Recorder<'_>,
        set: &PrimitiveSet,
        values: BuildParams,
        params: &Params,
    ) {
        let (Uploaded { input, tables, .. }, headers) = (self.uploaded, &self.bvhs.headers);
        let Scratch { breakpoints, keys, items: [even, odd], .. } = &*self.scratch;
        let (bounds, each_primitive) =
            (Kernel::Bounds { primitives: Primitives::of(self.job, set) }, Size::Threads(values.count));
        recorder.stage(Stage::Bounds).dispatch(
            bounds,
            Size::Row(1),
            &[params, input, headers, breakpoints, tables],
        );
        let mut pass = recorder.stage(Stage::Keys);
        pass.dispatch(
            Kernel::Keys { primitives: Primitives::of(self.job, set) },
            each_primitive,
            &[params, headers, input, keys, even, odd, breakpoints, tables],
        );
    }

    /// Records every pass, since only the device knows how many bits the keys have.
    fn record_sort(&self, recorder: &mut Recorder<'_>, values: BuildParams) {
        let (Scratch { keys, items, digit_counts, .. }, headers) = (&*self.scratch, &self.bvhs.headers);
        let steps: Vec<_> =
            (0..SORT_PASSES).map(|step| recorder.params(BuildParams { step, ..values })).collect();
        let tiles = Size::Groups(values.tiles);
        let mut pass = recorder.stage(Stage::Sort);
        for (step, params) in steps.iter().enumerate() {
            let (from, to) = (&items[step % 2], &items[1 - step % 2]);
            pass.dispatch(Kernel::SortCount, tiles, &[params, headers, from, digit_counts]);
            pass.dispatch(Kernel::SortScan, Size::Row(DIGITS), &[params, headers, digit_counts]);
            pass.dispatch(Kernel::SortScatter, tiles, &[params, headers, digit_counts, keys, from, to]);
        }
    }

    fn record_hierarchy(&self, pass: &mut Pass<'_>, values: BuildParams, params: &Params) {
        let (BvhSet { headers, nodes, ids, .. }, tables) = (self.bvhs, &self.uploaded.tables);
        let Scratch { keys, items: [items, sorted_keys], cuts, cut_counts, leaf_keys, .. } = &*self.scratch;
        let (each_primitive, each_word) =
            (Size::Threads(values.count), Size::Threads(values.count.div_ceil(u32::BITS)));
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
        pass.dispatch(
            Kernel::Topology,
            Size::Threads(values.leaf_capacity),
            &[params, headers, leaf_keys, nodes],
        );
    }

    /// `levels` gives the blocks and parameters of each dispatch of the pyramid.
    fn record_aabbs(
        &self,
        pass: &mut Pass<'_>,
        set: &PrimitiveSet,
        values: BuildParams,
        params: &Params,
        levels: &[(u32, Params)],
    ) {
        let Self {
            bvhs: BvhSet { headers, nodes, sizes, ids, .. },
            uploaded: Uploaded { input, tables, .. },
            ..
        } = self;
        let (shape, status, pyramid) = (set.shape(), self.status, &self.scratch.pyramid);
        let (primitives, each_leaf) =
            (&self.bvhs.primitives[shape as usize], Size::Threads(values.leaf_capacity));
        pass.dispatch(
            Kernel::FitLoad { primitives: Primitives::of(self.job, set) },
            Size::Threads(values.count),
            &[params, ids, input, tables, primitives],
        );
        if values.lazy == 1 {
            pass.dispatch(
                Kernel::FitCheck { shape },
                each_leaf,
                &[params, headers, primitives, nodes, status],
            );
        }
        pass.dispatch(Kernel::FitLeaves { shape }, each_leaf, &[params, headers, primitives, nodes, status]);
        for (blocks, params) in levels {
            pass.dispatch(
                Kernel::FitPyramid,
                Size::Threads(*blocks),
                &[params, headers, nodes, pyramid, status],
            );
        }
        pass.dispatch(Kernel::FitBranches, each_leaf, &[params, headers, pyramid, nodes, sizes, status]);
    }
}

impl Scratch {
    fn fit(
        &mut self,
        recorder: &mut Recorder<'_>,
        BuildParams { count, leaf_capacity, tiles, .. }: BuildParams,
    ) {
        let Self { breakpoints, keys, items: [even, odd], digit_counts, cuts, cut_counts, leaf_keys, .. } =
            self;
        recorder.fit::<[[u32; 4]; 3]>(breakpoints, MAX_SAMPLES);
        for buffer in [keys, even, odd] {
            recorder.fit::<u64>(buffer, count);
        }
        recorder.fit::<u32>(digit_counts, DIGITS * (tiles + 1));
        recorder.fit::<u32>(cuts, count.div_ceil(u32::BITS));
        cut_counts.fit(recorder, count.div_ceil(u32::BITS));
        recorder.fit::<[u32; 4]>(leaf_keys, leaf_capacity);
    }
}
