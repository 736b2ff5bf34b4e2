//! `--events`: how many contacts began, went on and ended.

use std::collections::HashSet;

use tangency::{ContactKind, Contacts, Feature};

use crate::input::Input;

#[derive(Clone, Copy)]
pub struct Changes {
    pub began: usize,
    pub continued: usize,
    pub ended: usize,
}

/// Unlike the library's tracker, this knows a dump's particles by their ids, whatever their order.
#[derive(Default)]
pub struct Counter(HashSet<(ContactKind, [(usize, u64); 2])>);

impl Counter {
    pub fn count(&mut self, contacts: &Contacts, inputs: &[Input]) -> Changes {
        let name = |feature: Feature| {
            let (body, index) = (feature.body().index(), feature.index());
            (body, inputs[body].data.ids().map_or(index.into(), |ids| ids[index as usize]))
        };
        let names =
            contacts.iter().map(|contact| match (contact.kind(), name(contact.a()), name(contact.b())) {
                (kind @ ContactKind::VertexVertex, a, b) => (kind, [a.min(b), a.max(b)]),
                (kind, a, b) => (kind, [a, b]),
            });
        let before = std::mem::replace(&mut self.0, names.collect());
        let continued = self.0.intersection(&before).count();
        Changes { began: self.0.len() - continued, continued, ended: before.len() - continued }
    }
}
