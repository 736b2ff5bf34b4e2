//! What casts and probes find.

use std::ops::Range;

use rayon::prelude::*;

use crate::bodies::{COPY_BLOCK, Numbering, Renumbering};
use crate::geometry::distance::barycentric::corner_weights;
use crate::geometry::real::widen;
use crate::job::cast::{CastBatch, HitMode, PackedHit, rank_hits};
use crate::job::{Found, Input};
use crate::types::{Feature, FeatureKind, Stage, Stats};

/// Two hits on neighbouring triangles are one crossing if they lie within this share of their distance and size.
const SAME_CROSSING: f64 = 1e-5;
/// How many earlier hits are held against each.
const LOOK_BACK: usize = 64;

/// A feature that a [`Cast`](crate::Cast) or [`Probe`](crate::Probe) found.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(alias("raycast_hit"))]
pub struct Hit {
    pub(crate) packed: PackedHit,
    feature: Feature,
}

impl Hit {
    /// The place of the cast or probe among those given.
    pub fn query(&self) -> usize {
        self.packed.query as usize
    }

    /// A particle, a segment, a triangle or a box.
    pub fn feature(&self) -> Feature {
        self.feature
    }

    /// How far a cast went, or a probe's gap. It is 0 if they overlap from the start.
    pub fn distance(&self) -> f32 {
        if self.packed.distance > 0.0 { self.packed.distance } else { 0.0 }
    }

    /// If they overlap from the start, how far along the normal the cast or probe must go to clear the feature.
    pub fn depth(&self) -> f32 {
        if self.packed.distance < 0.0 { -self.packed.distance } else { 0.0 }
    }

    /// The [distance](Self::distance) less the [depth](Self::depth): negative if they overlap from the start.
    pub fn signed_distance(&self) -> f32 {
        self.packed.distance + 0.0
    }

    /// The weights of the feature's [vertices](Feature::vertices) that give the [point](Self::point) without the
    /// feature's radius, padded with zeros. A box has none.
    #[doc(alias("barycentric", "uv"))]
    pub fn weights(&self) -> [f32; 3] {
        if self.feature.kind() == FeatureKind::Box {
            [0.0; 3]
        } else {
            corner_weights(self.packed.barycentric)
        }
    }

    /// On the feature's surface, with its radius.
    pub fn point(&self) -> [f32; 3] {
        self.packed.point
    }

    /// The unit direction out of the feature at that point, towards the cast or probe.
    pub fn normal(&self) -> [f32; 3] {
        self.packed.normal
    }
}

/// The hits of a batch, sorted by query and then by distance.
#[derive(Clone, Debug)]
pub struct Hits {
    hits: Vec<PackedHit>,
    numbering: Numbering,
    stats: Stats,
}

impl Hits {
    /// Sorts what a backend found, and drops what is not wanted.
    pub(crate) fn new(found: Found, numbering: Numbering, source: Option<(Input, CastBatch)>) -> Self {
        let mut hits = if found.hits_are_ranked {
            Self { hits: found.hits, numbering, stats: found.stats }
        } else {
            Self::ranked(found, numbering, source.as_ref().map_or(1, |(_, batch)| batch.wanted))
        };
        if let Some((input, batch)) = source.filter(|(_, batch)| batch.is_cast && batch.mode == HitMode::All)
        {
            hits.stats.timed(Stage::Order, || drop_repeats(&mut hits.hits, &input, &batch, &hits.numbering));
        }
        hits
    }

    /// With the first so many of each query.
    pub(crate) fn ranked(
        Found { mut hits, mut stats, .. }: Found,
        numbering: Numbering,
        wanted: u32,
    ) -> Self {
        stats.timed(Stage::Order, || rank_hits(&mut hits, wanted));
        Self { hits, numbering, stats }
    }

    /// Those of a part of a scene, as the whole numbers them. `stats` is what the part cost to make.
    pub(crate) fn renumbered(mut self, renumbering: Renumbering, stats: &Stats) -> Self {
        for hit in &mut self.hits {
            let (kind, number) = hit.feature();
            hit.feature = PackedHit::name(kind, renumbering.number(kind, number));
        }
        self.stats.add(stats);
        Self { numbering: renumbering.whole, ..self }
    }

