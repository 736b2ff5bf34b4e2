//! A body as a scene holds it, lent to the caller.

use super::disabled::Disabled;
use super::filter::{Detection, Filter};
use super::posed::Posed;
use super::store::BodyStore;
use crate::geometry::distance::sphere::Sphere;
use crate::types::{BodyId, BodyKind};

/// A body as the host last gave it to its scene. Boxes have their corners as vertices.
#[derive(Clone, Copy, Debug)]
pub struct BodyView<'a> {
    id: BodyId,
    kind: BodyKind,
    filter: Filter,
    starts: &'a [Sphere],
    /// Only their positions are meaningful.
    ends: Option<&'a [Sphere]>,
    /// It gives the positions, where those arrays do not.
    deferred: Option<&'a Posed>,
    is_rotating: bool,
    disabled: &'a Disabled,
}

impl<'a> BodyView<'a> {
    pub(crate) fn new(bodies: &'a BodyStore, place: usize) -> Self {
        let (body, state) = (&bodies.numbering().bodies()[place], &bodies.states()[place]);
        let (starts, ends) = bodies.motion(place);
        Self {
            id: body.id,
            kind: body.topology.kind,
            filter: state.filter,
            starts,
            ends,
            deferred: state.posed.as_ref().filter(|posed| posed.is_deferred),
            is_rotating: state.rigid_motion.is_some(),
            disabled: &state.disabled,
        }
    }

    /// Its id in the scene.
    pub fn id(&self) -> BodyId {
        self.id
    }

    /// What it is made of.
    pub fn kind(&self) -> BodyKind {
        self.kind
    }

    /// Each vertex's position, with any pose applied. For a moving body it is the start of the motion. It is not
    /// wrapped into a periodic box.
    #[doc(alias = "vertices")]
    pub fn positions(&self) -> impl ExactSizeIterator<Item = [f32; 3]> + use<'a> {
        let body = *self;
        (0..self.starts.len()).map(move |vertex| position(&body.start(vertex)))
    }

    /// Each vertex's radius. Only particles may differ in it.
    pub fn radii(&self) -> impl ExactSizeIterator<Item = f32> + use<'a> {
        self.starts.iter().map(|&[.., radius]| radius)
    }

    /// Whether each vertex is [enabled](crate::Scene::set_enabled). A box's eight corners go together.
    pub fn enabled(&self) -> impl ExactSizeIterator<Item = bool> + use<'a> {
        let disabled = self.disabled;
        (0..self.starts.len()).map(|vertex| !disabled.has(vertex))
    }

    pub(crate) fn filter(&self) -> Filter {
        self.filter
    }

    /// One vertex's start and end, and its radius.
    pub(crate) fn vertex(&self, index: u32) -> Option<([[f32; 3]; 2], f32)> {
        let index = index as usize;
        (index < self.starts.len())
            .then(|| ([position(&self.start(index)), self.end(index)], self.radius(index)))
    }

    pub(crate) fn vertex_count(&self) -> usize {
        self.starts.len()
    }

    #[inline]
    pub(crate) fn radius(&self, vertex: usize) -> f32 {
        // The first is in the cache already.
        self.starts[if self.kind == BodyKind::Particles { vertex } else { 0 }][3]
    }

    #[inline]
    pub(crate) fn start(&self, vertex: usize) -> Sphere {
        let Some(posed) = self.deferred else {
            return self.starts[vertex];
        };
        let [x, y, z] = posed.position(vertex, &posed.from);
        [x, y, z, self.radius(vertex)]
    }

    /// Its start, if the body is at rest.
    #[inline]
    pub(crate) fn end(&self, vertex: usize) -> [f32; 3] {
        match self.deferred {
            Some(posed) => posed.position(vertex, posed.to.as_ref().unwrap_or(&posed.from)),
            None => position(&self.ends.unwrap_or(self.starts)[vertex]),
        }
    }

    /// Its starts and any ends, unless it is deferred.
    pub(crate) fn arrays(&self) -> (&'a [Sphere], Option<&'a [Sphere]>) {
        (self.starts, self.ends)
    }

    pub(crate) fn is_moving(&self) -> bool {
        self.deferred.map_or(self.ends.is_some(), |posed| posed.to.is_some())
    }

    /// Whether a sweep follows all its pairs, and in straight lines.
    pub(crate) fn is_swept_linearly(&self) -> bool {
        !self.is_rotating && (self.filter.fixed || self.filter.detection == Detection::Swept)
    }
}

fn position(&[x, y, z, _]: &Sphere) -> [f32; 3] {
    [x, y, z]
}
