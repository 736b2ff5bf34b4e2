//! Where a rigid body is, and how it moves within a frame.

use glam::{DQuat, DVec3};

/// A rotation about a body's origin, and then a translation. It is applied in `f64`, and each vertex is rounded once.
///
/// ```
/// use tangency::Pose;
///
/// let on_its_side = Pose::at([0.0, 2.0, 0.0]).axis_angle([0.0, 0.0, 1.0], std::f64::consts::FRAC_PI_2);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
#[doc(alias("transform", "isometry"))]
pub struct Pose {
    pub(crate) position: DVec3,
    pub(crate) rotation: DQuat,
}

impl Pose {
    /// The origin at `position`, in `f32` or `f64`, with no rotation.
    pub fn at(position: [impl Into<f64>; 3]) -> Self {
        Self { position: position.map(Into::into).into(), rotation: DQuat::IDENTITY }
    }

    /// Sets the rotation to the quaternion `[x, y, z, w]`, which need not be of unit length.
    pub fn rotation(self, rotation: [impl Into<f64>; 4]) -> Self {
        let rotation = DQuat::from_array(rotation.map(Into::into));
        Self { rotation: rotation / rotation.length(), ..self }
    }

    /// Sets the rotation to so many radians about `axis`, anticlockwise as seen from its tip.
    pub fn axis_angle(self, axis: [impl Into<f64>; 3], angle: impl Into<f64>) -> Self {
        let (axis, (sine, cosine)) = (DVec3::from(axis.map(Into::into)), (angle.into() / 2.0).sin_cos());
        self.rotation((axis * (sine / axis.length())).extend(cosine).to_array())
    }

    /// Where the body's origin is.
    pub fn position(&self) -> [f64; 3] {
        self.position.into()
    }

    /// The rotation, as a unit quaternion `[x, y, z, w]`.
    pub fn quaternion(&self) -> [f64; 4] {
        self.rotation.into()
    }

    pub(crate) fn apply(&self, point: DVec3) -> DVec3 {
        self.rotation * point + self.position
    }

    pub(crate) fn undo(&self, point: DVec3) -> DVec3 {
        self.rotation.conjugate() * (point - self.position)
    }
}

/// A body's origin moves in a straight line, while the body rotates about it at a steady rate.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
#[doc(alias("rotational_ccd"))]
pub struct RigidMotion {
    pub(crate) from: Pose,
    pub(crate) shift: DVec3,
    /// The axis in the scene, times the angle.
    pub(crate) spin: DVec3,
}

impl RigidMotion {
    /// From one pose to another, by the shorter arc. For half a turn, the quaternions' signs give the direction.
    pub fn between(from: Pose, to: Pose) -> Self {
        const HALF_TURN_SLACK: f64 = 1e-6;
        let turn = to.rotation * from.rotation.conjugate();
        let turn = if turn.w < -HALF_TURN_SLACK { -turn } else { turn };
        let angle = 2.0 * turn.xyz().length().atan2(turn.w);
        let spin =
            if from.rotation == to.rotation { DVec3::ZERO } else { turn.xyz().normalize_or_zero() * angle };
        Self { from, shift: to.position - from.position, spin }
    }

    /// From a pose by a shift and a spin: the velocity and the angular velocity, each times the frame's
    /// length. The spin may be of any number of turns.
    pub fn new(from: Pose, shift: [impl Into<f64>; 3], spin: [impl Into<f64>; 3]) -> Self {
        Self { from, shift: shift.map(Into::into).into(), spin: spin.map(Into::into).into() }
    }

    /// The pose at a time from 0 to 1, such as a safe step.
    pub fn pose_at(&self, time: impl Into<f64>) -> Pose {
        let (time, Pose { position, rotation }) = (time.into(), self.from);
        Pose {
            position: position + self.shift * time,
            rotation: DQuat::from_scaled_axis(self.spin * time) * rotation,
        }
    }
}
