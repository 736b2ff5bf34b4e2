//! The pairs of rigid bodies with themselves. Candidates are found once, in the rest shape, and only retested at each pose.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use super::part::{Part, renumber};
use super::policy::pause_after;
use super::search::Pairs;
use crate::bodies::sets::{CROSSINGS, PROXIMITY};
use crate::bodies::{BodyStore, Marks, Posed, RestShape, Selection, Share};
use crate::geometry::aabb::FLUSH_ERROR_BOUND;
use crate::geometry::ccd::advancement::MIN_CLEARANCE;
use crate::job::{Found, Output};
use crate::query::context::QueryContext;
use crate::query::search_frames;
use crate::query::{ccd, contacts};
use crate::runner::{HostStep, Launch, no_host_step};
use crate::types::{BodyId, ContactKey, Error, MAX_COORDINATE, Pending, Result, Revision, Stats, memory};

/// Rounding moves two vertices apart by less than this share of their distance from the origin.
const PLACEMENT_ERROR_BOUND: f64 = 4.0 * f32::EPSILON as f64;
/// A body with more candidates than this for each feature is searched as any other.
const MAX_CANDIDATES_EACH: u64 = 32;
/// So many queries repay the search for candidates.
const MIN_USES: u32 = 8;
/// A margin that has grown is given this much room to grow further.
const HEADROOM: f32 = 1.25;

/// For one kind of query.
#[derive(Default)]
pub(super) struct RigidPairs {
    bodies: HashMap<BodyId, Candidates>,
    part: Option<Part>,
    /// All the candidates in the part's numbers, and when they were listed.
    listed: (Arc<Vec<ContactKey>>, Revision),
}

struct Candidates {
    shape: Weak<RestShape>,
    found: Revision,
    longest_edge: f64,
    /// The margin that they are within.
    margin: f32,
    /// In the body's own numbers, with the features that they and their tests need. `None` if they are too many.
    pairs: Option<(Vec<ContactKey>, Arc<Selection>)>,
    uses: u32,
    /// How many searches in a row before this one were not repaid, and how many queries are to do without the next.
    wasted: u32,
    pause: u32,
}

fn posed(bodies: &BodyStore, place: usize) -> &Posed {
    bodies.states()[place].posed.as_ref().expect("a rigid body")
}

/// What a query's margin grows by in the rest shape: the rounding of the placed vertices, and what CCD may take for a hit.
fn padding(bodies: &BodyStore, place: usize, longest_edge: f64, margin: f32) -> f32 {
    let pair_size = 2.0 * (longest_edge + f64::from(bodies.states()[place].max_radius)) + f64::from(margin);
    let rounding = PLACEMENT_ERROR_BOUND * posed(bodies, place).magnitude() + f64::from(FLUSH_ERROR_BOUND);
    (rounding + 2.0 * f64::from(MIN_CLEARANCE) * pair_size) as f32
}

impl RigidPairs {
    /// Those that serve a query with this margin, unless they are many and far too wide for it.
    fn current(&self, bodies: &BodyStore, place: usize, margin: f32) -> Option<&Candidates> {
        let body = &bodies.numbering().bodies()[place];
        self.bodies.get(&body.id).filter(|own| {
            let needed = margin + padding(bodies, place, own.longest_edge, margin);
            let are_few = |keys: &[ContactKey]| keys.len() <= body.topology.vertex_count;
            let fit = own.pairs.as_ref().map_or(own.margin <= 4.0 * needed, |(keys, _)| {
                needed <= own.margin && (own.margin <= 8.0 * needed || are_few(keys))
            });
            own.shape.as_ptr() == Arc::as_ptr(&posed(bodies, place).shape)
                && own.found > bodies.states()[place].revised
                && fit
        })
    }

    /// Whether a body's candidates are worth having. If they `are_needed`, they are even for one query.
    pub fn pay(&mut self, bodies: &BodyStore, place: usize, margin: f32, are_needed: bool) -> bool {
        if let Some(own) = self.current(bodies, place, margin) {
            return own.pairs.is_some();
        }
        let outdated = self.bodies.get_mut(&bodies.numbering().bodies()[place].id);
        let paused = outdated.filter(|own| own.pause > 0 && own.uses < MIN_USES && !are_needed);
        paused.map(|own| own.pause -= 1).is_none()
    }

    pub fn forget_candidates(&mut self) {
        self.bodies.clear();
    }

    pub fn drop_outdated(&mut self, bodies: &BodyStore) {
        self.bodies.retain(|&id, own| bodies.place_of(id).is_ok() && own.shape.strong_count() > 0);
        self.part.take_if(|_| self.bodies.is_empty());
    }

    /// Finds the candidates that are missing. Returns whether every body's are few enough.
    pub fn prepare(
        &mut self,
        whole: &QueryContext,
        places: &[usize],
        pairs: Pairs<'_>,
        stats: &mut Stats,
    ) -> Result<bool> {
        let bodies = &whole.bodies;
        for &place in places {
            let id = bodies.numbering().bodies()[place].id;
            if self.current(bodies, place, pairs.margin()).is_none() {
                let earlier = self.bodies.remove(&id);
                self.bodies.insert(id, Candidates::find(whole, place, pairs, earlier, stats)?);
            }
            self.bodies.entry(id).and_modify(|own| own.uses = own.uses.saturating_add(1));
        }
        Ok(places.iter().all(|&place| self.bodies[&bodies.numbering().bodies()[place].id].pairs.is_some()))
    }

