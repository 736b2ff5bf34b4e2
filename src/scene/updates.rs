//! What can change about a scene's bodies and settings between frames.

use rayon::prelude::*;

use super::numbering::Numbered;
use super::periodic::Wrapping;
use super::rings::Rings;
use super::{COPY_BLOCK, PERIODIC_MESH, Scene, validate};
use crate::geometry::sphere::Sphere;
use crate::job::Stamp;
use crate::{BodyId, BodyKind, Error, FeatureKind, Filter, PeriodicBox, Result, UpdatePolicy, memory};

impl Scene {
    /// Puts a body's vertices at new positions, and at rest there.
    ///
    /// # Errors
    /// If the body is unknown or is boxes, a coordinate is not finite or is out of range, or there is not one
    /// position for each vertex.
    pub fn set_positions(&mut self, body: BodyId, positions: &[[f32; 3]]) -> Result<()> {
        self.reshape(body, positions, None)
    }

    /// Gives each of a body's particles a new radius.
    ///
    /// # Errors
    /// If the body is unknown or is not particles, a radius is negative, not finite or out of range,
    /// or there is not one radius for each particle.
    pub fn set_radii(&mut self, body: BodyId, radii: &[f32]) -> Result<()> {
        let topology = &self.numbered(body)?.topology;
        if topology.kind != BodyKind::Particles {
            return Err(Error::Unsupported { what: "a radius for each vertex of a mesh, strands or boxes" });
        }
        validate::one_each(body, "radii", topology.vertex_count, radii.len())?;
        validate::radii(body, radii)?;
        self.change_vertices(body, |index, vertex| vertex[3] = radii[index])
    }

    /// Gives a whole body one new radius.
    ///
    /// # Errors
    /// If the body is unknown, or the radius is negative, not finite or out of range.
    pub fn set_radius(&mut self, body: BodyId, radius: f32) -> Result<()> {
        self.numbered(body)?;
        validate::radius(body, radius)?;
        self.change_vertices(body, |_, vertex| vertex[3] = radius)
    }

    /// Changes what a body may touch.
    ///
    /// # Errors
    /// If the body is unknown, or its rings join too many pairs of vertices.
    pub fn set_filter(&mut self, body: BodyId, filter: Filter) -> Result<()> {
        let place = self.numbering.place(body)?;
        let (topology, state) = (&self.numbering.bodies()[place].topology, &mut self.states[place]);
        if filter.rings != state.filter.rings {
            state.rings = Rings::new(topology, filter.rings, self.runner.max_table_words())?.into();
        }
        if std::mem::replace(&mut state.filter, filter) != filter {
            (self.is_arranged, self.altered) = (false, Stamp::now());
        }
        Ok(())
    }

    /// Makes particles meet each other's nearest images in a box, or with `None` in open space again.
    /// Positions may lie outside the box.
    ///
    /// # Errors
    /// If the box has no extent on a periodic axis or is out of range, or the scene has other bodies than particles.
    pub fn set_periodic_box(&mut self, periodic: Option<PeriodicBox>) -> Result<()> {
        let is_particles = |body: &Numbered| body.topology.kind == BodyKind::Particles;
        if periodic.is_some() && !self.numbering.bodies().iter().all(is_particles) {
            return Err(PERIODIC_MESH);
        }
        let wrapping = periodic.map(Wrapping::new).transpose()?;
        if wrapping.as_ref().map(|new| new.period) != self.wrapping.as_ref().map(|old| old.period) {
            self.wrapping = wrapping;
            self.touch_from(0);
        }
        Ok(())
    }

    /// Chooses between refitting and rebuilding trees after bodies have moved.
    pub fn set_update_policy(&mut self, policy: UpdatePolicy) {
        self.upkeep.policy = policy;
    }

    /// Grows the trees' boxes by `skin`, and keeps them until something leaves its own. Vertices that
    /// stay within `skin` of where they were then never cause a refit. Default 0.
    ///
    /// # Errors
    /// If the skin is negative, not finite or out of range.
    pub fn set_skin(&mut self, skin: f32) -> Result<()> {
        validate::skin(skin)?;
        if std::mem::replace(&mut self.upkeep.skin, skin) != skin {
            self.rebuild();
        }
        Ok(())
    }

    /// Has a GPU time each kernel of later queries, for [`Stats::kernel_times`](crate::Stats::kernel_times). It is for
    /// profiling, and slows the queries. Default `false`.
    ///
    /// A resident recording's times come with [`start_contacts`](crate::ResidentContacts::start_contacts).
    pub fn set_kernel_timing(&mut self, on: bool) {
        self.times_kernels = on;
    }

    /// Has the next query build its trees anew, whatever the policy.
    pub fn rebuild(&mut self) {
        self.arrangement.forget_trees();
    }

    pub(super) fn change_vertices(
        &mut self,
        body: BodyId,
        change: impl Fn(usize, &mut Sphere) + Sync,
    ) -> Result<()> {
        let place = self.numbering.place(body)?;
        let numbers = self.numbering.bodies()[place].numbers(FeatureKind::Vertex);
        let blocks = memory::unshare(&mut self.vertices)?[numbers].par_chunks_mut(COPY_BLOCK).enumerate();
        let differs = blocks.map(|(block, vertices)| {
            vertices.iter_mut().zip(block * COPY_BLOCK..).fold(false, |differs, (vertex, index)| {
                let before = *vertex;
                change(index, vertex);
                differs | (bytemuck::cast::<_, u128>(before) != bytemuck::cast(*vertex))
            })
        });
        if differs.reduce(|| false, |a, b| a | b) {
            self.altered = Stamp::now();
        }
        self.states[place].moved = Stamp::now();
        Ok(())
    }
}
