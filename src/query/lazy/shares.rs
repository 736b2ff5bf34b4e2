//! From a plan to what each body has in the part.

use std::sync::Arc;

use super::body_tree::BodyTrees;
use super::culling::{self, Near, Subtree};
use super::obstacles::Obstacles;
use super::policy::Plan;
use super::search::{QueryShapes, Search, Target};
use crate::bodies::{BodyStore, Elements, Marks, Share};
use crate::types::Result;

/// Its trees are numbered as the plan's lazy bodies.
pub(super) fn cull(
    trees: &mut BodyTrees,
    bodies: &BodyStore,
    search: &Search<'_>,
    plan: &Plan,
    subtrees: Vec<Subtree>,
    budget: i64,
) -> Result<Near> {
    let trees = trees.place(bodies, &plan.lazy, search.is_swept(), search.reach(bodies))?;
    let obstacles = match search.target {
        Target::Hits(QueryShapes { count, given, is_cast }) => {
            Obstacles::of_query_shapes((0..count).map(given), is_cast)
        }
        Target::Pairs(_) => {
            let others = plan.places.iter().copied().filter(|place| plan.lazy.binary_search(place).is_err());
            Obstacles::of_bodies(bodies, others, search)?
        }
    };
    let roots: Vec<_> = trees.iter().map(|tree| tree.node(0)).collect();
    Ok(culling::cull(bodies, &trees.into_iter().zip(roots).collect::<Vec<_>>(), &obstacles, subtrees, budget))
}

/// With no `near`, every body is whole.
pub(super) fn of_near(
    bodies: &BodyStore,
    search: &Search<'_>,
    plan: &Plan,
    near: Option<&Near>,
) -> Result<Vec<Share>> {
    let topology = |place: usize| &*bodies.numbering().bodies()[place].topology;
    let share = |&place: &usize| {
        let is_wanted = search.between.is_none_or(|[a, b]| a == b);
        Share { meets_itself: is_wanted && plan.rigid.binary_search(&place).is_err(), ..Share::whole(place) }
    };
    let mut shares: Vec<_> = plan.places.iter().map(share).collect();
    let Some(near) = near else {
        return Ok(shares);
    };
    let unmarked = |&place: &usize| Ok((Elements::new(topology(place))?, Marks::new(topology(place))));
    let mut marks = plan.lazy.iter().map(unmarked).collect::<Result<Vec<_>>>()?;
    for &[tree, element] in &near.elements {
        let (elements, marks) = &mut marks[tree as usize];
        let (kind, index) = elements.feature(element);
        marks.add(kind, index);
    }

    let is_surface = search.pairs().is_some_and(|pairs| pairs.output().surface.is_some());
    // Particles and casts meet a triangle's edges through its face.
    let with_edges = plan.places.iter().filter(|&&place| !topology(place).edges.is_empty());
    let needs_sides = is_surface || search.pairs().is_some() && with_edges.count() > 1;
    for (place, (_, mut marks)) in plan.lazy.iter().zip(marks) {
        if is_surface {
            marks.add_neighbours()?;
        }
        if needs_sides {
            marks.add_sides()?;
        }
        let share = plan.places.binary_search(place).expect("a lazy body is in the part");
        shares[share].selection = Some(Arc::new(marks.finish()?));
    }
    Ok(shares)
}
