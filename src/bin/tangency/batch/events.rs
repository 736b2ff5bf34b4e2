//! `--events`: how many contacts began, went on and ended.

use std::collections::HashSet;

use tangency::{BodyData, ContactKind, Contacts, Feature, FramePair};

use crate::input::Input;
use crate::notes;

#[derive(Clone, Copy)]
pub struct Changes {
    pub began: usize,
    pub continued: usize,
    pub ended: usize,
}

/// A contact's kind, and each feature's body with its row or its id.
type Name = (ContactKind, [(usize, u64); 2]);

/// Unlike the library's tracker, this knows particles by their ids, whatever their order.
#[derive(Default)]
pub struct Counter {
    /// The last frame's contacts, by row.
    contacts: Vec<Name>,
    /// That frame, if its ids tell its particles apart.
    with_ids: Option<BodyData>,
}

impl Counter {
    pub fn count(&mut self, contacts: &Contacts, inputs: &[Input]) -> Changes {
        notes::triangle_soup(&inputs[0]);
        let row = |feature: Feature| (feature.body().index(), feature.index().into());
        let now = Self {
            contacts: contacts
                .iter()
                .map(|contact| (contact.kind(), [contact.a(), contact.b()].map(row)))
                .collect(),
            with_ids: distinct_ids(&inputs[0]).map(|_| inputs[0].data.clone()),
        };
        let before = std::mem::replace(self, now);
        let by_id = match (&before.with_ids, &self.with_ids) {
            (Some(start), Some(end)) => {
                start.ids() == end.ids() || !FramePair::new(start, end).is_ok_and(|pair| pair.ids_ignored())
            }
            _ => false,
        };
        if !by_id && !before.contacts.is_empty() && (before.with_ids.is_some() || self.with_ids.is_some()) {
            notes::ignored_ids(&inputs[0].path);
        }
        let earlier: HashSet<_> = before.names(by_id).collect();
        let continued = self.names(by_id).filter(|name| earlier.contains(name)).count();
        Changes { began: self.contacts.len() - continued, continued, ended: earlier.len() - continued }
    }

    fn names(&self, by_id: bool) -> impl Iterator<Item = Name> {
        let ids = self.with_ids.as_ref().filter(|_| by_id).and_then(BodyData::ids);
        // Only the first body has frames.
        let name = move |(body, row)| (body, ids.filter(|_| body == 0).map_or(row, |ids| ids[row as usize]));
        self.contacts.iter().map(move |&(kind, features)| match (kind, features.map(name)) {
            (ContactKind::VertexVertex, [a, b]) => (kind, [a.min(b), a.max(b)]),
            named => named,
        })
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
