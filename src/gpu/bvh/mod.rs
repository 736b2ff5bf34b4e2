//! The BVHs on the device: where each lies in the buffers that they share, and what it needs next.

mod batch;
pub(crate) mod build;

use wgpu::BufferUsages;

use super::layout::{Bases, BvhHeader, GROWTH_UNIT, Status};
use super::runtime::buffer::GrowableBuffer;
use super::runtime::limits::binding_limit;
use super::runtime::recorder::Recorder;
use crate::job::bvh::{Node, node_count};
use crate::job::{Job, MAX_SETS, PrimitiveSet, Shape, Update, UpdateHistory, UpdatePolicy};
use crate::types::{Error, Result, Revision, Stats};

/// A set's place in the buffers, and the update that it is to get.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BvhSpec {
    pub base: Bases,
    pub leaf_capacity: u32,
    pub update: Update,
    /// The most key bits that a rebuild sorts. With longer keys it leaves no BVH.
    pub key_bits: u32,
    /// Whether its nodes are to get the unions of their primitives' filters.
    pub relabel: bool,
    /// For a refit: the predicate by which the device follows it with a rebuild.
    pub rebuilds_if: Option<u32>,
}

impl BvhSpec {
    /// In a scene with filters, a BVH's ids are followed by a label for each of its nodes.
    pub fn labels_at(&self, set: &PrimitiveSet) -> u32 {
        self.base.ids + set.count
    }

    pub fn label_words(leaf_capacity: u32) -> u32 {
        4 * 2 * leaf_capacity
    }
}

/// Sharing buffers lets a traversal between two BVHs stay within its eight bindings.
#[derive(Default)]
pub(crate) struct BvhSet {
    /// A [`BvhHeader`] for each set.
    pub headers: GrowableBuffer,
    /// If it is allocated, a kernel has written a lattice there that takes the place of the job's.
    pub lattice: GrowableBuffer,
    pub nodes: GrowableBuffer,
    /// Of each internal node, when it was built.
    pub sizes: GrowableBuffer,
    /// The sorted primitives of each [`Shape`], and the ids of all.
    pub primitives: [GrowableBuffer; 2],
    pub ids: GrowableBuffer,
    records: [Record; MAX_SETS],
    /// If the host never learns how refits went: the predicate by which the device calls for a rebuild.
    rebuilds_if: Option<u32>,
}

#[derive(Clone, Copy, Default)]
struct Record {
    history: UpdateHistory,
    place: (Bases, u32),
    /// The tables that its labels are from.
    labelled: Revision,
    /// The leaves of a build that did not fit, and the set that it was over.
    overflow: (u32, Revision),
    /// The longest keys of the builds over one set that the host has seen, and that set.
    key_bits: (u32, Revision),
}

impl Record {
    fn sorted(&mut self, header: &BvhHeader, set: &PrimitiveSet) {
        let earlier = if self.key_bits.1 == set.formed { self.key_bits.0 } else { 0 };
        self.key_bits = (header.grid.key_bits.max(earlier), set.formed);
    }

    fn overflowed(&mut self, header: &BvhHeader, set: &PrimitiveSet) {
        (self.history, self.overflow) = (UpdateHistory::default(), (header.leaves_needed, set.formed));
    }
}

impl BvhSet {
    /// For a driver that reads nothing back.
    pub fn rebuilt_if(predicate: u32) -> Self {
        Self { rebuilds_if: Some(predicate), ..Self::default() }
    }

    /// Takes the other's BVHs if it has none yet, since a refit costs less than a build.
    pub fn start_from(&mut self, other: &mut Self) {
        if !self.nodes.is_allocated() {
            std::mem::swap(self, other);
        }
    }

    /// Sizes the buffers for every set's BVH, and says which update each needs.
    pub fn plan(&mut self, recorder: &mut Recorder<'_>, job: &Job) -> Result<Vec<BvhSpec>> {
        let counts: Vec<_> = job.sets.iter().map(|set| set.count).collect();
        let needed = job.sets.iter().zip(&self.records).map(
            |(set, Record { overflow: (leaves, formed), .. })| {
                if *formed == set.formed { *leaves } else { 0 }
            },
        );
        let capacities = leaf_capacities(&recorder.device.limits, &counts, &needed.collect::<Vec<_>>())?;
        Ok(self.plan_with(recorder, job, &capacities))
    }

