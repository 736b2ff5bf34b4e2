//! What the lazy trees need to know of a query.

use crate::bodies::{BodyState, BodyStore, validate};
use crate::job::Output;
use crate::job::cast::{QueryShape, UNLIMITED};
use crate::query::ccd::{SweepQuery, max_stray};
use crate::query::contacts::{ContactQuery, CrossingQuery};

#[derive(Clone, Copy)]
pub(crate) enum Pairs<'a> {
    Contacts(&'a ContactQuery),
    Crossings(&'a CrossingQuery),
    Sweep(&'a SweepQuery),
}

#[derive(Clone, Copy)]
pub(crate) struct QueryShapes<'a> {
    pub count: usize,
    pub given: &'a dyn Fn(usize) -> QueryShape,
    pub is_cast: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Target<'a> {
    Pairs(Pairs<'a>),
    Hits(QueryShapes<'a>),
}

pub(super) struct Search<'a> {
    pub target: Target<'a>,
    /// The places of the only two bodies whose pairs are wanted. They may be the same.
    pub between: Option<[usize; 2]>,
}

impl Pairs<'_> {
    pub(super) fn margin(self) -> f32 {
        match self {
            Self::Contacts(query) | Self::Sweep(SweepQuery { contacts: query, .. }) => query.margin,
            Self::Crossings(_) => 0.0,
        }
    }

    pub(super) fn output(self) -> Output {
        match self {
            Self::Contacts(query) | Self::Sweep(SweepQuery { contacts: query, .. }) => query.output,
            Self::Crossings(query) => query.output,
        }
    }

    /// From 0 to 2.
    pub(super) fn number(self) -> usize {
        match self {
            Self::Contacts(_) => 0,
            Self::Crossings(_) => 1,
            Self::Sweep(_) => 2,
        }
    }
}

impl Search<'_> {
    pub fn pairs(&self) -> Option<Pairs<'_>> {
        if let Target::Pairs(pairs) = self.target { Some(pairs) } else { None }
    }

    pub fn is_swept(&self) -> bool {
        matches!(self.target, Target::Pairs(Pairs::Sweep(_)))
    }

    /// Whether distances alone decide its pairs. AABBs also have a say in a sweep's.
    pub fn is_by_distance(&self) -> bool {
        matches!(self.target, Target::Pairs(Pairs::Contacts(query)) if !query.output.bounds_only)
    }

    /// In order.
    pub fn places(&self, bodies: &BodyStore) -> Vec<usize> {
        match self.between {
            None => bodies.places().collect(),
            Some([a, b]) if a == b => vec![a],
            Some([a, b]) => vec![a.min(b), a.max(b)],
        }
    }

    pub fn query_shapes(&self) -> i64 {
        if let Target::Hits(query_shapes) = self.target { query_shapes.count as i64 } else { 0 }
    }

    pub fn can_cull(&self) -> bool {
        match self.target {
            Target::Pairs(pairs) => validate::margin(pairs.margin()).is_ok(),
            Target::Hits(QueryShapes { count, given, is_cast }) => {
                is_cast || (0..count).all(|index| given(index).reach < UNLIMITED)
            }
        }
    }

    pub fn meets_itself(&self, state: &BodyState) -> bool {
        let is_wanted = self.pairs().is_some() && self.between.is_none_or(|[a, b]| a == b);
        is_wanted && state.filter.self_collision && !state.filter.fixed
    }

    /// Whether a posed body's pairs with itself are found among those that are near in its rest shape. A region is better traversed.
    pub fn is_rigid(&self, state: &BodyState) -> bool {
        let is_plain = |output: Output| !output.bounds_only && !output.adjacent && output.region.is_none();
        let are_near = self.pairs().map(Pairs::output).is_some_and(is_plain);
        state.posed.as_ref().is_some_and(|posed| {
            // Straight paths between two rotations do not keep distances.
            let shrinks = posed.to.as_ref().is_some_and(|to| to.pose.rotation != posed.from.pose.rotation)
                && state.rigid_motion.is_none();
            are_near && posed.shape.mode_count() == 0 && !(shrinks && self.is_swept())
        })
    }

    /// For each body, how far beyond its features' AABBs the query looks. Each of a pair takes half the margin.
    pub fn reach(&self, bodies: &BodyStore) -> impl Fn(usize) -> f32 {
        let rotates = || bodies.states().iter().any(|state| state.rigid_motion.is_some());
        let max_turn = match self.target {
            Target::Pairs(Pairs::Sweep(query)) if rotates() => Some(query.max_turn),
            _ => None,
        };
        let half_margin = self.pairs().map_or(0.0, |pairs| pairs.margin() / 2.0);
        move |place| half_margin + max_turn.map_or(0.0, |max_turn| max_stray(bodies, place, max_turn))
    }
}
