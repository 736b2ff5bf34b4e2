//! Chooses, for each query, between the lazy trees and placing every body.

use super::body_tree::BodyTrees;
use super::costs;
use super::search::Search;
use crate::bodies::{BodyStore, LARGE_BODY};
use crate::job::UpdatePolicy;
use crate::query::context::QueryContext;
use crate::types::{BodyKind, Revision};

/// After each failure in a row, twice as many queries are plain, up to so many doublings.
const MAX_BACKOFF: u32 = 6;

/// How many queries are plain after so many failures in a row.
pub(super) fn pause_after(failures: u32) -> u32 {
    (1 << failures.min(MAX_BACKOFF)) - 1
}

#[derive(Default)]
pub(super) struct Policy {
    /// When the last query was made, and the last plain one.
    last_query: Revision,
    last_plain: Revision,
    /// When a lazy body last moved, and what queries have cost since. A body that stays put is better placed once.
    moved: Revision,
    spent: i64,
    /// What the last plan costs beside its culling.
    overhead: i64,
    /// What hybrid trees would have saved. They are built once that would have paid for them.
    forgone: i64,
    failures: u32,
    pause: u32,
}

/// How a query is to be answered on a part of the scene.
pub(super) struct Plan {
    /// The bodies in the part. Those that are `lazy` are culled, and the `rigid` ones meet themselves apart from the rest.
    pub places: Vec<usize>,
    pub lazy: Vec<usize>,
    pub rigid: Vec<usize>,
    /// False once their pairs with themselves have been tested.
    pub retests_rigid: bool,
    /// What culling may cost. If it is not above zero, or runs out, the lazy bodies are taken whole.
    pub budget: i64,
    /// Whether a part is needed even then.
    pub is_forced: bool,
}

/// An estimate, that needs no look at the vertices.
fn element_count(bodies: &BodyStore, place: usize) -> i64 {
    let topology = &bodies.numbering().bodies()[place].topology;
    (topology.faces.len() + topology.segments.len()).max(topology.vertex_count) as i64
}

/// About how many more pairs with itself a posed body's swept AABBs have than those at rest.
fn passed_pairs(bodies: &BodyStore, place: usize) -> f64 {
    let state = &bodies.states()[place];
    let Some((posed, to)) = state.posed.as_ref().and_then(|posed| Some((posed, posed.to.as_ref()?))) else {
        return 0.0;
    };
    let turn = state.rigid_motion.map_or(0.0, |motion| motion.spin.length());
    let travel = posed.from.pose.position.distance(to.pose.position) + turn * posed.shape.max_radius(&[]);
    let count = element_count(bodies, place) as f64;
    count * (travel / posed.shape.spacing()).powi(2).min(count)
}

