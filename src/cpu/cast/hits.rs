//! Tests the primitives that the nearest-first traversal brings a query shape to, and keeps the hits that are wanted.

use bytemuck::Zeroable;
use glam::Vec3A;

use super::nearest::{Ball, Listed};
use crate::cpu::counts::Counts;
use crate::geometry::cast::ray::{Ray, TIE_SLACK};
use crate::job::cast::{CastBatch, HitMode, HitTest, PackedHit, QueryShape};
use crate::job::{Input, Job};
use crate::types::{FeatureKind, Result, memory};

/// How far a search must still look, once it has enough hits within this distance.
#[inline]
pub(super) fn limit_after(distance: f32) -> f32 {
    distance.max(0.0).abs() * (1.0 + TIE_SLACK)
}

pub(crate) struct HitCollector<'a> {
    input: &'a Input,
    batch: &'a CastBatch,
    query_shape: QueryShape,
    /// If it is cast and has no size.
    ray: Option<Ray>,
    /// The distance up to which hits still count. Below zero once no more are wanted.
    pub limit: f32,
    /// Those of the present query shape are the last, from `first` on.
    hits: Vec<PackedHit>,
    first: usize,
    pub counts: Counts,
}

impl<'a> HitCollector<'a> {
    pub fn new(job: &'a Job, batch: &'a CastBatch) -> Self {
        let (query_shape, hits, counts) = (QueryShape::zeroed(), Vec::new(), Counts::default());
        Self { input: &job.input, batch, query_shape, ray: None, limit: 0.0, hits, first: 0, counts }
    }

    pub fn start(&mut self, query_shape: &QueryShape) {
        (self.query_shape, self.limit, self.first) = (*query_shape, query_shape.reach, self.hits.len());
        self.ray = query_shape.ray(self.batch.is_cast);
    }

    /// `corners` are those of a triangle of no thickness, if they are at hand.
    pub fn test(&mut self, kind: FeatureKind, id: u32, corners: Option<[Vec3A; 3]>) -> Result<()> {
        if self.limit < 0.0 || !self.may_find(kind, id) {
            return Ok(());
        }
        self.counts.pair_tests += 1;
        let test = HitTest {
            input: self.input,
            query_shape: &self.query_shape,
            ray: self.ray.as_ref(),
            is_cast: self.batch.is_cast,
        };
        // A hit at the limit is moved onto it, which must not change its rank.
        let reach = if self.batch.mode == HitMode::Nearest { self.query_shape.reach } else { self.limit };
        let Some(hit) = test.hit(kind, id, corners, reach) else {
            return Ok(());
        };
        self.limit = match self.batch.mode {
            HitMode::First => self.limit.min(limit_after(hit.distance)),
            HitMode::Any => -1.0,
            HitMode::All => self.limit,
            HitMode::Nearest => return self.rank(hit),
        };
        match self.hits.get_mut(self.first).filter(|_| self.batch.mode != HitMode::All) {
            Some(best) => *best = std::cmp::min_by_key(*best, hit, PackedHit::rank),
            None => memory::extend(&mut self.hits, [hit].into_iter())?,
        }
        Ok(())
    }

    /// Tests what a [`Shortlist`](super::nearest::Shortlist) has left.
    pub fn test_listed(&mut self, listed: &[Listed]) -> Result<()> {
        let test = HitTest { input: self.input, query_shape: &self.query_shape, ray: None, is_cast: false };
        memory::reserve(&mut self.hits, listed.len())?;
        for &Listed { kind, id, sphere, .. } in listed {
            let reach = self.query_shape.reach;
            self.hits.extend(match kind {
                FeatureKind::Vertex => test.hit_sphere(id, sphere, reach),
                _ => test.hit(kind, id, None, reach),
            });
        }
        self.counts.pair_tests += listed.len() as u64;
        if !listed.is_empty() {
            self.finish();
            self.hits.truncate(self.first + self.batch.wanted as usize);
        }
        Ok(())
    }

    /// Puts a hit in its place among the nearest.
    fn rank(&mut self, hit: PackedHit) -> Result<()> {
        let place = self.first + self.hits[self.first..].partition_point(|other| other.rank() < hit.rank());
        memory::reserve(&mut self.hits, 1)?;
        self.hits.insert(place, hit);
        self.hits.truncate(self.first + self.batch.wanted as usize);
        if let Some(last) = self.hits.get(self.first + self.batch.wanted as usize - 1) {
            self.limit = self.limit.min(limit_after(last.distance));
        }
        Ok(())
    }

    /// For a probe that is a point or a sphere, and wants its nearest features.
    pub fn ball(&self) -> Option<Ball> {
        let QueryShape { origin, radius, kind, .. } = self.query_shape;
        let wants_nearest =
            !self.batch.is_cast && matches!(self.batch.mode, HitMode::First | HitMode::Nearest);
        (wants_nearest && kind == FeatureKind::Vertex as u32).then_some((origin, radius))
    }

    /// Whether it wants one feature, and the layers let it find either all or none.
    #[inline]
    pub fn wants_nearest_of_all(&self) -> bool {
        self.batch.wanted == 1 && self.input.tables.at.layer != 0
    }

    #[inline]
    pub fn may_find(&self, kind: FeatureKind, id: u32) -> bool {
        let tables = &self.input.tables;
        tables.is_in_layers(kind, id, self.query_shape.mask)
            && (kind != FeatureKind::Edge || tables.is_segment(id))
    }

    /// Sorts the query shape's hits, and returns how many they are.
    pub fn finish(&mut self) -> usize {
        self.hits[self.first..].sort_unstable_by_key(PackedHit::rank);
        self.hits.len() - self.first
    }

    /// Moves the query shape's hits to the start of their place, and returns how many they are.
    pub fn move_into(&mut self, place: &mut [PackedHit]) -> usize {
        let count = self.hits.len() - self.first;
        place[..count].copy_from_slice(&self.hits[self.first..]);
        self.hits.truncate(self.first);
        count
    }

    pub fn into_found(self) -> (Vec<PackedHit>, Counts) {
        (self.hits, self.counts)
    }
}
