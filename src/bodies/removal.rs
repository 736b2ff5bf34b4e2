//! Removing bodies. They keep their places until the next query, so that a run of removals costs one renumbering.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::numbering::{NumberedBody, Numbering};
use super::sets::LayoutChange;
use super::store::BodyStore;
use crate::types::{BodyId, Error, FeatureKind, Result, Revision, memory};

/// The removed bodies that the arrays still hold.
#[derive(Default)]
pub(super) struct Removals {
    bodies: usize,
    features: [usize; 4],
    /// The numbering without them, made on first use.
    pub renumbered: OnceLock<Numbering>,
}

impl BodyStore {
    pub fn remove(&mut self, body: BodyId) -> Result<()> {
        let place = self.place_of(body)?;
        // No query starts before the gaps are closed, so that needs no memory.
        memory::unshare(&mut self.obbs)?;
        memory::unshare(&mut self.vertices)?;
        memory::unshare(&mut self.ends)?;
        let (Removals { bodies, features, .. }, own) =
            (&self.removals, self.numbering.bodies()[place].topology.counts());
        let features = std::array::from_fn(|kind| features[kind] + own[kind]);
        self.removals = Removals { bodies: bodies + 1, features, renumbered: OnceLock::new() };
        (self.states[place].is_removed, self.altered) = (true, Revision::next());
        Ok(())
    }

    /// Closes the gaps that removed bodies leave. Every query starts with it.
    pub fn compact(&mut self) {
        if self.removals.bodies == 0 {
            return;
        }
        let (renumbered, bodies) = (self.renumbered().clone(), self.numbering.bodies());
        let kept = |kind| self.places().map(move |place| bodies[place].numbers(kind)).collect::<Vec<_>>();
        let [vertices, obbs] = [FeatureKind::Vertex, FeatureKind::Box].map(kept);
        keep_runs(Arc::make_mut(&mut self.vertices), &vertices);
        keep_runs(Arc::make_mut(&mut self.ends), &vertices);
        keep_runs(Arc::make_mut(&mut self.obbs), &obbs);

        let (now, first) =
            (Revision::next(), self.states.iter().take_while(|state| !state.is_removed).count());
        self.states.retain(|state| !state.is_removed);
        self.states[first..].iter_mut().for_each(|state| state.moved = now);
        (self.numbering, self.removals) = (renumbered, Removals::default());
        self.excluded.keep_bodies_of(&self.numbering);
        (self.moved, self.obbs_moved) = (now, now);
        self.outdate_layout(LayoutChange::Bodies);
    }

    /// A body's place among the states and in the numbering.
    pub fn place_of(&self, body: BodyId) -> Result<usize> {
        let place = self.numbering.place(body)?;
        if self.states[place].is_removed { Err(Error::UnknownBody { body }) } else { Ok(place) }
    }

    /// Those of the bodies that are in the scene.
    pub fn places(&self) -> impl ExactSizeIterator<Item = usize> {
        let mut places = (0..self.states.len()).filter(|&place| !self.states[place].is_removed);
        (0..self.states.len() - self.removals.bodies).map(move |_| places.next().expect("they were counted"))
    }

    /// How many features of each kind are in the scene.
    pub fn counts(&self) -> [usize; 4] {
        let all = self.numbering.counts();
        std::array::from_fn(|kind| all[kind] - self.removals.features[kind])
    }

    /// A body as the next query will number it.
    pub fn next_numbered(&self, body: BodyId) -> Result<&NumberedBody> {
        let numbering = self.renumbered();
        Ok(&numbering.bodies()[numbering.place(body)?])
    }

    fn renumbered(&self) -> &Numbering {
        if self.removals.bodies == 0 {
            return &self.numbering;
        }
        self.removals.renumbered.get_or_init(|| self.numbering.only(self.places()))
    }
}

/// The runs are in order, and may reach beyond the values.
fn keep_runs<T: Copy>(values: &mut Vec<T>, runs: &[Range<usize>]) {
    let mut kept = 0;
    for run in runs {
        let run = run.start.min(values.len())..run.end.min(values.len());
        if run.start != kept {
            values.copy_within(run.clone(), kept);
        }
        kept += run.len();
    }
    values.truncate(kept);
}
