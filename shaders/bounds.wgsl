// Reads a sample of the elements. Writes the tree's grid, fitted with outliers left aside.
// One workgroup sorts the samples by each axis, and then by key.

@group(0) @binding(0) var<uniform> params: BuildParams;
@group(0) @binding(1) var<storage> elements: array<Element>;
@group(0) @binding(2) var<storage, read_write> forest: Forest;

// The octave of a span of zero: below that of any two distinct floats.
const NO_SPAN = -64;

// Three coordinates, or a key in two words. Signed order keeps keys with a shared prefix together too.
var<workgroup> samples: array<array<i32, 3>, MAX_SAMPLES>;
var<workgroup> most_shared: atomic<u32>;

fn sample_at(place: u32) -> vec3<i32> {
    return vec3(samples[place][0], samples[place][1], samples[place][2]);
}

fn set_sample(place: u32, value: vec3<i32>) {
    samples[place] = array(value.x, value.y, value.z);
}

fn sampled_corners(sample: u32) -> Aabb {
    var bits = (sample + 1u) * 0x9e3779b9u;
    bits = (bits ^ (bits >> 16u)) * 0x85ebca6bu;
    bits = (bits ^ (bits >> 13u)) * 0xc2b2ae35u;
    return element_corners(elements[params.element_base + (bits ^ (bits >> 16u)) % params.count]);
}

// A bitonic sort: of each component by itself, or of the keys in `x` and `y`.
fn sort_samples(lane: u32, as_keys: bool) {
    for (var run = 2u; run <= params.samples; run *= 2u) {
        for (var stride = run / 2u; stride > 0u; stride /= 2u) {
            workgroupBarrier();
            for (var pair = lane; pair < params.samples / 2u; pair += WORKGROUP) {
                let first = 2u * pair - (pair & (stride - 1u));
                let a = sample_at(first);
                let b = sample_at(first + stride);
                let key_above = a.y > b.y || (a.y == b.y && a.x > b.x);
                let above = select(a > b, vec3(key_above), as_keys);
                let swap = above == vec3((first & run) == 0u);
                set_sample(first, select(a, b, swap));
                set_sample(first + stride, select(b, a, swap));
            }
        }
    }
    workgroupBarrier();
}

// The least cell size that exceeds the samples' span, with `trim` left off each end of each axis.
fn span_octave(trim: u32) -> i32 {
    let lo = sample_at(trim);
    let hi = sample_at(params.samples - 1u - trim);
    // 24 bits of mantissa and 6 more leave room for the sign.
    let cell = max(exponent(lo), exponent(hi)) - 6;
    let span = fixed_point(hi, cell) - fixed_point(lo, cell);
    let octave = select(cell + 32 - vec3<i32>(countLeadingZeros(span)), vec3(NO_SPAN), span == vec3(0u));
    return max(max(octave.x, octave.y), octave.z);
}

fn fit_grid() -> Grid {
    let core = span_octave(params.samples / 8u);
    var trim = 1u;
    while core != NO_SPAN && span_octave(trim) > core + OUTLIER_OCTAVES {
        trim *= 2u;
    }
    return Grid(sample_at(trim), span_octave(trim) - i32(AXIS_BITS), sample_at(params.samples - 1u - trim), 64u);
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(local_invocation_index) lane: u32) {
    for (var sample = lane; sample < params.samples; sample += WORKGROUP) {
        let corners = sampled_corners(sample);
        set_sample(sample, select(ordered(corners.lo), ordered(corners.hi), sample % 2u == 1u));
    }
    sort_samples(lane, false);
    var grid = fit_grid();
    workgroupBarrier();

    // Bits that tell all samples apart leave about one element to a cell in the whole scene.
    for (var sample = lane; sample < params.samples; sample += WORKGROUP) {
        let key = morton_key(grid, sampled_corners(sample));
        set_sample(sample, bitcast<vec3<i32>>(vec3(key, 0u)));
    }
    sort_samples(lane, true);
    for (var sample = lane + 1u; sample < params.samples; sample += WORKGROUP) {
        let bits = shared_bits(bitcast<PlacedKey>(sample_at(sample - 1u)), bitcast<PlacedKey>(sample_at(sample)));
        atomicMax(&most_shared, select(0u, bits, bits < 64u));
    }
    workgroupBarrier();

    if lane == 0u {
        let bits = atomicLoad(&most_shared) + 1u + params.unsampled_bits;
        grid.key_bits = min(div_ceil(bits, DIGIT_BITS) * DIGIT_BITS, 64u);
        forest[params.tree] = Tree(grid, params.element_base, params.node_base, 0u, 0u);
    }
}
