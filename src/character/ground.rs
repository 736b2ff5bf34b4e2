//! What a character can stand on.

use glam::DVec3;

use super::controller::Mover;
use crate::geometry::real::widen;
use crate::query::cast::{Cast, Hit};

/// Normals whose product is above this are one.
const ALIKE: f64 = 0.99999;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Footing {
    /// A surface that is level enough.
    Face,
    /// The edge of one, such as a step's.
    Edge,
}

#[derive(Clone, Copy)]
pub(super) struct Ground {
    pub hit: Hit,
    pub footing: Footing,
    /// Of the character that stands on it.
    pub position: DVec3,
}

impl Mover<'_> {
    /// The height of the ground that it would stand on here, if that were level.
    pub(super) fn sole(&self, position: DVec3) -> f64 {
        position.dot(self.up) + self.ends[0] - self.radius - self.skin
    }

    /// The normal of the plane that it walks in.
    pub(super) fn plane(&self, ground: &Ground) -> DVec3 {
        // Beside a level floor's inner edge, rounding may tilt the normal a little.
        let normal = widen(ground.hit.normal());
        if ground.footing == Footing::Face && normal.dot(self.up) < ALIKE { normal } else { self.up }
    }

    /// `None` if it cannot stand there. At an edge a hit's normal points at the character, so a ray looks at
    /// the surface just beyond.
    pub(super) async fn footing(&self, hit: &Hit) -> Option<Footing> {
        let normal = widen(hit.normal());
        match normal.dot(self.up) {
            ..=1e-4 => return None,
            ALIKE.. => return Some(Footing::Face),
            _ => {}
        }
        let (beyond, above) = (2.0 * self.skin, 2.0 * self.skin * (1.0 + self.max_slope.tan()));
        let origin = widen(hit.point()) - self.level(normal).normalize() * beyond + self.up * above;
        let top = self.first_hit(Cast::ray(origin.as_vec3().into(), self.down()), 2.0 * above).await;
        match top.filter(|top| top.distance() > 0.0).map(|top| widen(top.normal())) {
            Some(top) if self.is_walkable(top) && top.dot(normal) > ALIKE => Some(Footing::Face),
            Some(top) if self.is_walkable(top) => Some(Footing::Edge),
            _ => (self.is_walkable(normal) || self.is_crest(hit).await).then_some(Footing::Edge),
        }
    }

    /// Whether nothing beyond a hit rises more steeply than it could walk, as behind a plank or a ridge.
    async fn is_crest(&self, hit: &Hit) -> bool {
        let direction = self.up * self.max_slope.tan() - self.level(widen(hit.normal())).normalize();
        let origin = widen(hit.point()) + self.up * (self.skin / 4.0);
        self.first_hit(Cast::ray(origin.as_vec3().into(), direction.as_vec3().into()), self.radius)
            .await
            .is_none()
    }

    /// The ground at most `drop` below `from`.
    pub(super) async fn ground_below(&self, from: DVec3, drop: f64, shells: &[f64]) -> Option<Ground> {
        let (rest, hit) = self.advance(from, -self.up * (drop + self.radius + self.skin), shells).await;
        let (hit, mut fall) = (hit?, (from - rest).dot(self.up));
        let footing = self.footing(&hit).await?;
        if footing == Footing::Edge
            && let Some(height) = self.bridge(&hit).await
        {
            fall = fall.min((self.sole(from) - height).max(0.0));
        }
        (fall <= drop).then_some(Ground { hit, footing, position: from - self.up * fall })
    }

    /// The height at which it is held between an edge and whatever lies under the rest of its width.
    async fn bridge(&self, edge: &Hit) -> Option<f64> {
        let (point, away) = (widen(edge.point()), self.level(widen(edge.normal())).try_normalize()?);
        let ends =
            [0.1, 2.0].map(|out| (point + (away * out + self.up / 2.0) * self.radius).as_vec3().into());
        let across = self
            .first_hit(Cast::capsule(ends, (self.skin / 4.0) as f32, self.down()), 1.5 * self.radius)
            .await;
        across
            .filter(|hit| hit.distance() > 0.0)
            .map(|hit| widen(hit.point()).dot(self.up).min(point.dot(self.up)))
    }

    fn down(&self) -> [f32; 3] {
        (-self.up).as_vec3().into()
    }
}
