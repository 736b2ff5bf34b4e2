//! `--events`: how many contacts began, went on and ended.

use std::collections::HashSet;

use tangency::{ContactKind, Contacts, Feature};

use crate::input::Input;
use crate::notes;

#[derive(Clone, Copy)]
pub struct Changes {
    pub began: usize,
    pub continued: usize,
    pub ended: usize,
}

/// Unlike the library's tracker, this knows particles by their ids, whatever their order.
#[derive(Default)]
pub struct Counter(HashSet<(ContactKind, [(usize, u64); 2])>);

impl Counter {
    pub fn count(&mut self, contacts: &Contacts, inputs: &[Input]) -> Changes {
        notes::triangle_soup(&inputs[0]);
        let ids = distinct_ids(&inputs[0]);
        let name = |feature: Feature| {
            let (body, index) = (feature.body().index(), feature.index());
            // Only the first body has frames.
            (body, ids.filter(|_| body == 0).map_or(index.into(), |ids| ids[index as usize]))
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

fn distinct_ids(input: &Input) -> Option<&[u64]> {
    let ids = input.data.ids()?;
    let are_distinct =
        ids.is_sorted_by(|a, b| a < b) || ids.iter().collect::<HashSet<_>>().len() == ids.len();
    if !are_distinct {
        notes::repeated_ids(&input.path);
    }
    are_distinct.then_some(ids)
}
