//! Changing which features a body has, while its other contacts keep their ids.

use std::ops::Range;

use super::Scene;
use crate::types::{BodyId, Result};

impl Scene {
    /// Adds particles at the end of a body, at rest, and returns their indices. The body's other particles keep their
    /// indices and motion, and their contacts keep their [ids](crate::Contact::id).
    ///
    /// ```
    /// use tangency::{ContactQuery, Engine, Particles};
    ///
    /// let mut scene = Engine::cpu().scene();
    /// let sand = scene.add(Particles::new(&[]))?;
    /// assert_eq!(scene.append_particles(sand, &[[0.0; 3], [1.0; 3]], &[1.0, 1.0])?, 0..2);
    /// assert_eq!(scene.contacts(&ContactQuery::new())?.len(), 1);
    ///
    /// scene.set_enabled(sand, &[0], false)?;
    /// assert!(scene.contacts(&ContactQuery::new())?.is_empty());
    /// # Ok::<(), tangency::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the body is unknown, is not particles, or was last placed by a [pose](Self::set_pose) or given modes; if there is not one
    /// radius for each centre; and for what [`add`](Self::add) would refuse.
    #[doc(alias("insert", "emit", "inflow", "spawn"))]
    pub fn append_particles(
        &mut self,
        body: BodyId,
        centres: &[[f32; 3]],
        radii: &[f32],
    ) -> Result<Range<u32>> {
        self.context.bodies.append(body, centres, Some(radii))
    }

    /// As [`append_particles`](Self::append_particles), for a mesh or strands. The vertices take the body's radius. Join
    /// them to it with [`set_triangles`](Self::set_triangles) or [`set_segments`](Self::set_segments).
    ///
    /// # Errors
    /// If the body is unknown, is particles or boxes, or was last placed by a [pose](Self::set_pose) or given modes; and for what
    /// [`add`](Self::add) would refuse.
    pub fn append_vertices(&mut self, body: BodyId, positions: &[[f32; 3]]) -> Result<Range<u32>> {
        self.context.bodies.append(body, positions, None)
    }

    /// Switches some of a body's particles, vertices or boxes off or on, by their indices. Queries act as if a
    /// disabled element were gone, with the triangles and segments that it is part of.
    ///
    /// Nothing is renumbered, so [`set_positions`](Self::set_positions) and the like still take a valid value for each.
    ///
    /// # Errors
    /// If the body is unknown, or has no such element.
    #[doc(alias("disable", "deactivate", "outflow", "remove_particles"))]
    pub fn set_enabled(&mut self, body: BodyId, indices: &[u32], enabled: bool) -> Result<()> {
        self.context.bodies.set_enabled(body, indices, enabled)
    }

    /// Replaces all of a mesh's triangles, as after a tear or a remesh. Its vertices and segments stay.
    ///
    /// Edges and triangles are numbered as in a new mesh. A contact between features that have the same vertices as
    /// before, in any order, keeps its [id](crate::Contact::id).
    ///
    /// # Errors
    /// If the body is unknown or is not a mesh, and for what [`add`](Self::add) would refuse.
    #[doc(alias("remesh", "tear", "topology", "set_indices"))]
    pub fn set_triangles(&mut self, body: BodyId, triangles: &[[u32; 3]]) -> Result<()> {
        self.context.bodies.set_triangles(body, triangles)
    }

    /// As [`set_triangles`](Self::set_triangles), for the segments of strands or [of a mesh](crate::Mesh::segments).
    ///
    /// # Errors
    /// If the body is unknown or is particles or boxes, and for what [`add`](Self::add) would refuse.
    #[doc(alias("cut", "topology"))]
    pub fn set_segments(&mut self, body: BodyId, segments: &[[u32; 2]]) -> Result<()> {
        self.context.bodies.set_segments(body, segments)
    }
}
