// Follows a surface contact that has slid onto a neighbouring feature, as `src/query/contacts/sliding.rs` does.
// It is part of `previous.wgsl`.

#import narrowphase/surface/incidence
#import shared/contact_key
#import shared/contacts
#import shared/kinds
#import shared/tables

// The neighbouring pairs that one contact tries. Each takes two binary searches.
const MAX_NEIGHBOURS = 512u;

fn is_present(name: Name) -> bool {
    var before = 0u;
    for (var stride = 1u << firstLeadingBit(published.count | 1u); stride > 0u; stride /= 2u) {
        if before + stride <= published.count && comes_before(present_name(before + stride - 1u), name) {
            before += stride;
        }
    }
    return before < published.count && !comes_before(name, present_name(before));
}

// The lists of the features at each corner of one.
struct Neighbours {
    starts: vec3<u32>,
    counts: vec3<u32>,
}

fn neighbours_of(feature: u32, corners: vec3<u32>) -> Neighbours {
    if feature == VERTEX {
        return Neighbours(vec3(0u), vec3(1u, 0u, 0u));
    }
    let first = incident(feature, corners.x);
    let second = incident(feature, corners.y);
    let third = incident(feature, corners.z);
    let starts = vec3(first.x, second.x, third.x);
    return Neighbours(starts, vec3(capped_end(first), capped_end(second), select(third.x, capped_end(third), feature == FACE)) - starts);
}

fn neighbour(feature: u32, id: u32, around: Neighbours, number: u32) -> u32 {
    if feature == VERTEX {
        return id;
    }
    let passed = select(vec2(0u), around.counts.xy, vec2(number) >= vec2(around.counts.x, around.counts.x + around.counts.y));
    let start = select(select(around.starts.x, around.starts.y, passed.x > 0u), around.starts.z, passed.y > 0u);
    return tables[start + number - passed.x - passed.y];
}

fn shared_corners(feature: u32, own: vec3<u32>, id: u32) -> u32 {
    let is_shared = are_among(own, vertices_of(feature, id)) & (vec3(0u, 1u, 2u) <= vec3(feature));
    return dot(vec3<u32>(is_shared), vec3(1u));
}

// How far a contact's normal is from an earlier one's, in whole steps.
fn turn_since(own: u32, earlier: Earlier, index: u32) -> u32 {
    var sum = 0.0;
    for (var axis = 0u; axis < params.normal_words; axis++) {
        let word = earlier_word(earlier, (index + 1u) * earlier.stride - params.normal_words + axis);
        let change = geometry[own].normal[axis] - bitcast<f32>(word);
        sum += change * change;
    }
    return u32(NORMAL_STEPS * sqrt(sum));
}

// The index in the last complete recording of the contact that a new one has slid from.
fn predecessor(own: u32, name: Name, epoch: u32) -> u32 {
    let kind = key_kind(name.key);
    let features = features_in(kind);
    if features.y != EDGE && features.y != FACE {
        return TANGENCY_NONE;
    }
    let own_a = vertices_of(features.x, key_a(name.key));
    let own_b = vertices_of(features.y, key_b(name.key));
    let around_a = neighbours_of(features.x, own_a);
    let around_b = neighbours_of(features.y, own_b);
    let counts = vec2(dot(around_a.counts, vec3(1u)), dot(around_b.counts, vec3(1u)));
    var best = TANGENCY_NONE;
    var best_rank = ~0u;
    for (var number = 0u; number < min(counts.x * counts.y, MAX_NEIGHBOURS); number++) {
        let a = neighbour(features.x, key_a(name.key), around_a, number / counts.y);
        let b = neighbour(features.y, key_b(name.key), around_b, number % counts.y);
        let count = shared_corners(features.x, own_a, a) * shared_corners(features.y, own_b, b);
        let other = Name(contact_key(kind, a, b, 0u), name.shift);
        if features.x == features.y && a >= b {
            continue;
        }
        let index = previous_index(other, epoch);
        if index != TANGENCY_NONE && !is_present(other) {
            // Two features share at most four pairs of vertices.
            let rank = 4u * turn_since(own, earlier_than(epoch), index) + 4u - count;
            if rank < best_rank || (rank == best_rank && index < best) {
                best = index;
                best_rank = rank;
            }
        }
    }
    return best;
}
