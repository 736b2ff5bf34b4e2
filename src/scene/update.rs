//! What can change about a scene's bodies and settings between frames.

use super::Scene;
use crate::bodies::{Filter, OrientedBox, PeriodicBox, Pose, RigidMotion, validate};
use crate::job::UpdatePolicy;
use crate::types::{BodyId, Result};

impl Scene {
    /// Puts a body's vertices at new positions, and at rest there.
    ///
    /// # Errors
    /// If the body is unknown or is boxes, a coordinate is not finite or is out of range, or there is not one
    /// position for each vertex.
    #[doc(alias("move", "update"))]
    pub fn set_positions(&mut self, body: BodyId, positions: &[[f32; 3]]) -> Result<()> {
        self.context.bodies.set_positions(body, positions)
    }

    /// Puts a body's vertices at `from`, and has each move in a straight line to `to` in the sweeps that
    /// follow. Other queries see it at `from`. [`set_positions`](Self::set_positions) brings it to rest again.
    ///
    /// # Errors
    /// As for [`set_positions`](Self::set_positions), with either array.
    #[doc(alias("ccd", "velocity"))]
    pub fn set_motion(&mut self, body: BodyId, from: &[[f32; 3]], to: &[[f32; 3]]) -> Result<()> {
        self.context.bodies.set_motion(body, from, to)
    }

    /// Puts a body at a pose, and at rest there. The pose is applied to the shape that the body was last given,
    /// by [`add`](Self::add), [`set_positions`](Self::set_positions) or the like, so poses do not add up.
    /// A body with [modes](Self::set_modes) keeps its coordinates.
    ///
    /// After its first pose, a large body takes no work for each vertex. Contacts, crossings, sweeps and casts then place
    /// only what is near something else.
    ///
    /// # Errors
    /// If the body is unknown, the pose is not finite or has no rotation, or it takes a vertex out of range.
    #[doc(alias("transform", "isometry"))]
    pub fn set_pose(&mut self, body: BodyId, pose: Pose) -> Result<()> {
        self.context.bodies.set_pose(body, pose)
    }

    /// Puts a body at the start of a motion, which the sweeps that follow take along its arc.
    ///
    /// # Errors
    /// As for [`set_pose`](Self::set_pose), at either end.
    #[doc(alias("rotation", "screw"))]
    pub fn set_rigid_motion(&mut self, body: BodyId, motion: RigidMotion) -> Result<()> {
        self.context.bodies.set_rigid_motion(body, motion)
    }

    /// Gives a body a basis to deform by, such as vibration modes or blend shapes. Each mode has a displacement for each vertex.
    ///
    /// They are added to the shape that the body was last given, in its own frame. It keeps its pose, and comes to rest with
    /// all its coordinates at zero. Giving it positions drops the modes.
    ///
    /// # Errors
    /// If the body is unknown or is boxes, a mode has not one displacement for each vertex, or one is not finite or is out of range.
    #[doc(alias("bd_tree", "blend_shapes", "morph_targets", "reduced", "basis"))]
    pub fn set_modes(&mut self, body: BodyId, modes: &[impl AsRef<[[f32; 3]]>]) -> Result<()> {
        self.context.bodies.set_modes(body, &modes.iter().map(AsRef::as_ref).collect::<Vec<_>>())
    }

    /// Deforms a body by a coordinate for each of its [modes](Self::set_modes), puts it at a pose, and at rest there.
    ///
    /// Each vertex is its rest position plus each displacement times its coordinate, summed in `f64` in the order of the
    /// modes. It is then posed, and rounded once.
    ///
    /// # Errors
    /// As for [`set_pose`](Self::set_pose), or if there is not one coordinate for each mode, or one is not finite or is out of range.
    #[doc(alias("bd_tree", "weights"))]
    pub fn set_modal_pose(&mut self, body: BodyId, coordinates: &[f64], pose: Pose) -> Result<()> {
        self.context.bodies.set_modal_motion(body, (coordinates, pose), None)
    }

    /// Puts a body at one [modal pose](Self::set_modal_pose), and has each vertex move in a straight line to where another
    /// has it in the sweeps that follow. To follow the arc of a large rotation, use [`set_rigid_motion`](Self::set_rigid_motion).
    ///
    /// # Errors
    /// As there, at either end.
    pub fn set_modal_motion(&mut self, body: BodyId, from: (&[f64], Pose), to: (&[f64], Pose)) -> Result<()> {
        self.context.bodies.set_modal_motion(body, from, Some(to))
    }