impl Policy {
    /// `None` for a plain query. `can_be_rigid` is told whether a body's sweep would be slow without its candidates.
    pub fn plan(
        &mut self,
        context: &QueryContext,
        trees: &BodyTrees,
        search: &Search<'_>,
        mut can_be_rigid: impl FnMut(usize, bool) -> bool,
    ) -> Option<Plan> {
        let (bodies, last_query) =
            (&context.bodies, std::mem::replace(&mut self.last_query, Revision::next()));
        let is_settled = !bodies.has_deferred() && bodies.moved() < self.last_plain && !search.is_swept();
        let is_large =
            |&place: &usize| bodies.numbering().bodies()[place].topology.vertex_count >= LARGE_BODY;
        if search.between.is_none() && (is_settled || !bodies.places().any(|place| is_large(&place))) {
            return None;
        }
        let places = search.places(bodies);
        let can_cull =
            search.can_cull() && !bodies.is_periodic() && !places.iter().any(|&place| bodies.is_solid(place));
        let all_elements = places.iter().map(|&place| element_count(bodies, place)).sum::<i64>() as f64;
        let passes_itself = |place: usize| {
            search.is_swept() && costs::PASSED_PAIR * passed_pairs(bodies, place) > all_elements
        };
        let (mut lazy, mut rigid) = (Vec::new(), Vec::new());
        for place in places.iter().copied().filter(is_large).filter(|_| can_cull) {
            let (state, kind) = (&bodies.states()[place], bodies.numbering().bodies()[place].topology.kind);
            let meets_itself = search.meets_itself(state);
            let is_lazy = match &state.posed {
                _ if !state.disabled.is_empty() => false,
                Some(posed) => {
                    posed.can_be_lazy()
                        && (!meets_itself
                            || search.is_rigid(state) && can_be_rigid(place, passes_itself(place)))
                }
                None => {
                    let may_refit = context.runner.device().is_none() || state.moved < last_query;
                    let is_auto = context.settings.updates.policy == UpdatePolicy::Auto;
                    // Particles mix, and so spoil a tree. But a part would build one for them anyway.
                    (kind != BodyKind::Particles || search.between.is_some())
                        && !meets_itself
                        && may_refit
                        && is_auto
                }
            };
            lazy.extend(is_lazy.then_some(place));
            rigid.extend((is_lazy && meets_itself).then_some(place));
        }
        let is_forced = search.between.is_some() || rigid.iter().copied().any(passes_itself);
        let budget = self.budget(bodies, trees, search, &places, &lazy);
        (budget > 0 || is_forced).then_some(Plan {
            places,
            lazy,
            rigid,
            retests_rigid: true,
            budget,
            is_forced,
        })
    }

    fn budget(
        &mut self,
        bodies: &BodyStore,
        trees: &BodyTrees,
        search: &Search<'_>,
        places: &[usize],
        lazy: &[usize],
    ) -> i64 {
        let (states, count) = (bodies.states(), |&place: &usize| element_count(bodies, place));
        let others = places.iter().map(count).sum::<i64>() - lazy.iter().map(count).sum::<i64>();
        let overhead = costs::PART
            + costs::BODY * places.len() as i64
            + costs::OTHER_ELEMENT * (others + search.query_shapes());
        self.overhead = overhead;
        if search.between.is_some() {
            // Taken whole, they would be built anew.
            return costs::NEAR_ELEMENT * lazy.iter().map(count).sum::<i64>() - costs::BUILT_ELEMENT * others;
        }
        let moved = lazy.iter().map(|&place| states[place].moved).max().unwrap_or_default();
        if std::mem::replace(&mut self.moved, moved) != moved {
            self.spent = 0;
        }
        let saving = |place: &usize| match &states[*place].posed {
            Some(posed) => {
                i64::from(posed.is_deferred) * costs::plain_element(posed.shape.mode_count()) * count(place)
            }
            None => {
                i64::from(states[*place].moved > self.last_plain) * costs::plain_element(0) * count(place)
            }
        };
        let budget = lazy.iter().map(saving).sum::<i64>() - overhead - self.spent;
        if budget <= 0 {
            return 0;
        }
        if self.pause > 0 {
            self.pause -= 1;
            return 0;
        }
        let unbuilt =
            lazy.iter().filter(|&&place| states[place].posed.is_none() && !trees.has(bodies, place));
        if self.forgone < costs::BUILT_ELEMENT * unbuilt.map(count).sum::<i64>() {
            self.forgone += budget;
            return 0;
        }
        self.forgone = 0;
        budget
    }

    pub fn culled(&mut self, cost: i64) {
        (self.spent, self.failures) = (self.spent + self.overhead + cost, 0);
    }

    /// What a part of the scene costs under the last plan, beside its culling.
    pub fn overhead(&self) -> i64 {
        self.overhead
    }

    /// The budget ran out. Returns whether the trees are to blame, and not a body that has stayed put.
    pub fn failed(&mut self) -> bool {
        if self.spent == 0 {
            self.failures += 1;
            self.pause = pause_after(self.failures);
        }
        self.spent == 0
    }

    /// Comes after a plain query has been launched.
    pub fn placed_all(&mut self) {
        self.last_plain = Revision::next();
    }
}
