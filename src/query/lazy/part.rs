//! A part of the scene with a backend of its own, on which the usual queries run.

use std::sync::Arc;

use rayon::prelude::*;

use crate::bodies::{COPY_BLOCK, Renumbering, Share};
use crate::job::Found;
use crate::query::context::QueryContext;
use crate::types::{Result, Revision};

pub(super) struct Part {
    pub context: QueryContext,
    pub shares: Arc<[Share]>,
    /// When its store was made, and when it last followed the scene.
    pub made: Revision,
    followed: Revision,
}

impl Part {
    /// Brings the part in `slot` to these shares of the `whole` as it is now. It keeps its BVHs while they stay the same.
    pub fn update<'a>(
        slot: &'a mut Option<Self>,
        whole: &QueryContext,
        shares: Vec<Share>,
    ) -> Result<&'a mut Self> {
        let is_new =
            slot.as_ref().is_none_or(|part| part.made < whole.bodies.edited() || *part.shares != shares);
        let mut part = match slot.take() {
            Some(part) if !is_new => part,
            earlier => {
                let mut bodies = whole.bodies.part(&shares)?;
                let runner = earlier.map_or_else(
                    || whole.runner.sibling(),
                    |Self { context, .. }| {
                        bodies.inherit_layout(context.bodies);
                        context.runner
                    },
                );
                let context = QueryContext::of(bodies, runner);
                Self { context, shares: shares.into(), made: Revision::next(), followed: Revision::default() }
            }
        };
        part.context.settings = whole.settings;
        part.context.settings.updates.skips_pair_cache = is_new;
        part.context.bodies.follow(&whole.bodies, &part.shares, part.followed)?;
        part.followed = Revision::next();
        Ok(slot.insert(part))
    }

    pub fn renumbering(&self, whole: &QueryContext) -> Renumbering {
        let [part, whole] = [&self.context, whole].map(|context| context.bodies.numbering().clone());
        Renumbering { part, whole, shares: Arc::clone(&self.shares) }
    }
}

/// Gives a part's pairs the whole scene's numbers.
pub(super) fn renumber(found: &mut Found, renumbering: &Renumbering) {
    found.keys.par_iter_mut().with_min_len(COPY_BLOCK).for_each(|key| *key = renumbering.key(*key));
}
