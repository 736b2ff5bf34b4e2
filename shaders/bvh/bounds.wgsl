// Reads a sample of the primitives. Writes the BVH's Morton grid and its breakpoints, fitted with outliers left aside.
// One workgroup takes one BVH, and bitonic-sorts its samples by each axis, and then by key.

#import bvh/batch
#import bvh/morton
#import bvh/primitive_ids
#import bvh/primitives/{primitives}
#import bvh/radix_tree
#import geometry/aabb
#import shared/dispatch
#import shared/group_scan
#import shared/hash
#import shared/types

@group(0) @binding(0) var<uniform> params: BuildParams;
@group(0) @binding(1) var<storage> input: array<Input>;
@group(0) @binding(2) var<storage, read_write> bvhs: BvhSet;
@group(0) @binding(3) var<storage, read_write> breakpoints: array<Breakpoint>;
@group(0) @binding(4) var<storage> tables: array<u32>;

// An octave is a base-2 exponent. That of a span of zero is below that of any two distinct floats.
const NO_SPAN = -64;

// Three coordinates, or a key in two words and its sample's number.
// Signed order keeps keys with a shared prefix together too.
var<workgroup> samples: array<array<i32, 3>, MAX_SAMPLES>;
var<workgroup> max_shared: atomic<u32>;
// Samples that share a cell with the one before, and the least octave between them, negated.
var<workgroup> crowded: atomic<u32>;
var<workgroup> closest: atomic<i32>;

fn sample_at(place: u32) -> vec3<i32> {
    return vec3(samples[place][0], samples[place][1], samples[place][2]);
}

fn set_sample(place: u32, value: vec3<i32>) {
    samples[place] = array(value.x, value.y, value.z);
}

fn sampled_id(sample: u32) -> u32 {
    return primitive_id(bvh.first, bvh.listed, scramble((sample + 1u) * 0x9e3779b9u) % bvh.count);
}

fn sampled_corners(sample: u32) -> Aabb {
    return primitive_corners(sampled_id(sample));
}

// A bitonic sort: of each component by itself, or of the keys in `x` and `y`.
fn sort_samples(lane: u32, count: u32, as_keys: bool) {
    for (var run = 2u; run <= count; run *= 2u) {
        for (var stride = run / 2u; stride > 0u; stride /= 2u) {
            workgroupBarrier();
            for (var pair = lane; pair < count / 2u; pair += WORKGROUP) {
                let first = 2u * pair - (pair & (stride - 1u));
                let a = sample_at(first);
                let b = sample_at(first + stride);
                let key_above = a.y > b.y || (a.y == b.y && (a.x > b.x || (a.x == b.x && a.z > b.z)));
                let above = select(a > b, vec3(key_above), as_keys);
                let swap = above == vec3((first & run) == 0u);
                set_sample(first, select(a, b, swap));
                set_sample(first + stride, select(b, a, swap));
            }
        }
    }
    workgroupBarrier();
}

// On each axis, the least cell size that exceeds the span between two points.
fn span_octaves(a: vec3<i32>, b: vec3<i32>) -> vec3<i32> {
    // 24 bits of mantissa and 6 more leave room for the sign.
    let cell = max(exponent(a), exponent(b)) - 6;
    let span = fixed_point(max(a, b), cell) - fixed_point(min(a, b), cell);
    return select(cell + 32 - vec3<i32>(countLeadingZeros(span)), vec3(NO_SPAN), span == vec3(0u));
}

fn widest_octave(a: vec3<i32>, b: vec3<i32>) -> i32 {
    let octaves = span_octaves(a, b);
    return max(max(octaves.x, octaves.y), octaves.z);
}

fn compare_keys(before: vec3<i32>, after: vec3<i32>) {
    let bits = shared_bits(bitcast<PlacedKey>(before), bitcast<PlacedKey>(after));
    if bits < 64u {
        atomicMax(&max_shared, bits);
        return;
    }
    let octave = widest_octave(ordered(sampled_corners(u32(before.z)).lo), ordered(sampled_corners(u32(after.z)).lo));
    if octave != NO_SPAN {
        atomicAdd(&crowded, 1u);
        atomicMax(&closest, -octave);
    }
}

