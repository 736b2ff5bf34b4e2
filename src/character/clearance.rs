//! Keeps a character a skin away from the scene.
//!
//! It is cast with only a part of its skin on, and then backs off to the whole. So it never starts a cast
//! in touch with the surface that it slides along, and that surface's inner edges cannot catch it.

use glam::DVec3;

use super::Request;
use super::controller::Mover;
use crate::geometry::real::widen;
use crate::query::cast::{Cast, Hit, Probe};

/// Shares of the skin, each tried if a cast with the one before starts in touch.
pub(super) const SHELLS: &[f64] = &[0.5, 0.125];
/// With nearly all of it, a character that creeps onto a step soon finds it.
pub(super) const TIGHT_SHELLS: &[f64] = &[0.9, 0.5, 0.125];
/// In skins: the furthest that it backs off, and the gap below which it is pushed out.
const MAX_BACKING: f64 = 4.0;
const MIN_GAP: f64 = 0.75;

const PUSHES: u32 = 8;
/// So many are along the deepest feature's normal alone, which keeps a floor's inner edges from pushing sideways.
const STRAIGHT_PUSHES: u32 = 3;

impl Mover<'_> {
    pub(super) async fn first_hit(&self, cast: Cast, reach: f64) -> Option<Hit> {
        let cast = cast.reach(reach as f32).mask(self.mask).world(self.world);
        self.line.ask(Request::FirstHit(cast)).await.first().copied()
    }

    fn axis_at(&self, position: DVec3) -> [[f32; 3]; 2] {
        self.ends.map(|end| (position + self.up * end).as_vec3().into())
    }

    /// Where it gets to from `from`, and what stopped it short.
    pub(super) async fn advance(&self, from: DVec3, motion: DVec3, shells: &[f64]) -> (DVec3, Option<Hit>) {
        let (Some(direction), length) = (motion.try_normalize(), motion.length()) else {
            return (from, None);
        };
        let mut blocked = None;
        for shell in shells {
            let (radius, heading) = ((self.radius + shell * self.skin) as f32, direction.as_vec3().into());
            let [lower, upper] = self.axis_at(from);
            let cast = if lower == upper {
                Cast::sphere(lower, radius, heading)
            } else {
                Cast::capsule([lower, upper], radius, heading)
            };
            blocked = self.first_hit(cast, length + MAX_BACKING * self.skin).await;
            let free = match blocked {
                None => length,
                Some(hit) if hit.distance() == 0.0 => continue,
                Some(hit) => {
                    let closing = widen(hit.normal()).dot(direction).abs();
                    f64::from(hit.distance()) - self.skin * ((1.0 - shell) / closing).min(MAX_BACKING)
                }
            };
            return (from + direction * free.clamp(0.0, length), blocked.filter(|_| free < length));
        }
        (from, blocked)
    }

    pub(super) async fn push_out(&mut self) {
        for push in 0..PUSHES {
            let probe = Probe::capsule(self.axis_at(self.position), self.radius as f32);
            let probe = probe.reach((2.0 * self.skin) as f32).mask(self.mask).world(self.world);
            let hits = self.line.ask(Request::Overlaps(probe)).await;
            let planes: Vec<_> = hits
                .iter()
                .map(|hit| (widen(hit.normal()), f64::from(hit.distance() - hit.depth())))
                .collect();
            let shift = match planes.first() {
                Some(&(normal, gap)) if gap < 0.0 && push < STRAIGHT_PUSHES => normal * (self.skin - gap),
                Some(&(_, gap)) if gap < MIN_GAP * self.skin => self.depenetration(&planes),
                _ => return,
            };
            self.position += shift;
            if shift.length() < self.skin / 20.0 {
                return;
            }
        }
    }

    /// Depenetration by projecting onto each plane in turn: a shift that leaves as much of the skin to every
    /// plane as fits. Each has a normal and a gap.
    fn depenetration(&self, planes: &[(DVec3, f64)]) -> DVec3 {
        let lack = |&(normal, gap): &(DVec3, f64), wanted: f64, shift: DVec3| {
            (wanted - gap - normal.dot(shift)).max(0.0)
        };
        for wanted in [1.0, 0.6, 0.3, 0.0].map(|share| share * self.skin) {
            let mut shift = DVec3::ZERO;
            for plane @ &(normal, gap) in planes.iter().cycle().take(32 * planes.len()) {
                // Straight out, it would creep up a slope that is too steep.
                let is_steep = gap >= 0.0 && normal.dot(self.up) > 0.0 && !self.is_walkable(normal);
                let heading = if is_steep { self.level(normal) } else { normal };
                shift += heading * (lack(plane, wanted, shift) / heading.dot(normal));
            }
            let furthest = 4.0 * (self.skin - planes[0].1.min(0.0));
            if shift.length() <= furthest
                && planes.iter().all(|plane| lack(plane, wanted, shift) < self.skin / 20.0)
            {
                return shift;
            }
        }
        // It is wedged, and settles between them.
        planes.iter().map(|plane| plane.0 * lack(plane, 0.0, DVec3::ZERO)).sum::<DVec3>()
            / planes.len() as f64
    }
}
