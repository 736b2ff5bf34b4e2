//! What a sampler carries from one frame to the next.

use std::fmt;
use std::sync::Arc;

use crate::bodies::{BodyStore, Numbering};
use crate::job::Periodic;
use crate::job::sampling::blocks::{Anchor, History};
use crate::job::sampling::pairs::PairSample;
use crate::types::{ContactKey, Revision};

#[derive(Clone, Default)]
pub(super) struct Earlier {
    /// Of sampling by blocks.
    pub anchor: Option<Arc<Anchor>>,
    pub history: Option<Arc<History>>,
    /// Of sampling pair by pair: the contacts, and the pairs that were near.
    pub active: Arc<Vec<PairSample>>,
    /// What the keys mean, and the tables whose filters they passed.
    pub numbering: Numbering,
    pub periodic: Option<Arc<Periodic>>,
    pub tables: Revision,
}

impl fmt::Debug for Earlier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.history {
            Some(history) => history.fmt(f),
            None => write!(f, "{} pairs", self.active.len()),
        }
    }
}

impl Earlier {
    pub fn has_numbers_of(&self, bodies: &BodyStore) -> bool {
        self.tables == bodies.layout().tables.made
    }

    /// A pair under its present numbers, if the bodies still have it and let it meet. It names no periodic image.
    pub fn renumbered(&self, bodies: &BodyStore, key: ContactKey) -> Option<ContactKey> {
        let ([a_kind, b_kind], tables) = (key.kind().features(), &bodies.layout().tables);
        let (a_body, a) = bodies.numbering().find(&self.numbering, a_kind, key.a())?;
        let (b_body, b) = bodies.numbering().find(&self.numbering, b_kind, key.b())?;
        let key = ContactKey::of(key.kind(), a, b);
        let are_fixed = bodies.states()[a_body].filter.fixed && bodies.states()[b_body].filter.fixed;
        (!are_fixed && tables.are_enabled(key) && tables.allows(key)).then_some(key)
    }
}
