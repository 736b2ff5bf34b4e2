//! How one body moves in a sweep with rotation, and how far its true path can lie from a straight one.

use std::sync::Arc;

use glam::{DVec3, Vec3, Vec4};

use crate::bodies::{BodyStore, RestShape, RigidMotion};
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
    Rotating(Arc<RestShape>, RigidMotion),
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
        let (state, (starts, ends)) = (&bodies.states()[place], bodies.motion(place));
        let at_rest = Self {
            motion: Motion::AtRest(state.moved),
            code: state.filter.code(),
            substeps: 0,
            vertices: starts.len(),
            bounds: Aabb::default(),
            arm: 0.0,
            angle: 0.0,
            rounding: 0.0,
        };
        let Some(ends) = ends.filter(|ends| !ends.is_empty()) else {
            return at_rest;
        };
        let points = starts.iter().chain(ends).map(|&vertex| Vec4::from(vertex).truncate());
        let (lo, hi) =
            points.fold((Vec3::INFINITY, Vec3::NEG_INFINITY), |(lo, hi), at| (lo.min(at), hi.max(at)));
        let (mut lo, mut hi) = (lo.as_dvec3(), hi.as_dvec3());
        let body = match state.rest_shape.clone().zip(state.rigid_motion) {
            Some((shape, motion)) => {
                let ([arm, radius], angle) = (shape.arms(&motion), motion.spin.length());
                let (origin, shift) = (motion.from.position, motion.shift);
                // The true path stays near the chords, and within a sphere around the body's origin.
                lo = (lo - bulge(arm, angle)).max(origin.min(origin + shift) - radius);
                hi = (hi + bulge(arm, angle)).min(origin.max(origin + shift) + radius);
                let rounding = (origin.abs().max_element() + shift.abs().max_element() + radius) * ROUNDING;
                let substeps = (angle / f64::from(max_turn)).ceil().clamp(1.0, MAX_SUBSTEPS) as u32;
                Self { motion: Motion::Rotating(shape, motion), substeps, arm, angle, rounding, ..at_rest }
            }
            None => {
                let rounding = lo.abs().max(hi.abs()).max_element() * ROUNDING;
                Self { motion: Motion::Linear, rounding, ..at_rest }
            }
        };
        // A substep lies within one growth of the true path, and is thickened by another.
        let radius = starts.iter().fold(0.0, |max, vertex| vertex[3].max(max));
        let padding = f64::from(radius) + f64::from(margin) + 2.0 * body.growth(body.substeps.max(1));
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

/// How far an arc can lie from its chord.
fn bulge(arm: f64, angle: f64) -> f64 {
    arm * (angle * angle / 8.0).min(2.0)
}
