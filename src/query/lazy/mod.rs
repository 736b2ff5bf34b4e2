//! Lazy trees: a large body that has moved costs only what is near something else. docs/architecture.md gives the method.
//!
//! The elements that are near go into a part of the scene, beside the other bodies. The usual query runs on that, on either
//! backend, and its results get the scene's numbers.

mod body_tree;
mod bounds;
mod costs;
mod culling;
mod hybrid;
mod modal;
mod obstacles;
mod part;
mod policy;
mod rigid_pairs;
mod search;
mod shares;
mod tree;

use std::sync::Arc;
use std::time::Instant;

pub(crate) use body_tree::PlacedTree;
pub(crate) use bounds::Bounds;
pub(crate) use search::{Pairs, QueryShapes};
pub(crate) use tree::LEAF_SIZE;

use super::cast::Hits;
use super::ccd::{self, SubstepCache};
use super::contacts::{self, Contacts};
use super::context::QueryContext;
use crate::bodies::{BodyStore, Share};
use crate::job::{Found, UpdatePolicy, check_limit};
use crate::runner::Launch;
use crate::types::{Error, Pending, Result, Revision, Stage, Stats};
use body_tree::BodyTrees;
use culling::Subtree;
use part::{Part, renumber};
use policy::{Plan, Policy};
use rigid_pairs::RigidPairs;
use search::{Search, Target};

/// A search for any pair culls in rounds, and tests what each has found. The first spends at least this much, and each further
/// one so many times as much.
const FIRST_ROUND: i64 = 1 << 13;
const ROUND_GROWTH: i64 = 3;
/// Nor does a round spend less than so many times what its part costs anyway.
const MIN_ROUND_TO_OVERHEAD: i64 = 4;

/// What a scene keeps from query to query, and the way in for those that can be lazy.
#[derive(Default)]
pub(crate) struct LazyTrees {
    trees: BodyTrees,
    policy: Policy,
    /// For each kind of [`Pairs`].
    rigid: [RigidPairs; 3],
    near: Option<Part>,
    /// For the whole scene, and for the part.
    substeps: [SubstepCache; 2],
    /// When what no body needs was last dropped.
    tidied: Revision,
    was_lazy: bool,
}

impl LazyTrees {
    pub fn pairs(
        &mut self,
        context: &mut QueryContext,
        launch: Launch,
        pairs: Pairs<'_>,
    ) -> Pending<Contacts> {
        let (search, mut stats) = (Search { target: Target::Pairs(pairs), between: None }, Stats::default());
        let launched = self
            .plan(context, &search, &mut stats)
            .and_then(|plan| self.launch_planned(context, launch, &search, plan, stats));
        launched.unwrap_or_else(|error| Pending::ready(Err(error)))
    }

    /// Whether there are any, in the scene or between two of its bodies. The query's limit is zero.
    pub fn has_pairs(
        &mut self,
        context: &mut QueryContext,
        pairs: Pairs<'_>,
        between: Option<[usize; 2]>,
    ) -> Result<bool> {
        let (search, mut stats) = (Search { target: Target::Pairs(pairs), between }, Stats::default());
        let mut plan = self.plan(context, &search, &mut stats)?;
        let exceeds_limit = |pending: Pending<Contacts>| match pending.wait() {
            Err(Error::TooManyContacts { .. }) => Ok(true),
            found => found.map(|found| !found.is_empty()),
        };
        if let Some(plan) = plan.as_mut().filter(|plan| plan.budget > 0) {
            let (mut left, mut spent) = (Subtree::roots(plan.lazy.len()), 0);
            let mut round = FIRST_ROUND.max(MIN_ROUND_TO_OVERHEAD * self.policy.overhead());
            while spent < plan.budget {
                let budget = round.min(plan.budget - spent);
                let near = shares::cull(&mut self.trees, &context.bodies, &search, plan, left, budget)?;
                let shares = shares::of_near(&context.bodies, &search, plan, Some(&near))?;
                let found =
                    self.launch_part(context, Launch::Blocking, pairs, plan, shares, Stats::default())?;
                let found = exceeds_limit(found)?;
                (left, spent, round) = (near.left, spent + near.cost, round * ROUND_GROWTH);
                if found || left.is_empty() {
                    self.note_culling(&search, Some(spent));
                    return Ok(found);
                }
                // The rigid bodies have met themselves.
                plan.retests_rigid = false;
            }
            self.note_culling(&search, None);
            plan.budget = 0;
        }
        exceeds_limit(self.launch_planned(context, Launch::Blocking, &search, plan, stats)?)
    }

