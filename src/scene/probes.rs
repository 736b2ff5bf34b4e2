//! What can be asked of a scene with the caller's own rays, shapes and points.

use super::Scene;
use crate::query::cast::{Cast, HitQuery, Hits, Probe};
use crate::query::solids::points;
use crate::runner::Launch;
use crate::types::{BodyId, Pending, Result};

impl Scene {
    /// Finds what each ray, sphere or capsule meets on its way. A mesh is met from either side, and no ray
    /// slips between triangles that share an edge. A cast that starts within a feature hits it at distance 0.
    ///
    /// # Errors
    /// If a cast has no direction or an invalid number, there are more hits than the query's limit, the
    /// scene is periodic, or the device fails.
    #[doc(alias("raycast", "ray_cast", "cast_ray", "shapecast", "shape_cast", "sphere_cast"))]
    pub fn cast(&mut self, casts: &[Cast], query: &HitQuery) -> Result<Hits> {
        self.caster.cast(&mut self.context, &mut self.lazy, Launch::Blocking, casts, query).wait()
    }

    /// Starts [`cast`](Self::cast) without waiting for it.
    pub fn start_cast(&mut self, casts: &[Cast], query: &HitQuery) -> Pending<Hits> {
        self.caster.cast(&mut self.context, &mut self.lazy, Launch::Background, casts, query)
    }

    /// Finds the nearest point of the scene to each probe or, if it overlaps any, that of the deepest feature.
    ///
    /// # Errors
    /// As for [`cast`](Self::cast).
    #[doc(alias("nearest", "distance", "project_point"))]
    pub fn closest_points(&mut self, probes: &[Probe]) -> Result<Hits> {
        self.caster.closest_points(&mut self.context, &mut self.lazy, Launch::Blocking, probes).wait()
    }

    /// Starts [`closest_points`](Self::closest_points) without waiting for it.
    pub fn start_closest_points(&mut self, probes: &[Probe]) -> Pending<Hits> {
        self.caster.closest_points(&mut self.context, &mut self.lazy, Launch::Background, probes)
    }

    /// Finds the features that touch or overlap each probe, or come within its reach.
    ///
    /// # Errors
    /// As for [`cast`](Self::cast).
    #[doc(alias("overlap_sphere", "overlap_box"))]
    pub fn overlaps(&mut self, probes: &[Probe], query: &HitQuery) -> Result<Hits> {
        self.caster.overlaps(&mut self.context, &mut self.lazy, Launch::Blocking, probes, query).wait()
    }

    /// Starts [`overlaps`](Self::overlaps) without waiting for it.
    pub fn start_overlaps(&mut self, probes: &[Probe], query: &HitQuery) -> Pending<Hits> {
        self.caster.overlaps(&mut self.context, &mut self.lazy, Launch::Background, probes, query)
    }

    /// Finds the `count` nearest particles, segments, triangles and boxes of each point or sphere, by distance and
    /// then by feature. Every backend gives the same hits.
    ///
    /// # Errors
    /// As for [`cast`](Self::cast), if a probe is a capsule or a box, or if `count` is not from 1 to 128.
    #[doc(alias("knn", "k_nearest"))]
    pub fn nearest_features(&mut self, probes: &[Probe], count: u32) -> Result<Hits> {
        self.caster
            .nearest_features(&mut self.context, &mut self.lazy, Launch::Blocking, probes, count)
            .wait()
    }

    /// Starts [`nearest_features`](Self::nearest_features) without waiting for it.
    pub fn start_nearest_features(&mut self, probes: &[Probe], count: u32) -> Pending<Hits> {
        self.caster.nearest_features(&mut self.context, &mut self.lazy, Launch::Background, probes, count)
    }

    /// Finds the nearest point of the scene to each point or sphere, with a [distance](crate::Hit::signed_distance) that is
    /// negative inside a [solid](crate::Filter::solid) mesh. The hit is then on the mesh that it is deepest in, whatever its
    /// reach, and the normal leads out. Every backend gives the same hits.
    ///
    /// # Errors
    /// As for [`cast`](Self::cast), or if a probe is a capsule or a box.
    #[doc(alias("sdf", "distance"))]
    pub fn signed_distances(&mut self, probes: &[Probe]) -> Result<Hits> {
        points::signed_distances(&mut self.caster, self.context.compacted(), Launch::Blocking, probes).wait()
    }

    /// Starts [`signed_distances`](Self::signed_distances) without waiting for it.
    pub fn start_signed_distances(&mut self, probes: &[Probe]) -> Pending<Hits> {
        points::signed_distances(&mut self.caster, self.context.compacted(), Launch::Background, probes)
    }

    /// For each point or sphere's centre, the first [solid](crate::Filter::solid) mesh that it is inside of or on.
    /// Radii are ignored.
    ///
    /// # Errors
    /// As for [`signed_distances`](Self::signed_distances).
    #[doc(alias("contains", "occupancy", "winding_number", "point_in_mesh"))]
    pub fn inside(&mut self, probes: &[Probe]) -> Result<Vec<Option<BodyId>>> {
        points::inside(self.context.compacted(), Launch::Blocking, probes).wait()
    }

    /// Starts [`inside`](Self::inside) without waiting for it.
    pub fn start_inside(&mut self, probes: &[Probe]) -> Pending<Vec<Option<BodyId>>> {
        points::inside(self.context.compacted(), Launch::Background, probes)
    }
}
