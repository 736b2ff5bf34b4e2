//! Groups rotating bodies by the substeps that they need, so that a fast one cuts up only its neighbours' motion.
//!
//! The fastest group goes first. It takes every pair that has one of its members, and later groups leave those out.

use std::cmp::Reverse;
use std::sync::Arc;

use super::swept_body::{Motion, SweptBody};
use crate::job::Output;
use crate::query::broadphase::job_over;
use crate::runner::{Launch, Runner, no_host_step};
use crate::types::{Error, Result, Stats};

/// With more overlapping AABBs than this for each body, sorting the bodies out is not worth its cost.
const MAX_OVERLAPS_EACH: u64 = 64;
/// A substep spends at least as much on one moving vertex as on so many at rest.
const RESTING_PER_MOVING: usize = 4;

/// A body's part in one group's substeps.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Member,
    /// It is at rest, or may meet a member.
    Obstacle,
    LeftOut,
}

pub(super) struct Group {
    pub substeps: u32,
    /// For each body.
    pub roles: Vec<Role>,
}

pub(super) struct Groups {
    /// The places of the bodies that may be left out, and that no group has had as members. The fastest come first.
    rest: Vec<usize>,
    /// For each body: [`Role::Obstacle`] if it is in every group.
    roles: Vec<Role>,
    /// What those cost in a substep, in moving vertices.
    base_cost: usize,
}

impl Groups {
    pub fn new(bodies: &[SweptBody]) -> Self {
        let is_linear = |body: &SweptBody| matches!(body.motion, Motion::Linear);
        let vertices = |is_counted: &dyn Fn(&SweptBody) -> bool| {
            bodies.iter().filter(|body| is_counted(body)).map(|body| body.vertices).sum::<usize>()
        };
        let (linear, resting) =
            (vertices(&is_linear), vertices(&|body| matches!(body.motion, Motion::AtRest(_))));
        // The two kinds share their BVHs, so leaving out one rebuilds the other's.
        let keeps_linear = linear < resting;
        let role = |body: &SweptBody| {
            if body.substeps > 0 || is_linear(body) && !keeps_linear { Role::LeftOut } else { Role::Obstacle }
        };
        let roles: Vec<_> = bodies.iter().map(role).collect();
        let mut rest: Vec<_> = (0..bodies.len()).filter(|&place| roles[place] == Role::LeftOut).collect();
        rest.sort_by_key(|&place| Reverse(bodies[place].substeps));
        Self { rest, roles, base_cost: resting / RESTING_PER_MOVING + if keeps_linear { linear } else { 0 } }
    }

    /// `runner` finds the members' neighbours, and adds its work to `stats`.
    pub async fn next(
        &mut self,
        bodies: &[SweptBody],
        (runner, launch): (&mut Runner, Launch),
        stats: &mut Stats,
    ) -> Result<Option<Group>> {
        let Some(substeps) =
            self.rest.first().map(|&place| bodies[place].substeps).filter(|&count| count > 0)
        else {
            return Ok(None);
        };
        let mut roles = self.roles.clone();
        let vertices = |places: &[usize]| places.iter().map(|&place| bodies[place].vertices).sum::<usize>();
        // A group must spare half of a substep's cost, which pays for the slower groups' substeps.
        let max_vertices = vertices(&self.rest).saturating_sub(self.base_cost) / 2;
        let (members, others) =
            self.rest.split_at(self.rest.partition_point(|&place| 2 * bodies[place].substeps > substeps));
        if substeps > 1
            && vertices(members) <= max_vertices
            && let Some(near) = neighbours(bodies, [members, others], (runner, launch), stats).await?
            && vertices(members) + vertices(&near) <= max_vertices
        {
            near.into_iter().for_each(|place| roles[place] = Role::Obstacle);
            self.rest.drain(..members.len()).for_each(|place| roles[place] = Role::Member);
        } else {
            for place in self.rest.drain(..) {
                roles[place] = if bodies[place].substeps > 0 { Role::Member } else { Role::Obstacle };
            }
        }
        Ok(Some(Group { substeps, roles }))
    }
}

/// Those of the others whose bounds meet a member's, unless the overlaps are too many.
async fn neighbours(
    bodies: &[SweptBody],
    [members, others]: [&[usize]; 2],
    (runner, launch): (&mut Runner, Launch),
    stats: &mut Stats,
) -> Result<Option<Vec<usize>>> {
    let bounds: Vec<_> = members.iter().chain(others).map(|&place| bodies[place].bounds).collect();
    let output =
        Output { ordered: false, limit: MAX_OVERLAPS_EACH * bounds.len() as u64, ..Output::default() };
    let job = job_over(Arc::new(bounds), 2, members.len(), output);
    let found = match runner.launch(launch, Ok(job), no_host_step).await {
        Err(Error::TooManyContacts { .. }) => return Ok(None),
        found => found?,
    };
    stats.add(&found.stats);
    let mut near: Vec<_> = found.keys.iter().map(|key| others[key.b() as usize - members.len()]).collect();
    near.sort_unstable();
    near.dedup();
    Ok(Some(near))
}
