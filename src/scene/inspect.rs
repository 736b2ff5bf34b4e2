//! Reading a scene's bodies back.

use glam::DVec3;

use super::Scene;
use crate::bodies::{BodyView, PeriodicBox};
use crate::geometry::distance::sphere::Sphere;
use crate::geometry::real::widen;
use crate::query::contacts::Contact;
use crate::types::{BodyId, FeatureKind, Result};

impl Scene {
    /// The bodies, in the order of their ids.
    #[doc(alias("colliders", "iter"))]
    pub fn bodies(&self) -> impl ExactSizeIterator<Item = BodyView<'_>> {
        let bodies = &self.context.bodies;
        bodies.places().map(|place| BodyView::new(bodies, place))
    }

    /// One of the [`bodies`](Self::bodies).
    ///
    /// # Errors
    /// If the body is unknown.
    pub fn body(&self, body: BodyId) -> Result<BodyView<'_>> {
        let bodies = &self.context.bodies;
        Ok(BodyView::new(bodies, bodies.place_of(body)?))
    }

    /// As [`BodyStore::elements`](crate::bodies::BodyStore::elements).
    pub(crate) fn elements(&self) -> impl Iterator<Item = (usize, FeatureKind, [Sphere; 3])> {
        self.context.bodies.elements()
    }

    /// Midway between the two surfaces or, without geometry, at the middle of `a`. It is `None` if the scene
    /// does not have the pair.
    pub(crate) fn place_of(&self, contact: &Contact) -> Option<DVec3> {
        let time = contact.impact().map_or(0.0, |impact| impact.described_at());
        let (normal, gap) =
            (widen(contact.normal().unwrap_or_default()), f64::from(contact.gap().unwrap_or(0.0)));
        let (point, radius) = match contact.point() {
            Some(point) => {
                return Some(
                    widen(point)
                        - normal * (self.context.bodies.point_of(contact.b(), None, 0.0)?.1 + gap / 2.0),
                );
            }
            None => {
                self.context.bodies.point_of(contact.a(), contact.weights().map(|[a, _]| a), time.into())?
            }
        };
        Some(point + normal * (radius + gap / 2.0))
    }

    pub(crate) fn is_periodic(&self) -> bool {
        self.context.bodies.is_periodic()
    }

    pub(crate) fn periodic_box(&self, world: u32) -> Option<PeriodicBox> {
        self.context.bodies.periodic_box(world)
    }
}
