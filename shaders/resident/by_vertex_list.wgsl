// Reads the contacts. Appends a key for each of a contact's vertices, with the vertex as its `a` and the contact as its `b`.
// One invocation takes one contact.

#import shared/compact
#import shared/contact_key
#import shared/dispatch
#import shared/kinds
#import shared/pairs
#import shared/types

const KINDS = ~0u;

@group(0) @binding(0) var<uniform> params: SearchParams;
@group(0) @binding(1) var<uniform> published: Published;
@group(0) @binding(2) var<storage> pairs: array<U64>;
@group(0) @binding(3) var<storage> tables: array<u32>;
@group(0) @binding(4) var<storage, read_write> status: Status;
@group(0) @binding(5) var<storage, read_write> entries: array<U64>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let index = invocation_index(group, lane);
    var own: Corners;
    var listed = 0u;
    if index < published.count {
        let kind = key_kind(pairs[index]);
        own = corners_of(kind, pairs[index]);
        // A vertex that comes twice is listed once, and a box has none.
        let is_new = (own.b != own.a.xxx) & (own.b != own.a.yyy) & vec3(true, own.b.y != own.b.x, all(own.b.zz != own.b.xy));
        let of_a = select(1u + 2u * u32(own.a.y != own.a.x), 0u, features_in(kind).x == BOX);
        listed = of_a | select(dot(vec3<u32>(is_new), vec3(4u, 8u, 16u)), 0u, features_in(kind).y == BOX);
    }
    let offset = reserve_output(lane, PAIRS, countOneBits(listed), false);
    var place = workgroupUniformLoad(&group_reservation).first + offset;
    for (; listed != 0u; listed &= listed - 1u) {
        let corner = firstTrailingBit(listed);
        let of_b = select(select(own.b.x, own.b.y, corner == 3u), own.b.z, corner == 4u);
        entries[place] = contact_key(0u, select(select(own.a.x, own.a.y, corner == 1u), of_b, corner > 1u), index, 0u);
        place++;
    }
}
