//! Follows a surface contact that has slid onto a neighbouring feature. `shaders/history/sliding.wgsl` is the twin of this file.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::hash::Hash;

use super::contact::Contact;
use super::result::Contacts;
use crate::types::{BodyId, ContactKind};

/// The contacts that have ended, each under every pair of a vertex of its `a` and one of its `b`.
pub(crate) struct EndedContacts<P>(HashMap<P, Vec<usize>>);

impl<P: Hash + Eq> EndedContacts<P> {
    /// They are numbered in the order given.
    pub fn new(contacts: impl Iterator<Item = impl IntoIterator<Item = P>>) -> Self {
        let mut ended = HashMap::<P, Vec<usize>>::new();
        for (number, pairs) in contacts.enumerate() {
            pairs.into_iter().for_each(|pair| ended.entry(pair).or_default().push(number));
        }
        Self(ended)
    }

    /// The first of those that share the most pairs with a new contact.
    pub fn predecessor(&self, pairs: impl IntoIterator<Item = P>) -> Option<usize> {
        let mut found: Vec<_> =
            pairs.into_iter().filter_map(|pair| self.0.get(&pair)).flatten().copied().collect();
        found.sort_unstable();
        found.chunk_by(|a, b| a == b).min_by_key(|shared| Reverse(shared.len())).map(|shared| shared[0])
    }
}

type VertexPair = (ContactKind, [BodyId; 2], [u32; 2], Option<[i32; 3]>);

fn vertex_pairs(contact: Option<Contact>) -> Vec<VertexPair> {
    let name = |contact: &Contact, pair| {
        (contact.kind(), [contact.a().body(), contact.b().body()], pair, contact.shift())
    };
    contact.iter().flat_map(|contact| contact.vertex_pairs().map(|pair| name(contact, pair))).collect()
}

impl Contacts {
    /// `indices` has each contact's own index in `earlier`. Those without one get that of the contact that they slid from.
    pub(super) fn follow_slides(&self, earlier: &Self, indices: &mut [Option<usize>]) {
        let mut has_ended: Vec<_> = earlier.keys().iter().map(|key| key.kind().can_slide()).collect();
        indices.iter().flatten().for_each(|&index| has_ended[index] = false);
        let is_left = |&index: &usize| {
            let key = earlier.keys()[index];
            let mut features = key.kind().features().into_iter().zip([key.a(), key.b()]);
            features.all(|(kind, number)| self.numbering.find(&earlier.numbering, kind, number).is_some())
        };
        let mut places: Vec<_> =
            (0..earlier.len()).filter(|&index| has_ended[index]).filter(is_left).collect();
        places.sort_unstable_by_key(|&index| earlier.found.name(index));
        let ended = EndedContacts::new(places.iter().map(|&index| vertex_pairs(earlier.get(index))));
        for (index, found) in indices.iter_mut().enumerate() {
            if found.is_none() && self.keys()[index].kind().can_slide() {
                *found = ended.predecessor(vertex_pairs(self.get(index))).map(|number| places[number]);
            }
        }
    }
}
