// Counts the triangles of a closed mesh that a ray crosses, in a stackless traversal. It is part of `locate.wgsl`.

#import geometry/features
#import geometry/real
#import shared/compact
#import shared/leaf_span
#import shared/types
#import shared/worlds
#import winding/types

// Any ray gives the same count. These are in line with no edge of a grid, so few points are left undecided.
const FIRST_RAY = vec3(1.0, 0.31372549, 0.54117647);
const SECOND_RAY = vec3(1.0, 0.59215686, 0.22745098);
// In a frame's units. It exceeds the rounding of a sheared coordinate, and of a product's share in an area.
const SHEAR_ERROR_BOUND = 16.0 / 8388608.0;

var<private> ray: vec3<f32>;

fn ray_meets(origin: vec3<f32>, node: Node) -> bool {
    let enter = (node.lo - origin) / ray;
    let leave = (node.hi - origin) / ray;
    return max(max(enter.x, enter.y), max(enter.z, 0.0)) <= min(min(leave.x, leave.y), leave.z) * (1.0 + CONE) + SMALLEST_FRAME;
}

// The sign of the crossing or 0, and 1 if `f32` cannot tell.
fn ray_crossing(frame: LocalFrame) -> vec2<f32> {
    let rows = transpose(mat3x3(frame.b0, frame.b1, frame.b2));
    let x = rows[0];
    // Clamped, so that no compiler multiplies the differences out.
    let y = min(rows[1] - ray.y * x, vec3(FRAME_SPAN));
    let z = min(rows[2] - ray.z * x, vec3(FRAME_SPAN));
    let areas = y.yzx * z.zxy - z.yzx * y.zxy;
    let sizes = abs(y) + abs(z) + SHEAR_ERROR_BOUND;
    let errors = (sizes.yzx + sizes.zxy) * SHEAR_ERROR_BOUND;
    let slack = vec3(SHEAR_ERROR_BOUND);
    let is_beside = all(y > slack) | all(y < -slack) | all(z > slack) | all(z < -slack) | all(x < -slack);
    if is_beside | (any(areas > errors) & any(areas < -errors)) {
        return vec2(0.0);
    }
    let volume = dot(areas, x);
    let is_sure = all(x > slack) || abs(volume) > dot(errors, abs(x)) + dot(abs(areas), slack);
    if !(all(abs(areas) > errors) && is_sure) {
        return vec2(0.0, 1.0);
    }
    return vec2(select(0.0, sign(areas.x), (volume > 0.0) == (areas.x > 0.0)), 0.0);
}

// `state.next` is the node to go on from, once there is one. The retries so far are above the answer's two bits.
fn count_crossings(point: WindingPoint, state: ptr<function, WindingState>) {
    let base = params.bvh.base;
    let retries = state.progress >> 2u;
    ray = select(SECOND_RAY, FIRST_RAY, retries == 0u);
    let leaves = leaves_in_world(base, params.bvh.world_starts, point.solid >> 2u);
    var at = max(state.next, first_node(base, leaves.x, leaves.y));
    // It pauses only after a subtree, where the node tells how far it has come.
    var is_within = false;
    while is_within || (at / 2u < leaves.y && steps < STEP_BUDGET) {
        let node = nodes[base.nodes + at];
        let is_met = ray_meets(point.position, node);
        if is_met && (at & 1u) == 1u {
            let span = base.ids + leaf_span(base, at / 2u);
            for (var place = span.x; place < span.y; place++) {
                let crossing = ray_crossing(frame_around(point.position, ids[place]));
                state.sum += crossing.x;
                state.error += crossing.y;
            }
            pair_tests += span.y - span.x;
            steps += span.y - span.x;
        }
        is_within = is_met && (at & 1u) == 0u;
        at = select(node.escape, node.link, is_within);
        steps++;
    }
    state.next = at;
    if at / 2u >= leaves.y {
        let count = i32(state.sum);
        let is_inside = select(count, count & 1, (point.solid & 3u) == EVEN_ODD) != 0;
        state.progress = select(select(OUTSIDE, INSIDE, is_inside), BORDERLINE, state.error > 0.0);
        if state.error > 0.0 && retries < params.retries {
            *state = WindingState(0u, 0.0, 0.0, (retries + 1u) << 2u);
        }
    }
}
