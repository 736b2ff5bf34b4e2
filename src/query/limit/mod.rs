//! A safe step for each vertex. docs/limits.md gives the method.
//!
//! First every vertex that is hit is frozen, until none is. That state is safe. Then the frozen ones get their motion back,
//! and are slowed in steps where they are hit, at worst to that state again. So no vertex keeps less than freezing would leave it.

mod bounds;
mod motion;
mod result;
mod tangles;

use std::collections::{HashMap, HashSet};

pub(crate) use bounds::displacement_bounds;
use rayon::prelude::*;
pub use result::LimitedMotion;

use super::ccd::{self, SweepQuery, fallback};
use super::contacts::{Contacts, Detail};
use super::context::QueryContext;
use super::search_frames;
use super::support::{self, Aspect};
use crate::job::ccd::Purpose;
use crate::job::limit::{BACK_OFF, MIN_FRACTION, SLOWDOWNS};
use crate::job::{FIXED_SETS, Found, Job, Output};
use crate::runner::{Launch, Runner};
use crate::types::{ContactKey, Impact, Pending, Pool, Result, Revision, STUCK, Stats, memory};
use motion::Motion;
use tangles::Tangles;

/// Keeps the BVHs of the repeated sweeps from query to query.
#[derive(Clone, Default)]
pub(crate) struct LimitCache(Pool<Option<Runner>>);

#[derive(Clone, Copy)]
struct Hit {
    key: ContactKey,
    /// The share of its present motion that the pair allows.
    step: f32,
    /// Its cores touch at the start, so it has no side to keep to, and allows all.
    is_stuck: bool,
}

/// The pairs that a driven body hits although their other vertices are frozen. Each has the share of its distance that it then keeps,
/// and is held to that. `None` if its cores meet even so.
type Pressed = HashMap<ContactKey, Option<f32>>;

struct Limiter {
    /// The sweep of the whole motion.
    job: Job,
    motion: Motion,
    tangles: Option<Tangles>,
    runner: Runner,
    launch: Launch,
    stats: Stats,
}

pub(crate) fn limit(
    context: &mut QueryContext,
    cache: &LimitCache,
    launch: Launch,
    query: &SweepQuery,
) -> Pending<LimitedMotion> {
    let mut query = query.for_purpose(Purpose::Impacts);
    query.contacts.output =
        Output { geometry: false, ordered: false, shifts: false, ..query.contacts.output };
    let mut start = || {
        support::check(&[Aspect::Limit], &context.bodies, &query.contacts.output)?;
        let (job, motion) = (ccd::job(context, &query)?, Motion::new(&mut context.bodies)?);
        let copy = ccd::job(context, &query).and_then(|job| search_frames::choose(&context.bodies, job));
        let whole = context.runner.launch(launch, copy, fallback::settle);
        let runner = cache.0.take().unwrap_or_else(|| context.runner.sibling());
        Ok((
            Limiter {
                job,
                motion,
                tangles: Tangles::new(context, launch)?,
                runner,
                launch,
                stats: Stats::default(),
            },
            whole,
        ))
    };
    let (started, cache): (Result<_>, _) = (start(), cache.clone());
    let unpack = Contacts::unpacker(&context.bodies, query.contacts.output, Detail::Nothing);
    Pending::start(async move {
        let (mut limiter, whole) = started?;
        let hits = limiter.hits_in(whole.await?).await?;
        let keys = limiter.limit(hits).await?;
        let Limiter { motion, tangles, runner, mut stats, .. } = limiter;
        tangles.into_iter().for_each(|tangles| tangles.finish(&mut stats));
        cache.0.put(Some(runner));
        LimitedMotion::new(motion, unpack(Found { keys, stats, ..Found::default() }))
    })
}

impl Limiter {
    /// `first` are the hits of the whole motion. Returns the pairs that cannot be saved, in order.
    async fn limit(&mut self, first: Vec<Hit>) -> Result<Vec<ContactKey>> {
        let mut unsaved: Vec<_> = first.iter().filter(|hit| hit.is_stuck).map(|hit| hit.key).collect();
        let blocked = self.freeze(first.clone()).await?;
        let pressed: Pressed =
            blocked.into_par_iter().map(|key| (key, self.motion.kept_share(&self.job, key))).collect();
        self.thaw(first, &pressed).await?;
        unsaved.extend(pressed.into_keys().filter(|&key| self.motion.is_hit(&self.job, key)));
        unsaved.sort_unstable();
        Ok(unsaved)
    }

