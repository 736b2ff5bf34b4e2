//! The kernels, and how each one's shader is put together.

use super::layout::{
    GROWTH_UNIT, MAX_SEARCHED, MAX_WALKS, PAIRS, QUEUE, QUEUE_OVERFLOW, SPLIT_ROUNDS, STOPPED, UNFINISHED,
    WORK_OVERFLOW,
};
use super::sampling::{self, kernels::SampleKernel};
use crate::geometry::aabb::{MAX_SIZE_RATIO, SMALLEST_SIZE};
use crate::geometry::adjacent::ANGLE_ALLOWANCE;
use crate::geometry::cast::{CONE, EDGE_ON, FRAME_SPAN, RAY_SLACK, TIE_SLACK};
use crate::geometry::closest::TINY;
use crate::geometry::crossing::{FLUSHED_DETERMINANT, ORIENTATION_ALLOWANCE};
use crate::geometry::features::{ALLOWANCE, NO_DIRECTION, SMALLEST_FRAME};
use crate::geometry::lattice::{LATTICE_STEPS, LATTICE_ZERO, SMALLEST_LATTICE};
use crate::geometry::solid::{SOLID_ALLOWANCE, SOLID_ROWS};
use crate::geometry::sphere::{ABSOLUTE_ALLOWANCE, BOX_GROWTH, COINCIDENT, RELATIVE_ALLOWANCE};
use crate::geometry::sweep::{BLUR, CLOSENESS, LEAST_ROOM, NEVER, SWEEP_ALLOWANCE};
use crate::job::probing::Wanted;
use crate::job::sweep::{AS_DISCRETE, AS_SPECULATIVE, IS_FIXED, IS_TURNING};
use crate::job::{Bounding, Class, MAX_SETS, SPOILT_GROWTH, Set, Shape};
use crate::query::sweep::UNSETTLED;
use crate::query::{BORDERLINE_FLAG, FEATURE_BITS, FLAG_BITS, MAX_FEATURES};
use crate::structure::{
    AXIS_BITS, DIGIT_BITS, MAX_CROWDED_SAMPLES, MAX_LEAF_SIZE, MAX_SAMPLES, STRETCH_BITS,
};
use crate::{ContactKind, FeatureKind, ImpactStatus, MAX_COORDINATE};

pub(super) const WORKGROUP: u32 = 64;
/// For the kernels that run as few workgroups.
pub(super) const WIDE_WORKGROUP: u32 = 256;
/// A dispatch of more than 65,535 workgroups in one dimension fails, silently if it is indirect.
pub(super) const DISPATCH_WIDTH: u32 = 1 << 12;
pub(super) const DIGITS: u32 = 1 << DIGIT_BITS;
pub(super) const SORT_PASSES: u32 = u64::BITS / DIGIT_BITS;
pub(super) const SORT_TILE: u32 = 32 * WORKGROUP;
pub(super) const SCAN_BLOCK: u32 = 32 * WIDE_WORKGROUP;
pub(super) const PYRAMID_LEVELS: u32 = WORKGROUP.ilog2() + 1;
/// The elements that an invocation of the walk keeps in registers.
pub(super) const LEAF_SIZE: usize = 8;
/// The most leaves that one walk tests. With this, all its loops together run under 30,000 times
/// for any 8 invocations; lavapipe 22 silently ends them at 65,535.
pub(super) const LEAF_BUDGET: u32 = 256;
/// The most invocations that share one leaf's walk.
pub(super) const MAX_LANES_EACH: u32 = 8;
/// How many candidates one invocation of the narrowphase takes.
pub(super) const CANDIDATES_EACH: u32 = 16;

/// Where a tree's elements come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Source {
    Vertices,
    Simplices,
    Lattice,
    Swept,
    Solids,
    Boxes,
}

impl From<&Set> for Source {
    fn from(set: &Set) -> Self {
        match set.class {
            _ if set.bounding.lattice().is_some() => Self::Lattice,
            _ if set.bounding == Bounding::Swept => Self::Swept,
            _ if set.shape() == Shape::Spheres => Self::Vertices,
            Class::Solids => Self::Solids,
            Class::Boxes => Self::Boxes,
            _ => Self::Simplices,
        }
    }
}

/// What a walk compares, and so where its pairs go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Pairing {
    Spheres,
    PeriodicSpheres,
    CallersBoxes,
    /// Queries of this shape against edges or faces.
    Candidates(Shape),
}

/// What is done to the candidates of a query without motion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Test {
    Exact,
    /// The same for crossings, with the pairs that share one vertex.
    Adjacent,
    /// They are only counted.
    Tally,
    Bounds,
}

