//! The result of a contact query.

use std::ops::Range;
use std::sync::Arc;

use crate::geometry::solid::Solid;
use crate::job::Found;
use crate::scene::Numbering;
use crate::{Contact, ContactGeometry, ContactKey, CrossingGeometry, Estimate, Impact, Stats};

/// The contacts, crossings or impacts of one frame, sorted by kind, `a` and `b` unless the query waived that.
///
/// Iterate for unpacked [`Contact`]s, or borrow the packed arrays.
#[derive(Clone, Debug)]
pub struct Contacts {
    pub(crate) found: Found,
    pub(crate) numbering: Numbering,
    pub(crate) solids: Arc<Vec<Solid>>,
    pub(crate) detail: Detail,
    /// Whether each key has an impact.
    pub(crate) is_swept: bool,
}

/// What goes with each key.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Detail {
    #[default]
    Nothing,
    Geometry,
    Crossing,
}

impl Contacts {
    /// How many contacts there are.
    pub fn len(&self) -> usize {
        self.found.keys.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.found.keys.is_empty()
    }

    /// The contact at `index`, if there is one.
    pub fn get(&self, index: usize) -> Option<Contact> {
        let key = *self.found.keys.get(index)?;
        let [a_kind, b_kind] = key.kind().features();
        let geometry = self.geometry().map(|geometry| geometry[index]);
        let crossing = self.crossing_geometry().map(|crossings| crossings[index]);
        let on_box = geometry.filter(|_| key.kind().has_box());
        let on_box = on_box.map(|geometry| self.solids[key.b() as usize].point(geometry.along));
        Some(Contact {
            kind: key.kind(),
            a: self.numbering.feature(a_kind, key.a()),
            b: self.numbering.feature(b_kind, key.b()),
            geometry,
            crossing,
            point: on_box.or(crossing.as_ref().map(CrossingGeometry::point)),
            impact: self.impacts().map(|impacts| impacts[index]),
        })
    }

    /// Unpacks the contacts one by one.
    pub fn iter(&self) -> ContactIter<'_> {
        ContactIter { contacts: self, remaining: 0..self.len() }
    }

    /// One key for each contact.
    pub fn keys(&self) -> &[ContactKey] {
        &self.found.keys
    }

    /// The geometry that goes with each key, if a contact query asked for it.
    pub fn geometry(&self) -> Option<&[ContactGeometry]> {
        (self.detail == Detail::Geometry).then_some(&self.found.geometry)
    }

    /// For crossings, what takes the place of [`geometry`](Self::geometry).
    pub fn crossing_geometry(&self) -> Option<&[CrossingGeometry]> {
        (self.detail == Detail::Crossing).then_some(bytemuck::cast_slice(&self.found.geometry))
    }

    /// For a [sweep](crate::Scene::sweep), the impact that goes with each key.
    pub fn impacts(&self) -> Option<&[Impact]> {
        self.is_swept.then_some(&self.found.impacts)
    }

    /// For a [sampled](crate::Scene::sample) frame, how many contacts there are in all.
    pub fn estimate(&self) -> Option<Estimate> {
        self.found.estimate
    }

    /// The time and work that the query took.
    pub fn stats(&self) -> &Stats {
        &self.found.stats
    }
}

impl<'a> IntoIterator for &'a Contacts {
    type Item = Contact;
    type IntoIter = ContactIter<'a>;

    fn into_iter(self) -> ContactIter<'a> {
        self.iter()
    }
}

/// An iterator over [`Contacts`].
#[derive(Clone, Debug)]
pub struct ContactIter<'a> {
    contacts: &'a Contacts,
    remaining: Range<usize>,
}

impl Iterator for ContactIter<'_> {
    type Item = Contact;

    fn next(&mut self) -> Option<Contact> {
        self.contacts.get(self.remaining.next()?)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.remaining.size_hint()
    }
}

impl ExactSizeIterator for ContactIter<'_> {}