    pub fn plan_with(
        &mut self,
        recorder: &mut Recorder<'_>,
        job: &Job,
        leaf_capacities: &[u32],
    ) -> Vec<BvhSpec> {
        let (mut primitives, mut ids, mut nodes) = ([0; 2], 0, 0);
        let mut places = Vec::new();
        for (bvh, (set, &capacity)) in (0..).zip(job.sets.iter().zip(leaf_capacities)) {
            let shape = set.shape() as usize;
            places.push((Bases { primitives: primitives[shape], ids, nodes, bvh }, capacity));
            primitives[shape] += set.count;
            ids += set.count + job.input.tables.at.filtered * BvhSpec::label_words(capacity);
            nodes += node_count(capacity as usize) as u32;
        }

        let mut lost = self.fit_headers(recorder);
        lost |= recorder.fit::<Node>(&mut self.nodes, nodes);
        lost |= recorder.fit::<f32>(&mut self.sizes, nodes / 2);
        lost |= recorder.fit::<u32>(&mut self.ids, ids);
        for shape in [Shape::Sphere, Shape::Aabb] {
            let size = u64::from(primitives[shape as usize]) * shape.primitive_size();
            lost |= recorder.fit_as(&mut self.primitives[shape as usize], size, BufferUsages::empty());
        }

        let specs = self.records.iter_mut().zip(places).enumerate().map(|(number, (record, place))| {
            if lost || record.place != place {
                (record.history, record.place) = (UpdateHistory::default(), place);
            }
            let is_needed = job.needs_bvh(number);
            let update = if is_needed {
                record.history.next_update(&job.sets[number], job.settings.updates)
            } else {
                Update::Keep
            };
            let rebuilds_if = self.rebuilds_if.filter(|_| {
                job.settings.updates.policy == UpdatePolicy::Auto
                    && matches!(update, Update::Lazy | Update::Refit)
            });
            if update == Update::Rebuild || rebuilds_if.is_some() {
                record.labelled = Revision::default();
            }
            let tables = &job.input.tables;
            let relabel = is_needed
                && !job.traversals().is_empty()
                && tables.at.filtered == 1
                && std::mem::replace(&mut record.labelled, tables.made) != tables.made;
            let key_bits = if record.key_bits.0 > 0 { record.key_bits.0 } else { u64::BITS };
            BvhSpec { base: place.0, leaf_capacity: place.1, update, key_bits, relabel, rebuilds_if }
        });
        specs.collect()
    }

    /// Returns whether they are new.
    pub fn fit_headers(&mut self, recorder: &mut Recorder<'_>) -> bool {
        recorder.fit_as(&mut self.headers, size_of::<[BvhHeader; MAX_SETS]>() as u64, BufferUsages::UNIFORM)
    }

    /// Takes it that the updates went well, where nothing is read back.
    pub fn assume_sound(&mut self, job: &Job, specs: &[BvhSpec], stats: &mut Stats) {
        note_updates(&mut self.records, job, specs, stats);
    }

    /// Only counts updates that the device may skip.
    pub fn count_updates(&self, job: &Job, specs: &[BvhSpec], stats: &mut Stats) {
        note_updates(&mut { self.records }, job, specs, stats);
    }

    /// Has each of the job's BVHs whose leaves did not fit built again, with capacity for them.
    pub fn rebuild_overflowed(&mut self, job: &Job, headers: &[BvhHeader]) {
        for (number, header) in headers
            .iter()
            .enumerate()
            .filter(|&(number, header)| job.needs_bvh(number) && header.leaf_count == 0)
        {
            self.records[number].overflowed(header, &job.sets[number]);
        }
    }

    /// Takes note of how the updates went, and returns whether every BVH could be traversed.
    pub fn review(
        &mut self,
        job: &Job,
        specs: &[BvhSpec],
        status: &Status,
        headers: &[BvhHeader],
        stats: &mut Stats,
    ) -> bool {
        let mut all_sound = true;
        for (number, (spec, set)) in specs.iter().zip(&job.sets).enumerate().take(headers.len()) {
            let (record, header, bit) = (&mut self.records[number], &headers[number], 1 << number);
            if spec.update == Update::Rebuild {
                record.sorted(header, set);
            }
            match spec.update {
                Update::Keep => {}
                Update::Rebuild if header.leaf_count == 0 => {
                    record.overflowed(header, set);
                    all_sound = false;
                }
                Update::Rebuild => record.history.rebuilt(set, stats),
                _ if status.degraded & bit != 0 => {
                    record.history.degraded();
                    all_sound = false;
                }
                Update::Lazy if status.escaped & bit == 0 => record.history.reused(set),
                Update::Lazy | Update::Refit => {
                    let branches = (header.leaf_count - 1).max(1);
                    record.history.refitted(
                        set,
                        status.growth[number] as f32 / (GROWTH_UNIT * branches) as f32,
                        stats,
                    );
                }
            }
        }
        all_sound
    }
}

fn note_updates(records: &mut [Record], job: &Job, specs: &[BvhSpec], stats: &mut Stats) {
    for ((record, spec), set) in records.iter_mut().zip(specs).zip(&job.sets) {
        match spec.update {
            Update::Keep => {}
            Update::Rebuild => record.history.rebuilt(set, stats),
            Update::Lazy | Update::Refit => record.history.refitted(set, 1.0, stats),
        }
        if spec.rebuilds_if.is_some() {
            stats.features_rebuilt += u64::from(set.count);
        }
    }
}

/// The leaf capacities of BVHs over `counts` primitives, which last needed `needed`.
fn leaf_capacities(limits: &wgpu::Limits, counts: &[u32], needed: &[u32]) -> Result<Vec<u32>> {
    let spare_nodes = counts.len() * node_count(0);
    let limit = (binding_limit(limits) / size_of::<Node>() as u64 - spare_nodes as u64) / 2;
    let needed: Vec<_> =
        counts.iter().zip(needed).map(|(&count, &needed)| needed.max(1).min(count)).collect();
    let total = needed.iter().copied().map(u64::from).sum();
    let Some(spare) = limit.checked_sub(total) else {
        return Err(Error::TooLarge { what: "tree leaves", needed: total, limit });
    };
    let primitives = counts.iter().copied().map(u64::from).sum::<u64>().max(1);
    let share = |count: u32| (spare * u64::from(count) / primitives) as u32;
    // Scattered primitives come to between five and six a leaf.
    let wanted = |count: u32, needed: u32| (count / 4 + 1024).max(needed + needed / 8).min(count);
    Ok(counts
        .iter()
        .zip(needed)
        .map(|(&count, needed)| wanted(count, needed).min(needed + share(count)))
        .collect())
}