/// Which contacts a geometry kernel describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Described {
    Spheres,
    PeriodicSpheres,
    Proximity,
    Crossings,
}

/// A shader whose entry point is `main`, and whose bindings are numbered from 0 without gaps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kernel {
    Bounds(Source),
    Keys(Source),
    SortCount,
    SortScan,
    SortScatter,
    Gather,
    LeavesCut,
    LeavesList,
    Topology,
    FitLoad(Source),
    FitCheck(Shape),
    FitLeaves(Shape),
    FitPyramid,
    FitBranches,
    Labels,
    ScanSum,
    ScanApply,
    Walk { pairing: Pairing, filtered: bool },
    Features { kind: ContactKind, rings: bool, test: Test },
    Sweep { kind: ContactKind, rings: bool },
    Nearest { are_cast: bool },
    Load,
    Publish,
    Plan,
    OrderCount,
    OrderRefine,
    OrderScatter,
    OrderRank,
    Geometry(Described),
    SolidGeometry,
    Impacts,
    ImpactGeometry,
    Sample(SampleKernel),
}

macro_rules! wgsl {
    ($($file:literal),*) => { concat!($(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $file, ".wgsl")), "\n"),*) };
}
pub(super) use wgsl;

/// Declares Rust constants in WGSL, under the same names.
macro_rules! declare {
    ($kind:literal: $($name:ident),*) => {
        [$(format!("const {}: {} = {:?};\n", stringify!($name), $kind, $name)),*].concat()
    };
}
pub(super) use declare;

pub(super) const FEATURE_GEOMETRY: &str = wgsl!(
    "common/tables",
    "common/pairs",
    "geometry/real",
    "geometry/closest",
    "geometry/features",
    "geometry/crossing"
);

impl Kernel {
    /// Its variant's name and values as words, such as `Walk Spheres`. A switch is named if it is on.
    pub fn name(self) -> String {
        let debug = format!("{self:?}");
        let items = debug.split(['(', ')', '{', '}', ',']).map(str::trim).filter(|item| !item.is_empty());
        let words = items.filter_map(|item| match item.split_once(": ") {
            Some((_, "false")) => None,
            Some((switch, "true")) => Some(switch),
            Some((_, value)) => Some(value),
            None => Some(item),
        });
        words.collect::<Vec<_>>().join(" ")
    }

    pub fn source(self) -> String {
        let is_wide = matches!(self, Self::Bounds(_) | Self::ScanSum | Self::ScanApply);
        let shared = constants(if is_wide { WIDE_WORKGROUP } else { WORKGROUP });
        shared + &self.switches() + wgsl!("common/types", "common/aabb") + &self.parts().concat()
    }

