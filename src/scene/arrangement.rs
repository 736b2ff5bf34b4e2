//! Sorts a scene's features into sets, and says which sets must meet.

use std::ops::Range;
use std::sync::Arc;

use super::numbering::{Numbered, Numbering};
use super::tabulate::TableWriter;
use super::{BodyKind, BodyState};
use crate::job::{Class, MAX_SETS, Set, Stamp, Tables, Walk};
use crate::{BodyId, ContactKind, Result};

const CLASSES: [Class; 8] = [
    Class::Particles,
    Class::Vertices,
    Class::Edges,
    Class::Faces,
    Class::BoxCorners,
    Class::BoxEdges,
    Class::BoxFaces,
    Class::Solids,
];
const _: () = assert!(2 * CLASSES.len() == MAX_SETS);

/// Which classes meet, and in what kind of contact.
type Rule = (Class, Class, ContactKind);
pub(crate) type Rules = [&'static [Rule]];

const OF_SIMPLICES: &[Rule] = &[
    (Class::Particles, Class::Particles, ContactKind::VertexVertex),
    (Class::Particles, Class::Edges, ContactKind::VertexEdge),
    (Class::Particles, Class::Faces, ContactKind::VertexFace),
    (Class::Vertices, Class::Faces, ContactKind::VertexFace),
    (Class::Edges, Class::Edges, ContactKind::EdgeEdge),
    (Class::BoxCorners, Class::Faces, ContactKind::VertexFace),
    (Class::Edges, Class::BoxEdges, ContactKind::EdgeEdge),
];
const OF_SOLIDS: &[Rule] = &[
    (Class::Particles, Class::Solids, ContactKind::VertexBox),
    (Class::Vertices, Class::Solids, ContactKind::VertexBox),
    (Class::Solids, Class::Solids, ContactKind::BoxBox),
];
const OF_BOXES_AS_MESHES: &[Rule] = &[
    (Class::Particles, Class::BoxFaces, ContactKind::VertexFace),
    (Class::Vertices, Class::BoxFaces, ContactKind::VertexFace),
    (Class::BoxCorners, Class::BoxFaces, ContactKind::VertexFace),
    (Class::BoxEdges, Class::BoxEdges, ContactKind::EdgeEdge),
];

pub(crate) const PROXIMITY: &Rules = &[OF_SIMPLICES, OF_SOLIDS];
pub(crate) const SOLIDS: &Rules = &[OF_SOLIDS];
pub(crate) const SWEEPS: &Rules = &[OF_SIMPLICES, OF_BOXES_AS_MESHES];
pub(crate) const CROSSINGS: &Rules = &[&[
    (Class::Edges, Class::Faces, ContactKind::EdgeFace),
    (Class::Edges, Class::BoxFaces, ContactKind::EdgeFace),
    (Class::BoxEdges, Class::Faces, ContactKind::EdgeFace),
    (Class::BoxEdges, Class::BoxFaces, ContactKind::EdgeFace),
]];

/// Fixed sets come first, so that on a GPU they stay in place when moving ones change size.
fn set_number(class: Class, fixed: bool) -> usize {
    class as usize + if fixed { 0 } else { CLASSES.len() }
}

/// A body's share of a set.
#[derive(Clone, Debug)]
pub(super) struct Run {
    /// Its place among the bodies, and its id.
    body: usize,
    id: BodyId,
    pub ids: Range<u32>,
    /// Counted without gaps.
    pub world: u32,
}

/// All that follows from the bodies and their filters, whatever their positions.
#[derive(Default)]
pub(super) struct Arrangement {
    pub tables: Arc<Tables>,
    /// The numbers that the bodies have, in order.
    pub worlds: Vec<u32>,
    sets: Vec<Set>,
    runs: [Vec<Run>; MAX_SETS],
}

impl Arrangement {
    /// A set that is as it was in `earlier` keeps its trees.
    pub fn new(
        numbering: &Numbering,
        states: &[BodyState],
        is_sampled: bool,
        earlier: &Self,
    ) -> Result<Self> {
        let mut worlds: Vec<_> = states.iter().map(|state| state.filter.world).collect();
        worlds.sort_unstable();
        worlds.dedup();
        let rank = |state: &BodyState| worlds.partition_point(|&world| world < state.filter.world) as u32;
        let body_worlds: Vec<_> = states.iter().map(rank).collect();

        let mut runs: [Vec<Run>; MAX_SETS] = Default::default();
        for (body, (numbered, state)) in numbering.bodies().iter().zip(states).enumerate() {
            for (class, ids) in classes_of(numbered).filter(|(_, ids)| !ids.is_empty()) {
                runs[set_number(class, state.filter.fixed)].push(Run {
                    body,
                    id: numbered.id,
                    ids,
                    world: body_worlds[body],
                });
            }
        }

        let mut writer = TableWriter::new(numbering, states, &body_worlds, worlds.len())?;
        if is_sampled {
            writer.add_neighbours(numbering.bodies())?;
        }
        let mut sets = Vec::new();
        for (number, runs) in runs.iter().enumerate() {
            let mut set = writer.add_set(CLASSES[number % CLASSES.len()], runs)?;
            let members = |run: &Run| (run.id, run.ids.clone(), run.world);
            if let Some(before) = earlier.sets.get(number)
                && earlier.runs[number].iter().map(members).eq(runs.iter().map(members))
            {
                set.formed = before.formed;
            }
            sets.push(set);
        }
        Ok(Self { tables: Arc::new(writer.finish()), worlds, sets, runs })
    }

    /// Makes the backends build every tree anew.
    pub fn forget_trees(&mut self) {
        self.sets.iter_mut().for_each(|set| set.formed = Stamp::now());
    }

    pub fn sets(&self, states: &[BodyState]) -> Vec<Set> {
        let moved = |runs: &[Run]| runs.iter().map(|run| states[run.body].moved).max().unwrap_or_default();
        self.sets.iter().zip(&self.runs).map(|(&set, runs)| Set { moved: moved(runs), ..set }).collect()
    }

    /// For each set, whether the body at this place has a share of it.
    pub fn holds(&self, place: usize) -> impl Iterator<Item = bool> {
        self.runs.iter().map(move |runs| runs.binary_search_by_key(&place, |run| run.body).is_ok())
    }

    /// The sets that casts and probes look in.
    pub fn searched(&self, numbering: &Numbering) -> Vec<usize> {
        let is_searched = |&set: &usize| match self.sets[set].class {
            Class::Particles | Class::Faces | Class::Solids => self.sets[set].count > 0,
            Class::Edges => self.has_segments(set, numbering),
            _ => false,
        };
        (0..MAX_SETS).filter(is_searched).collect()
    }

    fn has_segments(&self, set: usize, numbering: &Numbering) -> bool {
        self.runs[set].iter().any(|run| !numbering.bodies()[run.body].topology.segments.is_empty())
    }

    pub fn walks(&self, rules: &Rules, numbering: &Numbering, states: &[BodyState]) -> Vec<Walk> {
        let mut walks = Vec::new();
        for &(first, second, kind) in rules.iter().copied().flatten() {
            let fixed = [(false, false), (false, true), (true, false)];
            for (first_fixed, second_fixed) in &fixed[..if first == second { 2 } else { 3 }] {
                let (queries, targets) = (set_number(first, *first_fixed), set_number(second, *second_fixed));
                if may_meet(&self.runs[queries], &self.runs[targets], states)
                    && (kind != ContactKind::VertexEdge || self.has_segments(targets, numbering))
                {
                    walks.push(Walk::new(queries, targets, kind));
                }
            }
        }
        walks
    }
}

fn classes_of(body: &Numbered) -> impl Iterator<Item = (Class, Range<u32>)> {
    let classes = match body.topology.kind {
        BodyKind::Particles => &CLASSES[..1],
        BodyKind::Strands | BodyKind::Mesh => &CLASSES[1..4],
        BodyKind::Boxes => &CLASSES[4..],
    };
    classes.iter().map(|&class| {
        let numbers = body.numbers(class.feature());
        (class, numbers.start as u32..numbers.end as u32)
    })
}

/// False only if no pair can pass the filters, which saves the walk and perhaps its trees.
fn may_meet(first: &[Run], second: &[Run], states: &[BodyState]) -> bool {
    if let ([only], [other]) = (first, second)
        && only.body == other.body
        && !states[only.body].filter.self_collision
    {
        return false;
    }
    let bits = |runs: &[Run]| {
        let filters = runs.iter().map(|run| states[run.body].filter);
        filters.fold((0, 0), |(layers, masks), filter| (layers | filter.layer, masks | filter.mask))
    };
    let ((first_layers, first_masks), (second_layers, second_masks)) = (bits(first), bits(second));
    first_layers & second_masks != 0 && second_layers & first_masks != 0
}
