//! The parts of bodies that lie wholly inside a solid mesh, and so need not cross it.

use std::collections::HashMap;

use super::Solids;
use crate::job::{Found, NO_FEATURE, Output, check_limit};
use crate::types::{ContactKey, ContactKind, Result, memory};

/// Adds a row for each connected component whose vertices are all inside one mesh: its lowest vertex, with the nearest triangle.
/// `components` gives that vertex for each of the scene's.
pub(crate) async fn add(
    mut solids: Solids,
    mut found: Found,
    components: Vec<u32>,
    output: Output,
) -> Result<Found> {
    let (mut inside, mut sizes, mut counts) = (solids.vertices_inside().await?, Vec::new(), HashMap::new());
    memory::extend(&mut sizes, std::iter::repeat_n(0u32, components.len()))?;
    components.iter().filter(|&&lowest| lowest != NO_FEATURE).for_each(|&lowest| sizes[lowest as usize] += 1);
    inside.iter().for_each(|inclusion| {
        *counts.entry((components[inclusion.point as usize], inclusion.solid)).or_insert(0) += 1
    });
    inside.retain(|inclusion| {
        counts.get(&(inclusion.point, inclusion.solid)) == Some(&sizes[inclusion.point as usize])
    });

    for (inclusion, exit) in inside.iter().zip(solids.exits(&inside).await?) {
        let (key, [x, y, z], [s, t]) = (
            ContactKey::new(ContactKind::VertexFace, inclusion.point, exit.face),
            inclusion.position,
            exit.barycentric,
        );
        if solids.snapshot.scene.tables.allows(key) {
            memory::extend(&mut found.keys, [key].into_iter())?;
            // Laid out as a `CrossingGeometry`.
            memory::extend(
                &mut found.geometry,
                output.geometry.then_some(bytemuck::cast([x, y, z, 0.0, s, t])).into_iter(),
            )?;
        }
    }
    check_limit(found.keys.len() as u64, output.limit)?;
    if output.ordered && !inside.is_empty() {
        found.sort()?;
    }
    solids.finish(&mut found.stats);
    Ok(found)
}
