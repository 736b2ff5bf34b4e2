//! Counts contact events over frames whose particles may be listed in any order.

use std::collections::{HashMap, HashSet};

use glam::IVec3;

use super::pair;
use super::wrapping::Wrapping;
use crate::bodies::BodyData;
use crate::query::contacts::sliding::EndedContacts;
use crate::query::contacts::{Contact, Contacts};
use crate::types::{BodyId, ContactKind, Element, Error, Feature, Result};

/// A contact's kind, and each feature's body with its row or its id.
type PairName = (ContactKind, [(BodyId, u64); 2]);
/// The same with its shift.
type Name = (PairName, IVec3);

/// Counts the contacts that began, continued and ended from frame to frame.
///
/// Unlike a [`Tracker`](crate::Tracker), it knows one body's particles by their [ids](BodyData::ids), so they may
/// change rows, come and go. The bodies must keep their own ids in the scene, or in each new scene.
/// A contact with a [shift](crate::Contact::shift) continues when one of that body's particles is wrapped into the cell, and a
/// [surface contact](crate::ContactQuery::surface) when it slides onto a neighbouring feature.
#[derive(Clone, Debug, Default)]
#[doc(alias("contact events", "enter", "stay", "exit"))]
pub struct EventCounter {
    /// The last frame's contacts, by row.
    contacts: Vec<PairName>,
    shifts: Option<Vec<[i32; 3]>>,
    /// If they are surface contacts.
    surface: Option<Vec<Contact>>,
    /// That frame and the body that held it, if it has distinct ids or its contacts have shifts.
    frame: Option<(BodyId, BodyData)>,
    /// Whether its ids tell its particles apart.
    has_ids: bool,
}

/// How one frame's contacts differ from those of the frame before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EventCounts {
    began: usize,
    continued: usize,
    ended: usize,
    ids_repeat: bool,
    ids_ignored: bool,
}

impl EventCounter {
    /// One before the first frame, in which every contact begins.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes the next frame's contacts, which were found while `body` held `frame`.
    ///
    /// # Errors
    /// If the frame has ids, and lacks a particle of `body` that a contact names. The counter is then unchanged.
    pub fn update(&mut self, contacts: &Contacts, body: BodyId, frame: &BodyData) -> Result<EventCounts> {
        let row = |feature: Feature| (feature.body(), feature.index().into());
        let ids_repeat = frame.ids().is_some_and(|ids| !are_distinct(ids));
        let has_ids = frame.ids().is_some() && !ids_repeat;
        let now = Self {
            contacts: contacts
                .iter()
                .map(|contact| (contact.kind(), [contact.a(), contact.b()].map(row)))
                .collect(),
            shifts: contacts.shifts().map(<[_]>::to_vec),
            surface: contacts.is_surface.then(|| contacts.iter().collect()),
            frame: (has_ids || contacts.shifts().is_some()).then(|| (body, frame.clone())),
            has_ids,
        };
        now.check_rows()?;
        let wraps = now.follow(self)?;
        let before = std::mem::replace(self, now);
        let frames = before.frame.as_ref().zip(self.frame.as_ref()).filter(|_| before.has_ids && has_ids);
        let by_id = frames.is_some_and(|((_, start), (_, end))| !pair::ignores_ids(start, end));
        let ids_ignored = !by_id && !before.contacts.is_empty() && (before.has_ids || has_ids);
        // Where only one frame has shifts, a pair's images are told apart by their number alone.
        let (mut earlier, names_before) =
            (HashMap::new(), || before.names(by_id, wraps.as_ref().map(|_| &[][..])));
        names_before().for_each(|name| *earlier.entry(name).or_insert(0) += 1);
        let mut take =
            |name: &Name| earlier.get_mut(name).filter(|left| **left > 0).map(|left| *left -= 1).is_some();
        let new: Vec<_> =
            self.names(by_id, wraps.as_deref()).enumerate().filter(|(_, name)| !take(name)).collect();
        let (mut began, mut ended) = (new.len(), before.contacts.len() + new.len() - self.contacts.len());
        if let Some((now, then)) = self.surface.as_ref().zip(before.surface.as_ref()) {
            let gone = names_before().zip(then).filter(|(name, _)| take(name));
            let gone = EndedContacts::new(
                gone.map(|(name, contact)| (vertex_pairs(name, contact), contact.normal())),
            );
            let slid: Vec<_> = new
                .iter()
                .filter_map(|&(index, name)| {
                    gone.predecessor((vertex_pairs(name, &now[index]), now[index].normal()))
                })
                .collect();
            (began, ended) = (began - slid.len(), ended - slid.iter().collect::<HashSet<_>>().len());
        }
        let continued = self.contacts.len() - began;
        Ok(EventCounts { began, continued, ended, ids_repeat, ids_ignored })
    }

