//! Whether bodies touch at all: exactly, or as an estimate in bounded time.

mod estimate;

pub(crate) use estimate::estimate;
pub use estimate::{TouchEstimate, TouchEstimateQuery};

use super::contacts::{ContactQuery, CrossingQuery};
use super::context::QueryContext;
use super::lazy::{LazyTrees, Pairs};
use crate::job::Output;
use crate::types::{BodyId, Result};

/// A search fails at its first pair if it may have none, and so stops there.
fn of_no_pair(output: Output) -> Output {
    Output { geometry: false, ordered: false, merged: false, limit: 0, ..output }
}

pub(crate) fn any_contact(
    context: &mut QueryContext,
    lazy: &mut LazyTrees,
    query: &ContactQuery,
    between: Option<[BodyId; 2]>,
) -> Result<bool> {
    let between = between.map(|bodies| places(context, bodies)).transpose()?;
    let query = ContactQuery { output: Output { surface: None, ..of_no_pair(query.output) }, ..*query };
    lazy.has_pairs(context, Pairs::Contacts(&query), between)
}

pub(crate) fn any_crossing(
    context: &mut QueryContext,
    lazy: &mut LazyTrees,
    query: &CrossingQuery,
    between: Option<[BodyId; 2]>,
) -> Result<bool> {
    let between = between.map(|bodies| places(context, bodies)).transpose()?;
    lazy.has_pairs(context, Pairs::Crossings(&CrossingQuery { output: of_no_pair(query.output) }), between)
}

fn places(context: &mut QueryContext, [a, b]: [BodyId; 2]) -> Result<[usize; 2]> {
    context.bodies.compact();
    Ok([context.bodies.place_of(a)?, context.bodies.place_of(b)?])
}
