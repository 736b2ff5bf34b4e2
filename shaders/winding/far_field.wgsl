// Sums the winding number of a mesh with holes over its clusters, as `src/cpu/winding/clusters.rs` explains.
// It is part of `locate.wgsl`.

#import geometry/features
#import shared/compact
#import winding/types

// Each has a finer tolerance than the last.
const PASSES = 2u;
const WHOLE_SPHERE = 12.566371;
// WGSL allows `atan2` 4,096 ULP. Drivers that use a polynomial are off by an amount instead.
const ARCTANGENT_ERROR = vec2(5e-4, 2e-5);

// A triangle's share and a bound on its error, which is above 1 too near the triangle.
fn solid_angle(frame: LocalFrame) -> vec2<f32> {
    let lengths = vec3(length(frame.b0), length(frame.b1), length(frame.b2));
    let size = lengths.x * lengths.y * lengths.z;
    let volume = dot(frame.b0, cross(frame.b1, frame.b2));
    let base = size + dot(vec3(dot(frame.b1, frame.b2), dot(frame.b2, frame.b0), dot(frame.b0, frame.b1)), lengths);
    let error = DISTANCE_ERROR_BOUND * size + TINY;
    if max(abs(volume), base) <= 4.0 * error || min(lengths.x, min(lengths.y, lengths.z)) < 1e-9 {
        return vec2(0.0, 2.0);
    }
    // Each branch keeps the quotient within 1, and neither divides by zero.
    var angle = atan(volume / max(base, abs(volume)));
    if base < abs(volume) {
        angle = select(-1.0, 1.0, volume > 0.0) * (WHOLE_SPHERE / 8.0 - atan(base / abs(volume)));
    }
    let bound = 2.0 * error / max(abs(volume), abs(base)) + ARCTANGENT_ERROR.x * (abs(angle) + f32(base < abs(volume))) + ARCTANGENT_ERROR.y;
    return vec2(angle, bound) * (2.0 / WHOLE_SPHERE);
}

// The same for a cluster.
fn far_field(cluster: Cluster, point: vec3<f32>) -> vec2<f32> {
    let offset = cluster.centre - point;
    let distance = length(offset);
    if cluster.radius >= MAX_CLUSTER_ANGLE * distance {
        return vec2(0.0, 2.0);
    }
    let angle = cluster.radius / distance;
    let direction = offset / distance;
    let trace = cluster.moment[0].x + cluster.moment[1].y + cluster.moment[2].z;
    let share = dot(cluster.normal, direction) + angle * (trace - 3.0 * dot(direction, cluster.moment * direction));
    let rest = cluster.spread * angle * angle * (3.0 - 2.0 * angle) / ((1.0 - angle) * (1.0 - angle));
    // A sliver's normal is off by more than its own area says.
    let rounding = 16.0 * DISTANCE_ERROR_BOUND * (cluster.area + 1.0);
    return vec2(share, rest + rounding) * (angle * angle / WHOLE_SPHERE);
}

// `places` are those of the mesh's triangles. `state.next` counts from the first, and the pass is above the answer's two bits.
fn sum_clusters(point: WindingPoint, places: vec2<u32>, state: ptr<function, WindingState>) {
    var level = 32u;
    while (state.progress & 3u) == 0u && steps < STEP_BUDGET {
        let next = places.x + state.next;
        level = min(level, min(countTrailingZeros(next), firstLeadingBit(places.y - next)) / CLUSTER_BITS);
        steps++;
        var share: vec2<f32>;
        if level > 0u {
            share = far_field(clusters[cluster_place(level, next >> (CLUSTER_BITS * level))], point.position);
            if share.y > FIRST_TOLERANCE * pow(TOLERANCE_FACTOR, f32(state.progress >> 2u)) {
                level--;
                continue;
            }
        } else {
            share = solid_angle(frame_around(point.position, ids[params.bvh.base.ids + next]));
            pair_tests++;
        }
        state.sum += share.x;
        state.error += share.y + abs(state.sum) / 8388608.0;
        state.next += 1u << (CLUSTER_BITS * level);
        level = 32u;
        if places.x + state.next == places.y {
            let passes = (state.progress >> 2u) + 1u;
            var answer = select(0u, BORDERLINE, passes == PASSES || state.error > 2.0);
            if abs(abs(state.sum) - 0.5) > state.error + DISTANCE_ERROR_BOUND && state.error < 2.0 {
                answer = select(OUTSIDE, INSIDE, abs(state.sum) > 0.5);
            }
            *state = WindingState(0u, 0.0, 0.0, (passes << 2u) | answer);
        }
    }
}