    fn check_rows(&self) -> Result<()> {
        let Some((body, ids)) = self.ids() else {
            return Ok(());
        };
        let vertices = ids.len();
        let mut features = self.contacts.iter().flat_map(|&(_, features)| features);
        features.find(|&(owner, row)| owner == body && row >= vertices as u64).map_or(Ok(()), |(_, row)| {
            Err(Error::IndexOutOfRange { element: Element::Body { body }, index: row as u32, vertices })
        })
    }

    fn ids(&self) -> Option<(BodyId, &[u64])> {
        self.frame.as_ref().filter(|_| self.has_ids).and_then(|(body, frame)| Some((*body, frame.ids()?)))
    }

    /// For each row, the cell vectors that wrapping has taken from it since the frame `before`, whose shifts it puts in
    /// this frame's cell vectors. `None` unless both frames' contacts have shifts.
    fn follow(&self, before: &mut Self) -> Result<Option<Vec<IVec3>>> {
        let (Some((shifts, (_, start))), Some((_, (_, end)))) = (
            before.shifts.as_mut().zip(before.frame.as_ref()),
            self.shifts.as_ref().zip(self.frame.as_ref()),
        ) else {
            return Ok(None);
        };
        let mut wraps = vec![IVec3::ZERO; end.positions().len()];
        if let Some(wrapping) = Wrapping::between(start, end).filter(|_| start.periodic_box().is_some()) {
            for rows in pair::shared_particles(start, end)? {
                wraps[rows[1]] = wrapping.shift(rows);
            }
            shifts.iter_mut().for_each(|shift| *shift = wrapping.rebased((*shift).into()).into());
        }
        Ok(Some(wraps))
    }

    /// With `by_id`, the frame's particles are named by their ids. Every other feature is named by its row. With `wraps`,
    /// each name has the shift that its contact would have without them.
    fn names<'a>(&'a self, by_id: bool, wraps: Option<&'a [IVec3]>) -> impl Iterator<Item = Name> {
        let (ids, moving) = (self.ids().filter(|_| by_id), self.frame.as_ref().map(|&(body, _)| body));
        let name = move |(body, row)| {
            (body, ids.filter(|&(owner, _)| owner == body).map_or(row, |(_, ids)| ids[row as usize]))
        };
        let wrap = move |(body, row): (BodyId, u64)| {
            wraps
                .filter(|_| moving == Some(body))
                .and_then(|wraps| wraps.get(row as usize))
                .copied()
                .unwrap_or_default()
        };
        self.contacts.iter().enumerate().map(move |(index, &(kind, features))| {
            let shift = wraps.and(self.shifts.as_ref()).map_or(IVec3::ZERO, |shifts| shifts[index].into());
            let shift = shift.wrapping_add(wrap(features[0])).wrapping_sub(wrap(features[1]));
            match features.map(name) {
                // Which of two particles is `a` depends on their rows.
                [a, b] if kind == ContactKind::VertexVertex && b < a => {
                    ((kind, [b, a]), IVec3::ZERO.wrapping_sub(shift))
                }
                names => ((kind, names), shift),
            }
        })
    }
}

impl EventCounts {
    /// How many contacts are only in this frame.
    pub fn began(&self) -> usize {
        self.began
    }

    /// How many are in both.
    pub fn continued(&self) -> usize {
        self.continued
    }

    /// How many are only in the frame before.
    pub fn ended(&self) -> usize {
        self.ended
    }

    /// Whether this frame gives two particles one id, so that its particles are known by their rows.
    pub fn ids_repeat(&self) -> bool {
        self.ids_repeat
    }

    /// Whether earlier contacts were matched by row although a frame has distinct ids: the other has none, or the two
    /// [have none in common](crate::FramePair::ids_ignored).
    pub fn ids_ignored(&self) -> bool {
        self.ids_ignored
    }
}

/// The names of the pairs of vertices of a contact that can slide. A lone vertex keeps the name that it has.
fn vertex_pairs(((kind, [(a_body, a_name), (b_body, _)]), shift): Name, contact: &Contact) -> Vec<Name> {
    let (a, b) = (contact.a(), contact.b());
    let of_a =
        a.vertices().iter().map(|&vertex| if a.vertices().len() == 1 { a_name } else { vertex.into() });
    let name = |of_a, &of_b: &u32| ((kind, [(a_body, of_a), (b_body, of_b.into())]), shift);
    of_a.filter(|_| kind.can_slide())
        .flat_map(|of_a| b.vertices().iter().map(move |of_b| name(of_a, of_b)))
        .collect()
}

fn are_distinct(ids: &[u64]) -> bool {
    ids.is_sorted_by(|a, b| a < b) || ids.iter().collect::<HashSet<_>>().len() == ids.len()
}
