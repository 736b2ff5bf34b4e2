//! Sorts a scene's features into sets, and says which sets must meet.

use std::ops::Range;
use std::sync::Arc;

use super::numbering::{NumberedBody, Numbering};
use super::store::BodyState;
use super::tables::{OptionalTables, TableWriter};
use crate::job::{FIXED_SETS, MAX_SETS, PrimitiveClass, PrimitiveSet, SceneLayout, Tables, Traversal};
use crate::types::{BodyId, BodyKind, ContactKind, FeatureKind, Result, Revision};

const CLASSES: [PrimitiveClass; FIXED_SETS] = [
    PrimitiveClass::Particles,
    PrimitiveClass::Vertices,
    PrimitiveClass::Edges,
    PrimitiveClass::Faces,
    PrimitiveClass::BoxCorners,
    PrimitiveClass::BoxEdges,
    PrimitiveClass::BoxFaces,
    PrimitiveClass::Obbs,
];

/// Which classes meet, and in what kind of contact.
type Rule = (PrimitiveClass, PrimitiveClass, ContactKind);
pub(crate) type Rules = [&'static [Rule]];

const OF_SIMPLICES: &[Rule] = &[
    (PrimitiveClass::Particles, PrimitiveClass::Particles, ContactKind::VertexVertex),
    (PrimitiveClass::Particles, PrimitiveClass::Edges, ContactKind::VertexEdge),
    (PrimitiveClass::Particles, PrimitiveClass::Faces, ContactKind::VertexFace),
    (PrimitiveClass::Vertices, PrimitiveClass::Faces, ContactKind::VertexFace),
    (PrimitiveClass::Edges, PrimitiveClass::Edges, ContactKind::EdgeEdge),
    (PrimitiveClass::BoxCorners, PrimitiveClass::Faces, ContactKind::VertexFace),
    (PrimitiveClass::Edges, PrimitiveClass::BoxEdges, ContactKind::EdgeEdge),
];
const OF_OBBS: &[Rule] = &[
    (PrimitiveClass::Particles, PrimitiveClass::Obbs, ContactKind::VertexBox),
    (PrimitiveClass::Vertices, PrimitiveClass::Obbs, ContactKind::VertexBox),
    (PrimitiveClass::Obbs, PrimitiveClass::Obbs, ContactKind::BoxBox),
];
const OF_BOXES_AS_MESHES: &[Rule] = &[
    (PrimitiveClass::Particles, PrimitiveClass::BoxFaces, ContactKind::VertexFace),
    (PrimitiveClass::Vertices, PrimitiveClass::BoxFaces, ContactKind::VertexFace),
    (PrimitiveClass::BoxCorners, PrimitiveClass::BoxFaces, ContactKind::VertexFace),
    (PrimitiveClass::BoxEdges, PrimitiveClass::BoxEdges, ContactKind::EdgeEdge),
];

pub(crate) const PROXIMITY: &Rules = &[OF_SIMPLICES, OF_OBBS];
pub(crate) const OBBS: &Rules = &[OF_OBBS];
pub(crate) const SWEEPS: &Rules = &[OF_SIMPLICES, OF_BOXES_AS_MESHES];
pub(crate) const CROSSINGS: &Rules = &[&[
    (PrimitiveClass::Edges, PrimitiveClass::Faces, ContactKind::EdgeFace),
    (PrimitiveClass::Edges, PrimitiveClass::BoxFaces, ContactKind::EdgeFace),
    (PrimitiveClass::BoxEdges, PrimitiveClass::Faces, ContactKind::EdgeFace),
    (PrimitiveClass::BoxEdges, PrimitiveClass::BoxFaces, ContactKind::EdgeFace),
]];

pub(super) fn set_number(class: PrimitiveClass, fixed: bool) -> usize {
    class as usize + if fixed { 0 } else { FIXED_SETS }
}

/// A body's share of a set.
#[derive(Clone, Debug)]
pub(crate) struct Run {
    /// Its place among the bodies, and its id.
    body: usize,
    id: BodyId,
    pub ids: Range<u32>,
    /// Those of them that the set holds, if the body has disabled vertices.
    pub enabled: Option<Vec<u32>>,
    /// For edges and faces, when they were last replaced.
    joined: Option<Revision>,
    /// Counted without gaps.
    pub world: u32,
}

impl Run {
    pub fn count(&self) -> u32 {
        self.enabled.as_ref().map_or(self.ids.len(), Vec::len) as u32
    }

    /// What a BVH over it depends on.
    fn primitives(&self) -> impl PartialEq {
        (self.id, &self.ids, &self.enabled, self.joined, self.world)
    }
}

/// Why a layout is out of date, from the least change to the greatest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum LayoutChange {
    /// Vertices were switched off, which adds no pair and renumbers nothing.
    Disabled,
    /// Features were appended, replaced or switched in a way that may add pairs.
    Features,
    /// Bodies or their filters changed.
    Bodies,
}

