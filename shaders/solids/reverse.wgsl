// Reads the ordered contacts. Takes the mark off those that lead out of a solid mesh, and turns their geometry round.
// One invocation takes one contact.

#import geometry/features
#import shared/contact_key
#import shared/dispatch
#import shared/pairs
#import shared/types

const KINDS = SIMPLEX_PAIRS;

@group(0) @binding(0) var<uniform> params: SearchParams;
@group(0) @binding(1) var<uniform> plan: Plan;
@group(0) @binding(2) var<storage> vertices: array<Sphere>;
@group(0) @binding(3) var<storage> tables: array<u32>;
@group(0) @binding(4) var<storage, read_write> pairs: array<U64>;
@group(0) @binding(5) var<storage, read_write> geometry: array<ContactGeometry>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    // Keeps the bindings in the layout without geometry too.
    _ = vec2(vertices[0].x, geometry[0].gap) + f32(tables[params.at.faces]);
    let index = invocation_index(group, lane);
    if index >= plan.pair_count || (pairs[index].x & REVERSED_FLAG) == 0u {
        return;
    }
    let key = pairs[index];
    pairs[index].x = key.x & ~REVERSED_FLAG;
    if HAS_GEOMETRY {
        let pair = pair_of(corners_of(key_kind(key), key));
        let own = describe(key_kind(key), pair, 3e38);
        geometry[index] = ContactGeometry(array(-own.normal[0], -own.normal[1], -own.normal[2]), -own.gap - 2.0 * pair.radii, own.barycentric);
    }
}
