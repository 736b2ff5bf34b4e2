//! What changed between one frame's contacts and the next.

use std::sync::Arc;

use super::contacts::{Contact, ContactId, ContactQuery, Contacts};
use super::context::QueryContext;
use super::lazy::{LazyTrees, Pairs};
use crate::runner::Launch;
use crate::types::{BodyId, Result, Revision, Stats};

/// Remembers the last frame's contacts, for [`Scene::events`](crate::Scene::events). Keep one for each
/// query that is followed.
#[derive(Clone, Debug, Default)]
#[doc(alias("collision_events", "contact_events"))]
pub struct Tracker {
    last: Option<Arc<Contacts>>,
    /// What gave them, and when the scene had last changed.
    source: Option<(ContactQuery, Revision)>,
}

/// The contacts that began, went on and ended since the last frame, each in the order of their [ids](Contact::id).
#[derive(Clone, Debug)]
pub struct Events {
    now: Arc<Contacts>,
    before: Arc<Contacts>,
    places: Changes<usize>,
    stats: Stats,
}

/// The pairs of bodies that began, went on and ended touching, in order and each with its lower id first.
/// A body that touches itself is paired with itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BodyEvents(Changes<[BodyId; 2]>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Changes<T> {
    began: Vec<T>,
    continued: Vec<T>,
    ended: Vec<T>,
}

impl Tracker {
    /// Moves on to the scene's present contacts. It does no search if neither they nor the query can have changed.
    pub(crate) fn advance(
        &mut self,
        context: &mut QueryContext,
        lazy: &mut LazyTrees,
        query: &ContactQuery,
    ) -> Result<Events> {
        let source = Some((query.clone(), context.bodies.altered()));
        if self.source == source
            && let Some(events) = self.repeat()
        {
            return Ok(events);
        }
        let events = self.update(lazy.pairs(context, Launch::Blocking, Pairs::Contacts(query)).wait()?);
        self.source = source;
        Ok(events)
    }

    /// One that has seen no frame, so that every contact of the first begins.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes the result of any query on the scene as the next frame, such as one that was started earlier.
    pub fn update(&mut self, contacts: Contacts) -> Events {
        let stats = contacts.stats().clone();
        self.source = None;
        self.follow(Arc::new(contacts), stats)
    }

    /// The events of a frame like the last.
    fn repeat(&mut self) -> Option<Events> {
        self.last.clone().map(|last| self.follow(last, Stats::default()))
    }

    fn follow(&mut self, now: Arc<Contacts>, stats: Stats) -> Events {
        let before = self.last.replace(Arc::clone(&now));
        let earlier = before.as_deref().map_or(Vec::new(), places_in_order);
        let before = before.unwrap_or_else(|| Arc::clone(&now));
        // Keys are quicker, but change when a body is edited or removed.
        let places = if now.is_surface && before.is_surface && !earlier.is_empty() {
            Changes::by_indices(places_in_order(&now), earlier, &now.indices_in(&before))
        } else if now.numbering.is(&before.numbering) && now.numbering.orders_ids() {
            Changes::between(
                places_in_order(&now),
                earlier,
                |&at| now.found.name(at),
                |&at| before.found.name(at),
            )
        } else {
            Changes::between(places_in_order(&now), earlier, |&at| id(&now, at), |&at| id(&before, at))
        };
        Events { now, before, places, stats }
    }
}

fn places_in_order(contacts: &Contacts) -> Vec<usize> {
    let mut places: Vec<_> = (0..contacts.len()).collect();
    if contacts.numbering.orders_ids() {
        places.sort_unstable_by_key(|&place| contacts.found.name(place));
    } else {
        places.sort_by_cached_key(|&place| id(contacts, place));
    }
    places
}

fn id(contacts: &Contacts, place: usize) -> Option<ContactId> {
    contacts.get(place).map(|contact| contact.id())
}

impl Changes<usize> {
    /// `indices` gives, for each of the present places, the earlier one that it goes on from.
    fn by_indices(now: Vec<usize>, mut before: Vec<usize>, indices: &[Option<usize>]) -> Self {
        let mut goes_on = vec![false; before.len()];
        indices.iter().flatten().for_each(|&place| goes_on[place] = true);
        before.retain(|&place| !goes_on[place]);
        let (continued, began) = now.into_iter().partition(|&place| indices[place].is_some());
        Self { began, continued, ended: before }
    }
}

impl<T> Changes<T> {
    /// Both lists are in the order of their names. What goes on is taken from `now`.
    fn between<N: Ord>(now: Vec<T>, before: Vec<T>, new: impl Fn(&T) -> N, old: impl Fn(&T) -> N) -> Self {
        let mut changes = Self { began: Vec::new(), continued: Vec::new(), ended: Vec::new() };
        let mut before = before.into_iter().peekable();
        for item in now {
            let name = new(&item);
            changes.ended.extend(std::iter::from_fn(|| before.next_if(|earlier| old(earlier) < name)));
            match before.next_if(|earlier| old(earlier) == name) {
                Some(_) => changes.continued.push(item),
                None => changes.began.push(item),
            }
        }
        changes.ended.extend(before);
        changes
    }
}

impl Events {
    /// The contacts that the last frame did not have.
    pub fn began(&self) -> impl ExactSizeIterator<Item = Contact> {
        unpacked(&self.now, &self.places.began)
    }

    /// The contacts that both frames have, as they are now.
    pub fn continued(&self) -> impl ExactSizeIterator<Item = Contact> {
        unpacked(&self.now, &self.places.continued)
    }

    /// The contacts that only the last frame had, as they were then. Their bodies may have been removed.
    pub fn ended(&self) -> impl ExactSizeIterator<Item = Contact> {
        unpacked(&self.before, &self.places.ended)
    }

    /// All the present contacts.
    pub fn contacts(&self) -> &Contacts {
        &self.now
    }

    /// The same by pairs of bodies, which touch while any of their features do.
    pub fn by_body(&self) -> BodyEvents {
        let pairs = |contacts: &mut dyn Iterator<Item = Contact>| {
            let mut pairs = Vec::new();
            for [a, b] in contacts.map(|contact| [contact.a().body(), contact.b().body()]) {
                let pair = [a.min(b), a.max(b)];
                pairs.extend((pairs.last() != Some(&pair)).then_some(pair));
            }
            pairs.sort_unstable();
            pairs.dedup();
            pairs
        };
        let (now, before) = (pairs(&mut self.now.iter()), pairs(&mut self.continued().chain(self.ended())));
        BodyEvents(Changes::between(now, before, |&pair| pair, |&pair| pair))
    }

    /// The time and work that this frame took: none, if nothing had changed.
    pub fn stats(&self) -> &Stats {
        &self.stats
    }
}

fn unpacked(contacts: &Contacts, places: &[usize]) -> impl ExactSizeIterator<Item = Contact> {
    places.iter().map(|&place| contacts.get(place).expect("a place among these contacts"))
}

impl BodyEvents {
    /// The pairs that did not touch in the last frame.
    pub fn began(&self) -> &[[BodyId; 2]] {
        &self.0.began
    }

    /// The pairs that touch in both frames, though perhaps by other features.
    pub fn continued(&self) -> &[[BodyId; 2]] {
        &self.0.continued
    }

    /// The pairs that no longer touch.
    pub fn ended(&self) -> &[[BodyId; 2]] {
        &self.0.ended
    }
}