    /// Tests the candidates of the bodies that have been [prepared](Self::prepare). `None` if they have none.
    pub fn launch(
        &mut self,
        whole: &QueryContext,
        places: &[usize],
        pairs: Pairs<'_>,
        launch: Launch,
    ) -> Result<Option<Pending<Found>>> {
        let lists = places.iter().filter_map(|&place| {
            let own = &self.bodies[&whole.bodies.numbering().bodies()[place].id];
            let (keys, selection) = own.pairs.as_ref().filter(|(keys, _)| !keys.is_empty())?;
            Some((Share { selection: Some(Arc::clone(selection)), ..Share::whole(place) }, (keys, own.found)))
        });
        let (shares, lists): (Vec<_>, Vec<_>) = lists.unzip();
        if shares.is_empty() {
            return Ok(None);
        }
        let part = Part::update(&mut self.part, whole, shares)?;
        if lists.iter().map(|&(_, found)| found).chain([part.made]).any(|changed| changed > self.listed.1) {
            self.listed =
                (Arc::new(in_part(part, lists.iter().map(|&(keys, _)| &keys[..]))?), Revision::next());
        }
        let (renumbering, context) = (part.renumbering(whole), &mut part.context);
        let (job, host_step): (_, HostStep) = match pairs {
            Pairs::Contacts(query) => (contacts::job(context, query), contacts::merge_if_asked),
            Pairs::Crossings(query) => (context.discrete_job(CROSSINGS, 0.0, query.output), no_host_step),
            Pairs::Sweep(query) => (ccd::job(context, query), ccd::fallback::settle),
        };
        let job = job.map(|job| job.with_candidates(Arc::clone(&self.listed.0)));
        Ok(Some(context.runner.launch(launch, job, host_step).map(move |mut found| {
            renumber(&mut found, &renumbering);
            found
        })))
    }
}

/// Each share's keys, in the part's numbers and in order.
fn in_part<'a>(part: &Part, lists: impl Iterator<Item = &'a [ContactKey]>) -> Result<Vec<ContactKey>> {
    let mut all = Vec::new();
    for ((keys, share), body) in lists.zip(&*part.shares).zip(part.context.bodies.numbering().bodies()) {
        let number =
            |kind, index| body.numbers(kind).start as u32 + share.find(kind, index).expect("it was selected");
        let renumbered = keys.iter().map(|key| {
            let [a, b] = key.kind().features();
            ContactKey::new(key.kind(), number(a, key.a()), number(b, key.b()))
        });
        memory::extend(&mut all, renumbered)?;
    }
    all.sort_unstable();
    Ok(all)
}

impl Candidates {
    fn find(
        whole: &QueryContext,
        place: usize,
        pairs: Pairs<'_>,
        earlier: Option<Self>,
        stats: &mut Stats,
    ) -> Result<Self> {
        let bodies = &whole.bodies;
        let (shape, topology) = (&posed(bodies, place).shape, &bodies.numbering().bodies()[place].topology);
        let length = |edge: &[u32; 2]| {
            shape.point(edge[0] as usize, &[]).distance_squared(shape.point(edge[1] as usize, &[]))
        };
        let longest_edge = topology.edges.iter().map(length).fold(0.0, f64::max).sqrt();
        // Twice what this pose needs, so that they last while the body travels.
        let margin = pairs.margin() + 2.0 * padding(bodies, place, longest_edge, pairs.margin());
        let has_grown = earlier.as_ref().is_some_and(|earlier| earlier.margin < margin);
        let margin = if has_grown { HEADROOM * margin } else { margin };
        let wasted =
            earlier.filter(|earlier| earlier.uses < MIN_USES).map_or(0, |earlier| earlier.wasted + 1);
        let mut own = Self {
            shape: Arc::downgrade(shape),
            found: Revision::next(),
            longest_edge,
            margin,
            pairs: None,
            uses: 0,
            wasted,
            pause: MIN_USES * pause_after(wasted),
        };
        if margin > MAX_COORDINATE {
            return Ok(own);
        }

        let mut alone = QueryContext::of(bodies.rest_shape_alone(place)?, whole.runner.sibling());
        let limit = MAX_CANDIDATES_EACH * topology.counts().iter().sum::<usize>() as u64;
        let rules = if matches!(pairs, Pairs::Crossings(_)) { CROSSINGS } else { PROXIMITY };
        let job = alone.discrete_job(rules, margin, Output { geometry: false, limit, ..Output::default() });
        let job = job.and_then(|job| search_frames::choose(&alone.bodies, job));
        let found = match alone.runner.launch(Launch::Blocking, job, no_host_step).wait() {
            Err(Error::TooManyContacts { .. }) => return Ok(own),
            found => found?,
        };
        stats.add(&found.stats);
        let mut marks = Marks::new(topology);
        for key in &found.keys {
            key.kind()
                .features()
                .into_iter()
                .zip([key.a(), key.b()])
                .for_each(|(kind, index)| marks.add(kind, index));
        }
        if matches!(pairs, Pairs::Contacts(_)) && !found.keys.is_empty() {
            // Surface contacts look at them.
            marks.add_neighbours()?;
            marks.add_sides()?;
        }
        own.pairs = Some((found.keys, Arc::new(marks.finish()?)));
        Ok(own)
    }
}
