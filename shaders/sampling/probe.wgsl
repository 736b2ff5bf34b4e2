// Reads the probes' leaf samples. Writes the probes, with what f32 shows of those that the search did not test.
// One invocation draws and tests one.

#import geometry/features
#import sampling/decode
#import sampling/random
#import sampling/tested_pairs
#import sampling/types
#import shared/contact_key
#import shared/dispatch
#import shared/pairs
#import shared/types

const KINDS = SIMPLEX_PAIRS;
const EXCLUSIONS = true;

@group(0) @binding(0) var<uniform> params: SampleParams;
@group(0) @binding(1) var<uniform> sides: Sides;
@group(0) @binding(2) var<storage> leaf_samples: array<LeafSample>;
@group(0) @binding(3) var<storage> leaf_pairs: array<LeafPair>;
@group(0) @binding(4) var<storage> ids: array<u32>;
@group(0) @binding(5) var<storage> tables: array<u32>;
@group(0) @binding(6) var<storage> seen: array<u32>;
@group(0) @binding(7) var<storage> pair_samples: array<PairSample>;
@group(0) @binding(8) var<storage> vertices: array<Sphere>;
@group(0) @binding(9) var<storage, read_write> probes: array<PairSample>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let number = invocation_index(group, lane);
    let leaf_sample = number / params.probes_each;
    if leaf_sample >= params.probe_leaf_samples {
        return;
    }
    var probe: PairSample;
    if leaf_samples[leaf_sample].pairs > 0u {
        probe.key = pair_of_leaf_sample(leaf_sample, random(PROBE, number) % leaf_samples[leaf_sample].pairs);
        if is_new(probe.key) {
            let kind = key_kind(probe.key);
            let verdict = classify(kind, pair_of(corners_of(kind, probe.key)), params.margin);
            probe.state = u32(verdict.possible) * POSSIBLE + u32(verdict.certain) * CERTAIN;
        }
    }
    probes[number] = probe;
}
