// Decodes the contacts that Tangency leaves on the GPU. Bind `ResidentContacts::status` as a `TangencyStatus`,
// `keys` as an `array<TangencyKey>` and `geometry` as an `array<TangencyGeometry>`, all as read-only storage.

// The workgroup size that the status's dispatch is for.
const TANGENCY_WORKGROUP = 64u;

// Flags: more contacts than fit; the search overflowed its working buffers; a position or radius is not
// finite or is out of range.
const TANGENCY_OVERFLOW = 1u;
const TANGENCY_UNFINISHED = 2u;
const TANGENCY_BAD_POSITION = 4u;

const TANGENCY_VERTEX_VERTEX = 0u;
const TANGENCY_VERTEX_EDGE = 1u;
const TANGENCY_VERTEX_FACE = 2u;
const TANGENCY_EDGE_EDGE = 3u;
const TANGENCY_VERTEX_BOX = 4u;
const TANGENCY_BOX_BOX = 5u;
// Only among crossings.
const TANGENCY_EDGE_FACE = 7u;

// The kinds of feature.
const TANGENCY_VERTEX = 0u;
const TANGENCY_EDGE = 1u;
const TANGENCY_FACE = 2u;
const TANGENCY_BOX = 3u;

struct TangencyStatus {
    // The arguments of an indirect dispatch with an invocation for each contact.
    workgroups: array<u32, 3>,
    // It is 0 if any flag is set, so that no kernel works on a part of the contacts.
    count: u32,
    flags: u32,
    // The capacity that the contacts need. With TANGENCY_UNFINISHED they need at least this.
    needed: u32,
    // Over all recordings so far: how many there were, how many had a flag set, and the most that any needed.
    recordings: u32,
    missed: u32,
    most_needed: u32,
}

// The status buffer can also be bound as this.
struct TangencySummary {
    status: TangencyStatus,
    // How many of the results `f32` could not decide.
    borderline: u32,
    // For a sweep: the largest fraction of the motion that is free of collision. It is 0 if a flag is set.
    safe_step: f32,
    // For a limit: how many pairs it could not save, and 1 if its rounds ran out, so that it slowed more than it had to.
    unsaved: u32,
    is_cut_short: u32,
    // For sampled contacts: the sum of their weights.
    estimate: f32,
}

alias TangencyKey = vec2<u32>;

struct TangencyGeometry {
    normal: array<f32, 3>,
    gap: f32,
    along: array<f32, 2>,
}

struct TangencyPair {
    kind: u32,
    // Scene-wide feature numbers.
    a: u32,
    b: u32,
    // Its gap is so near the margin that f32 cannot tell on which side, or f32 cannot tell whether it is a surface contact.
    is_borderline: bool,
}

// For surface contacts: whether f32 could not decide the pair, and a neighbouring pair most likely stands for the same
// contact. Give it no force.
fn tangency_is_duplicate(key: TangencyKey) -> bool {
    return (key.x & 2u) == 2u;
}

// For a limit: whether a fixed body that moves runs into this pair, and would even if its other vertices stood still, or its
// cores touch at the start.
fn tangency_is_unsaved(key: TangencyKey) -> bool {
    return (key.x & 4u) == 4u;
}

// An invocation's contact, in the status's dispatch. Those from `count` on are spare.
fn tangency_index(workgroup_id: vec3<u32>, local_invocation_index: u32) -> u32 {
    return (workgroup_id.y * 4096u + workgroup_id.x) * TANGENCY_WORKGROUP + local_invocation_index;
}

fn tangency_pair(key: TangencyKey) -> TangencyPair {
    return TangencyPair(key.y >> 29u, key.y & 0x1fffffffu, key.x >> 3u, (key.x & 1u) == 1u);
}

// The kinds of `a` and of `b`.
fn tangency_feature_kinds(kind: u32) -> vec2<u32> {
    return (vec2(0x10301000u, 0x20331210u) >> vec2(4u * kind)) & vec2(3u);
}

// From `a` to `b`.
fn tangency_normal(geometry: TangencyGeometry) -> vec3<f32> {
    return vec3(geometry.normal[0], geometry.normal[1], geometry.normal[2]);
}

// The weights of the vertices of `a` and of `b` in their closest points. A box has none.
fn tangency_weights(kind: u32, geometry: TangencyGeometry) -> mat2x3<f32> {
    let s = geometry.along[0];
    let t = geometry.along[1];
    if kind == TANGENCY_EDGE_EDGE {
        return mat2x3(1.0 - s, s, 0.0, 1.0 - t, t, 0.0);
    }
    let of_b = select(vec3(max(1.0 - s - t, 0.0), s, t), vec3(0.0), kind >= TANGENCY_VERTEX_BOX);
    return mat2x3(vec3(f32(kind != TANGENCY_BOX_BOX), 0.0, 0.0), of_b);
}

// What a sweep adds to a pair. Bind `ResidentContacts::impacts` as an `array<TangencyImpact>`.
struct TangencyImpact {
    // It is never later than the true time of impact.
    time: f32,
    // The fraction of the motion that this pair allows.
    safe_step: f32,
    state: u32,
}

const TANGENCY_HIT = 0u;
const TANGENCY_TOUCHING = 1u;
const TANGENCY_UNRESOLVED = 2u;
const TANGENCY_SPECULATIVE = 3u;

// One of those four.
fn tangency_impact_status(impact: TangencyImpact) -> u32 {
    return impact.state & 3u;
}

// The periodic image of `b`, in cell vectors. Bind `ResidentContacts::shifts` as an `array<TangencyShift>`.
alias TangencyShift = array<i32, 3>;

fn tangency_shift(shift: TangencyShift) -> vec3<i32> {
    return vec3(shift[0], shift[1], shift[2]);
}

// In `ResidentContacts::previous_indices`, an `array<u32>`: the contact is new.
const TANGENCY_NONE = 0xffffffffu;
