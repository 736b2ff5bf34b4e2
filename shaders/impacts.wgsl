// Reads the pairs and the vertices' motion. Writes each pair's impact.
// One invocation takes one pair.

@group(0) @binding(0) var<uniform> params: SearchParams;
@group(0) @binding(1) var<uniform> plan: Plan;
@group(0) @binding(2) var<storage> pairs: array<Wide>;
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
    let approach = judge_path(key_kind(key), path_of(corners_of(key_kind(key), key)), true, 1.0, params.sweep_steps);
    if approach.is_touching {
        let flags = select(UNSETTLED, 0u, approach.is_clear | approach.is_hit);
        impacts[index] = Impact(0.0, select(approach.time, 1.0, approach.is_clear), TOUCHING | flags);
    } else if approach.is_speculative && !approach.is_clear {
        impacts[index] = Impact(approach.time, approach.time, SPECULATIVE);
    } else {
        // This kernel may round otherwise than the one that kept the pair, and find it clear.
        impacts[index] = Impact(approach.time, approach.time, select(UNRESOLVED | UNSETTLED, HIT, approach.is_hit));
    }
}