    /// Gives a body of boxes new ones, as many as before, and brings it to rest.
    ///
    /// # Errors
    /// If the body is unknown or is not boxes, their number differs, or one is invalid.
    pub fn set_boxes(&mut self, body: BodyId, boxes: &[OrientedBox]) -> Result<()> {
        self.context.bodies.set_boxes(body, boxes)
    }

    /// Gives each of a body's particles a new radius.
    ///
    /// # Errors
    /// If the body is unknown or is not particles, a radius is negative, not finite or out of range,
    /// or there is not one radius for each particle.
    pub fn set_radii(&mut self, body: BodyId, radii: &[f32]) -> Result<()> {
        self.context.bodies.set_radii(body, radii)
    }

    /// Gives a whole body one new radius.
    ///
    /// # Errors
    /// If the body is unknown, or the radius is negative, not finite or out of range.
    #[doc(alias("thickness"))]
    pub fn set_radius(&mut self, body: BodyId, radius: f32) -> Result<()> {
        self.context.bodies.set_radius(body, radius)
    }

    /// Changes what a body may touch.
    ///
    /// # Errors
    /// If the body is unknown, or its rings join too many pairs of vertices.
    pub fn set_filter(&mut self, body: BodyId, filter: Filter) -> Result<()> {
        self.context.bodies.set_filter(body, filter)
    }

    /// Makes particles meet the periodic images of each other and of fixed walls, or with `None` opens space again.
    /// Positions may lie outside the box, and the box may change in every step.
    ///
    /// # Errors
    /// If the box is degenerate or out of range, or the scene has a mesh, strands or boxes that are not fixed.
    #[doc(alias("pbc", "cell"))]
    pub fn set_periodic_box(&mut self, periodic: Option<PeriodicBox>) -> Result<()> {
        self.context.bodies.set_periodic_box(None, periodic)
    }

    /// Gives one [world](Filter::world) a periodic box of its own. With `None` it has [the scene's](Self::set_periodic_box) again.
    ///
    /// # Errors
    /// As there.
    #[doc(alias("pbc", "cell", "batch"))]
    pub fn set_world_periodic_box(&mut self, world: u32, periodic: Option<PeriodicBox>) -> Result<()> {
        self.context.bodies.set_periodic_box(Some(world), periodic)
    }

    /// Chooses between refitting and rebuilding BVHs after bodies have moved.
    #[doc(alias("bvh", "refit"))]
    pub fn set_update_policy(&mut self, policy: UpdatePolicy) {
        self.context.settings.updates.policy = policy;
    }

    /// Sets the skin of the pair cache and of the BVHs. Results are the same with any skin.
    ///
    /// The scene keeps the pairs within the margin plus `skin`, and only retests them while vertices stay
    /// within half of `skin` of where they were. With the default of 0, [`UpdatePolicy::Auto`] chooses that skin
    /// from the motion that it sees.
    ///
    /// It also grows its BVHs' AABBs by `skin`, so that vertices which stay within it never cause a refit.
    ///
    /// # Errors
    /// If the skin is negative, not finite or out of range.
    #[doc(alias("verlet", "pair_cache", "fat_aabb"))]
    pub fn set_skin(&mut self, skin: f32) -> Result<()> {
        validate::skin(skin)?;
        if std::mem::replace(&mut self.context.settings.updates.skin, skin) != skin {
            self.rebuild();
        }
        Ok(())
    }

    /// Has a GPU time each kernel of later queries, for [`Stats::kernel_times`](crate::Stats::kernel_times). It is for
    /// profiling, and slows the queries. Default `false`.
    ///
    /// A resident recording's times come with [`start_contacts`](crate::ResidentContacts::start_contacts).
    pub fn set_kernel_timing(&mut self, on: bool) {
        self.context.settings.times_kernels = on;
    }

    /// Has the next query build its BVHs anew and reuse no pairs, whatever the policy.
    #[doc(alias("bvh", "lbvh"))]
    pub fn rebuild(&mut self) {
        self.context.bodies.forget_bvhs();
        self.lazy.forget();
    }
}
