//! How one body moves in a sweep with rotation, and how far its true path can lie from a straight one.

use glam::{DVec3, Vec4};

use crate::bodies::{BodyStore, BodyView, Posed, RigidMotion};
use crate::geometry::aabb::Aabb;
use crate::geometry::real::{rounded_down, rounded_up};
use crate::types::{MAX_COORDINATE, Revision};

/// Beyond this the substeps get longer instead, and the body thicker.
const MAX_SUBSTEPS: f64 = 4096.0;
/// A rounded point moves by less than this share of its largest coordinate.
const ROUNDING: f64 = f32::EPSILON as f64;

pub(super) enum Motion {
    AtRest(Revision),
    Linear,
    Rotating(Box<Posed>, RigidMotion),
}

pub(super) struct SweptBody {
    pub motion: Motion,
    pub code: u32,
    /// How many its rotation needs: 0 if it has none.
    pub substeps: u32,
    pub vertices: usize,
    /// If it moves, all that it can come within the margin of.
    pub bounds: Aabb,
    /// Its vertices' largest distance from the axis, and the angle that they turn by.
    arm: f64,
    angle: f64,
    rounding: f64,
}

impl SweptBody {
    pub fn new(bodies: &BodyStore, place: usize, max_turn: f32, margin: f32) -> Self {
        let (state, view) = (&bodies.states()[place], BodyView::new(bodies, place));
        let at_rest = Self {
            motion: Motion::AtRest(state.moved),
            code: state.filter.code(),
            substeps: 0,
            vertices: view.vertex_count(),
            bounds: Aabb::default(),
            arm: 0.0,
            angle: 0.0,
            rounding: 0.0,
        };
        if !view.is_moving() || view.vertex_count() == 0 {
            return at_rest;
        }
        let [mut lo, mut hi] = corners(view, state.posed.as_ref());
        let body = match state.rigid_motion.and_then(|motion| Some((state.posed.clone()?, motion))) {
            Some((posed, motion)) => {
                let axis = motion.from.rotation.conjugate() * motion.spin.normalize_or_zero();
                let ([arm, radius], angle) =
                    (posed.shape.arms(&posed.from.coordinates, axis), motion.spin.length());
                let (origin, shift) = (motion.from.position, motion.shift);
                // The true path stays near the chords, and within a sphere around the body's origin.
                lo = (lo - bulge(arm, angle)).max(origin.min(origin + shift) - radius);
                hi = (hi + bulge(arm, angle)).min(origin.max(origin + shift) + radius);
                let rounding = (origin.abs().max_element() + shift.abs().max_element() + radius) * ROUNDING;
                let substeps = (angle / f64::from(max_turn)).ceil().clamp(1.0, MAX_SUBSTEPS) as u32;
                Self {
                    motion: Motion::Rotating(Box::new(posed), motion),
                    substeps,
                    arm,
                    angle,
                    rounding,
                    ..at_rest
                }
            }
            None => {
                let rounding = lo.abs().max(hi.abs()).max_element() * ROUNDING;
                Self { motion: Motion::Linear, rounding, ..at_rest }
            }
        };
        // A substep lies within one growth of the true path, and is thickened by another.
        let padding =
            f64::from(state.max_radius) + f64::from(margin) + 2.0 * body.growth(body.substeps.max(1));
        let clamped = |corner: DVec3| {
            corner.to_array().map(|at| at.clamp((-MAX_COORDINATE).into(), MAX_COORDINATE.into()))
        };
        let bounds = [clamped(lo - padding).map(rounded_down), clamped(hi + padding).map(rounded_up)];
        Self { bounds, ..body }
    }

    /// What its radii grow by to hold its true path, if the motion is cut into so many.
    pub fn growth(&self, substeps: u32) -> f64 {
        bulge(self.arm, self.angle / f64::from(substeps)) + self.rounding
    }
}

/// How far the AABBs of a body's features in any substep can reach beyond those of their straight paths.
pub(crate) fn max_stray(bodies: &BodyStore, place: usize, max_turn: f32) -> f32 {
    let body = SweptBody::new(bodies, place, max_turn, 0.0);
    rounded_up(bulge(body.arm, body.angle) + 2.0 * body.growth(body.substeps.max(1)))
}

/// Around where a body starts and ends. A large posed body's follow from its cover, whether or not it has been placed.
fn corners(view: BodyView<'_>, posed: Option<&Posed>) -> [DVec3; 2] {
    let join = |[lo, hi]: [DVec3; 2], (at, radius): (DVec3, f64)| [lo.min(at - radius), hi.max(at + radius)];
    let empty = [DVec3::INFINITY, DVec3::NEG_INFINITY];
    let Some(posed) = posed.filter(|posed| posed.shape.is_large()) else {
        let (starts, ends) = view.arrays();
        let points = starts.iter().chain(ends.into_iter().flatten());
        return points.map(|&vertex| (Vec4::from(vertex).truncate().as_dvec3(), 0.0)).fold(empty, join);
    };
    let spheres = posed.configurations().flat_map(|at| {
        posed.shape.cover(&at.coordinates).map(|(centre, radius)| (at.pose.apply(centre), radius))
    });
    spheres.fold(empty, join)
}

/// How far an arc can lie from its chord.
fn bulge(arm: f64, angle: f64) -> f64 {
    arm * (angle * angle / 8.0).min(2.0)
}
