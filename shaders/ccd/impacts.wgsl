// Reads the pairs and the vertices' motion. Writes each pair's time of impact, by conservative advancement.
// One invocation takes one pair.

#import ccd/paths
#import geometry/advancement
#import shared/contact_key
#import shared/dispatch
#import shared/types

const KINDS = SIMPLEX_PAIRS;

@group(0) @binding(0) var<uniform> params: SearchParams;
@group(0) @binding(1) var<uniform> plan: Plan;
@group(0) @binding(2) var<storage> pairs: array<U64>;
@group(0) @binding(3) var<storage> vertices: array<Sphere>;
@group(0) @binding(4) var<storage> tables: array<u32>;
@group(0) @binding(5) var<storage, read_write> impacts: array<Impact>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let index = params.first + invocation_index(group, lane);
    if index >= plan.pair_count {
        return;
    }
    let key = pairs[index];
    let advancement = classify_motion(key_kind(key), path_of(key), true, 1.0, params.sweep_steps);
    if advancement.is_touching {
        let flags = select(UNSETTLED, 0u, advancement.is_clear | advancement.is_hit);
        impacts[index] = Impact(0.0, select(advancement.time, 1.0, advancement.is_clear), TOUCHING | flags);
    } else if advancement.is_speculative && !advancement.is_clear {
        impacts[index] = Impact(advancement.time, advancement.time, SPECULATIVE);
    } else {
        // This kernel may round otherwise than the one that kept the pair, and find it clear.
        impacts[index] = Impact(advancement.time, advancement.time, select(UNRESOLVED | UNSETTLED, HIT, advancement.is_hit));
    }
}