    /// `query` is run on the scene or on a part of it.
    pub fn hits(
        &mut self,
        context: &mut QueryContext,
        query_shapes: QueryShapes<'_>,
        query: impl FnOnce(&mut QueryContext) -> Pending<Hits>,
    ) -> Pending<Hits> {
        let (search, mut stats) =
            (Search { target: Target::Hits(query_shapes), between: None }, Stats::default());
        let shares = self
            .plan(context, &search, &mut stats)
            .and_then(|plan| plan.map_or(Ok(None), |plan| self.shares(context, &search, &plan, &mut stats)));
        let part = shares.and_then(|shares| {
            shares.map(|shares| Part::update(&mut self.near, context, shares)).transpose()
        });
        match part {
            Err(error) => Pending::ready(Err(error)),
            Ok(None) => self.plainly(context, query),
            Ok(Some(part)) => {
                let renumbering = part.renumbering(context);
                query(&mut part.context).map(move |hits| hits.renumbered(renumbering, &stats))
            }
        }
    }

    /// The trees of two meshes, without their radii.
    pub fn placed<'a>(
        &'a mut self,
        bodies: &'a BodyStore,
        places: [usize; 2],
    ) -> Result<Vec<PlacedTree<'a>>> {
        self.drop_outdated(bodies);
        self.trees.place(bodies, &places, false, |place| -bodies.states()[place].max_radius)
    }

    /// Has the next query build its BVHs anew. A posed body's tree would come out the same.
    pub fn forget(&mut self) {
        self.trees.drop_hybrids();
        (self.near, self.policy, self.rigid) = Default::default();
    }

    pub fn recycle(&mut self, context: &mut QueryContext, found: Found) {
        self.near
            .as_mut()
            .filter(|_| self.was_lazy)
            .map_or(context, |part| &mut part.context)
            .runner
            .recycle(found);
    }

    fn drop_outdated(&mut self, bodies: &BodyStore) {
        if self.tidied < bodies.moved().max(bodies.edited()) {
            self.trees.drop_outdated(bodies);
            self.rigid.iter_mut().for_each(|rigid| rigid.drop_outdated(bodies));
            self.tidied = Revision::next();
        }
    }

    fn plan(
        &mut self,
        context: &mut QueryContext,
        search: &Search<'_>,
        stats: &mut Stats,
    ) -> Result<Option<Plan>> {
        context.bodies.compact();
        self.drop_outdated(&context.bodies);
        let Some(pairs) = search.pairs() else {
            return Ok(self.policy.plan(context, &self.trees, search, |_, _| false));
        };
        let rigid = &mut self.rigid[pairs.number()];
        if context.settings.updates.policy == UpdatePolicy::Rebuild {
            rigid.forget_candidates();
        }
        // A second round leaves out the bodies that the first found to have too many candidates.
        loop {
            let can_be_rigid =
                |place, is_needed| rigid.pay(&context.bodies, place, pairs.margin(), is_needed);
            match self.policy.plan(context, &self.trees, search, can_be_rigid) {
                Some(plan) if !rigid.prepare(context, &plan.rigid, pairs, stats)? => {}
                plan => return Ok(plan),
            }
        }
    }

    /// `None` if the whole scene had better be searched after all.
    fn shares(
        &mut self,
        context: &QueryContext,
        search: &Search<'_>,
        plan: &Plan,
        stats: &mut Stats,
    ) -> Result<Option<Vec<Share>>> {
        let (bodies, start) = (&context.bodies, Instant::now());
        let roots = Subtree::roots(plan.lazy.len());
        let mut near = (plan.budget > 0)
            .then(|| shares::cull(&mut self.trees, bodies, search, plan, roots, plan.budget))
            .transpose()?;
        if let Some(culled) = &near {
            stats.nodes_visited += culled.nodes_visited;
            self.note_culling(search, culled.left.is_empty().then_some(culled.cost));
        }
        near.take_if(|near| !near.left.is_empty());
        let shares =
            (near.is_some() || plan.is_forced).then(|| shares::of_near(bodies, search, plan, near.as_ref()));
        stats.add_time(Stage::Tree, start.elapsed());
        shares.transpose()
    }

    /// The `cost` is `None` if the budget ran out.
    fn note_culling(&mut self, search: &Search<'_>, cost: Option<i64>) {
        match cost {
            Some(cost) if search.between.is_none() => self.policy.culled(cost),
            None if search.between.is_some() || self.policy.failed() => self.trees.drop_hybrids(),
            _ => {}
        }
    }

    fn plainly<T>(&mut self, context: &mut QueryContext, query: impl FnOnce(&mut QueryContext) -> T) -> T {
        let launched = query(context.compacted());
        self.policy.placed_all();
        self.was_lazy = false;
        launched
    }

    fn launch_planned(
        &mut self,
        context: &mut QueryContext,
        launch: Launch,
        search: &Search<'_>,
        plan: Option<Plan>,
        mut stats: Stats,
    ) -> Result<Pending<Contacts>> {
        let pairs = search.pairs().expect("a search for pairs");
        if let Some(plan) = plan
            && let Some(shares) = self.shares(context, search, &plan, &mut stats)?
        {
            return self.launch_part(context, launch, pairs, &plan, shares, stats);
        }
        let substeps = self.substeps[0].clone();
        Ok(self.plainly(context, |context| run(context, None, &substeps, launch, pairs)).map(
            move |mut contacts| {
                contacts.found.stats.add(&stats);
                contacts
            },
        ))
    }

    fn launch_part(
        &mut self,
        whole: &QueryContext,
        launch: Launch,
        pairs: Pairs<'_>,
        plan: &Plan,
        shares: Vec<Share>,
        mut stats: Stats,
    ) -> Result<Pending<Contacts>> {
        let part = stats.timed(Stage::Tree, || Part::update(&mut self.near, whole, shares))?;
        let renumbering = part.renumbering(whole);
        let near =
            run(&mut part.context, Some((&whole.bodies, &part.shares)), &self.substeps[1], launch, pairs);
        let rigid = if plan.retests_rigid { &plan.rigid[..] } else { &[] };
        let own = self.rigid[pairs.number()].launch(whole, rigid, pairs, launch)?;
        let (obbs, altered, output) =
            (Arc::clone(whole.bodies.obbs()), whole.bodies.altered(), pairs.output());
        self.was_lazy = true;
        Ok(Pending::start(async move {
            let mut contacts = near.await?;
            let found = &mut contacts.found;
            renumber(found, &renumbering);
            found.stats.add(&stats);
            if let Some(own) = own {
                found.join(own.await?, output.ordered)?;
                check_limit(found.keys.len() as u64, output.limit)?;
            }
            let complete_at = contacts.complete_at.map(|(margin, _)| (margin, altered));
            Ok(Contacts { numbering: renumbering.whole, obbs, complete_at, ..contacts })
        }))
    }
}

/// `whole` is given for a part.
fn run(
    context: &mut QueryContext,
    whole: Option<(&BodyStore, &[Share])>,
    substeps: &SubstepCache,
    launch: Launch,
    pairs: Pairs<'_>,
) -> Pending<Contacts> {
    match pairs {
        Pairs::Contacts(query) => contacts::contacts(context, launch, query),
        Pairs::Crossings(query) => contacts::crossings(context, launch, query),
        Pairs::Sweep(query) => ccd::sweep(context, whole, substeps, launch, query),
    }
}
