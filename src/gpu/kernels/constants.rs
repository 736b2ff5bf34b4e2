//! The constants that Rust and WGSL share. Each is defined once, in Rust.

use std::mem::offset_of;

use crate::geometry::aabb::{FLUSH_ERROR_BOUND, MAX_SIZE_RATIO, SMALLEST_SIZE};
use crate::geometry::cast::ray::{CONE, EDGE_ON, RAY_SLACK, TIE_SLACK};
use crate::geometry::cast::shape::FRAME_SPAN;
use crate::geometry::ccd::advancement::{
    HIT_TOLERANCE, MIN_CLEARANCE, MIN_RESIDENT_DISTANCE, NEVER, RESTING_SEPARATION, SWEEP_ERROR_BOUND,
};
use crate::geometry::distance::closest::TINY;
use crate::geometry::distance::features::{DISTANCE_ERROR_BOUND, NO_DIRECTION, SMALLEST_FRAME};
use crate::geometry::distance::fixed_point::{BARYCENTRIC_BITS, FIXED_POINT_BITS, MAX_RATIO, WHOLE};
use crate::geometry::distance::sphere::{
    AABB_GROWTH, ABSOLUTE_ERROR_BOUND, COINCIDENT, IMAGE_ERROR_BOUND, RELATIVE_ERROR_BOUND,
};
use crate::geometry::intersection::adjacent::ANGLE_ERROR_BOUND;
use crate::geometry::intersection::crossing::{FLUSHED_DETERMINANT, ORIENTATION_ERROR_BOUND};
use crate::geometry::lattice::{LATTICE_STEPS, LATTICE_ZERO, SMALLEST_LATTICE};
use crate::geometry::obb::{OBB_ERROR_BOUND, OBB_ROWS};
use crate::geometry::periodic::{FRACTION_BITS, KEPT_INSIDE, Stencil, WRAP_ERROR_BOUND};
use crate::geometry::shared_motion::{Freedom, INLIERS, REQUIRED_GAIN};
use crate::gpu::broadphase::pair_cache::fast::{ALL_FAST_COST, FAST_SEARCH_COST, MAX_FAST};
use crate::gpu::layout::{
    BAD_QUERY, GROWTH_UNIT, MAX_BATCH_BVHS, MAX_CAST_TARGETS, MAX_TRAVERSALS, PAIRS, QUEUE, QUEUE_OVERFLOW,
    SPLIT_ROUNDS, STOPPED, UNFINISHED, WORK_OVERFLOW,
};
use crate::gpu::runtime::predicates::{IF_FAST, IF_NARROW, IF_STALE, IF_WIDE, PREDICATE_SLOTS};
use crate::job::bvh::{AXIS_BITS, DIGIT_BITS, MAX_CROWDED_SAMPLES, MAX_LEAF_SIZE, MAX_SAMPLES, STRETCH_BITS};
use crate::job::cast::{HitMode, UNLIMITED};
use crate::job::ccd::{AS_DISCRETE, AS_SPECULATIVE, IS_FIXED, IS_ROTATING};
use crate::job::limit::{
    BACK_OFF, BOUND_SHARE, FLUSHED_GAP, GAP_TOLERANCE, MIN_FRACTION, SHARE_BITS, SLOWDOWNS,
};
use crate::job::pair_cache::FILL_COST;
use crate::job::pair_cache::allowance::{ALLOWANCE_SAFETY, GRAZE, MIN_ALLOWANCE, RESIDUAL_ERROR_BOUND};
use crate::job::pair_cache::skin::{
    MAX_PAUSE, MAX_SKIN, MIN_SKIN, MIN_STEPS, QUERIES_TO_PAY, RETESTS_PER_SEARCH, STEPS_TO_SEE,
};
use crate::job::sampling::pairs::{
    ALL_STEPS, BID_ROUND_SHIFT, BID_STEP_BITS, CERTAIN, CORNER_SHIFT, CROWDING_STEPS, EVEN_SHARES, FURTHEST,
    HOT_TRIES, LEAF_SAMPLE_STEPS, MAX_CROWDING, MAX_PAIR_WEIGHT, MAX_TARGET_LEAVES, NARROW, NEAR, PICK,
    PILE_LEAVES, PILE_RUN, POSSIBLE, PROBE, RECENT, ROUND, STEPS_EACH, THIN, THINNED_TOGETHER,
};
use crate::job::winding::{
    CLUSTER_BITS, FIRST_TOLERANCE, FillRule, Location, MAX_CLUSTER_ANGLE, TOLERANCE_FACTOR,
};
use crate::job::{BY_LAYERS, BY_LISTS, BodyLabel, MAX_SETS, MAX_VERTEX_EDGES, NO_FEATURE, NORMAL_STEPS};
use crate::types::{
    BORDERLINE_FLAG, ContactKind, DUPLICATE_FLAG, FEATURE_BITS, FLAG_BITS, FeatureKind, ImpactStatus,
    MAX_COORDINATE, MAX_FEATURES, UNSAVED_FLAG, UNSETTLED,
};