/// All that follows from the bodies and their filters, whatever their positions.
#[derive(Default)]
pub(crate) struct SetLayout {
    pub tables: Arc<Tables>,
    pub revisions: SceneLayout,
    /// The numbers that the bodies have, in order.
    pub worlds: Vec<u32>,
    /// Whether any body is marked as solid.
    pub has_solids: bool,
    sets: Vec<PrimitiveSet>,
    runs: [Vec<Run>; MAX_SETS],
    summaries: [SetSummary; MAX_SETS],
}

/// What any of a set's bodies has.
#[derive(Clone, Copy, Default)]
struct SetSummary {
    layers: u32,
    masks: u32,
    has_segments: bool,
    has_self_collision: bool,
}

impl SetSummary {
    fn new(runs: &[Run], numbering: &Numbering, states: &[BodyState]) -> Result<Self> {
        runs.iter().try_fold(Self::default(), |all, run| {
            let (filter, topology) = (states[run.body].filter, &numbering.bodies()[run.body].topology);
            let [layers, masks] = states[run.body].layer_unions(topology.vertex_count);
            Ok(Self {
                layers: all.layers | layers,
                masks: all.masks | masks,
                has_segments: all.has_segments || !states[run.body].enabled_segments(topology)?.is_empty(),
                has_self_collision: all.has_self_collision || filter.self_collision,
            })
        })
    }
}

impl SetLayout {
    /// A set that is as it was in `earlier` keeps its BVHs.
    pub fn new(
        numbering: &Numbering,
        states: &[BodyState],
        optional: OptionalTables<'_>,
        earlier: &Self,
        change: LayoutChange,
    ) -> Result<Self> {
        let mut worlds: Vec<_> = states.iter().map(|state| state.filter.world).collect();
        worlds.sort_unstable();
        worlds.dedup();
        let rank = |state: &BodyState| worlds.partition_point(|&world| world < state.filter.world) as u32;
        let body_worlds: Vec<_> = states.iter().map(rank).collect();

        let mut writer = TableWriter::new(numbering, states, &body_worlds, worlds.len(), optional)?;
        let mut runs: [Vec<Run>; MAX_SETS] = Default::default();
        for (body, (numbered, state)) in numbering.bodies().iter().zip(states).enumerate() {
            for (class, ids) in classes_of(numbered).filter(|_| !state.is_left_out) {
                let kind = class.feature();
                let enabled =
                    (!state.disabled.is_empty()).then(|| writer.enabled(kind, ids.clone())).transpose()?;
                let joined = (kind != FeatureKind::Vertex).then_some(numbered.topology.joined);
                let run = Run { body, id: numbered.id, ids, enabled, joined, world: body_worlds[body] };
                runs[set_number(class, state.filter.fixed)].extend((run.count() > 0).then_some(run));
            }
        }

        if optional.neighbours {
            writer.add_neighbours(numbering.bodies())?;
        }
        if optional.incidence && numbering.counts()[FeatureKind::Edge as usize] > 0 {
            writer.add_incidence()?;
        }
        let mut sets = Vec::new();
        for (number, runs) in runs.iter().enumerate() {
            let mut set = writer.add_set(CLASSES[number % CLASSES.len()], runs)?;
            if let Some(before) = earlier.sets.get(number)
                && earlier.runs[number].iter().map(Run::primitives).eq(runs.iter().map(Run::primitives))
            {
                set.formed = before.formed;
            }
            sets.push(set);
        }
        let mut summaries = [SetSummary::default(); MAX_SETS];
        for (summary, runs) in summaries.iter_mut().zip(&runs) {
            *summary = SetSummary::new(runs, numbering, states)?;
        }
        let revisions = match change {
            LayoutChange::Disabled => earlier.revisions,
            LayoutChange::Features => SceneLayout { features: Revision::next(), ..earlier.revisions },
            LayoutChange::Bodies => SceneLayout::next(),
        };
        Ok(Self {
            tables: Arc::new(writer.finish(states.len())),
            revisions,
            worlds,
            has_solids: states.iter().any(|state| state.filter.solid),
            sets,
            runs,
            summaries,
        })
    }

