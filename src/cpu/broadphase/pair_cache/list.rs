//! The cached pairs, and the state of the scene in which they were found.

use std::sync::Arc;

use glam::Vec4;
use rayon::prelude::*;

use super::fast::VertexBits;
use super::{Searcher, gaps};
use crate::cpu::BLOCK;
use crate::cpu::broadphase::traversal;
use crate::cpu::counts::{Counts, Total};
use crate::cpu::narrowphase::order;
use crate::geometry::distance::sphere::Sphere;
use crate::job::pair_cache::Cells;
use crate::job::{Input, Job, MAX_SETS, SceneLayout, Tables};
use crate::types::{ContactKey, ContactKind, FeatureKind, Result, Revision, Stage, Stats, memory};

#[derive(Default)]
pub(super) struct PairList {
    layout: SceneLayout,
    /// The last tables that it was held against for disabled vertices.
    tables: Revision,
    /// Every pair of the cached traversals whose gap was at most `margin`, in order.
    pub keys: Vec<ContactKey>,
    pub margin: f32,
    pub max_pairs: u64,
    /// [One](gaps::measure) for each key.
    pub gaps: Vec<f32>,
    /// The particles whose pairs with others all have NaN.
    forgotten: VertexBits,
    /// The snapshot, and when each set had last moved in it.
    pub vertices: Arc<Vec<Sphere>>,
    moved: [Revision; MAX_SETS],
    pub cells: Cells,
    /// The length of each vertex's longest edge. Empty until a sweep needs it.
    pub edge_lengths: Vec<f32>,
}

impl PairList {
    /// Searches at the positions that the job starts from, and fails beyond `limit` pairs.
    pub fn fill(
        &mut self,
        Searcher { level, bvhs, parts }: &mut Searcher<'_>,
        job: &Job,
        margin: f32,
        limit: u64,
        stats: &mut Stats,
    ) -> Result<Counts> {
        let wide = &job.cached_part(margin);
        bvhs.update(*level, wide, |set| wide.needs_bvh(set), stats)?;
        let total = Total::new(limit, false);
        let counts = stats.timed(Stage::Traversal, || traversal::all(*level, wide, bvhs, &total, parts))?;
        stats.timed(Stage::Order, || order::sort(parts.filled(), wide, &mut self.keys))?;
        stats.timed(Stage::Traversal, || gaps::measure(*level, wide, &self.keys, &mut self.gaps))?;

        let snapshot = memory::unshare(&mut self.vertices)?;
        memory::resize_for_overwrite(snapshot, job.input.vertices.len())?;
        let blocks = snapshot.par_chunks_mut(BLOCK).zip(job.input.vertices.par_chunks(BLOCK));
        blocks.for_each(|(copy, vertices)| copy.copy_from_slice(vertices));
        (self.layout, self.margin, self.cells) = (job.input.layout, margin, Cells::of(&job.input));
        (self.tables, self.max_pairs, self.forgotten) = (job.input.tables.made, limit, VertexBits::default());
        self.moved.iter_mut().zip(&job.sets).for_each(|(moved, set)| *moved = set.moved);
        self.edge_lengths.clear();
        Ok(counts)
    }

    /// The search that would fill the list again from its snapshot, in open space.
    pub fn snapshot_job(&self, job: &Job) -> Job {
        let mut wide = job.cached_part(self.margin);
        wide.input.vertices = Arc::clone(&self.vertices);
        wide.sets.iter_mut().zip(self.moved).for_each(|(set, moved)| set.moved = moved);
        wide
    }

    /// How many of the keys are pairs of particles. They come first.
    pub fn particle_pairs(&self) -> usize {
        self.keys.partition_point(|key| key.kind() == ContactKind::VertexVertex)
    }

    /// A started query can run after a later one, whose disabled vertices it still has.
    pub fn holds_for(&self, input: &Input) -> bool {
        self.layout == input.layout && self.tables <= input.tables.made
    }

    /// Drops the pairs with a vertex that has been switched off.
    pub fn drop_disabled(&mut self, tables: &Tables) {
        if std::mem::replace(&mut self.tables, tables.made) == tables.made {
            return;
        }
        let mut are_enabled = self.keys.iter().map(|&key| tables.are_enabled(key));
        self.gaps.retain(|_| are_enabled.next() == Some(true));
        self.keys.retain(|&key| tables.are_enabled(key));
    }

    /// No bound holds on the change in a fast particle's gaps. It tends to stay fast, so most steps have nothing to do here.
    pub fn forget_gaps(&mut self, fast: &VertexBits) -> Result<()> {
        if self.forgotten.add_all(fast)? {
            let count = self.particle_pairs();
            let pairs = self.gaps[..count].par_iter_mut().zip(&self.keys).with_min_len(BLOCK);
            pairs
                .filter(|(_, key)| fast.has(key.a()) | fast.has(key.b()))
                .for_each(|(gap, _)| *gap = f32::NAN);
        }
        Ok(())
    }

    pub fn measure_edges(&mut self, tables: &Tables) -> Result<()> {
        if !self.edge_lengths.is_empty() {
            return Ok(());
        }
        memory::extend(&mut self.edge_lengths, std::iter::repeat_n(0.0, self.vertices.len()))?;
        for edge in 0..tables.counts[FeatureKind::Edge as usize] {
            let [a, b, _] = tables.vertices(FeatureKind::Edge, edge).map(|vertex| vertex as usize);
            // An upper bound that cannot underflow.
            let length = (Vec4::from(self.vertices[a]) - Vec4::from(self.vertices[b])).abs().element_sum();
            self.edge_lengths[a] = self.edge_lengths[a].max(length);
            self.edge_lengths[b] = self.edge_lengths[b].max(length);
        }
        Ok(())
    }
}
