// Reads the way out of each vertex that is or may be inside a solid mesh. Appends its contact, or strikes it out if the filters
// forbid that. It also fails the search if the inside tests failed.
// One invocation takes one vertex.

#import cast/hits
#import narrowphase/admits
#import shared/contact_key
#import shared/dispatch
#import shared/pairs
#import shared/tables
#import shared/types
#import solids/words

const KINDS = 1u << VERTEX_FACE;
const EXCLUSIONS = true;
// With a smaller weight the way out may be on the triangle's rim, where a neighbour is as near.
const RIM = 1e-3;

@group(0) @binding(0) var<uniform> params: SolidParams;
@group(0) @binding(1) var<uniform> bvhs: BvhSet;
@group(0) @binding(2) var<storage> vertices: array<Sphere>;
@group(0) @binding(3) var<storage> tables: array<u32>;
@group(0) @binding(4) var<storage, read_write> words: array<atomic<u32>>;
@group(0) @binding(5) var<storage, read_write> exits: array<PackedHit>;
@group(0) @binding(6) var<storage, read_write> status: Status;
@group(0) @binding(7) var<storage, read_write> search_status: Status;
@group(0) @binding(8) var<storage, read_write> pairs: array<U64>;

fn flags_of(vertex: u32, exit: PackedHit) -> u32 {
    if (exit.query & UNDECIDED) != 0u {
        // It is taken to be outside, so this is a contact only if it is near.
        return BORDERLINE_FLAG | select(0u, DUPLICATE_FLAG, exit.distance > vertices[vertex].w + params.margin);
    }
    let min_weight = min(min(exit.barycentric[0], exit.barycentric[1]), 1.0 - exit.barycentric[0] - exit.barycentric[1]);
    return REVERSED_FLAG | select(0u, BORDERLINE_FLAG, min_weight < RIM);
}

fn add_exit(vertex: u32, point: u32) {
    let exit = exits[point];
    let key = contact_key(VERTEX_FACE, vertex, exit.feature & (MAX_FEATURES - 1u), flags_of(vertex, exit));
    let corners = corners_of(VERTEX_FACE, key);
    let may_meet = params.at.filtered == 0u || labels_meet(label_of(VERTEX, vertex), label_of(VERTEX, corners.b.x));
    if !may_meet || !admits(VERTEX_FACE, key, corners, false) {
        exits[point].feature = NO_HIT;
        return;
    }
    let place = atomicAdd(&search_status.appended[PAIRS], 1u);
    atomicAdd(&search_status.borderline, key.x & BORDERLINE_FLAG);
    if place < params.capacity {
        pairs[place] = key;
    }
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let vertex = invocation_index(group, lane);
    let has_failed = atomicLoad(&status.flags) != 0u || (vertex < MAX_SETS && ((params.traversed >> vertex) & 1u) == 1u && bvhs[vertex].leaf_count == 0u);
    if has_failed {
        atomicOr(&search_status.flags, STOPPED);
    } else if vertex < params.vertex_count {
        for (var point = link_at(vertex).x; point < link_at(vertex).y; point++) {
            if exits[point].feature != NO_HIT {
                add_exit(vertex, point);
            }
        }
    }
}
