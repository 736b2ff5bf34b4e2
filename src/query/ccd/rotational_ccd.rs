//! Rotational CCD: the motion is cut into substeps, each a linear sweep of bodies that are thickened to hold
//! their arcs. docs/rigid-bodies.md gives the rules.
//!
//! The substeps run on a second store of bodies, in which only the rotating ones count as moving. So no
//! substep repeats the pairs of the others.

use std::collections::{BTreeSet, HashMap};

use rayon::prelude::*;

use super::fallback;
use super::options::SweepQuery;
use super::substep_groups::{Group, Groups, Role};
use super::swept_body::{Motion, SweptBody};
use crate::bodies::{BodyState, BodyStore, COPY_BLOCK, Configuration, Detection, Share};
use crate::geometry::distance::exact::pair_in_f64;
use crate::geometry::distance::features;
use crate::geometry::distance::sphere::Sphere;
use crate::geometry::real::{rounded_down, rounded_up, widen};
use crate::job::ccd::{AS_DISCRETE, AS_SPECULATIVE, Purpose, gap_limit, pair_mode};
use crate::job::{ExactTests, Found, Input, Job, Output, check_limit};
use crate::query::context::QueryContext;
use crate::runner::{Launch, Runner};
use crate::types::{
    CUT_SHORT, ContactGeometry, ContactKey, FeatureKind, Impact, ImpactStatus, Pool, Result, Revision, STUCK,
    memory,
};

/// Keeps the second store and its BVHs from query to query.
#[derive(Clone, Default)]
pub(crate) struct SubstepCache(Pool<Option<Box<Substeps>>>);

struct Substeps {
    context: QueryContext,
    /// For the bodies' bounds.
    broadphase: Runner,
    /// When the first store's tables were made, and which of its bodies rotated.
    source: (Revision, Vec<bool>),
    /// For each body at rest, when it had last moved in the first store.
    copied: Vec<Revision>,
}

/// One query's work on the rotating bodies.
pub(super) struct RotationalSweep {
    substeps: Box<Substeps>,
    cache: SubstepCache,
    query: SweepQuery,
    /// That of the whole motion.
    input: Input,
    bodies: Vec<SweptBody>,
    shares: Vec<Share>,
    /// The one being swept.
    group: Group,
}

impl Substeps {
    /// It takes over the BVHs of `earlier` whose primitives are the same.
    fn new(first: &QueryContext, source: (Revision, Vec<bool>), earlier: Option<Box<Self>>) -> Self {
        // A rigid body's own features keep their distances.
        let mut bodies = first.bodies.refiltered(|state| {
            state.filter.fixed(state.rigid_motion.is_none()).self_collision(false).detection(Detection::Swept)
        });
        let copied = vec![Revision::default(); bodies.states().len()];
        let (runner, broadphase) = match earlier {
            Some(earlier) => {
                bodies.inherit_layout(earlier.context.bodies);
                (earlier.context.runner, earlier.broadphase)
            }
            None => (first.runner.sibling(), first.runner.sibling()),
        };
        Self { context: QueryContext::of(bodies, runner), broadphase, source, copied }
    }
}

impl RotationalSweep {
    /// `None` if no pair of the linear sweep's `job` has an arc to follow.
    pub fn new(
        context: &QueryContext,
        whole: Option<(&BodyStore, &[Share])>,
        cache: &SubstepCache,
        query: &SweepQuery,
        job: &Job,
    ) -> Option<Self> {
        let states = context.bodies.states();
        let rotating = || states.iter().filter(|state| state.rigid_motion.is_some());
        rotating().next()?;
        let codes: BTreeSet<_> = states.iter().map(|state| state.filter.code()).collect();
        let is_followed =
            |state: &BodyState| codes.iter().any(|&code| pair_mode(state.filter.code(), code) != AS_DISCRETE);
        if job.is_empty() || !rotating().any(is_followed) {
            return None;
        }
        let source =
            (job.input.tables.made, states.iter().map(|state| state.rigid_motion.is_some()).collect());
        let mut substeps = match cache.0.take() {
            Some(kept) if kept.source == source => kept,
            earlier => Box::new(Substeps::new(context, source, earlier)),
        };
        substeps.context.settings.updates.policy = context.settings.updates.policy;
        // A part is cut up and thickened as the whole is, so that its results are the same.
        let (bodies, shares) = whole.unzip();
        let body = |place| {
            SweptBody::new(bodies.unwrap_or(&context.bodies), place, query.max_turn, query.contacts.margin)
        };
        let share = |place| shares.map_or(Share::whole(place), |shares| shares[place].clone());
        Some(Self {
            substeps,
            cache: cache.clone(),
            query: query.clone(),
            input: job.input.clone(),
            bodies: (0..states.len()).map(body).collect(),
            shares: (0..states.len()).map(share).collect(),
            group: Group { substeps: 0, roles: Vec::new() },
        })
    }

