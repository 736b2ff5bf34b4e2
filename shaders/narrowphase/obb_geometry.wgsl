// Reads the pairs, the vertices and the OBBs. Writes the geometry of each pair with an OBB.
// One invocation takes one pair.

#import geometry/convex
#import geometry/features
#import narrowphase/obb_pair
#import shared/contact_key
#import shared/dispatch
#import shared/kinds
#import shared/pairs
#import shared/space/{space}
#import shared/types

const KINDS = (1u << VERTEX_BOX) | (1u << BOX_BOX);

@group(0) @binding(0) var<uniform> params: SearchParams;
@group(0) @binding(1) var<uniform> plan: Plan;
@group(0) @binding(2) var<storage> pairs: array<U64>;
@group(0) @binding(3) var<storage> vertices: array<Sphere>;
@group(0) @binding(4) var<storage> tables: array<u32>;
@group(0) @binding(5) var<storage, read_write> geometry: array<ContactGeometry>;

fn surface_coordinates(shape: Convex, point: vec3<f32>) -> array<f32, 2> {
    let local = (point - shape.centre) * shape.spans;
    let inset = shape.half - abs(local);
    let axis = select(select(2u, 1u, inset.y <= inset.z), 0u, inset.x <= min(inset.y, inset.z));
    let shares = clamp(local / max(shape.half, vec3(TINY)), vec3(-1.0), vec3(1.0));
    return array(shares[(axis + 1u) % 3u] + 4.0 * f32(axis), shares[(axis + 2u) % 3u] + select(0.0, 4.0, local[axis] > 0.0));
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let index = invocation_index(group, lane);
    if index >= plan.pair_count || !handles(key_kind(pairs[index])) {
        return;
    }
    let placement = placement_of(pairs[index]);
    let key = placement.key;
    let pair = obb_pair(placement, 0.0);
    let found = separation_of(pair, 1e3);
    let gap = min(found.distance * pair.unit - pair_of(corners_of(key_kind(key), key)).radii, params.gap_limit);
    let normal = array(found.normal.x, found.normal.y, found.normal.z);
    geometry[index] = ContactGeometry(normal, gap, surface_coordinates(pair.b, found.point));
}