// From a breakpoint to the next, on each axis: the size of the cells, and how many there are.
struct Stretch {
    cell: vec3<i32>,
    cells: vec3<u32>,
}

fn stretch_from(rank: u32, count: u32, finest: i32) -> Stretch {
    let at = breakpoints[breakpoint_at(rank)].at;
    let next = breakpoints[breakpoint_at(min(rank + 1u, count - 1u))].at;
    let cell = max(vec3(finest), span_octaves(at, next) - STRETCH_BITS);
    return Stretch(cell, fixed_point(next, cell) - fixed_point(at, cell));
}

// Numbers the cells of all stretches in turn. Every invocation must call this, and takes a run of them.
fn number_cells(lane: u32, count: u32, finest: i32) {
    let share = div_ceil(count, WORKGROUP);
    let end = min((lane + 1u) * share, count);
    var cells = vec3(0u);
    for (var rank = lane * share; rank < end; rank++) {
        cells += stretch_from(rank, count, finest).cells;
    }
    var start = vec3(group_scan(lane, cells.x).before, group_scan(lane, cells.y).before, group_scan(lane, cells.z).before);
    for (var rank = lane * share; rank < end; rank++) {
        let stretch = stretch_from(rank, count, finest);
        breakpoints[breakpoint_at(rank)].cell = stretch.cell;
        breakpoints[breakpoint_at(rank)].offset = start - fixed_point(breakpoints[breakpoint_at(rank)].at, stretch.cell);
        start += stretch.cells;
    }
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    // Read once and first: after a loop whose length varies by lane, FXC takes a uniform to vary too.
    let count = params.bvhs[group.x].samples;
    bvh = params.bvhs[group.x];
    if lane == 0u {
        atomicStore(&closest, -0x7fffffff);
    }
    for (var sample = lane; sample < count; sample += WORKGROUP) {
        let corners = sampled_corners(sample);
        set_sample(sample, select(ordered(corners.lo), ordered(corners.hi), sample % 2u == 1u));
    }
    sort_samples(lane, count, false);
    for (var rank = lane; rank < count; rank += WORKGROUP) {
        breakpoints[breakpoint_at(rank)].at = sample_at(rank);
    }
    let lo = sample_at(1u);
    let hi = sample_at(count - 2u);
    var grid = Grid(lo, widest_octave(lo, hi) - i32(AXIS_BITS), hi, 64u, 0u, params.at.world_bits);
    storageBarrier();
    workgroupBarrier();

    for (var sample = lane; sample < count; sample += WORKGROUP) {
        let key = morton_key(grid, sampled_id(sample));
        set_sample(sample, bitcast<vec3<i32>>(vec3(key, sample)));
    }
    sort_samples(lane, count, true);
    for (var rank = lane + 1u; rank < count; rank += WORKGROUP) {
        compare_keys(sample_at(rank - 1u), sample_at(rank));
    }
    workgroupBarrier();

    let is_crowded = atomicLoad(&crowded) > MAX_CROWDED_SAMPLES;
    let finest = select(0, -atomicLoad(&closest) - STRETCH_BITS, is_crowded);
    number_cells(lane, select(0u, count, is_crowded), finest);
    if lane == 0u {
        // Bits that tell all samples apart leave about one primitive to a cell in the whole scene.
        let bits = max(atomicLoad(&max_shared), grid.world_bits) + 1u + bvh.unsampled_bits;
        grid.key_bits = min(div_ceil(bits, DIGIT_BITS) * DIGIT_BITS, 64u);
        if is_crowded {
            grid = Grid(breakpoints[breakpoint_at(0u)].at, finest, breakpoints[breakpoint_at(count - 1u)].at, 64u, count, grid.world_bits);
        }
        bvhs[bvh.base.bvh] = BvhHeader(grid, 0u, 0u);
    }
}