    /// Returns the pairs that are hit although all their vertices that can be are frozen.
    async fn freeze(&mut self, mut hits: Vec<Hit>) -> Result<HashSet<ContactKey>> {
        self.refit();
        let mut blocked = HashSet::new();
        loop {
            let mut targets = Vec::new();
            for Hit { key, .. } in hits.into_iter().filter(|hit| !hit.is_stuck) {
                let before = targets.len();
                targets.extend(self.motion.moving_vertices(&self.job, key).map(|vertex| (vertex, 0.0)));
                blocked.extend((targets.len() == before).then_some(key));
            }
            match self.slow_down(targets).await? {
                Some(next) => hits = next,
                None => return Ok(blocked),
            }
        }
    }

    async fn thaw(&mut self, mut hits: Vec<Hit>, pressed: &Pressed) -> Result<()> {
        self.refit();
        // For each vertex that was frozen, how often it has been slowed since.
        let mut slowdowns = self.motion.thaw()?;
        loop {
            let mut targets = Vec::new();
            for Hit { key, step, .. } in hits {
                let step = match pressed.get(&key) {
                    Some(&Some(share)) => self.motion.core_step(&self.job, key, share),
                    Some(None) => 1.0,
                    None => step,
                };
                for vertex in self.motion.moving_vertices(&self.job, key).filter(|_| step < 1.0) {
                    let fraction = self.motion.fractions[vertex] * step * BACK_OFF;
                    let target =
                        |count| if count < SLOWDOWNS && fraction >= MIN_FRACTION { fraction } else { 0.0 };
                    targets.extend(slowdowns[vertex].map(|count| (vertex, target(count))));
                }
            }
            targets.sort_unstable_by_key(|&(vertex, fraction)| (vertex, fraction.to_bits()));
            targets.dedup_by_key(|&mut (vertex, _)| vertex);
            targets
                .iter()
                .for_each(|&(vertex, _)| slowdowns[vertex] = slowdowns[vertex].map(|count| count + 1));
            match self.slow_down(targets).await? {
                Some(next) => hits = next,
                None => return Ok(()),
            }
        }
    }

    /// From now until the next call paths only get shorter, so one refit serves all the sweeps in between.
    fn refit(&mut self) {
        self.job.sets.iter_mut().skip(FIXED_SETS).for_each(|set| set.moved = Revision::next());
    }

    /// Gives vertices lower fractions, and sweeps their pairs again. `None` if there are none.
    async fn slow_down(&mut self, targets: Vec<(usize, f32)>) -> Result<Option<Vec<Hit>>> {
        if targets.is_empty() {
            return Ok(None);
        }
        let mut is_changed = Vec::new();
        memory::extend(&mut is_changed, std::iter::repeat_n(false, self.motion.fractions.len()))?;
        for (vertex, fraction) in targets {
            self.motion.set_fraction(vertex, fraction)?;
            is_changed[vertex] = true;
        }
        let job = self.job.with_changed_ends(&self.motion.ends, &is_changed);
        let found = self.runner.launch(self.launch, job, fallback::settle).await?;
        self.hits_in(found).await.map(Some)
    }

    async fn hits_in(&mut self, found: Found) -> Result<Vec<Hit>> {
        self.stats.add(&found.stats);
        let pairs = found.keys.iter().zip(&found.impacts);
        let hit = |(&key, impact): (_, &Impact)| Hit {
            key,
            step: impact.safe_step,
            is_stuck: impact.state & STUCK != 0,
        };
        let mut hits: Vec<_> = pairs.map(hit).filter(|hit| hit.step < 1.0 || hit.is_stuck).collect();
        if let Some(tangles) = &mut self.tangles {
            tangles.release(&mut hits, &self.job, &self.motion).await?;
        }
        Ok(hits)
    }
}
