//! Whether a mesh is closed, and its boundary if not.

use rayon::prelude::*;

use crate::job::winding::{Boundary, FillRule};
use crate::types::{Result, memory};

pub(super) fn boundary_of(triangles: impl Iterator<Item = [u32; 3]>) -> Result<Boundary> {
    // Each side with its lower vertex first, and whether it runs that way.
    let (mut sides, mut edges, mut is_closed) = (Vec::new(), Vec::new(), true);
    for [a, b, c] in triangles {
        memory::extend(
            &mut sides,
            [[a, b], [b, c], [c, a]].map(|[a, b]| ([a.min(b), a.max(b)], a < b)).into_iter(),
        )?;
    }
    sides.retain(|([a, b], _)| a != b);
    sides.par_sort_unstable();
    for copies in sides.chunk_by(|a, b| a.0 == b.0) {
        let ([a, b], forwards) = (copies[0].0, copies.iter().filter(|(_, is_forwards)| *is_forwards).count());
        let edge = if 2 * forwards > copies.len() { [a, b] } else { [b, a] };
        memory::extend(&mut edges, std::iter::repeat_n(edge, copies.len().abs_diff(2 * forwards)))?;
        is_closed &= copies.len() % 2 == 0;
    }
    Ok(match (is_closed, edges.is_empty()) {
        (_, true) => Boundary { rule: FillRule::NonZero, edges },
        (true, false) => Boundary { rule: FillRule::EvenOdd, edges: Vec::new() },
        (false, false) => Boundary { rule: FillRule::Generalized, edges },
    })
}
