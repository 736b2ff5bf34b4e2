//! Sorts a scene's features into sets, and says which sets must meet.

use std::ops::Range;
use std::sync::Arc;

use super::numbering::{Numbered, Numbering};
use super::tabulate::TableWriter;
use super::{BodyKind, BodyState};
use crate::job::{Class, MAX_SETS, Set, Stamp, Tables, Walk};
use crate::{BodyId, ContactKind, Result};

const CLASSES: [Class; 4] = [Class::Particles, Class::Vertices, Class::Edges, Class::Faces];
const _: () = assert!(2 * CLASSES.len() == MAX_SETS);

/// Which classes meet, and in what kind of contact.
pub(crate) type Rules = [(Class, Class, ContactKind)];

pub(crate) const PROXIMITY: &Rules = &[
    (Class::Particles, Class::Particles, ContactKind::VertexVertex),
    (Class::Particles, Class::Edges, ContactKind::VertexEdge),
    (Class::Particles, Class::Faces, ContactKind::VertexFace),
    (Class::Vertices, Class::Faces, ContactKind::VertexFace),
    (Class::Edges, Class::Edges, ContactKind::EdgeEdge),
];
pub(crate) const CROSSINGS: &Rules = &[(Class::Edges, Class::Faces, ContactKind::EdgeFace)];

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
        Ok(Self { tables: Arc::new(writer.finish()), sets, runs })
    }

    /// Makes the backends build every tree anew.
    pub fn forget_trees(&mut self) {
        self.sets.iter_mut().for_each(|set| set.formed = Stamp::now());
    }

    pub fn sets(&self, states: &[BodyState]) -> Vec<Set> {
        let moved = |runs: &[Run]| runs.iter().map(|run| states[run.body].moved).max().unwrap_or_default();
        self.sets.iter().zip(&self.runs).map(|(&set, runs)| Set { moved: moved(runs), ..set }).collect()
    }

    pub fn walks(&self, rules: &Rules, numbering: &Numbering, states: &[BodyState]) -> Vec<Walk> {
        let mut walks = Vec::new();
        for &(first, second, kind) in rules {
            let fixed = [(false, false), (false, true), (true, false)];
            for (first_fixed, second_fixed) in &fixed[..if first == second { 2 } else { 3 }] {
                let (queries, targets) = (set_number(first, *first_fixed), set_number(second, *second_fixed));
                let has_segments = |run: &Run| !numbering.bodies()[run.body].topology.segments.is_empty();
                if may_meet(&self.runs[queries], &self.runs[targets], states)
                    && (kind != ContactKind::VertexEdge || self.runs[targets].iter().any(has_segments))
                {
                    walks.push(Walk::new(queries, targets, kind));
                }
            }
        }
        walks
    }
}

fn classes_of(body: &Numbered) -> impl Iterator<Item = (Class, Range<u32>)> {
    let classes = if body.topology.kind == BodyKind::Particles { &CLASSES[..1] } else { &CLASSES[1..] };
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
