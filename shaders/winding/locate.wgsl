// Reads points, and the BVH of solid meshes' triangles. Writes whether each point is inside its mesh.
// One invocation takes one point. Once its budget is spent it leaves its state, for the next dispatch to go on from.

#import geometry/features
#import shared/compact
#import shared/dispatch
#import shared/tables
#import shared/types
#import winding/crossings
#import winding/far_field
#import winding/types

const KINDS = 0u;
// With those of one more leaf, eight invocations stay within what lavapipe 22 allows.
const STEP_BUDGET = 4096u;

@group(0) @binding(0) var<uniform> params: WindingParams;
@group(0) @binding(1) var<uniform> bvhs: BvhSet;
@group(0) @binding(2) var<storage> nodes: array<Node>;
@group(0) @binding(3) var<storage> ids: array<u32>;
@group(0) @binding(4) var<storage> vertices: array<Sphere>;
@group(0) @binding(5) var<storage> tables: array<u32>;
@group(0) @binding(6) var<storage> clusters: array<Cluster>;
@group(0) @binding(7) var<storage> points: array<WindingPoint>;
@group(0) @binding(8) var<storage, read_write> status: Status;
@group(0) @binding(9) var<storage, read_write> states: array<WindingState>;

var<private> steps: u32;

fn frame_around(point: vec3<f32>, face: u32) -> LocalFrame {
    let corners = vertices_of(FACE, face);
    return frame_of(Pair(point, point, vertices[corners.x].xyz, vertices[corners.y].xyz, vertices[corners.z].xyz, 0.0), 0.0);
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let index = params.first + invocation_index(group, lane);
    if index < params.count && bvhs[params.bvh.base.bvh].leaf_count > 0u {
        let point = points[index];
        var state = states[index];
        var places = vec2(0u, params.triangles);
        if params.at.world_bits > 0u {
            let at = params.bvh.world_starts + (point.solid >> 2u);
            places = vec2(tables[at], tables[at + 1u]);
        }
        // A mesh with no triangles here is in the other BVH.
        if (state.progress & 3u) == 0u && places.x < places.y {
            if (point.solid & 3u) == GENERALIZED {
                sum_clusters(point, places, &state);
            } else {
                count_crossings(point, &state);
            }
            states[index] = state;
            if (state.progress & 3u) == 0u {
                atomicAdd(&status.work[0], 1u);
            }
        }
    }
    report_work(lane, steps);
}