    /// Adds to `found`, which has the rotating bodies' pairs only as they are at the start.
    pub async fn add_to(mut self, mut found: Found, launch: Launch) -> Result<Found> {
        let rotates =
            |key: ContactKey| self.places_of(key).iter().any(|&place| self.bodies[place].substeps > 0);
        let mut places: HashMap<_, _> =
            found.keys.iter().copied().zip(0..).filter(|&(key, _)| rotates(key)).collect();
        let mut query = self.query.for_purpose(Purpose::Impacts).max_steps(self.query.sweep.steps.max(128));
        query.contacts.output = Output { ordered: false, ..self.query.contacts.output };

        let mut groups = Groups::new(&self.bodies);
        while let Some(group) =
            groups.next(&self.bodies, (&mut self.substeps.broadphase, launch), &mut found.stats).await?
        {
            self.group = group;
            let mut present = Vec::new();
            for (place, &role) in self.group.roles.iter().enumerate() {
                self.substeps.context.bodies.set_left_out(place, role == Role::LeftOut);
                present.extend((role != Role::LeftOut).then_some(place));
            }
            for substep in 0..self.group.substeps {
                let is_limited = |impact: &Impact| f64::from(impact.safe_step) < self.time(substep, 0.0);
                if self.query.sweep.purpose == Purpose::SafeStep && found.impacts.iter().any(is_limited) {
                    break;
                }
                present.iter().try_for_each(|&place| self.set_substep(place, substep))?;
                let job = super::job(&mut self.substeps.context, &query);
                let part = self.substeps.context.runner.launch(launch, job, fallback::settle).await?;
                self.add_substep(&part, substep, &mut places, &mut found)?;
                found.stats.add(&part.stats);
                self.substeps.context.runner.recycle(part);
            }
        }
        self.cache.0.put(Some(self.substeps));
        if self.query.contacts.output.ordered {
            found.sort()?;
        }
        Ok(found)
    }

    fn time(&self, substep: u32, within: f32) -> f64 {
        (f64::from(substep) + f64::from(within)) / f64::from(self.group.substeps)
    }

    fn places_of(&self, key: ContactKey) -> [usize; 2] {
        let (numbering, [a, b]) = (self.substeps.context.bodies.numbering(), key.kind().features());
        [numbering.owner(a, key.a()), numbering.owner(b, key.b())]
    }

    fn set_substep(&mut self, place: usize, substep: u32) -> Result<()> {
        let times = [0.0, 1.0].map(|within| self.time(substep, within));
        let Substeps { context: QueryContext { bodies, .. }, copied, .. } = &mut *self.substeps;
        let (motion, growth) = (&self.bodies[place].motion, self.bodies[place].growth(self.group.substeps));
        let (id, numbers) = (
            bodies.numbering().bodies()[place].id,
            bodies.numbering().bodies()[place].numbers(FeatureKind::Vertex),
        );
        let (starts, ends) = (&self.input.vertices[numbers.clone()], &self.input.ends[numbers]);
        bodies.set_clearance(place, rounded_up(2.0 * growth));
        let [from, to] = match motion {
            Motion::AtRest(moved) => {
                if std::mem::replace(&mut copied[place], *moved) != *moved {
                    bodies.stop(place);
                    bodies.change_vertices(id, |index, vertex| *vertex = starts[index])?;
                }
                return Ok(());
            }
            Motion::Linear => times.map(|time| between(starts, ends, time)),
            Motion::Rotating(posed, motion) => times.map(|time| {
                let at = Configuration { pose: motion.pose_at(time), ..posed.from.clone() };
                let vertices = (0..starts.len()).into_par_iter().with_min_len(COPY_BLOCK);
                let position =
                    |vertex| posed.position(self.shares[place].in_whole(FeatureKind::Vertex, vertex), &at);
                memory::collect(vertices.map(position))
            }),
        };
        bodies.move_vertices(id, &from?, Some(&to?))?;
        bodies
            .change_vertices(id, |index, vertex| vertex[3] = rounded_up(f64::from(starts[index][3]) + growth))
    }

