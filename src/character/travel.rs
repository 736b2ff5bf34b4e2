//! A character's move: along the ground while it has any, and otherwise through the air.

use glam::DVec3;

use super::clearance::{SHELLS, TIGHT_SHELLS};
use super::controller::{Mover, Placement};
use super::ground::{Footing, Ground};
use crate::geometry::real::widen;
use crate::query::cast::Hit;

/// Bounds on the work of one move. What is left of its motion when they run out is dropped.
const LANDINGS: u32 = 4;
const STRIDES: u32 = 64;
const DEFLECTIONS: u32 = 8;
/// It looks for the ground after each radius, or after this share of a longer move.
const LONGEST_STRIDE: f64 = 1.0 / 16.0;

enum Flight {
    /// With the motion that was then left.
    Lands(Ground, DVec3),
    /// Perhaps held up between faces, each of which is too steep by itself.
    Ends(Option<Hit>),
}

impl Mover<'_> {
    pub(super) async fn travel(mut self) -> Placement {
        self.push_out().await;
        let (mut across, mut rise) = (self.level(self.motion), self.motion.dot(self.up));
        if rise.abs() <= 1e-6 * across.length() || self.is_negligible(self.up * rise) {
            rise = 0.0;
        }
        // One that is falling would be seen to jump down to the ground.
        let drop = 2.0 * self.skin + if rise == 0.0 { self.step_height } else { 0.0 };
        let mut ground = if rise > 0.0 { None } else { self.ground_below(self.position, drop, SHELLS).await };
        for _ in 0..LANDINGS {
            if let Some(start) = ground {
                ground = self.walk(start, &mut across).await;
            }
            if ground.is_some() {
                break;
            }
            match self.fly(across + self.up * rise).await {
                Flight::Lands(landing, rest) => {
                    (ground, across, rise) = (Some(landing), self.level(rest), 0.0)
                }
                Flight::Ends(held) => return self.placement(held),
            }
        }
        self.placement(ground.map(|ground| ground.hit))
    }

    fn is_negligible(&self, motion: DVec3) -> bool {
        motion.length() <= self.skin / 1024.0
    }

    /// Spends the level motion `rest`, unless it runs out of ground first.
    async fn walk(&mut self, mut ground: Ground, rest: &mut DVec3) -> Option<Ground> {
        let (wish, longest) = (*rest, self.radius.max(rest.length() * LONGEST_STRIDE));
        let (mut plane, mut last_wall) = (self.plane(&ground), DVec3::ZERO);
        self.position = ground.position;
        for _ in 0..STRIDES {
            if self.is_negligible(*rest) {
                break;
            }
            let stride = rest.clamp_length_max(longest);
            let climb = -stride.dot(plane) / plane.dot(self.up);
            let (reached, hit) = self.advance(self.position, stride + self.up * climb, SHELLS).await;
            let covered = self.level(reached - self.position);
            (self.position, *rest) = (reached, *rest - covered);
            if !self.is_negligible(covered) {
                let below = self.ground_below(reached, self.drop_after(covered), SHELLS).await;
                ground = below.filter(|below| self.leads_down_to(&ground, below))?;
                (self.position, plane) = (ground.position, self.plane(&ground));
            }
            let Some(hit) = hit else {
                continue;
            };

            let normal = widen(hit.normal());
            if hit.distance() > 0.0 && self.footing(&hit).await == Some(Footing::Face) {
                plane = normal;
            } else if let Some(step) = self.step_up(&ground, *rest).await {
                *rest -= self.level(step.position - self.position);
                (ground, self.position, plane) = (step, step.position, self.plane(&step));
            } else {
                // At right angles to the line in which the obstacle meets the ground.
                let wall = (normal - plane * (normal.dot(self.up) / plane.dot(self.up))).normalize_or_zero();
                *rest -= wall * rest.dot(wall).min(0.0);
                self.obstacle = Some(hit);
                let is_cornered = rest.dot(std::mem::replace(&mut last_wall, wall)) < -1e-4 * rest.length();
                if wall == DVec3::ZERO || hit.distance() == 0.0 || is_cornered || rest.dot(wish) <= 0.0 {
                    break;
                }
            }
        }
        *rest = DVec3::ZERO;
        Some(ground)
    }

    /// Whether the second ground is at most a step below where the slope of either would lead.
    fn leads_down_to(&self, from: &Ground, to: &Ground) -> bool {
        let offset = widen(to.hit.point()) - widen(from.hit.point());
        let slope = |ground| self.level(self.plane(ground)).length() / self.plane(ground).dot(self.up);
        -offset.dot(self.up)
            <= self.step_height + self.skin + self.level(offset).length() * slope(from).max(slope(to))
    }

    /// How far down it looks for the ground.
    fn drop_after(&self, covered: DVec3) -> f64 {
        self.step_height + 2.0 * covered.length() * self.max_slope.tan() + 2.0 * self.skin
    }

    /// Goes up, forward and down again. Its round end comes to rest on the step's edge, so it rises smoothly.
    async fn step_up(&self, ground: &Ground, rest: DVec3) -> Option<Ground> {
        let (base, plane) = (widen(ground.hit.point()), self.plane(ground));
        let lift = self.step_height + self.skin + (base.dot(self.up) - self.sole(self.position)).max(0.0);
        let (lifted, _) = self.advance(self.position, self.up * lift, SHELLS).await;
        let (ahead, _) = self.advance(lifted, rest.clamp_length_max(self.radius / 2.0), SHELLS).await;
        let forward = ahead - lifted;
        if forward.length() <= (self.skin / 16.0).min(rest.length() / 2.0) {
            return None;
        }
        let is_low = |landing: &Ground| {
            let offset = widen(landing.hit.point()) - base;
            // Above the ground that it leaves, had that gone on uphill.
            offset.dot(self.up).min(offset.dot(plane) / plane.dot(self.up))
                <= self.step_height + self.skin / 4.0
        };
        let drop = lift + self.drop_after(forward);
        match self.ground_below(ahead, drop, TIGHT_SHELLS).await.filter(is_low) {
            // On narrow stairs it may have come down on the next.
            None if forward.length() > self.radius / 16.0 => {
                let nearer = lifted + forward.clamp_length_max(self.radius / 16.0);
                self.ground_below(nearer, drop, TIGHT_SHELLS).await.filter(is_low)
            }
            landing => landing,
        }
    }

    async fn fly(&mut self, mut rest: DVec3) -> Flight {
        let (wish, mut planes, mut faces, mut held) = (rest, Vec::new(), Vec::new(), None);
        for _ in 0..DEFLECTIONS {
            if self.is_negligible(rest) || rest.dot(wish) <= 0.0 {
                break;
            }
            let (reached, hit) = self.advance(self.position, rest, SHELLS).await;
            rest -= reached - std::mem::replace(&mut self.position, reached);
            let Some(hit) = hit else {
                break;
            };
            let (normal, footing) = (widen(hit.normal()), self.footing(&hit).await);
            match footing {
                Some(footing) if wish.dot(self.up) <= 0.0 => {
                    return Flight::Lands(Ground { hit, footing, position: reached }, rest);
                }
                Some(_) => {}
                None => self.obstacle = Some(hit),
            }
            planes.push(normal);
            faces.push(normal);
            let is_held = wish.dot(self.up) < 0.0 && slide(-self.up, &faces).length() <= self.max_slope.sin();
            held = is_held.then_some(hit).filter(|_| normal.dot(self.up) > 0.0).or(held.filter(|_| is_held));
            // A slope that is too steep lends it no height.
            if footing.is_none() && slide(rest, &planes).dot(self.up) > rest.dot(self.up).max(0.0) {
                planes.extend(self.level(normal).try_normalize());
            }
            rest = slide(rest, &planes);
        }
        Flight::Ends(held)
    }
}

/// The nearest motion that goes into none of the planes: along one, along the crease of two, or none.
fn slide(motion: DVec3, normals: &[DVec3]) -> DVec3 {
    let along_one = normals.iter().map(|&normal| motion - normal * motion.dot(normal).min(0.0));
    let creases = normals.iter().flat_map(|a| normals.iter().filter_map(|&b| a.cross(b).try_normalize()));
    let is_free =
        |candidate: &DVec3| normals.iter().all(|normal| normal.dot(*candidate) >= -1e-6 * motion.length());
    let candidates =
        along_one.chain(creases.map(|crease| motion.project_onto_normalized(crease))).filter(is_free);
    candidates.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared())).unwrap_or_default()
}
