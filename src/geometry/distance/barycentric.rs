//! Expands a contact's two stored coordinates into a barycentric weight for each vertex.

use crate::geometry::real::Real;
use crate::types::ContactKind;

/// The weights of the vertices of `a` and `b`. An OBB has none.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn pair_weights<T: Real>(kind: ContactKind, [s, t]: [T; 2]) -> [[T; 3]; 2] {
    let zero = s.constant(0.0);
    let [on_a, on_b] = match kind {
        ContactKind::VertexBox | ContactKind::BoxBox => {
            return [[s.constant(f32::from(kind == ContactKind::VertexBox)), zero, zero], [zero; 3]];
        }
        ContactKind::EdgeEdge => [[s, zero], [t, zero]],
        ContactKind::VertexVertex
        | ContactKind::VertexEdge
        | ContactKind::VertexFace
        | ContactKind::EdgeFace => [[zero; 2], [s, t]],
    };
    [corner_weights(on_a), corner_weights(on_b)]
}

/// The weights of three vertices, from those of the last two.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn corner_weights<T: Real>([second, third]: [T; 2]) -> [T; 3] {
    [(second.constant(1.0) - third - second).max(second.constant(0.0)), second, third]
}
