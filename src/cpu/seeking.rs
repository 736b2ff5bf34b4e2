//! Tests the elements that the nearest-first walk brings a seeker to, and keeps the hits that are wanted.

use bytemuck::Zeroable;
use glam::Vec3A;

use super::narrowphase::Counts;
use crate::geometry::cast::{Ray, TIE_SLACK};
use crate::job::probing::{HitTest, PackedHit, Probing, Seeker, Wanted};
use crate::job::{Input, Job};
use crate::{FeatureKind, Result, memory};

pub(super) struct Seeking<'a> {
    input: &'a Input,
    probing: &'a Probing,
    seeker: Seeker,
    /// If it is cast and has no size.
    pub ray: Option<Ray>,
    /// How far the seeker still looks. Below zero once it wants no more.
    pub limit: f32,
    /// The seeker's own are the last, from `first` on.
    hits: Vec<PackedHit>,
    first: usize,
    pub counts: Counts,
}

impl<'a> Seeking<'a> {
    pub fn new(job: &'a Job, probing: &'a Probing) -> Self {
        let (seeker, hits, counts) = (Seeker::zeroed(), Vec::new(), Counts::default());
        Self { input: &job.input, probing, seeker, ray: None, limit: 0.0, hits, first: 0, counts }
    }

    pub fn start(&mut self, seeker: &Seeker) {
        (self.seeker, self.limit, self.first) = (*seeker, seeker.reach, self.hits.len());
        self.ray = seeker.ray(self.probing.are_cast);
    }

    /// `corners` are those of a triangle of no thickness, if they are at hand.
    pub fn test(&mut self, kind: FeatureKind, id: u32, corners: Option<[Vec3A; 3]>) -> Result<()> {
        let tables = &self.input.tables;
        let layer = if tables.at.layer == 0 { tables.body(kind, id).1.layer } else { tables.at.layer };
        if self.limit < 0.0
            || layer & self.seeker.mask == 0
            || kind == FeatureKind::Edge && !tables.is_segment(id)
        {
            return Ok(());
        }
        self.counts.pair_tests += 1;
        let test = HitTest {
            input: self.input,
            seeker: &self.seeker,
            ray: self.ray.as_ref(),
            is_cast: self.probing.are_cast,
        };
        let Some(hit) = test.hit(kind, id, corners, self.limit) else {
            return Ok(());
        };
        self.limit = match self.probing.wanted {
            Wanted::First => self.limit.min(hit.distance.max(0.0).abs() * (1.0 + TIE_SLACK)),
            Wanted::Any => -1.0,
            Wanted::All => self.limit,
        };
        match self.hits.get_mut(self.first).filter(|_| self.probing.wanted != Wanted::All) {
            Some(best) => *best = std::cmp::min_by_key(*best, hit, PackedHit::rank),
            None => memory::extend(&mut self.hits, [hit].into_iter())?,
        }
        Ok(())
    }

    /// Sorts the seeker's hits, and returns how many they are.
    pub fn finish(&mut self) -> usize {
        self.hits[self.first..].sort_unstable_by_key(PackedHit::rank);
        self.hits.len() - self.first
    }

    pub fn into_found(self) -> (Vec<PackedHit>, Counts) {
        (self.hits, self.counts)
    }
}