    pub fn forget_bvhs(&mut self) {
        self.sets.iter_mut().for_each(|set| set.formed = Revision::next());
        self.revisions = SceneLayout::next();
    }

    /// `moved` is from [`last_moves`](Self::last_moves).
    pub fn sets(&self, moved: [Revision; MAX_SETS]) -> Vec<PrimitiveSet> {
        self.sets.iter().zip(moved).map(|(&set, moved)| PrimitiveSet { moved, ..set }).collect()
    }

    /// When any body of each set last moved.
    pub fn last_moves(&self, states: &[BodyState]) -> [Revision; MAX_SETS] {
        self.runs
            .each_ref()
            .map(|runs| runs.iter().map(|run| states[run.body].moved).max().unwrap_or_default())
    }

    /// For each set, whether the body at this place has a share of it.
    pub fn holds(&self, place: usize) -> impl Iterator<Item = bool> {
        self.runs.iter().map(move |runs| runs.binary_search_by_key(&place, |run| run.body).is_ok())
    }

    /// The sets that casts and probes look in.
    pub fn cast_targets(&self) -> Vec<usize> {
        let is_target = |&set: &usize| match self.sets[set].class {
            PrimitiveClass::Particles | PrimitiveClass::Faces | PrimitiveClass::Obbs => {
                self.sets[set].count > 0
            }
            PrimitiveClass::Edges => self.summaries[set].has_segments,
            _ => false,
        };
        (0..MAX_SETS).filter(is_target).collect()
    }

    pub fn traversals(&self, rules: &Rules) -> Vec<Traversal> {
        let mut traversals = Vec::new();
        for &(first, second, kind) in rules.iter().copied().flatten() {
            let fixed = [(false, false), (false, true), (true, false)];
            for (first_fixed, second_fixed) in &fixed[..if first == second { 2 } else { 3 }] {
                let (queries, targets) = (set_number(first, *first_fixed), set_number(second, *second_fixed));
                if self.may_meet(queries, targets)
                    && (kind != ContactKind::VertexEdge || self.summaries[targets].has_segments)
                {
                    traversals.push(Traversal::among(&self.tables, queries, targets, kind));
                }
            }
        }
        traversals
    }

    /// False only if no pair of two sets can pass the filters, which saves the traversal and perhaps its BVHs.
    fn may_meet(&self, first: usize, second: usize) -> bool {
        let [ours, theirs] = [first, second].map(|set| self.summaries[set]);
        let is_one_body = matches!((&self.runs[first][..], &self.runs[second][..]), ([only], [other]) if only.body == other.body);
        (ours.has_self_collision || !is_one_body)
            && ours.layers & theirs.masks != 0
            && theirs.layers & ours.masks != 0
    }
}

fn classes_of(body: &NumberedBody) -> impl Iterator<Item = (PrimitiveClass, Range<u32>)> {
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
