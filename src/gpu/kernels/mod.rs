//! The registry of kernels: each one's shader file, and the variants in which it is compiled.

pub(crate) mod constants;
mod shader;
#[cfg(test)]
mod tests;
mod variants;

pub(crate) use variants::{Described, Pairing, Primitives, Retest, Space, Starts, Test};

use crate::job::Shape;
use crate::types::ContactKind;
use constants::{WIDE_WORKGROUP, WORKGROUP};
use shader::Shader;

/// Runs `$body` for every combination of the fields' values.
#[cfg(test)]
macro_rules! for_each_variant {
    ([] $body:expr) => { $body };
    ([$field:ident: $type:ty, $($rest:tt)*] $body:expr) => {
        for &$field in <$type as variants::Variant>::ALL {
            for_each_variant!([$($rest)*] $body)
        }
    };
}

/// Each line is `Name { fields } if condition => "file", workgroup size;`, of which only the name and the
/// file are required. The condition says which combinations of the fields exist.
macro_rules! kernels {
    ($($name:ident $({ $($field:ident: $type:ty),* })? $(if $exists:expr)? => $file:literal $(, $size:expr)?;)*) => {
        /// A shader whose entry point is `main`, and whose bindings are numbered from 0 without gaps.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Kernel {
            $($name $({ $($field: $type),* })?),*
        }

        impl Kernel {
            /// What naga, Tint and FXC are given to check.
            #[cfg(test)]
            fn all() -> Vec<Self> {
                let mut all = Vec::new();
                $(for_each_variant!(
                    [$($($field: $type,)*)?]
                    all.extend(Some(Self::$name $({ $($field),* })?)$(.filter(|_| $exists))?)
                );)*
                all
            }

            fn shader(self) -> Shader {
                match self {
                    $(Self::$name $({ $($field),* })? => {
                        Shader::new($file, [$($size,)? WORKGROUP][0])$($(.with(stringify!($field), $field))*)?
                    })*
                }
            }
        }
    };
}

