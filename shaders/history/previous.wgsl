// Reads a complete recording's contacts, which are in order. Writes each one's index in the last complete recording, and keeps
// them for the next. Two buffers take turns.
// One invocation takes one contact.

#import history/sliding
#import history/types
#import shared/contact_key
#import shared/contacts
#import shared/dispatch
#import shared/kinds
#import shared/types

@group(0) @binding(0) var<uniform> params: HistoryParams;
@group(0) @binding(1) var<uniform> published: Published;
@group(0) @binding(2) var<storage> pairs: array<U64>;
@group(0) @binding(3) var<storage> shifts: array<TangencyShift>;
@group(0) @binding(4) var<storage> renumbering: Renumbering;
@group(0) @binding(5) var<storage, read_write> even: History;
@group(0) @binding(6) var<storage, read_write> odd: History;
@group(0) @binding(7) var<storage, read_write> previous: array<u32>;
@group(0) @binding(8) var<storage> tables: array<u32>;
@group(0) @binding(9) var<storage> geometry: array<TangencyGeometry>;

const KINDS = ~0u;
const KEY_WORDS = 2u;

// What orders a contact, and tells it from every other.
struct Name {
    key: U64,
    shift: vec3<i32>,
}

// The last complete recording, which is in `even` if `is_even`.
struct Earlier {
    is_even: bool,
    count: u32,
    stride: u32,
}

fn earlier_word(earlier: Earlier, place: u32) -> u32 {
    if earlier.is_even {
        return even.words[place];
    }
    return odd.words[place];
}

fn earlier_name(earlier: Earlier, index: u32) -> Name {
    let at = index * earlier.stride;
    var name = Name(U64(earlier_word(earlier, at), earlier_word(earlier, at + 1u)), vec3(0));
    if earlier.stride > KEY_WORDS + params.normal_words {
        name.shift = bitcast<vec3<i32>>(vec3(earlier_word(earlier, at + 2u), earlier_word(earlier, at + 3u), earlier_word(earlier, at + 4u)));
    }
    return name;
}

// A likely duplicate keeps its flag, so that no search for a pair finds it.
fn present_name(index: u32) -> Name {
    var name = Name(pairs[index] & ~U64(BORDERLINE_FLAG, 0u), vec3(0));
    if params.stride > KEY_WORDS + params.normal_words {
        name.shift = tangency_shift(shifts[index]);
    }
    return name;
}

fn comes_before(a: Name, b: Name) -> bool {
    let less = a.shift < b.shift;
    let same = a.shift == b.shift;
    return select(precedes(a.key, b.key), less.x || (same.x && (less.y || (same.y && less.z))), all(a.key == b.key));
}

fn index_in(earlier: Earlier, name: Name) -> u32 {
    var before = 0u;
    for (var stride = 1u << firstLeadingBit(earlier.count | 1u); stride > 0u; stride /= 2u) {
        if before + stride <= earlier.count && comes_before(earlier_name(earlier, before + stride - 1u), name) {
            before += stride;
        }
    }
    if before == earlier.count || comes_before(name, earlier_name(earlier, before)) {
        return TANGENCY_NONE;
    }
    return before;
}

fn earlier_than(epoch: u32) -> Earlier {
    if epoch % 2u == 1u {
        return Earlier(true, select(0u, even.count, even.epoch == epoch - 1u), even.stride);
    }
    return Earlier(false, select(0u, odd.count, odd.epoch == epoch - 1u), odd.stride);
}

fn previous_index(name: Name, epoch: u32) -> u32 {
    let earlier = earlier_than(epoch);
    if renumbering.epoch != epoch {
        return index_in(earlier, name);
    }
    let kind = key_kind(name.key);
    let features = features_in(kind);
    let a = renumbering.numbers[renumbering.starts[features.x] + key_a(name.key)];
    let b = renumbering.numbers[renumbering.starts[features.y] + key_b(name.key)];
    if a == TANGENCY_NONE || b == TANGENCY_NONE {
        return TANGENCY_NONE;
    }
    let swap = features.x == features.y && b < a;
    return index_in(earlier, Name(contact_key(kind, select(a, b, swap), select(b, a, swap), 0u), name.shift));
}

fn keep_word(epoch: u32, place: u32, word: u32) {
    if epoch % 2u == 0u {
        even.words[place] = word;
    } else {
        odd.words[place] = word;
    }
}

fn keep(index: u32, name: Name, epoch: u32) {
    let at = index * params.stride;
    keep_word(epoch, at, name.key.x);
    keep_word(epoch, at + 1u, name.key.y);
    for (var axis = 0u; axis < params.normal_words; axis++) {
        keep_word(epoch, at + params.stride - params.normal_words + axis, bitcast<u32>(geometry[index].normal[axis]));
    }
    if params.stride > KEY_WORDS + params.normal_words {
        let words = bitcast<vec3<u32>>(name.shift);
        keep_word(epoch, at + 2u, words.x);
        keep_word(epoch, at + 3u, words.y);
        keep_word(epoch, at + 4u, words.z);
    }
    if index == 0u && epoch % 2u == 0u {
        even.epoch = epoch;
        even.count = published.count;
        even.stride = params.stride;
    } else if index == 0u {
        odd.epoch = epoch;
        odd.count = published.count;
        odd.stride = params.stride;
    }
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let index = invocation_index(group, lane);
    if index >= published.count {
        return;
    }
    // Keeps the binding in the layout for plain contacts too.
    _ = tables[0];
    let name = present_name(index);
    var found = previous_index(name, epoch_of(published));
    if SURFACE && found == TANGENCY_NONE {
        found = predecessor(index, name, epoch_of(published));
    }
    previous[index] = found;
    keep(index, name, epoch_of(published));
}
