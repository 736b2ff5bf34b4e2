//! The result of a contact query.

use std::ops::Range;
use std::sync::Arc;

use super::contact::Contact;
use crate::bodies::{BodyStore, Numbering};
use crate::geometry::obb::Obb;
use crate::job::{Found, Output};
use crate::types::{ContactGeometry, ContactKey, CrossingGeometry, Estimate, Impact, Revision, Stats};

/// The contacts, crossings or impacts of one frame, sorted by kind, `a`, `b` and any shift, unless the query waived that.
///
/// Iterate for unpacked [`Contact`]s, or borrow the packed arrays.
#[derive(Clone, Debug)]
pub struct Contacts {
    pub(crate) found: Found,
    pub(crate) numbering: Numbering,
    pub(crate) obbs: Arc<Vec<Obb>>,
    pub(crate) detail: Detail,
    /// Whether each key has an impact.
    pub(crate) is_swept: bool,
    /// Whether the query asked for shifts, and tables list them.
    pub(crate) lists_shifts: bool,
    /// Whether they are surface contacts, which slide from feature to feature.
    pub(crate) is_surface: bool,
    /// If they are all the pairs within a margin: that margin, and when the scene had last changed.
    pub(crate) complete_at: Option<(f32, Revision)>,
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
    /// Gives a backend's results the meaning that they have among the bodies as they are now.
    pub(crate) fn unpacker(
        bodies: &BodyStore,
        output: Output,
        detail: Detail,
    ) -> impl FnOnce(Found) -> Self + use<> {
        let (numbering, obbs) = (bodies.numbering().clone(), Arc::clone(bodies.obbs()));
        let detail = if output.geometry && !output.bounds_only { detail } else { Detail::Nothing };
        move |found| Self::new(found, numbering, obbs, detail, output)
    }

    pub(crate) fn new(
        mut found: Found,
        numbering: Numbering,
        obbs: Arc<Vec<Obb>>,
        detail: Detail,
        output: Output,
    ) -> Self {
        let (lists_shifts, is_surface) = (output.shifts, output.surface.is_some());
        if lists_shifts && found.shifts.is_none() {
            found.shifts = Some(vec![[0; 3]; found.keys.len()]);
        }
        Self { found, numbering, obbs, detail, is_swept: false, lists_shifts, is_surface, complete_at: None }
    }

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
        let on_box = on_box.map(|geometry| self.obbs[key.b() as usize].point(geometry.barycentric));
        let (a, a_tag) = self.numbering.named_feature(a_kind, key.a());
        let (b, b_tag) = self.numbering.named_feature(b_kind, key.b());
        Some(Contact {
            kind: key.kind(),
            a,
            b,
            tags: [a_tag, b_tag],
            geometry,
            crossing,
            point: on_box.or(crossing.as_ref().map(CrossingGeometry::point)),
            impact: self.impacts().map(|impacts| impacts[index]),
            shift: self.shifts().map(|shifts| shifts[index]),
            sample_weight: self.sample_weights().map(|weights| weights[index]),
        })
    }

    /// Unpacks the contacts one by one.
    pub fn iter(&self) -> ContactIter<'_> {
        ContactIter { contacts: self, remaining: 0..self.len() }
    }

    /// One key for each contact. It repeats where a pair meets at several periodic images.
    pub fn keys(&self) -> &[ContactKey] {
        &self.found.keys
    }

    /// The [shift](Contact::shift) that goes with each key, if the contacts have them.
    pub fn shifts(&self) -> Option<&[[i32; 3]]> {
        self.found.shifts.as_deref()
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

    /// The [weight](Contact::sample_weight) that goes with each key, for a frame that was sampled by blocks.
    pub fn sample_weights(&self) -> Option<&[f32]> {
        self.found.weights.as_deref()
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
