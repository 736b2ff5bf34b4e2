// Reads where the vertices' points are. Writes a probe for each, which finds the way out unless the point is outside.
// One invocation takes one point.

#import cast/hits
#import shared/dispatch
#import shared/types
#import winding/types

@group(0) @binding(0) var<uniform> params: WindingParams;
@group(0) @binding(1) var<uniform> plan: Plan;
@group(0) @binding(2) var<storage> points: array<WindingPoint>;
@group(0) @binding(3) var<storage> states: array<WindingState>;
@group(0) @binding(4) var<storage, read_write> probes: array<QueryShape>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let index = invocation_index(group, lane);
    if index < min(plan.pair_count, params.count) {
        let point = points[index];
        let location = states[index].progress & 3u;
        let reach = select(UNLIMITED, -1.0, location == OUTSIDE);
        let query = index | select(UNDECIDED, 0u, location == INSIDE);
        probes[index] = QueryShape(point.position, 0.0, vec4(0.0), point.position, reach, ~0u, point.solid >> 2u, VERTEX, query);
    }
}