    fn parts(self) -> Vec<&'static str> {
        let keys = wgsl!("common/members", "common/morton");
        let candidates = wgsl!("common/admits", "compact", "common/candidates");
        match self {
            Self::Bounds(source) => {
                vec![source_part(source), keys, wgsl!("common/radix_tree", "common/group_scan", "bounds")]
            }
            Self::Keys(source) => vec![source_part(source), keys, wgsl!("common/radix_sort", "keys")],
            Self::SortCount => vec![wgsl!("common/radix_sort", "sort_count")],
            Self::SortScan => vec![wgsl!("common/radix_sort", "common/group_scan", "sort_scan")],
            Self::SortScatter => vec![wgsl!("common/radix_sort", "common/group_scan", "sort_scatter")],
            Self::Gather => vec![wgsl!("common/radix_sort", "common/members", "gather")],
            Self::LeavesCut => vec![wgsl!("common/radix_tree", "leaves_cut")],
            Self::LeavesList => vec![wgsl!("common/radix_tree", "leaves_list")],
            Self::Topology => vec![wgsl!("common/radix_tree", "topology")],
            Self::FitLoad(source) => {
                let shape = if source == Source::Vertices { Shape::Spheres } else { Shape::Boxes };
                vec![source_part(source), shape_part(shape), wgsl!("fit_load")]
            }
            Self::FitCheck(shape) => {
                vec![shape_part(shape), wgsl!("common/lazy", "common/leaves", "fit_check")]
            }
            Self::FitLeaves(shape) => {
                vec![shape_part(shape), wgsl!("common/lazy", "common/leaves", "fit_leaves")]
            }
            Self::FitPyramid => vec![wgsl!("common/lazy", "common/blocks", "fit_pyramid")],
            Self::FitBranches => vec![wgsl!("common/lazy", "common/blocks", "fit_branches")],
            Self::Labels => vec![wgsl!("common/tables", "common/spans", "labels")],
            Self::ScanSum => vec![wgsl!("scan_sum")],
            Self::ScanApply => vec![wgsl!("common/group_scan", "scan_apply")],
            Self::Walk { pairing, .. } => {
                vec![
                    pairing_part(pairing),
                    wgsl!("common/tables", "common/spans", "common/worlds", "common/lanes"),
                    wgsl!("compact", "filters", "narrowphase", "walk"),
                ]
            }
            Self::Features { kind, test, .. } => {
                let judge = match test {
                    Test::Adjacent => wgsl!("geometry/adjacent", "judges/adjacent"),
                    Test::Bounds => wgsl!("judges/bounds"),
                    _ if kind.has_box() => wgsl!("geometry/convex", "judges/solids"),
                    _ => wgsl!("judges/simplices"),
                };
                vec![FEATURE_GEOMETRY, candidates, judge, wgsl!("features")]
            }
            Self::Sweep { .. } => vec![FEATURE_GEOMETRY, candidates, wgsl!("geometry/sweep", "sweep")],
            Self::Nearest { .. } => vec![
                FEATURE_GEOMETRY,
                wgsl!(
                    "common/spans",
                    "common/worlds",
                    "geometry/convex",
                    "geometry/cast",
                    "compact",
                    "nearest"
                ),
            ],
            Self::Load => vec![wgsl!("load")],
            Self::Publish => vec![wgsl!("contacts", "publish")],
            Self::Plan => vec![wgsl!("common/lanes", "plan")],
            Self::OrderCount => vec![wgsl!("common/rows", "order_count")],
            Self::OrderRefine => vec![wgsl!("common/rows", "common/buckets", "order_refine")],
            Self::OrderScatter => vec![wgsl!("common/rows", "common/buckets", "order_scatter")],
            Self::OrderRank => vec![wgsl!("common/rows", "common/buckets", "order_rank")],
            Self::Geometry(_) => vec![FEATURE_GEOMETRY, wgsl!("geometry/spheres", "geometry")],
            Self::SolidGeometry => vec![FEATURE_GEOMETRY, wgsl!("geometry/convex", "solid_geometry")],
            Self::Impacts => vec![FEATURE_GEOMETRY, wgsl!("geometry/sweep", "impacts")],
            Self::ImpactGeometry => vec![FEATURE_GEOMETRY, wgsl!("geometry/sweep", "impact_geometry")],
            Self::Sample(kernel) => kernel.parts(),
        }
    }

    /// The constants by which the forms of one shader differ.
    fn switches(self) -> String {
        let kinds = |kinds: &[ContactKind]| kinds.iter().fold(0u32, |bits, &kind| bits | 1 << kind as u32);
        match self {
            Self::Walk { pairing, filtered } => {
                let periodic = pairing == Pairing::PeriodicSpheres;
                let output = if matches!(pairing, Pairing::Candidates(_)) { QUEUE } else { PAIRS };
                format!(
                    "const PERIODIC = {periodic};\nconst FILTERED = {filtered};\nconst OUTPUT = {output}u;\n"
                )
            }
            Self::Features { kind, rings, test } => {
                let (tally, adjacent) = (test == Test::Tally, test == Test::Adjacent);
                format!(
                    "const KINDS = {}u;\nconst RINGS = {rings};\nconst TALLY = {tally};\nconst ADJACENT = {adjacent};\nconst SWEPT = false;\n",
                    kinds(&[kind])
                )
            }
            Self::Bounds(source) | Self::Keys(source) | Self::FitLoad(source) => {
                format!("const SWEPT = {};\n", source == Source::Swept)
            }
            Self::Sweep { kind, rings } => {
                format!("const KINDS = {}u;\nconst RINGS = {rings};\nconst SWEPT = true;\n", kinds(&[kind]))
            }
            Self::Impacts | Self::ImpactGeometry => {
                format!("const KINDS = {}u;\n", kinds(&ContactKind::ALL[..4]))
            }
            Self::Nearest { are_cast } => [
                format!("const ARE_CAST = {are_cast};\nconst KINDS = 0u;\n"),
                format!(
                    "const WANTS_ANY = {}u;\nconst WANTS_ALL = {}u;\n",
                    Wanted::Any as u32,
                    Wanted::All as u32
                ),
                declare!("f32": RAY_SLACK, CONE, EDGE_ON, FRAME_SPAN, TIE_SLACK),
            ]
            .concat(),
            Self::SolidGeometry => {
                format!("const KINDS = {}u;\n", kinds(&[ContactKind::VertexBox, ContactKind::BoxBox]))
            }
            Self::Sample(_) => {
                let kinds = kinds(&ContactKind::ALL[..4]);
                format!("const KINDS = {kinds}u;\nconst RINGS = true;\n{}", sampling::kernels::constants())
            }
            Self::Geometry(described) => {
                let periodic = described == Described::PeriodicSpheres;
                let kinds = kinds(match described {
                    Described::Spheres | Described::PeriodicSpheres => &[ContactKind::VertexVertex],
                    Described::Proximity => &ContactKind::ALL[..4],
                    Described::Crossings => &[ContactKind::EdgeFace],
                });
                format!("const PERIODIC = {periodic};\nconst KINDS = {kinds}u;\n")
            }
            _ => String::new(),
        }
    }
}