pub(crate) const WORKGROUP: u32 = 64;
/// For the kernels that run as few workgroups.
pub(crate) const WIDE_WORKGROUP: u32 = 256;
/// A dispatch of more than 65,535 workgroups in one dimension fails, silently if it is indirect.
pub(crate) const DISPATCH_WIDTH: u32 = 1 << 12;
pub(crate) const DIGITS: u32 = 1 << DIGIT_BITS;
pub(crate) const SORT_PASSES: u32 = u64::BITS / DIGIT_BITS;
pub(crate) const MIN_SORT_TILE: u32 = 8 * WIDE_WORKGROUP;
/// About so many fill any card. Beyond that the tiles grow, since each adds up counts of the others.
pub(crate) const MAX_SORT_TILES: u32 = 1024;
/// The tiles whose histograms are also summed.
pub(crate) const SORT_BLOCK: u32 = 32;
pub(crate) const SCAN_BLOCK: u32 = 32 * WIDE_WORKGROUP;
pub(crate) const PYRAMID_LEVELS: u32 = WORKGROUP.ilog2() + 1;
/// The primitives that an invocation of the traversal keeps in registers.
pub(crate) const LEAF_SIZE: usize = 8;
/// The most leaves that one traversal tests. With this, all its loops together run under 30,000 times for any
/// 8 invocations; lavapipe 22 silently ends them at 65,535.
pub(crate) const LEAF_BUDGET: u32 = 256;
/// The most invocations that share one leaf's traversal.
pub(crate) const MAX_LANES_EACH: u32 = 8;
/// How many candidates one invocation of the narrowphase takes.
pub(crate) const CANDIDATES_EACH: u32 = 16;
/// The steps of conservative advancement that every candidate of a sweep gets. They settle most.
pub(crate) const FIRST_STEPS: u32 = 4;
/// How many keys the device sorts rays and points by.
pub(crate) const RAY_KEYS: u32 = 1 << 18;
/// On a key until it has its geometry: the contact leads out of a solid mesh. No limit has such keys.
const REVERSED_FLAG: u32 = UNSAVED_FLAG;
/// A resident sampler sorts the hashes of pairs into so many bins, each about a sixteenth as wide as its hashes are large.
pub(crate) const SAMPLER_BINS: u32 = 16 * 29;
/// The most sweeps in which a limit on the device freezes and thaws.
pub(crate) const LIMIT_ROUNDS: u32 = 256;

/// Declares Rust constants in WGSL, under the same names.
macro_rules! declare {
    ($kind:literal: $($name:ident),*) => {
        [$(format!("const {}: {} = {:?};\n", stringify!($name), $kind, $name)),*].concat()
    };
}