    fn add_substep(
        &self,
        part: &Found,
        substep: u32,
        places: &mut HashMap<ContactKey, usize>,
        found: &mut Found,
    ) -> Result<()> {
        let exact = ExactTests::new(&self.input, self.query.contacts.margin, &self.query.contacts.output);
        let in_whole = |within| rounded_down(self.time(substep, within));
        for (row, (&key, own)) in part.keys.iter().zip(&part.impacts).enumerate() {
            let owners = self.places_of(key);
            if owners.iter().all(|&place| self.group.roles[place] != Role::Member) {
                continue;
            }
            let [a, b] = owners.map(|place| &self.bodies[place]);
            let mode = pair_mode(a.code, b.code);
            let safe_step = if own.is_stuck() && substep > 0 { 0.0 } else { own.safe_step };
            let safe_step = if safe_step < 1.0 { in_whole(safe_step) } else { 1.0 };
            let cut_short = if own.is_cut_short() { CUT_SHORT } else { 0 };
            let impact = match places.get(&key) {
                _ if mode == AS_DISCRETE => continue,
                Some(&place) => {
                    // Only a resting pair has yet to limit the step.
                    let is_free = |impact: &&mut Impact| impact.safe_step == 1.0 && !impact.is_stuck();
                    if let Some(impact) = found.impacts.get_mut(place).filter(is_free) {
                        (impact.safe_step, impact.state) = (safe_step, impact.state | cut_short);
                    }
                    continue;
                }
                // One that only its growth brings within the margin rests too, or it could never leave.
                None if substep == 0 && own.time == 0.0 => {
                    let status =
                        if exact.is_contact(key) { ImpactStatus::Touching } else { ImpactStatus::Hit };
                    Impact::new(status, 0.0, safe_step, cut_short | own.state & STUCK)
                }
                None => {
                    let status = match own.status() {
                        _ if mode == AS_SPECULATIVE => ImpactStatus::Speculative,
                        ImpactStatus::Touching => ImpactStatus::Hit,
                        status => status,
                    };
                    Impact::new(status, in_whole(own.time), in_whole(own.time), 0)
                }
            };
            let geometry = part.geometry.get(row).map(|geometry| match impact.described_at() {
                time if time > 0.0 && self.query.sweep.describes_impacts() => {
                    let growth = a.growth(self.group.substeps) + b.growth(self.group.substeps);
                    ContactGeometry { gap: geometry.gap + growth as f32, ..*geometry }
                }
                _ => self.geometry_at_start(key, &impact),
            });
            places.insert(key, found.keys.len());
            memory::extend(&mut found.keys, [key].into_iter())?;
            memory::extend(&mut found.geometry, geometry.into_iter())?;
            memory::extend(&mut found.impacts, self.query.sweep.has_impacts().then_some(impact).into_iter())?;
        }
        check_limit(found.keys.len() as u64, self.query.contacts.output.limit)
    }

    fn geometry_at_start(&self, key: ContactKey, impact: &Impact) -> ContactGeometry {
        let (pair, limit) =
            (pair_in_f64(self.input.corners(key)), gap_limit(impact, self.query.contacts.margin));
        bytemuck::cast(features::describe(key.kind(), &pair, limit.into()).map(|value| value as f32))
    }
}

fn between(starts: &[Sphere], ends: &[Sphere], time: f64) -> Result<Vec<[f32; 3]>> {
    let position = |&[x, y, z, _]: &Sphere| widen([x, y, z]);
    let pairs = starts.par_iter().zip(ends).with_min_len(COPY_BLOCK);
    memory::collect(pairs.map(|(start, end)| position(start).lerp(position(end), time).as_vec3().into()))
}
