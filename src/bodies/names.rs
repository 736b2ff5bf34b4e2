//! Names for edges and faces that outlast changes to their body's topology.
//!
//! A feature whose vertices formed one when the body was added is named by the index that it had then. Any other is
//! named by its vertices. Copies of one feature are told apart by their order.

use std::sync::Arc;

use rayon::prelude::*;

use super::topology::Topology;
use crate::job::NO_FEATURE;
use crate::types::{FeatureKind, Result, memory};

/// The kinds that a change of topology renumbers.
const KINDS: [FeatureKind; 2] = [FeatureKind::Edge, FeatureKind::Face];

/// Unique among a body's features of one kind. The names of an unchanged body are in the order of its indices.
pub(crate) type FeatureName = [u32; 4];

/// What a feature's name needs beside its vertices: its original index, or which copy it is.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NameTag(u32);

impl NameTag {
    const IS_NEW: u32 = 1 << 31;

    fn original_index(self) -> Option<u32> {
        (self.0 & Self::IS_NEW == 0).then_some(self.0)
    }

    pub fn name(self, kind: FeatureKind, vertices: [u32; 3]) -> FeatureName {
        if let Some(index) = self.original_index() {
            return [0, 0, 0, index];
        }
        let [first, second, third] = sorted(kind, vertices);
        [first + 1, second, third, self.0]
    }
}

/// A contact equals a fresh scene's, whatever its bodies once were.
impl PartialEq for NameTag {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// A feature's vertices in order, and its index.
type Entry = ([u32; 3], u32);

/// Those of a body whose edges or faces have been replaced.
#[derive(Debug)]
pub(super) struct Names {
    /// The body's features as it was added, in order.
    original: Arc<[Vec<Entry>; 2]>,
    lists: [NameList; 2],
}

#[derive(Debug, Default)]
struct NameList {
    tags: Vec<NameTag>,
    /// The present index of each original feature, or [`NO_FEATURE`].
    of_original: Vec<u32>,
    /// The others with their indices, in order.
    new: Vec<(FeatureName, u32)>,
}

impl Names {
    /// Those of `now`, which replaces `before`.
    pub fn new(now: &Topology, before: &Topology) -> Result<Self> {
        let original = match &before.names {
            Some(names) => Arc::clone(&names.original),
            None => Arc::new([entries(before, KINDS[0])?, entries(before, KINDS[1])?]),
        };
        let list = |slot: usize| NameList::new(KINDS[slot], &entries(now, KINDS[slot])?, &original[slot]);
        Ok(Self { lists: [list(0)?, list(1)?], original })
    }

    fn list(&self, kind: FeatureKind) -> Option<&NameList> {
        Some(&self.lists[KINDS.iter().position(|&named| named == kind)?])
    }
}

impl NameList {
    fn new(kind: FeatureKind, entries: &[Entry], original: &[Entry]) -> Result<Self> {
        let mut list = Self::default();
        memory::extend(&mut list.tags, std::iter::repeat_n(NameTag(0), entries.len()))?;
        memory::extend(&mut list.of_original, std::iter::repeat_n(NO_FEATURE, original.len()))?;
        let mut original = original.iter().peekable();
        for copies in entries.chunk_by(|a, b| a.0 == b.0) {
            while original.next_if(|entry| entry.0 < copies[0].0).is_some() {}
            for (copy, &(vertices, index)) in (0..).zip(copies) {
                let kept = original.next_if(|entry| entry.0 == vertices);
                let tag = kept.map_or(NameTag(NameTag::IS_NEW | copy), |&(_, was)| NameTag(was));
                match tag.original_index() {
                    Some(was) => list.of_original[was as usize] = index,
                    None => memory::extend(&mut list.new, [(tag.name(kind, vertices), index)].into_iter())?,
                }
                list.tags[index as usize] = tag;
            }
        }
        Ok(list)
    }
}

impl Topology {
    pub fn name_tag(&self, kind: FeatureKind, index: u32) -> NameTag {
        self.name_list(kind).map_or(NameTag(index), |list| list.tags[index as usize])
    }

    /// The index here of a feature of `other`, if that is the same body at another time and both have the feature.
    pub(super) fn find(&self, other: &Self, kind: FeatureKind, index: u32) -> Option<u32> {
        if self.added != other.added {
            return None;
        }
        let tag = other.name_tag(kind, index);
        let found = match (self.name_list(kind), tag.original_index()) {
            _ if self.joined == other.joined => index,
            (None, was) => was?,
            (Some(list), Some(was)) => list.of_original[was as usize],
            (Some(list), None) => {
                let name = tag.name(kind, other.vertices(kind, index));
                list.new[list.new.binary_search_by_key(&name, |&(name, _)| name).ok()?].1
            }
        };
        ((found as usize) < self.counts()[kind as usize]).then_some(found)
    }

    fn name_list(&self, kind: FeatureKind) -> Option<&NameList> {
        self.names.as_ref()?.list(kind)
    }
}

fn entries(topology: &Topology, kind: FeatureKind) -> Result<Vec<Entry>> {
    let indices = (0..topology.counts()[kind as usize] as u32).into_par_iter();
    let entry = |index| (sorted(kind, topology.vertices(kind, index)), index);
    let mut entries = memory::collect(indices.with_min_len(super::COPY_BLOCK).map(entry))?;
    entries.par_sort_unstable();
    Ok(entries)
}

fn sorted(kind: FeatureKind, mut vertices: [u32; 3]) -> [u32; 3] {
    vertices[..kind.vertex_count()].sort_unstable();
    vertices
}
