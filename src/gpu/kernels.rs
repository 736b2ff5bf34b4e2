//! The kernels, and how each one's shader is put together.

use super::layout::{MAX_TREES, SPLIT_ROUNDS, STOPPED, UNFINISHED, WORK_OVERFLOW};
use crate::geometry::sphere::{ABSOLUTE_ALLOWANCE, BOX_GROWTH, COINCIDENT, RELATIVE_ALLOWANCE};
use crate::query::{BORDERLINE_FLAG, FLAG_BITS, MAX_FEATURES, Shape};
use crate::structure::{
    AXIS_BITS, DIGIT_BITS, MAX_CROWDED_SAMPLES, MAX_LEAF_SIZE, MAX_SAMPLES, STRETCH_BITS,
};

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

macro_rules! wgsl {
    ($($file:literal),*) => { &[$(include_str!(concat!("../../shaders/", $file, ".wgsl"))),*] };
}

/// A shader whose entry point is `main`, and whose bindings are numbered from 0 without gaps.
#[derive(Debug)]
pub(super) struct Kernel {
    pub name: &'static str,
    parts: &'static [&'static str],
    workgroup: u32,
    shapes: &'static [Shape],
}

macro_rules! kernels {
    ($($constant:ident: $name:literal, $workgroup:expr, $shapes:expr, [$($part:literal),*];)*) => {
        $(pub(super) static $constant: Kernel =
            Kernel { name: $name, parts: wgsl!($($part,)* $name), workgroup: $workgroup, shapes: $shapes };)*
        pub(super) static ALL: &[&Kernel] = &[$(&$constant),*];
    };
}

const NO_SHAPE: &[Shape] = &[];
const EVERY_SHAPE: &[Shape] = &[Shape::Spheres, Shape::Boxes];

kernels! {
    BOUNDS: "bounds", WIDE_WORKGROUP, EVERY_SHAPE, ["common/morton", "common/radix_tree"];
    KEYS: "keys", WORKGROUP, EVERY_SHAPE, ["common/morton", "common/radix_sort"];
    SORT_COUNT: "sort_count", WORKGROUP, NO_SHAPE, ["common/radix_sort"];
    SORT_SCAN: "sort_scan", WORKGROUP, NO_SHAPE, ["common/radix_sort", "common/group_scan"];
    SORT_SCATTER: "sort_scatter", WORKGROUP, NO_SHAPE, ["common/radix_sort", "common/group_scan"];
    GATHER: "gather", WORKGROUP, EVERY_SHAPE, ["common/radix_sort"];
    LEAVES_CUT: "leaves_cut", WORKGROUP, NO_SHAPE, ["common/radix_tree"];
    LEAVES_LIST: "leaves_list", WORKGROUP, NO_SHAPE, ["common/radix_tree"];
    LEAVES_FILL: "leaves_fill", WORKGROUP, EVERY_SHAPE, ["common/radix_tree"];
    PYRAMID: "pyramid", WORKGROUP, NO_SHAPE, ["common/blocks"];
    TOPOLOGY: "topology", WORKGROUP, NO_SHAPE, ["common/radix_tree", "common/blocks"];
    SCAN_SUM: "scan_sum", WIDE_WORKGROUP, NO_SHAPE, [];
    SCAN_APPLY: "scan_apply", WIDE_WORKGROUP, NO_SHAPE, ["common/group_scan"];
    WALK: "walk", WORKGROUP, EVERY_SHAPE, ["narrowphase", "compact"];
    PLAN: "plan", WORKGROUP, NO_SHAPE, [];
    ORDER_COUNT: "order_count", WORKGROUP, NO_SHAPE, [];
    ORDER_REFINE: "order_refine", WORKGROUP, NO_SHAPE, ["common/buckets"];
    ORDER_SCATTER: "order_scatter", WORKGROUP, NO_SHAPE, ["common/buckets"];
    ORDER_RANK: "order_rank", WORKGROUP, NO_SHAPE, ["common/buckets"];
    GEOMETRY: "geometry", WORKGROUP, &[Shape::Spheres], [];
}

impl Kernel {
    /// Whether a pipeline over `shape` can use this kernel.
    pub fn serves(&self, shape: Shape) -> bool {
        self.shapes.is_empty() || self.shapes.contains(&shape)
    }

    /// Which form of this kernel a pipeline over `shape` uses: `None` if it has only one.
    pub fn variant(&self, shape: Shape) -> Option<Shape> {
        (!self.shapes.is_empty()).then_some(shape)
    }

    pub fn source(&self, shape: Shape) -> String {
        let common: &[&str] = wgsl!("common/types", "common/aabb");
        let shape: &[&str] = match self.variant(shape) {
            Some(Shape::Spheres) => wgsl!("shapes/spheres"),
            Some(Shape::Boxes) => wgsl!("shapes/boxes"),
            None => &[],
        };
        constants(self.workgroup) + &[common, shape, self.parts].concat().join("\n")
    }
}

/// The Rust constants that shaders use, declared in WGSL under the same names.
fn constants(workgroup: u32) -> String {
    macro_rules! declare {
        ($kind:literal: $($name:ident),*) => {
            [$(format!("const {}: {} = {:?};\n", stringify!($name), $kind, $name)),*].concat()
        };
    }
    [
        format!("const WORKGROUP: u32 = {workgroup};\n"),
        declare!("u32": DISPATCH_WIDTH, DIGITS, DIGIT_BITS, SORT_PASSES, SORT_TILE, SCAN_BLOCK),
        declare!("u32": AXIS_BITS, MAX_SAMPLES, MAX_LEAF_SIZE, LEAF_SIZE, PYRAMID_LEVELS, MAX_TREES),
        declare!("u32": LEAF_BUDGET, SPLIT_ROUNDS, STOPPED, WORK_OVERFLOW, UNFINISHED),
        declare!("u32": MAX_FEATURES, FLAG_BITS, BORDERLINE_FLAG, MAX_CROWDED_SAMPLES),
        declare!("i32": STRETCH_BITS),
        declare!("f32": RELATIVE_ALLOWANCE, ABSOLUTE_ALLOWANCE, BOX_GROWTH, COINCIDENT),
    ]
    .concat()
}
