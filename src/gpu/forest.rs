//! The trees on the device: where each lies in the buffers that they share, and what it needs next.

use wgpu::BufferUsages;

use super::buffer::Growing;
use super::capacity::leaf_capacities;
use super::layout::{Bases, GROWTH_UNIT, Status, Tree};
use super::recorder::Recorder;
use crate::job::{History, Job, MAX_SETS, Set, Shape, Stamp, Update};
use crate::structure::{Node, node_count};
use crate::{Result, Stats};

/// A set's place in the buffers, and the update that it is to get.
#[derive(Clone, Copy, Debug)]
pub(super) struct TreeSpec {
    pub base: Bases,
    pub leaf_capacity: u32,
    pub update: Update,
    /// Whether its nodes are to get the unions of their elements' filters.
    pub relabel: bool,
}

impl TreeSpec {
    /// In a scene with filters, a tree's ids are followed by a label for each of its nodes.
    pub fn labels_at(&self, set: &Set) -> u32 {
        self.base.ids + set.count
    }

    pub fn label_words(leaf_capacity: u32) -> u32 {
        4 * 2 * leaf_capacity
    }
}

/// Sharing buffers lets a walk between two trees stay within its eight bindings.
#[derive(Default)]
pub(super) struct Forest {
    /// A [`Tree`] for each set.
    pub trees: Growing,
    pub nodes: Growing,
    /// Of each branch, when it was built.
    pub sizes: Growing,
    /// The sorted elements of each [`Shape`], and the ids of all.
    pub elements: [Growing; 2],
    pub ids: Growing,
    records: [Record; MAX_SETS],
}

#[derive(Clone, Copy, Default)]
struct Record {
    history: History,
    place: (Bases, u32),
    /// The tables that its labels are from.
    labelled: Stamp,
    /// The leaves of a build that did not fit, and the set that it was over.
    overflow: (u32, Stamp),
}

impl Record {
    fn overflowed(&mut self, tree: &Tree, set: &Set) {
        (self.history, self.overflow) = (History::default(), (tree.leaves_needed, set.formed));
    }
}

impl Forest {
    /// Makes room for every set's tree, and says which update each needs.
    pub fn plan(&mut self, recorder: &mut Recorder<'_>, job: &Job) -> Result<Vec<TreeSpec>> {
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
    ) -> Vec<TreeSpec> {
        let (mut elements, mut ids, mut nodes) = ([0; 2], 0, 0);
        let mut places = Vec::new();
        for (tree, (set, &capacity)) in (0..).zip(job.sets.iter().zip(leaf_capacities)) {
            let shape = set.shape() as usize;
            places.push((Bases { elements: elements[shape], ids, nodes, tree }, capacity));
            elements[shape] += set.count;
            ids += set.count + job.input.tables.at.filtered * TreeSpec::label_words(capacity);
            nodes += node_count(capacity as usize) as u32;
        }

        let mut lost =
            recorder.fit_as(&mut self.trees, size_of::<[Tree; MAX_SETS]>() as u64, BufferUsages::UNIFORM);
        lost |= recorder.fit::<Node>(&mut self.nodes, nodes);
        lost |= recorder.fit::<f32>(&mut self.sizes, nodes / 2);
        lost |= recorder.fit::<u32>(&mut self.ids, ids);
        for shape in [Shape::Spheres, Shape::Boxes] {
            let size = u64::from(elements[shape as usize]) * shape.element_size();
            lost |= recorder.fit_as(&mut self.elements[shape as usize], size, BufferUsages::empty());
        }

        let specs = self.records.iter_mut().zip(places).enumerate().map(|(number, (record, place))| {
            if lost || record.place != place {
                (record.history, record.place) = (History::default(), place);
            }
            let is_needed = job.walks_over(number);
            let update = if is_needed {
                record.history.next_update(&job.sets[number], job.upkeep)
            } else {
                Update::Keep
            };
            if update == Update::Rebuild {
                record.labelled = Stamp::default();
            }
            let tables = &job.input.tables;
            let relabel = is_needed
                && !job.walks.is_empty()
                && tables.at.filtered == 1
                && std::mem::replace(&mut record.labelled, tables.made) != tables.made;
            TreeSpec { base: place.0, leaf_capacity: place.1, update, relabel }
        });
        specs.collect()
    }

    /// Takes it that the updates went well, where nothing is read back.
    pub fn assume_sound(&mut self, job: &Job, specs: &[TreeSpec], stats: &mut Stats) {
        for ((record, spec), set) in self.records.iter_mut().zip(specs).zip(&job.sets) {
            match spec.update {
                Update::Keep => {}
                Update::Rebuild => record.history.rebuilt(set, stats),
                Update::Lazy | Update::Refit => record.history.refitted(set, 1.0, stats),
            }
        }
    }

    /// Has each of the job's trees whose leaves did not fit built again, with room for them.
    pub fn make_room(&mut self, job: &Job, trees: &[Tree]) {
        for (number, tree) in
            trees.iter().enumerate().filter(|&(number, tree)| job.walks_over(number) && tree.leaf_count == 0)
        {
            self.records[number].overflowed(tree, &job.sets[number]);
        }
    }

    /// Takes note of how the updates went, and returns whether every tree could be walked.
    pub fn review(
        &mut self,
        job: &Job,
        specs: &[TreeSpec],
        status: &Status,
        trees: &[Tree],
        stats: &mut Stats,
    ) -> bool {
        let mut all_sound = true;
        for (number, (spec, set)) in specs.iter().zip(&job.sets).enumerate().take(trees.len()) {
            let (record, tree, bit) = (&mut self.records[number], &trees[number], 1 << number);
            match spec.update {
                Update::Keep => {}
                Update::Rebuild if tree.leaf_count == 0 => {
                    record.overflowed(tree, set);
                    all_sound = false;
                }
                Update::Rebuild => record.history.rebuilt(set, stats),
                _ if status.spoilt & bit != 0 => {
                    record.history.spoilt();
                    all_sound = false;
                }
                Update::Lazy if status.escaped & bit == 0 => record.history.reused(set),
                Update::Lazy | Update::Refit => {
                    let branches = (tree.leaf_count - 1).max(1);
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