    /// With each hit changed, which may reorder those of a query.
    pub(super) fn amended(mut self, amend: impl Fn(&mut PackedHit) + Send + Sync) -> Self {
        self.hits.par_iter_mut().with_min_len(COPY_BLOCK).for_each(amend);
        self.stats.timed(Stage::Order, || rank_hits(&mut self.hits, u32::MAX));
        self
    }

    /// How many hits there are.
    pub fn len(&self) -> usize {
        self.hits.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.hits.is_empty()
    }

    /// The hit at `index`, if there is one.
    pub fn get(&self, index: usize) -> Option<Hit> {
        self.hits.get(index).map(|hit| self.unpack(hit))
    }

    /// Unpacks the hits one by one.
    pub fn iter(&self) -> HitIter<'_> {
        HitIter { hits: self, remaining: 0..self.len() }
    }

    /// The hits of the cast or probe at this place among those given.
    pub fn of(&self, query: usize) -> HitIter<'_> {
        let start = self.hits.partition_point(|hit| (hit.query as usize) < query);
        let end = self.hits.partition_point(|hit| hit.query as usize <= query);
        HitIter { hits: self, remaining: start..end }
    }

    /// The time and work that the query took.
    pub fn stats(&self) -> &Stats {
        &self.stats
    }

    fn unpack(&self, &packed: &PackedHit) -> Hit {
        let (kind, number) = packed.feature();
        Hit { packed, feature: self.numbering.feature(kind, number) }
    }
}

impl<'a> IntoIterator for &'a Hits {
    type Item = Hit;
    type IntoIter = HitIter<'a>;

    fn into_iter(self) -> HitIter<'a> {
        self.iter()
    }
}

/// An iterator over [`Hits`].
#[derive(Clone, Debug)]
pub struct HitIter<'a> {
    hits: &'a Hits,
    remaining: Range<usize>,
}

impl Iterator for HitIter<'_> {
    type Item = Hit;

    fn next(&mut self) -> Option<Hit> {
        self.hits.get(self.remaining.next()?)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.remaining.size_hint()
    }
}

impl ExactSizeIterator for HitIter<'_> {}

/// Keeps the first of a ray's hits on each crossing. Corners are compared by place, so a split seam counts once too.
fn drop_repeats(hits: &mut Vec<PackedHit>, input: &Input, batch: &CastBatch, numbering: &Numbering) {
    let thin_face = |hit: &PackedHit| {
        let (kind, id) = hit.feature();
        let corners = input.tables.vertices(kind, id).map(|vertex| input.vertices[vertex as usize]);
        (kind == FeatureKind::Face && corners[0][3] == 0.0)
            .then(|| (numbering.feature(kind, id).body(), corners))
    };
    let mut places = vec![0; batch.query_shapes.len()];
    (0..)
        .zip(&*batch.query_shapes)
        .for_each(|(place, query_shape): (u32, _)| places[query_shape.query as usize] = place);
    let is_repeat = |(place, hit): (usize, &PackedHit)| {
        let query_shape = &batch.query_shapes[places[hit.query as usize] as usize];
        let Some((body, corners)) = thin_face(hit).filter(|_| query_shape.is_thin()) else {
            return false;
        };
        let furthest = corners.map(|[x, y, z, _]| widen([x, y, z]).distance(widen(query_shape.origin)));
        let slant = widen(hit.normal).dot(widen(query_shape.direction())).abs().max(0.01);
        let window = SAME_CROSSING * furthest.into_iter().fold(0.0, f64::max) / slant;
        let is_near = |other: &&PackedHit| {
            other.query == hit.query && f64::from(hit.distance - other.distance) <= window
        };
        let mut earlier =
            hits[..place].iter().rev().take(LOOK_BACK).take_while(is_near).filter_map(thin_face);
        earlier.any(|(other, theirs)| other == body && theirs.iter().any(|corner| corners.contains(corner)))
    };
    let repeats: Vec<_> = hits.par_iter().enumerate().map(is_repeat).collect();
    let mut repeats = repeats.into_iter();
    hits.retain(|_| repeats.next() == Some(false));
}
