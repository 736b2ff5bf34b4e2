// Reads rays or points. Checks them, and writes them as query shapes, in an order that keeps neighbours together.
// That is a counting sort: step 0 bounds a sample of the origins, step 1 counts the keys, and step 2 follows their scan.
// One invocation takes one, or in step 0 all the samples.

#import geometry/aabb
#import geometry/real
#import resident/checks
#import shared/dispatch
#import shared/types

@group(0) @binding(0) var<uniform> params: CastLoadParams;
@group(0) @binding(1) var<storage> words: array<u32>;
@group(0) @binding(2) var<storage, read_write> origins: Aabb;
@group(0) @binding(3) var<storage, read_write> counts: array<atomic<u32>>;
// Each one's key, and the order in which it came to that key.
@group(0) @binding(4) var<storage, read_write> arrivals: array<vec2<u32>>;
@group(0) @binding(5) var<storage, read_write> query_shapes: array<QueryShape>;
@group(0) @binding(6) var<storage, read_write> status: Status;

const SAMPLES = 61u;
const ANYWHERE = Aabb(vec3(-MAX_COORDINATE), vec3(MAX_COORDINATE));
const MAX_FINITE_BITS = 0x7f7fffffu;

const_assert RAY_KEYS == 1u << 18u;

fn three_words(at: u32) -> vec3<u32> {
    return vec3(words[at], words[at + 1u], words[at + 2u]);
}

// One that is bad, or has no mask, meets nothing.
fn query_shape_of(index: u32) -> QueryShape {
    let at = params.first_word + index * params.stride;
    let origin = three_words(at);
    var shape = QueryShape(vec3(0.0), 0.0, vec4(0.0), vec3(0.0), -1.0, 0u, params.world, VERTEX, params.first_query + index);
    var direction = vec3(ONE_BITS, 0u, 0u);
    var reach = bitcast<u32>(params.reach);
    var mask = params.mask;
    if params.is_cast == 1u {
        reach = words[at + 3u];
        direction = three_words(at + 4u);
        mask &= words[at + 7u];
    }
    let sizes = direction & vec3(0x7fffffffu);
    let largest = max(sizes.x, max(sizes.y, sizes.z));
    // A subnormal direction would be zero to some drivers.
    let is_valid = is_within(origin, ANYWHERE) && largest >= 1u << 23u && largest <= MAX_FINITE_BITS
        && (reach <= MAX_FINITE_BITS + 1u || reach == 0x80000000u);
    if mask != 0u && !is_valid {
        report_bad(BAD_QUERY | index);
    } else if mask != 0u {
        shape.origin = bitcast<vec3<f32>>(origin);
        shape.other = shape.origin;
        shape.direction = vec4(bitcast<vec3<f32>>(direction), 0.0);
        if params.is_unit == 0u {
            let scaled = shape.direction.xyz * inverse_octave(bitcast<f32>(min(largest, 0x7e800000u)));
            shape.direction = vec4(normalize(clamp(scaled, vec3(-8.0), vec3(8.0))), 0.0);
        }
        shape.reach = bitcast<f32>(min(reach & 0x7fffffffu, bitcast<u32>(f32(UNLIMITED))));
        shape.mask = mask;
    }
    return shape;
}

// The Morton code of a point of the unit cube, with this many bits on each axis, up to six.
fn cell_code(place: vec3<f32>, bits: u32) -> u32 {
    var cell = min(vec3<u32>(saturate(place) * f32(1u << bits)), vec3((1u << bits) - 1u));
    cell = (cell | (cell << vec3(8u))) & vec3(0xf00fu);
    cell = (cell | (cell << vec3(4u))) & vec3(0xc30c3u);
    cell = (cell | (cell << vec3(2u))) & vec3(0x9249u);
    return dot(cell, vec3(4u, 2u, 1u));
}

// A ray's has the direction's code put in before the origin's last level.
fn key_of(shape: QueryShape) -> u32 {
    let place = clamp(shape.origin - origins.lo, vec3(0.0), origins.hi - origins.lo) / max(extent(origins.hi - origins.lo), SMALLEST_FRAME);
    if params.is_cast == 0u {
        return cell_code(place, 6u);
    }
    let origin = cell_code(place, 3u);
    let direction = cell_code(0.5 + 0.5 * shape.direction.xyz / max(extent(shape.direction.xyz), 0.5), 3u);
    return ((origin >> 3u) << 12u) | ((direction >> 3u) << 6u) | ((origin & 7u) << 3u) | (direction & 7u);
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let index = invocation_index(group, lane);
    if params.step == 0u {
        var sampled = Aabb(ANYWHERE.hi, ANYWHERE.lo);
        for (var place = select(params.count, 0u, index == 0u); place < params.count; place += params.count / SAMPLES + 1u) {
            let origin = three_words(params.first_word + place * params.stride);
            if is_within(origin, ANYWHERE) {
                sampled = join(sampled, Aabb(bitcast<vec3<f32>>(origin), bitcast<vec3<f32>>(origin)));
            }
        }
        if index == 0u {
            origins = Aabb(sampled.lo, max(sampled.lo, sampled.hi));
        }
    } else if index < params.count {
        let shape = query_shape_of(index);
        if params.step == 1u {
            let key = key_of(shape);
            arrivals[index] = vec2(key, atomicAdd(&counts[key], 1u));
        } else if params.is_sorted == 1u {
            query_shapes[atomicLoad(&counts[arrivals[index].x]) + arrivals[index].y] = shape;
        } else {
            query_shapes[index] = shape;
        }
    }
}
