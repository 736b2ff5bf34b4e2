// Reads the pairs and the vertices. Writes the geometry of each pair without an OBB.
// One invocation takes one pair.

#import geometry/features
#import geometry/sphere
#import shared/contact_key
#import shared/dispatch
#import shared/kinds
#import shared/pairs
#import shared/space/{space}
#import shared/types

@group(0) @binding(0) var<uniform> params: SearchParams;
@group(0) @binding(1) var<uniform> plan: Plan;
@group(0) @binding(2) var<storage> pairs: array<U64>;
@group(0) @binding(3) var<storage> vertices: array<Sphere>;
@group(0) @binding(4) var<storage> tables: array<u32>;
@group(0) @binding(5) var<storage, read_write> geometry: array<ContactGeometry>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let index = invocation_index(group, lane);
    if index >= plan.pair_count || !handles(key_kind(pairs[index])) {
        return;
    }
    let placement = placement_of(pairs[index]);
    let key = placement.key;
    let kind = key_kind(key);
    if is_kind(kind, VERTEX_VERTEX) {
        let a = vertices[key_a(key)];
        let b = vertices[key_b(key)];
        geometry[index] = sphere_contact(placed_offset(placement, a.xyz, b.xyz), a.w + b.w);
    } else {
        geometry[index] = describe(kind, placed(placement, pair_of(corners_of(kind, key))), params.gap_limit);
    }
}
