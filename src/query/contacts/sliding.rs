//! Follows a surface contact that has slid onto a neighbouring feature. `shaders/history/sliding.wgsl` is the twin of this file.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::hash::Hash;

use glam::Vec3;

use super::contact::Contact;
use super::result::Contacts;
use crate::job::NORMAL_STEPS;
use crate::types::{BodyId, ContactKind};

/// The contacts that have ended.
pub(crate) struct EndedContacts<P> {
    /// Each is listed under every pair of a vertex of its `a` and one of its `b`.
    by_pair: HashMap<P, Vec<usize>>,
    normals: Vec<Option<[f32; 3]>>,
}

impl<P: Hash + Eq> EndedContacts<P> {
    /// They are numbered in the order given.
    pub fn new(contacts: impl Iterator<Item = (Vec<P>, Option<[f32; 3]>)>) -> Self {
        let (mut by_pair, mut normals) = (HashMap::<P, Vec<usize>>::new(), Vec::new());
        for (pairs, normal) in contacts {
            pairs.into_iter().for_each(|pair| by_pair.entry(pair).or_default().push(normals.len()));
            normals.push(normal);
        }
        Self { by_pair, normals }
    }

    /// Of those that share a pair with a new contact, the one with the nearest normal: in a crease, both sides share vertices.
    /// Then the one that shares the most, and then the first.
    pub fn predecessor(&self, (pairs, normal): (Vec<P>, Option<[f32; 3]>)) -> Option<usize> {
        let mut found: Vec<_> =
            pairs.iter().filter_map(|pair| self.by_pair.get(pair)).flatten().copied().collect();
        found.sort_unstable();
        let turn = |number: usize| {
            let both = normal.zip(self.normals[number]);
            both.map_or(0, |(now, then)| (NORMAL_STEPS * Vec3::from(now).distance(then.into())) as u32)
        };
        let best =
            found.chunk_by(|a, b| a == b).min_by_key(|shared| (turn(shared[0]), Reverse(shared.len())));
        best.map(|shared| shared[0])
    }
}

type VertexPair = (ContactKind, [BodyId; 2], [u32; 2], Option<[i32; 3]>);

fn pairs_and_normal(contact: Option<Contact>) -> (Vec<VertexPair>, Option<[f32; 3]>) {
    let name = |contact: &Contact, pair| {
        (contact.kind(), [contact.a().body(), contact.b().body()], pair, contact.shift())
    };
    let pairs = contact.iter().flat_map(|contact| contact.vertex_pairs().map(|pair| name(contact, pair)));
    (pairs.collect(), contact.and_then(|contact| contact.normal()))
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
        let ended = EndedContacts::new(places.iter().map(|&index| pairs_and_normal(earlier.get(index))));
        for (index, found) in indices.iter_mut().enumerate() {
            if found.is_none() && self.keys()[index].kind().can_slide() {
                *found = ended.predecessor(pairs_and_normal(self.get(index))).map(|number| places[number]);
            }
        }
    }
}
