// 60-bit Morton codes, computed from the bits of the positions with integers alone, so that all devices agree.
// The importing kernel declares `breakpoints`.

#import bvh/batch
#import bvh/primitives/{primitives}
#import geometry/aabb
#import shared/tables
#import shared/types

// The exponent field of an `ordered` float; subnormals share that of the least normal number.
fn exponent(value: vec3<i32>) -> vec3<i32> {
    return max(abs(value) >> vec3(23u), vec3(1));
}

// An `ordered` float in whole cells, modulo 2^32: differences are right however far from zero.
fn fixed_point(value: vec3<i32>, cell: vec3<i32>) -> vec3<u32> {
    let mantissa = vec3<u32>(abs(value) - ((exponent(value) - 1) << vec3(23u)));
    let shift = exponent(value) - cell;
    let distance = vec3<u32>(abs(shift));
    let shifted = select(mantissa << distance, mantissa >> distance, shift < vec3(0));
    let size = select(shifted, vec3(0u), distance > vec3(31u));
    return select(size, vec3(0u) - size, value < vec3(0));
}

fn breakpoint_at(rank: u32) -> u32 {
    return bvh.first_breakpoint + rank;
}

fn cell_of(grid: Grid, position: vec3<f32>) -> vec3<u32> {
    let clamped = clamp(ordered(position), grid.lo, grid.hi);
    var cell = vec3(grid.cell);
    var offset = vec3(0u) - fixed_point(grid.lo, cell);
    if grid.breakpoints > 0u {
        var rank = vec3(breakpoint_at(0u));
        for (var stride = grid.breakpoints / 2u; stride > 0u; stride /= 2u) {
            let next = rank + stride;
            rank = select(rank, next, vec3(breakpoints[next.x].at.x, breakpoints[next.y].at.y, breakpoints[next.z].at.z) <= clamped);
        }
        cell = vec3(breakpoints[rank.x].cell.x, breakpoints[rank.y].cell.y, breakpoints[rank.z].cell.z);
        offset = vec3(breakpoints[rank.x].offset.x, breakpoints[rank.y].offset.y, breakpoints[rank.z].offset.z);
    }
    return min(fixed_point(clamped, cell) + offset, vec3((1u << AXIS_BITS) - 1u));
}

// Interleaves ten bits of each axis, x highest.
fn interleave(cell: vec3<u32>) -> u32 {
    var bits = (cell | (cell << vec3(16u))) & vec3(0x030000ffu);
    bits = (bits | (bits << vec3(8u))) & vec3(0x0300f00fu);
    bits = (bits | (bits << vec3(4u))) & vec3(0x030c30c3u);
    bits = (bits | (bits << vec3(2u))) & vec3(0x09249249u);
    return (bits.x << 2u) | (bits.y << 1u) | bits.z;
}

// A primitive's world and then the Morton code of its centre's cell, in the leading `grid.key_bits` bits.
fn morton_key(grid: Grid, id: u32) -> U64 {
    let corners = primitive_corners(id);
    let cell = (cell_of(grid, corners.lo) + cell_of(grid, corners.hi)) >> vec3(1u);
    let coarse = interleave(cell >> vec3(10u));
    let fine = interleave(cell & vec3(1023u));
    var key = U64(fine << 4u, (coarse << 2u) | (fine >> 28u));
    if grid.world_bits > 0u {
        let above = U64(key.y, label_of(bvh.feature, id).world);
        key = (key >> U64(grid.world_bits)) | (above << U64(32u - grid.world_bits));
    }
    let kept = U64(max(grid.key_bits, 32u) - 32u, min(grid.key_bits, 32u));
    return key & select(U64(0xffffffffu) << (U64(32u) - kept), U64(0u), kept == U64(0u));
}

const_assert AXIS_BITS == 20u;
