//! Whether a scene's bodies touch at all.

use super::Scene;
use crate::query::contacts::{ContactQuery, CrossingQuery};
use crate::query::touch::{self, TouchEstimate, TouchEstimateQuery};
use crate::types::{BodyId, Result};

impl Scene {
    /// Whether there is any [contact](Self::contacts). The search stops at the first.
    ///
    /// The query's margin, region and `bounds_only` count. What only shapes a list of contacts does not, such as `surface`.
    ///
    /// # Errors
    /// As for [`contacts`](Self::contacts), but never for too many.
    #[doc(alias("touches", "collides", "is_colliding", "intersection_test"))]
    pub fn any_contact(&mut self, query: &ContactQuery) -> Result<bool> {
        touch::any_contact(&mut self.context, &mut self.lazy, query, None)
    }

    /// As [`any_contact`](Self::any_contact), of one body with another, or with itself. Filters apply, and other bodies cost nothing.
    ///
    /// # Errors
    /// As there, or if a body is unknown.
    pub fn any_contact_between(&mut self, a: BodyId, b: BodyId, query: &ContactQuery) -> Result<bool> {
        touch::any_contact(&mut self.context, &mut self.lazy, query, Some([a, b]))
    }

    /// Whether there is any [crossing](Self::crossings). The search stops at the first.
    ///
    /// # Errors
    /// As for [`crossings`](Self::crossings), but never for too many.
    #[doc(alias("has_intersections", "intersects"))]
    pub fn any_crossing(&mut self, query: &CrossingQuery) -> Result<bool> {
        touch::any_crossing(&mut self.context, &mut self.lazy, query, None)
    }

    /// As [`any_crossing`](Self::any_crossing), of one body with another, or with itself. Filters apply, and other bodies cost nothing.
    ///
    /// # Errors
    /// As there, or if a body is unknown.
    pub fn any_crossing_between(&mut self, a: BodyId, b: BodyId, query: &CrossingQuery) -> Result<bool> {
        touch::any_crossing(&mut self.context, &mut self.lazy, query, Some([a, b]))
    }

    /// Estimates whether two meshes cross, from how densely their surfaces fill overlapping AABBs. It tests no triangle, so **either
    /// answer may be wrong**: [`any_crossing_between`](Self::any_crossing_between) is exact.
    ///
    /// It runs on the calling thread with any backend. The query's budget bounds its time, once each mesh has its tree. A mesh that
    /// is given positions, and not a pose, also takes a pass over its triangles whenever it has moved.
    ///
    /// The bodies' filters apply. Radii and the filters of single vertices do not, and disabled vertices count as enabled.
    ///
    /// # Errors
    /// If a body is unknown or is no mesh, the two are the same, the scene is periodic, or an option is out of range.
    #[doc(alias("adb_tree", "probabilistic", "time_critical"))]
    pub fn estimate_touch(
        &mut self,
        a: BodyId,
        b: BodyId,
        query: &TouchEstimateQuery,
    ) -> Result<TouchEstimate> {
        touch::estimate(&mut self.context, &mut self.lazy, [a, b], query)
    }
}
