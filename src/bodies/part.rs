//! A second store with a part of the scene: some of the bodies, and of some of those only a selection.

use std::sync::Arc;

use rayon::prelude::*;

use super::LARGE_BODY;
use super::numbering::Numbering;
use super::selection::Selection;
use super::store::{BodyState, BodyStore};
use super::view::BodyView;
use crate::types::{ContactKey, FeatureKind, Result, Revision, memory};

/// One body's share of a part.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Share {
    /// In the whole scene.
    pub place: usize,
    /// `None` for all of it. Otherwise the body is not boxes, and has no disabled vertex.
    pub selection: Option<Arc<Selection>>,
    /// Whether it keeps any self-collision that it has. With a selection it loses its rings.
    pub meets_itself: bool,
}

impl Share {
    pub fn whole(place: usize) -> Self {
        Self { place, selection: None, meets_itself: true }
    }

    /// The number in the whole body of one of the share's features.
    #[inline]
    pub fn in_whole(&self, kind: FeatureKind, index: usize) -> usize {
        self.selection.as_ref().map_or(index, |selection| selection.members(kind)[index] as usize)
    }

    pub fn find(&self, kind: FeatureKind, index: u32) -> Option<u32> {
        self.selection.as_ref().map_or(Some(index), |selection| selection.find(kind, index))
    }
}

/// Takes a part's feature numbers to the whole scene's. It keeps their order.
pub(crate) struct Renumbering {
    pub part: Numbering,
    pub whole: Numbering,
    pub shares: Arc<[Share]>,
}

impl Renumbering {
    #[inline]
    pub fn number(&self, kind: FeatureKind, number: u32) -> u32 {
        let place = self.part.owner(kind, number);
        let (share, first) = (&self.shares[place], self.part.bodies()[place].numbers(kind).start);
        let index = share.in_whole(kind, number as usize - first);
        (self.whole.bodies()[share.place].numbers(kind).start + index) as u32
    }

    pub fn key(&self, key: ContactKey) -> ContactKey {
        let [a, b] = key.kind().features();
        ContactKey::new(key.kind(), self.number(a, key.a()), self.number(b, key.b()))
    }
}

impl BodyStore {
    /// The shares are in the order of their places. Its bodies are nowhere until they [follow](Self::follow) these.
    pub fn part(&self, shares: &[Share]) -> Result<Self> {
        let mut part = Self::new(self.limits);
        for share in shares {
            let (body, state) = (&self.numbering.bodies()[share.place], &self.states[share.place]);
            let filter = state.filter.self_collision(state.filter.self_collision && share.meets_itself);
            let mut own = BodyState {
                disabled: state.disabled.clone(),
                vertex_layers: state.vertex_layers.clone(),
                ..BodyState::new(filter, Arc::clone(&state.rings))
            };
            let Some(selection) = &share.selection else {
                part.numbering.push(body.id, Arc::clone(&body.topology));
                part.states.push(own);
                continue;
            };
            let vertices = selection.members(FeatureKind::Vertex).iter();
            for (side, layers) in own.vertex_layers.iter_mut().enumerate().filter(|(_, own)| own.is_some()) {
                let selected = vertices.clone().map(|&vertex| state.layers_of(vertex as usize)[side]);
                *layers = Some(Arc::new(selected.collect()));
            }
            part.numbering.push(body.id, Arc::new(selection.topology(&body.topology)?));
            let (rings, disabled) = Default::default();
            part.states.push(BodyState { filter: filter.rings(0), rings, disabled, ..own });
        }
        part.excluded = self.excluded.within(&part.numbering, shares);
        let [vertices, .., obbs] = part.numbering.counts();
        memory::resize_for_overwrite(Arc::make_mut(&mut part.vertices), vertices)?;
        memory::resize_for_overwrite(Arc::make_mut(&mut part.obbs), obbs)?;
        Ok(part)
    }

    /// Gives a part the positions, radii, motions and cells of the `whole`, where those have changed `since`.
    pub fn follow(&mut self, whole: &Self, shares: &[Share], since: Revision) -> Result<()> {
        if whole.cells.changed > since {
            self.cells = whole.cells.clone();
        }
        for (place, share) in shares.iter().enumerate() {
            let (state, body) = (&whole.states[share.place], BodyView::new(whole, share.place));
            if state.moved <= since {
                continue;
            }
            let vertex = |index| share.in_whole(FeatureKind::Vertex, index);
            self.unshare_motion(body.is_moving())?;
            if state.posed.as_ref().is_some_and(|posed| posed.is_deferred) {
                // Placing a vertex takes long enough that threads pay for fewer than they do in a copy.
                let count = self.numbering.bodies()[place].topology.vertex_count;
                let all = || (0..count).into_par_iter().with_min_len(LARGE_BODY).map(vertex);
                let starts = memory::collect(all().map(|vertex| body.start(vertex)))?;
                let ends = body.is_moving().then(|| memory::collect(all().map(|vertex| body.end(vertex))));
                let to = ends.transpose()?.map(|ends| move |index: usize| ends[index]);
                self.write_motion(place, |index, own| *own = starts[index], to);
            } else {
                let to = body.is_moving().then_some(|index| body.end(vertex(index)));
                self.write_motion(place, |index, own| *own = body.start(vertex(index)), to);
            }
            let own = &mut self.states[place];
            (own.rigid_motion, own.radius, own.max_radius) =
                (state.rigid_motion, state.radius, state.max_radius);

            let obbs = &whole.obbs[whole.numbering.bodies()[share.place].numbers(FeatureKind::Box)];
            if !obbs.is_empty() {
                let numbers = self.numbering.bodies()[place].numbers(FeatureKind::Box);
                memory::unshare(&mut self.obbs)?[numbers].copy_from_slice(obbs);
                self.obbs_moved = Revision::next();
            }
        }
        Ok(())
    }

    /// A posed body by itself, at rest in its own frame and with no mode.
    pub fn rest_shape_alone(&self, place: usize) -> Result<Self> {
        let (mut alone, body) = (self.part(&[Share::whole(place)])?, BodyView::new(self, place));
        let shape = &self.states[place].posed.as_ref().expect("a posed body").shape;
        alone.change_vertices(body.id(), |vertex, own| {
            *own = glam::Vec3::from(shape.rest(vertex)).extend(body.radius(vertex)).into();
        })?;
        Ok(alone)
    }
}
