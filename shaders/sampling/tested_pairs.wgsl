// Whether a pair may be tested, and has not been. The importing kernel declares `pair_samples` and `seen`.

#import narrowphase/admits
#import sampling/pairs
#import sampling/random
#import shared/contact_key
#import shared/pairs
#import shared/tables
#import shared/types

fn passes_filters(key: U64) -> bool {
    let corners = corners_of(key_kind(key), key);
    if params.at.filtered + params.at.world_bits > 0u && !labels_meet(label_of(VERTEX, corners.a.x), label_of(VERTEX, corners.b.x)) {
        return false;
    }
    return admits(key_kind(key), key, corners, false);
}

// The hash set is at most half full, so linear probing is short.
fn was_tested(key: U64) -> bool {
    var slot = slot_of(key, 0u);
    var place = seen[slot];
    while place != 0u && any(pair_samples[place - 1u].key != key) {
        slot = (slot + 1u) & (params.slots - 1u);
        place = seen[slot];
    }
    return place != 0u;
}

fn is_new(key: U64) -> bool {
    return any(key != NO_PAIR) && passes_filters(key) && !was_tested(key);
}