/// A bit for each kind.
pub(super) fn kind_bits(kinds: &[ContactKind]) -> u32 {
    kinds.iter().fold(0, |bits, &kind| bits | 1 << kind as u32)
}

/// What every shader starts with.
pub(super) fn declarations() -> String {
    let number = |name: &str, value: u32| format!("const {name}: u32 = {value};\n");
    let features = [
        ("VERTEX", FeatureKind::Vertex),
        ("EDGE", FeatureKind::Edge),
        ("FACE", FeatureKind::Face),
        ("BOX", FeatureKind::Box),
    ];
    // Stencils lie in the tables, so kernels read their fields by these offsets.
    let stencil = [
        ("CELL_ENDS", offset_of!(Stencil, cell.ends)),
        ("CELL_STARTS", offset_of!(Stencil, cell.starts)),
        ("CELL_ORIGIN", offset_of!(Stencil, cell.origin)),
        ("CELL_INVERSE", offset_of!(Stencil, cell.inverse)),
        ("CELL_INVERSE_SCALE", offset_of!(Stencil, cell.inverse_scale)),
        ("CELL_EXPONENTS", offset_of!(Stencil, cell.exponents)),
        ("CELL_FACTORS", offset_of!(Stencil, cell.factors)),
        ("STENCIL_RANGE", offset_of!(Stencil, range)),
        ("STENCIL_LOWER", offset_of!(Stencil, lower)),
        ("STENCIL_UPPER", offset_of!(Stencil, upper)),
        ("STENCIL_MAY_WRAP", offset_of!(Stencil, may_wrap)),
        ("STENCIL_NUMBERS_IMAGES", offset_of!(Stencil, numbers_images)),
        ("STENCIL_WORDS", size_of::<Stencil>()),
    ];
    [
        features.map(|(name, kind)| number(name, kind as u32)).concat(),
        ContactKind::ALL.map(|kind| number(&kind.name().to_uppercase().replace('-', "_"), kind as u32)).concat(),
        ImpactStatus::ALL.map(|status| number(&status.name().to_uppercase(), status as u32)).concat(),
        number("SIMPLEX_PAIRS", kind_bits(&ContactKind::SIMPLEX_PAIRS)),
        number("NO_BODY", BodyLabel::NO_BODY),
        declare!("u32": BY_LISTS, BY_LAYERS),
        number("ANY_HIT", HitMode::Any as u32),
        number("ALL_HITS", HitMode::All as u32),
        declare!("u32": DISPATCH_WIDTH, DIGITS, DIGIT_BITS, SORT_PASSES, SORT_BLOCK, SCAN_BLOCK),
        declare!("u32": AXIS_BITS, MAX_SAMPLES, MAX_CROWDED_SAMPLES, MAX_LEAF_SIZE, LEAF_SIZE, PYRAMID_LEVELS),
        declare!("u32": MAX_SETS, MAX_BATCH_BVHS, MAX_CAST_TARGETS, MAX_TRAVERSALS, LEAF_BUDGET, SPLIT_ROUNDS),
        declare!("u32": CANDIDATES_EACH, FIRST_STEPS, GROWTH_UNIT, MAX_LANES_EACH),
        declare!("u32": PAIRS, QUEUE, STOPPED, WORK_OVERFLOW, UNFINISHED, QUEUE_OVERFLOW),
        declare!("u32": MAX_FEATURES, FEATURE_BITS, FLAG_BITS, BORDERLINE_FLAG, DUPLICATE_FLAG, UNSETTLED, OBB_ROWS),
        declare!("u32": AS_SPECULATIVE, AS_DISCRETE, IS_FIXED, IS_ROTATING),
        declare!("i32": STRETCH_BITS, LATTICE_STEPS, LATTICE_ZERO),
        declare!("f32": RELATIVE_ERROR_BOUND, ABSOLUTE_ERROR_BOUND, AABB_GROWTH, COINCIDENT, FLUSH_ERROR_BOUND),
        declare!("f32": DISTANCE_ERROR_BOUND, SMALLEST_FRAME, NO_DIRECTION, TINY),
        declare!("f32": ORIENTATION_ERROR_BOUND, FLUSHED_DETERMINANT, OBB_ERROR_BOUND, ANGLE_ERROR_BOUND),
        declare!("f32": SWEEP_ERROR_BOUND, HIT_TOLERANCE, MIN_CLEARANCE, RESTING_SEPARATION, NEVER),
        declare!("f32": SMALLEST_SIZE, MAX_SIZE_RATIO, SMALLEST_LATTICE),
        declare!("f32": RAY_SLACK, CONE, EDGE_ON, FRAME_SPAN, TIE_SLACK, UNLIMITED, MAX_COORDINATE),
        declare!("u32": RAY_KEYS, BAD_QUERY),
        // Limited motion.
        number("ONE_BITS", 1f32.to_bits()),
        declare!("u32": LIMIT_ROUNDS, SLOWDOWNS, SHARE_BITS, UNSAVED_FLAG),
        declare!("f32": MIN_RESIDENT_DISTANCE, BACK_OFF, MIN_FRACTION, BOUND_SHARE, GAP_TOLERANCE, FLUSHED_GAP),
        // Inside tests.
        number("EVEN_ODD", FillRule::EvenOdd as u32),
        number("GENERALIZED", FillRule::Generalized as u32),
        number("OUTSIDE", Location::Outside as u32),
        number("INSIDE", Location::Inside as u32),
        number("BORDERLINE", Location::Borderline as u32),
        declare!("u32": CLUSTER_BITS, REVERSED_FLAG),
        declare!("f32": MAX_CLUSTER_ANGLE, FIRST_TOLERANCE, TOLERANCE_FACTOR),
        // Surface contacts.
        declare!("f32": NORMAL_STEPS),
        // Periodic cells.
        stencil.map(|(name, bytes)| number(name, (bytes / size_of::<u32>()) as u32)).concat(),
        declare!("u32": FRACTION_BITS),
        declare!("i32": KEPT_INSIDE),
        declare!("f32": WRAP_ERROR_BOUND, IMAGE_ERROR_BOUND),
        // The pair cache.
        number("NO_FREEDOM", Freedom::None as u32),
        number("RIGID", Freedom::Rigid as u32),
        declare!("u32": IF_FAST, IF_STALE, IF_WIDE, IF_NARROW, PREDICATE_SLOTS, MAX_FAST),
        declare!("u32": STEPS_TO_SEE, MAX_PAUSE, QUERIES_TO_PAY),
        declare!("f32": RESIDUAL_ERROR_BOUND, ALLOWANCE_SAFETY, MIN_ALLOWANCE, GRAZE, INLIERS, REQUIRED_GAIN),
        declare!("f32": FILL_COST, FAST_SEARCH_COST, ALL_FAST_COST, RETESTS_PER_SEARCH, MIN_SKIN, MAX_SKIN, MIN_STEPS),
        // Sampling.
        declare!("u32": MAX_TARGET_LEAVES, LEAF_SAMPLE_STEPS, HOT_TRIES, THINNED_TOGETHER),
        declare!("u32": BID_STEP_BITS, BID_ROUND_SHIFT, MAX_PAIR_WEIGHT),
        declare!("u32": MAX_CROWDING, CROWDING_STEPS, EVEN_SHARES, PICK, THIN, NARROW, PROBE, ROUND),
        declare!("u32": SAMPLER_BINS, STEPS_EACH, ALL_STEPS, CORNER_SHIFT, NEAR, POSSIBLE, CERTAIN, RECENT),
        declare!("u32": PILE_LEAVES, PILE_RUN, NO_FEATURE, MAX_VERTEX_EDGES, BARYCENTRIC_BITS, FIXED_POINT_BITS),
        declare!("i32": WHOLE, MAX_RATIO),
        declare!("f32": FURTHEST),
    ]
    .concat()
}
