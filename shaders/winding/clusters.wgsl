// Reads one level of a pyramid over a BVH's sorted triangles. Writes the next, as `src/cpu/winding/clusters.rs` explains.
// One invocation takes one cluster.

#import geometry/closest
#import shared/dispatch
#import shared/tables
#import shared/types
#import winding/types

@group(0) @binding(0) var<uniform> params: WindingParams;
@group(0) @binding(1) var<storage> ids: array<u32>;
@group(0) @binding(2) var<storage> vertices: array<Sphere>;
@group(0) @binding(3) var<storage> tables: array<u32>;
@group(0) @binding(4) var<storage, read_write> clusters: array<Cluster>;

const CHILDREN = 1u << CLUSTER_BITS;
// A length whose square is lost to underflow is below this.
const MIN_RADIUS = 1e-18;
const RADIUS_GROWTH = 1.0 + DISTANCE_ERROR_BOUND;

fn of_triangle(id: u32) -> Cluster {
    let corners = vertices_of(FACE, id);
    let a = vertices[corners.x].xyz;
    let b = vertices[corners.y].xyz;
    let c = vertices[corners.z].xyz;
    let centre = (a + b + c) / 3.0;
    let radius = sqrt(max(squared(a - centre), max(squared(b - centre), squared(c - centre)))) * RADIUS_GROWTH + MIN_RADIUS;
    let x = mat3x3((a - centre) / radius, (b - centre) / radius, (c - centre) / radius);
    let normal = 0.5 * cross(x[1] - x[0], x[2] - x[0]);
    // The centre is rounded, and so is not quite the centroid.
    let mean = (x[0] + x[1] + x[2]) / 3.0;
    let spread = (squared(x[0]) + squared(x[1]) + squared(x[2]) + 9.0 * squared(mean)) / 12.0;
    let area = length(normal);
    return Cluster(centre, radius, normal, area, mean * area, spread * area, outer(normal, mean));
}

fn outer(a: vec3<f32>, b: vec3<f32>) -> mat3x3<f32> {
    return mat3x3(a * b.x, a * b.y, a * b.z);
}

fn child_at(number: u32) -> Cluster {
    if params.level == 1u {
        return of_triangle(ids[params.bvh.base.ids + number]);
    }
    return clusters[cluster_place(params.level - 1u, number)];
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let number = invocation_index(group, lane);
    if number >= params.triangles >> (CLUSTER_BITS * params.level) {
        return;
    }
    var spheres: array<vec4<f32>, CHILDREN>;
    var whole: Cluster;
    for (var i = 0u; i < CHILDREN; i++) {
        let child = child_at(number * CHILDREN + i);
        spheres[i] = vec4(child.centre, child.radius);
        whole.centre += child.centre / f32(CHILDREN);
    }
    for (var i = 0u; i < CHILDREN; i++) {
        whole.radius = max(whole.radius, (distance(spheres[i].xyz, whole.centre) + spheres[i].w) * RADIUS_GROWTH + MIN_RADIUS);
    }
    for (var i = 0u; i < CHILDREN; i++) {
        let child = child_at(number * CHILDREN + i);
        let scale = child.radius / whole.radius;
        let shift = (child.centre - whole.centre) / whole.radius;
        let normal = child.normal * scale * scale;
        let area = child.area * scale * scale;
        let offset = child.offset * scale * scale * scale;
        whole.normal += normal;
        whole.area += area;
        whole.offset += offset + shift * area;
        whole.spread += child.spread * scale * scale * scale * scale + 2.0 * dot(offset, shift) + area * squared(shift);
        whole.moment += child.moment * (scale * scale * scale) + outer(normal, shift);
    }
    clusters[cluster_place(params.level, number)] = whole;
}