kernels! {
    Parts => "shared/parts";
    ScanSum => "shared/scan_sum", WIDE_WORKGROUP;
    ScanApply => "shared/scan_apply", WIDE_WORKGROUP;

    Bounds { primitives: Primitives } => "bvh/bounds", WIDE_WORKGROUP;
    Keys { primitives: Primitives } => "bvh/keys";
    SortCount => "bvh/sort_count", WIDE_WORKGROUP;
    SortScatter => "bvh/sort_scatter", WIDE_WORKGROUP;
    Gather => "bvh/gather";
    LeavesCut => "bvh/leaves_cut";
    LeavesList => "bvh/leaves_list";
    Topology => "bvh/topology";
    FitLoad { primitives: Primitives } => "bvh/fit_load";
    FitCheck { shape: Shape } => "bvh/fit_check";
    FitLeaves { shape: Shape } => "bvh/fit_leaves";
    FitPyramid => "bvh/fit_pyramid";
    FitBranches => "bvh/fit_branches";
    FitReview => "bvh/fit_review";
    Labels => "bvh/labels";

    Traversal { pairing: Pairing, filtered: bool, space: Space, starts: Starts }
        if starts.has(pairing, space) => "broadphase/traversal";
    Plan => "broadphase/plan";

    CacheFit { space: Space } => "broadphase/pair_cache/fit";
    CacheCheck { space: Space } => "broadphase/pair_cache/check";
    CacheEdgeLengths => "broadphase/pair_cache/edge_lengths";
    CacheFastList => "broadphase/pair_cache/fast_list";
    CacheFastSearch { space: Space } => "broadphase/pair_cache/fast_search";
    CacheFastReview => "broadphase/pair_cache/fast_review";
    CacheSkin => "broadphase/pair_cache/skin";
    CacheFallback => "broadphase/pair_cache/fallback";
    CacheSnapshot => "broadphase/pair_cache/snapshot";
    CacheRetest { retest: Retest, described: Described, space: Space }
        if (described != Described::Crossings || retest == Retest::Discrete)
            && (described == Described::Proximity || retest != Retest::Surface)
            && (space == Space::Open || described == Described::Spheres && retest == Retest::Discrete)
        => "broadphase/pair_cache/retest";
    CacheCompact => "broadphase/pair_cache/compact";
    CacheMerge => "broadphase/pair_cache/merge";

    Narrowphase { kind: ContactKind, exclusions: bool, test: Test, space: Space }
        if (test != Test::Adjacent || kind == ContactKind::EdgeFace)
            && (test != Test::Surface || kind.can_slide())
            && (space == Space::Open || space.has(kind) && matches!(test, Test::Exact | Test::Surface))
        => "narrowphase/narrowphase";
    OrderCount => "narrowphase/order_count";
    OrderRefine => "narrowphase/order_refine";
    OrderScatter => "narrowphase/order_scatter";
    OrderRank => "narrowphase/order_rank";
    Geometry { described: Described, space: Space }
        if space == Space::Open || described != Described::Crossings => "narrowphase/geometry";
    ObbGeometry { space: Space } => "narrowphase/obb_geometry";
    Shifts => "narrowphase/shifts";

    Load => "resident/load";
    Publish => "resident/publish";
    ByVertexList => "resident/by_vertex_list";
    ByVertexWrite => "resident/by_vertex_write";
    Renumber => "history/renumber";
    Previous { surface: bool } => "history/previous";

    Sweep { kind: ContactKind, exclusions: bool, space: Space }
        if ContactKind::SIMPLEX_PAIRS.contains(&kind) && space.has(kind) => "ccd/sweep";
    Impacts { space: Space } => "ccd/impacts";
    ImpactGeometry { space: Space } => "ccd/impact_geometry";
    ResidentImpacts { space: Space } if space == Space::Open => "ccd/resident_impacts";

    LimitCandidates { kind: ContactKind, exclusions: bool, space: Space }
        if ContactKind::SIMPLEX_PAIRS.contains(&kind) && space == Space::Open => "limit/candidates";
    LimitPairs => "limit/pairs";
    LimitVertices => "limit/vertices";
    LimitDivide => "limit/divide";
    DisplacementBounds => "limit/bounds";

    Cast { is_cast: bool, nearest: bool, is_thin: bool } if is_cast && !nearest || !is_cast && !is_thin => "cast/traversal";
    CastLoad => "cast/load";
    CastMerge => "cast/merge";

    WindingClusters => "winding/clusters";
    WindingLocate => "winding/locate";
    SolidPoints => "solids/points";
    SolidProbes => "solids/probes";
    SolidExits => "solids/exits";
    SolidRelease => "solids/release";
    SolidReverse { has_geometry: bool } => "solids/reverse";

    SampleCharge { space: Space } => "sampling/charge";
    SampleLink => "sampling/link";
    SampleCrowding => "sampling/crowding";
    SamplePick => "sampling/pick";
    SampleLeaves => "sampling/leaf_samples";
    SampleDraw => "sampling/draw";
    SampleOffer => "sampling/offer";
    SampleWin => "sampling/win";
    SampleAdmit => "sampling/admit";
    SampleProgress => "sampling/progress";
    SamplePairTests => "sampling/pair_tests";
    SampleProbe => "sampling/probe";
    ResidentLattice => "sampling/resident/lattice";
    ResidentDraw => "sampling/resident/draw";
    ResidentThin { counts: bool, space: Space } if space == Space::Open => "sampling/resident/thin";
    ResidentCut => "sampling/resident/cut";
    ResidentWeigh => "sampling/resident/weigh";
}

impl Kernel {
    /// Its variant's name and values as words, such as `Traversal Spheres`. A switch is named if it is on, and
    /// space if it is periodic.
    pub fn name(self) -> String {
        let debug = format!("{self:?}");
        let items = debug.split(['(', ')', '{', '}', ',']).map(str::trim).filter(|item| !item.is_empty());
        let words = items.filter_map(|item| match item.split_once(": ") {
            Some((_, "false" | "Open" | "All")) => None,
            Some((switch, "true")) => Some(switch),
            Some((_, value)) => Some(value),
            None => Some(item),
        });
        words.collect::<Vec<_>>().join(" ")
    }

    pub fn source(self) -> String {
        self.shader().source()
    }
}
