// Reads the pairs, their impacts and the vertices' motion. Writes each pair's geometry at its time of impact.
// One invocation takes one pair.

#import ccd/paths
#import geometry/advancement
#import geometry/features
#import shared/contact_key
#import shared/dispatch
#import shared/types

const KINDS = SIMPLEX_PAIRS;

@group(0) @binding(0) var<uniform> params: SearchParams;
@group(0) @binding(1) var<uniform> plan: Plan;
@group(0) @binding(2) var<storage> pairs: array<U64>;
@group(0) @binding(3) var<storage> vertices: array<Sphere>;
@group(0) @binding(4) var<storage> tables: array<u32>;
@group(0) @binding(5) var<storage, read_write> geometry: array<ContactGeometry>;
@group(0) @binding(6) var<storage> impacts: array<Impact>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let index = invocation_index(group, lane);
    if index >= plan.pair_count {
        return;
    }
    let key = pairs[index];
    let impact = impacts[index];
    let gap_limit = select(params.gap_limit, params.margin, (impact.state & ~UNSETTLED) == TOUCHING);
    let time = select(impact.time, 0.0, impact.state == SPECULATIVE);
    geometry[index] = describe(key_kind(key), pair_at(path_of(key), time), gap_limit);
}
