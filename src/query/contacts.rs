//! The result of a contact query.

use std::ops::Range;

use super::Found;
use crate::scene::Numbering;
use crate::{BodyId, ContactGeometry, ContactKey, ContactKind, Stats};

/// The contacts of one frame, sorted by kind, `a` and `b` unless the query waived that.
///
/// Iterate for unpacked [`Contact`]s, or borrow the packed arrays.
#[derive(Clone, Debug)]
pub struct Contacts {
    pub(crate) found: Found,
    pub(crate) numbering: Numbering,
    pub(crate) has_geometry: bool,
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
        let feature = |number| {
            let (body, index) = self.numbering.locate(number);
            Feature { body, index }
        };
        Some(Contact {
            kind: key.kind(),
            a: feature(key.a()),
            b: feature(key.b()),
            geometry: self.found.geometry.get(index).copied(),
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

    /// The geometry that goes with each key, if the query asked for it.
    pub fn geometry(&self) -> Option<&[ContactGeometry]> {
        self.has_geometry.then_some(&self.found.geometry)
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

/// Two features whose gap is at most the query's margin.
///
/// The gap, normal and weights are `None` if the query left out geometry.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    kind: ContactKind,
    a: Feature,
    b: Feature,
    geometry: Option<ContactGeometry>,
}

impl Contact {
    /// The kinds of the two features.
    pub fn kind(&self) -> ContactKind {
        self.kind
    }

    /// The first feature: of two that are alike, the one with the lower body and index.
    pub fn a(&self) -> Feature {
        self.a
    }

    /// The second feature.
    pub fn b(&self) -> Feature {
        self.b
    }

    /// The distance between the features less both radii: negative where they overlap.
    pub fn gap(&self) -> Option<f32> {
        self.geometry.as_ref().map(ContactGeometry::gap)
    }

    /// The unit direction from `a` to `b`. For coincident centres it is +x.
    pub fn normal(&self) -> Option<[f32; 3]> {
        self.geometry.as_ref().map(ContactGeometry::normal)
    }

    /// For `a` and then `b`, the weights of its [vertices](Feature::vertices) that give its closest
    /// point, padded with zeros.
    pub fn weights(&self) -> Option<[[f32; 3]; 2]> {
        self.geometry.map(|_| match self.kind {
            ContactKind::VertexVertex => [[1.0, 0.0, 0.0]; 2],
        })
    }
}

/// One side of a contact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Feature {
    body: BodyId,
    index: u32,
}

impl Feature {
    /// The body that the feature is part of.
    pub fn body(&self) -> BodyId {
        self.body
    }

    /// The feature's place among those of its kind in the body, from 0.
    pub fn index(&self) -> u32 {
        self.index
    }

    /// The body's vertices that make up the feature. A particle is its own one vertex.
    pub fn vertices(&self) -> &[u32] {
        std::slice::from_ref(&self.index)
    }
}