fn source_part(source: Source) -> &'static str {
    match source {
        Source::Vertices => wgsl!("common/tables", "sources/vertices"),
        Source::Simplices | Source::Swept => wgsl!("common/tables", "sources/simplices", "sources/padded"),
        Source::Lattice => wgsl!("common/tables", "sources/simplices", "sources/lattice"),
        Source::Solids => wgsl!("common/tables", "sources/solids", "sources/padded"),
        Source::Boxes => wgsl!("common/tables", "sources/boxes"),
    }
}

fn shape_part(shape: Shape) -> &'static str {
    match shape {
        Shape::Spheres => wgsl!("shapes/spheres"),
        Shape::Boxes => wgsl!("shapes/boxes"),
    }
}

fn pairing_part(pairing: Pairing) -> &'static str {
    match pairing {
        Pairing::Spheres | Pairing::PeriodicSpheres => {
            wgsl!("geometry/real", "geometry/spheres", "pairings/spheres")
        }
        Pairing::Candidates(Shape::Spheres) => wgsl!("pairings/sphere_queries", "pairings/boxes"),
        Pairing::Candidates(Shape::Boxes) | Pairing::CallersBoxes => {
            wgsl!("pairings/box_queries", "pairings/boxes")
        }
    }
}

/// The constants that every shader gets.
fn constants(workgroup: u32) -> String {
    let number = |name: &str, value: u32| format!("const {name}: u32 = {value};\n");
    let features = [
        ("VERTEX", FeatureKind::Vertex),
        ("EDGE", FeatureKind::Edge),
        ("FACE", FeatureKind::Face),
        ("BOX", FeatureKind::Box),
    ];
    [
        number("WORKGROUP", workgroup),
        features.map(|(name, kind)| number(name, kind as u32)).concat(),
        ContactKind::ALL.map(|kind| number(&kind.name().to_uppercase().replace('-', "_"), kind as u32)).concat(),
        ImpactStatus::ALL.map(|status| number(&status.name().to_uppercase(), status as u32)).concat(),
        declare!("u32": DISPATCH_WIDTH, DIGITS, DIGIT_BITS, SORT_PASSES, SORT_TILE, SCAN_BLOCK),
        declare!("u32": AXIS_BITS, MAX_SAMPLES, MAX_CROWDED_SAMPLES, MAX_LEAF_SIZE, LEAF_SIZE, PYRAMID_LEVELS),
        declare!("u32": MAX_SETS, MAX_SEARCHED, MAX_WALKS, LEAF_BUDGET, SPLIT_ROUNDS, CANDIDATES_EACH, GROWTH_UNIT, MAX_LANES_EACH),
        declare!("u32": PAIRS, QUEUE, STOPPED, WORK_OVERFLOW, UNFINISHED, QUEUE_OVERFLOW),
        declare!("u32": MAX_FEATURES, FEATURE_BITS, FLAG_BITS, BORDERLINE_FLAG, UNSETTLED, SOLID_ROWS),
        declare!("u32": AS_SPECULATIVE, AS_DISCRETE, IS_FIXED, IS_TURNING),
        declare!("i32": STRETCH_BITS, LATTICE_STEPS, LATTICE_ZERO),
        declare!("f32": RELATIVE_ALLOWANCE, ABSOLUTE_ALLOWANCE, BOX_GROWTH, COINCIDENT),
        declare!("f32": ALLOWANCE, SMALLEST_FRAME, NO_DIRECTION, TINY, ORIENTATION_ALLOWANCE, FLUSHED_DETERMINANT),
        declare!("f32": SWEEP_ALLOWANCE, CLOSENESS, LEAST_ROOM, BLUR, SOLID_ALLOWANCE, NEVER, ANGLE_ALLOWANCE),
        declare!("f32": SMALLEST_SIZE, MAX_SIZE_RATIO, SPOILT_GROWTH, SMALLEST_LATTICE, MAX_COORDINATE),
    ]
    .concat()
}
