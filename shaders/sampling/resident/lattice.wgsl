// Reads a sample of the vertices. Writes a lattice for them, as `src/geometry/lattice.rs` does on the host. It is 16 times as
// wide, for those that the sample misses, and so about as fine as `f32`.
// One workgroup does it all.

#import shared/types

@group(0) @binding(0) var<uniform> params: SearchParams;
@group(0) @binding(1) var<storage> vertices: array<Sphere>;
@group(0) @binding(2) var<storage, read_write> lattice: Lattice;

const SAMPLES = 1024u;
// A vertex so many octaves further out than seven in eight is not worth their resolution.
const FAR_OCTAVES = 10u;
const EXPONENTS = 256u;

var<workgroup> histogram: array<atomic<u32>, EXPONENTS>;
var<workgroup> counted: atomic<u32>;

fn exponent_of(position: vec3<f32>) -> u32 {
    let bits = bitcast<vec3<u32>>(position) & vec3(0x7fffffffu);
    return max(max(bits.x, bits.y), max(bits.z, bitcast<u32>(f32(SMALLEST_LATTICE)))) >> 23u;
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(local_invocation_index) lane: u32) {
    for (var sample = lane; sample < min(SAMPLES, params.query_end); sample += WORKGROUP) {
        let vertex = vertices[select(sample * 0x9e3779b9u % params.query_end, sample, params.query_end <= SAMPLES)];
        // A particle that is switched off has a negative radius.
        if vertex.w >= 0.0 {
            atomicAdd(&histogram[exponent_of(vertex.xyz)], 1u);
            atomicAdd(&counted, 1u);
        }
    }
    workgroupBarrier();
    if lane != 0u {
        return;
    }
    var usual = exponent_of(vec3(0.0));
    var largest = usual;
    var left = atomicLoad(&counted);
    let outliers = left / 8u;
    for (var exponent = usual; exponent < EXPONENTS && left > 0u; exponent++) {
        usual = select(usual, exponent, left > outliers);
        largest = exponent;
        left -= atomicLoad(&histogram[exponent]);
    }
    let exponent = min(largest, usual + FAR_OCTAVES) + 5u;
    lattice.limit = bitcast<f32>(exponent << 23u);
    lattice.scale = f32(LATTICE_STEPS) * bitcast<f32>((254u - exponent) << 23u);
    lattice.padding = i32(min(0.5 * params.margin, 2.0 * lattice.limit) * lattice.scale) + 3;
}
