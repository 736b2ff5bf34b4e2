//! Which query supports what. The table in docs/library.md is tested against this one.

use crate::bodies::BodyStore;
use crate::job::Output;
use crate::types::{BodyKind, Error, Result};

/// A query, an option of one, or a property of the scene.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Aspect {
    Contacts,
    Crossings,
    Sweep,
    RotatingSweep,
    Sampling,
    PairSampling,
    Cast,
    Limit,
    MovingBoxes,
    BoundsOnly,
    Merging,
    Surface,
    Region,
    Resident,
    /// These go with `Resident`.
    ResidentCrossings,
    ResidentSweep,
    ResidentLimit,
    ResidentSampling,
    Periodic,
    Solid,
    Body(BodyKind),
}

use Aspect::*;

const BOUNDS: &str = "stopping at bounds in a periodic box or with merging";
const SAMPLED_BOUNDS: &str = "sampling bounds or a region";
const RESIDENT_OPTIONS: &str = "merging or a region for contacts left on the GPU";

/// What does not go together, and how the error names it. Everything else is supported.
const UNSUPPORTED: &[(Aspect, Aspect, &str)] = &[
    (BoundsOnly, Periodic, BOUNDS),
    (BoundsOnly, Merging, BOUNDS),
    (BoundsOnly, Surface, "stopping at bounds for surface contacts"),
    (Sampling, Surface, "sampling surface contacts"),
    (Solid, Periodic, "a solid mesh in a periodic box"),
    (BoundsOnly, Solid, "stopping at bounds with a solid mesh"),
    (Sampling, Solid, "sampling a scene with a solid mesh"),
    (Limit, Periodic, "limiting motion in a periodic box"),
    (
        Limit,
        RotatingSweep,
        "limiting motion while a body rotates, rather than moving its vertices in straight lines,",
    ),
    (Limit, MovingBoxes, "limiting the motion of boxes that are not fixed"),
    (RotatingSweep, Periodic, "sweeping a rotating body in a periodic box"),
    (Resident, RotatingSweep, "leaving the sweep of a rotating body on the GPU"),
    (PairSampling, Periodic, "sampling pair by pair in a periodic box"),
    (Sampling, Merging, "merging sampled contacts"),
    (Sampling, BoundsOnly, SAMPLED_BOUNDS),
    (Sampling, Region, SAMPLED_BOUNDS),
    (PairSampling, Body(BodyKind::Boxes), "sampling a scene with solid boxes pair by pair"),
    (Cast, Periodic, "a cast or probe in a periodic box"),
    (Resident, Merging, RESIDENT_OPTIONS),
    (Resident, Region, RESIDENT_OPTIONS),
    (Resident, PairSampling, "leaving contacts that are sampled pair by pair on the GPU"),
    (ResidentCrossings, Solid, "leaving the crossings of a scene with a solid mesh on the GPU"),
    (ResidentLimit, Solid, "leaving the limited motion of a scene with a solid mesh on the GPU"),
    (ResidentSweep, Periodic, "leaving a sweep in a periodic box on the GPU"),
    (ResidentSweep, Body(BodyKind::Boxes), "leaving the sweep of a scene with solid boxes on the GPU"),
    (ResidentSampling, Periodic, "leaving sampled contacts in a periodic box on the GPU"),
    (
        ResidentSampling,
        Body(BodyKind::Boxes),
        "leaving the sampled contacts of a scene with solid boxes on the GPU",
    ),
];

/// Refuses a query, given as the aspects that it has, if the table has one of them first in a row that holds.
pub(super) fn check(query: &[Aspect], bodies: &BodyStore, output: &Output) -> Result<()> {
    let holds = |aspect| match aspect {
        Contacts | Crossings | Sweep | Sampling | PairSampling | Cast | Limit | Resident
        | ResidentCrossings | ResidentSweep | ResidentLimit | ResidentSampling => query.contains(&aspect),
        BoundsOnly => output.bounds_only,
        Merging => output.merged,
        Surface => output.surface.is_some(),
        Region => output.region.is_some(),
        RotatingSweep => {
            (query.contains(&Sweep) || query.contains(&Limit))
                && bodies.states().iter().any(|state| state.rigid_motion.is_some())
        }
        MovingBoxes => {
            let mut all = bodies.numbering().bodies().iter().zip(bodies.states());
            all.any(|(body, state)| body.topology.kind == BodyKind::Boxes && !state.filter.fixed)
        }
        Solid => bodies.has_solids(),
        Periodic => bodies.is_periodic(),
        Body(kind) => bodies.has(kind),
    };
    match UNSUPPORTED
        .iter()
        .find(|&&(first, second, _)| query.contains(&first) && holds(first) && holds(second))
    {
        Some(&(.., what)) => Err(Error::Unsupported { what }),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const COLUMNS: [(&str, Aspect); 6] = [
        ("Particles", Body(BodyKind::Particles)),
        ("Strands", Body(BodyKind::Strands)),
        ("Meshes", Body(BodyKind::Mesh)),
        ("Boxes", Body(BodyKind::Boxes)),
        ("Periodic box", Periodic),
        ("Results left on the GPU", Resident),
    ];
    const ROWS: [(&str, &[Aspect]); 12] = [
        ("Contacts", &[Contacts]),
        ("[Surface contacts", &[Surface]),
        ("[Solid meshes", &[Solid]),
        ("Events, merging, regions", &[Merging, Region]),
        ("Bounds only, not merged", &[BoundsOnly]),
        ("Crossings", &[Crossings]),
        ("[Sweeps", &[Sweep]),
        ("[Sweeps of rotating", &[RotatingSweep]),
        ("[A safe step for each", &[Limit]),
        ("[Sampled contacts", &[Sampling]),
        ("[Sampled pair by pair", &[PairSampling]),
        ("[Casts", &[Cast]),
    ];

    #[test]
    fn the_manual_says_no_exactly_where_the_table_does() {
        let (_, section) = include_str!("../../docs/library.md").split_once("## What is supported").unwrap();
        let lines = section
            .lines()
            .skip_while(|line| !line.starts_with('|'))
            .take_while(|line| line.starts_with('|'));
        let table: Vec<Vec<_>> =
            lines.map(|line| line.trim_matches('|').split('|').map(str::trim).collect()).collect();
        assert_eq!(table[0][1..], COLUMNS.map(|(title, _)| title));
        assert_eq!(table[2..].len(), ROWS.len());

        for (cells, (title, aspects)) in table[2..].iter().zip(ROWS) {
            assert!(cells[0].starts_with(title), "{title}");
            for (&cell, (_, column)) in cells[1..].iter().zip(COLUMNS) {
                for &row in aspects {
                    let is_listed =
                        UNSUPPORTED.iter().any(|&(a, b, _)| [(row, column), (column, row)].contains(&(a, b)));
                    assert_eq!(cell == "no", is_listed, "{row:?} with {column:?}");
                }
            }
        }
    }
}
