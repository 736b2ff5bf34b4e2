//! The fast winding number (Barill et al., 2018), with a bound on its error. `shaders/winding/clusters.wgsl` is the twin of this file.
//!
//! Clusters form a pyramid over a BVH's sorted triangles. A far one stands for its triangles by the first two terms of their
//! multipole expansion. The term of order k is at most (k + 1) ∫ |x - centre|^k dA / distance^(k + 2), which bounds the rest.

use std::f64::consts::PI;

use glam::{DMat3, DVec3};
use rayon::prelude::*;

use crate::cpu::bvh::primitives::Primitives;
use crate::cpu::counts::Counts;
use crate::geometry::real::widen;
use crate::geometry::winding::solid_angle;
use crate::job::winding::{CLUSTER_BITS, MAX_CLUSTER_ANGLE, WindingPoint};
use crate::types::{Result, memory};

const CHILDREN: usize = 1 << CLUSTER_BITS;
/// Exceeds the rounding in a whole sum, and the tie at a half.
const ROUNDING: f64 = 1e-6;

/// Integrals over triangles, with x counted from the centre.
#[derive(Clone, Copy)]
struct Cluster {
    centre: DVec3,
    radius: f64,
    /// Of 1, the normal n, n xᵀ and |x|². The centre is the centroid, so that of x is zero.
    area: f64,
    normal: DVec3,
    moment: DMat3,
    spread: f64,
}

/// From the lowest level up. Triangles that do not fill a cluster have none.
#[derive(Default)]
pub(crate) struct Clusters(Vec<Vec<Cluster>>);

impl Cluster {
    fn of_triangle(corners: [DVec3; 3]) -> Self {
        let centre = corners.iter().sum::<DVec3>() / 3.0;
        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]) / 2.0;
        let ([a, b, c], area) = (corners.map(|corner| corner.distance_squared(centre)), normal.length());
        Self {
            centre,
            radius: a.max(b).max(c).sqrt(),
            area,
            normal,
            moment: DMat3::ZERO,
            spread: area * (a + b + c) / 12.0,
        }
    }

    fn of(children: &[Self; CHILDREN]) -> Self {
        let (first, area) = (children[0].centre, children.iter().map(|child| child.area).sum::<f64>());
        let weighted: DVec3 = children.iter().map(|child| (child.centre - first) * child.area).sum();
        let centre = first + weighted / area.max(f64::MIN_POSITIVE);
        let empty = Self { centre, radius: 0.0, area, normal: DVec3::ZERO, moment: DMat3::ZERO, spread: 0.0 };
        children.iter().fold(empty, |all, &Self { radius, area, normal, moment, spread, centre: own }| {
            let offset = own - centre;
            Self {
                radius: all.radius.max(offset.length() + radius),
                normal: all.normal + normal,
                moment: all.moment
                    + moment
                    + DMat3::from_cols(normal * offset.x, normal * offset.y, normal * offset.z),
                spread: all.spread + spread + area * offset.length_squared(),
                ..all
            }
        })
    }

    /// Its share in the winding number and a bound on the error in that, unless the point is too near.
    #[inline]
    fn far_field(&self, point: DVec3, tolerance: f64) -> Option<(f64, f64)> {
        let offset = self.centre - point;
        let inverse = offset.length_recip();
        let (angle, direction, scale) =
            (self.radius * inverse, offset * inverse, inverse * inverse / (4.0 * PI));
        let error = self.spread * scale * inverse * inverse * (3.0 - 2.0 * angle) / (1.0 - angle).powi(2);
        (angle < MAX_CLUSTER_ANGLE.into() && error <= tolerance).then(|| {
            let trace = self.moment.x_axis.x + self.moment.y_axis.y + self.moment.z_axis.z;
            (
                scale
                    * (self.normal.dot(direction)
                        + (trace - 3.0 * direction.dot(self.moment * direction)) * inverse),
                error,
            )
        })
    }
}

impl Clusters {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Makes them, unless they are there. `ids` are the BVH's, in sorted order.
    pub fn fill(&mut self, primitives: &Primitives<'_>, ids: &[u32]) -> Result<()> {
        if !self.0.is_empty() {
            return Ok(());
        }
        let of_triangles = |ids: &[u32; CHILDREN]| {
            Cluster::of(&ids.map(|id| Cluster::of_triangle(primitives.triangle(id).map(widen))))
        };
        let mut level = memory::collect(ids.as_chunks().0.par_iter().with_min_len(256).map(of_triangles))?;
        while !level.is_empty() {
            let above = memory::collect(level.as_chunks().0.par_iter().with_min_len(256).map(Cluster::of))?;
            self.0.push(std::mem::replace(&mut level, above));
        }
        Ok(())
    }

    /// That of a point's own mesh, and a bound on its error. `None` if the point is too near a triangle.
    pub(super) fn winding_number(
        &self,
        primitives: &Primitives<'_>,
        ids: &[u32],
        point: &WindingPoint,
        tolerance: f32,
        counts: &mut Counts,
    ) -> Option<(f64, f64)> {
        let (tables, position) = (primitives.tables, widen(point.position));
        let [mut next, end] = if tables.at.world_bits == 0 {
            [0, ids.len() as u32]
        } else {
            tables.world_span(&primitives.set, point.world())
        };
        let (mut sum, mut error) = (0.0, ROUNDING);
        while next < end {
            // The largest cluster that starts here and stays within the mesh, or else its first child, and so on.
            let top = next.trailing_zeros().min((end - next).ilog2()) / CLUSTER_BITS;
            let far = (1..=top).rev().find_map(|level| {
                counts.nodes_visited += 1;
                let cluster = &self.0[level as usize - 1][(next >> (CLUSTER_BITS * level)) as usize];
                Some((level, cluster.far_field(position, tolerance.into())?))
            });
            let (level, (share, bound)) = match far {
                Some(far) => far,
                None => {
                    counts.pair_tests += 1;
                    (
                        0,
                        (
                            solid_angle(
                                primitives
                                    .triangle(ids[next as usize])
                                    .map(|corner| widen(corner) - position),
                            )?,
                            0.0,
                        ),
                    )
                }
            };
            (sum, error, next) = (sum + share, error + bound, next + (1 << (CLUSTER_BITS * level)));
        }
        Some((sum, error))
    }
}
