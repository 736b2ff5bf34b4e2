// The plane between a pair's features at the start, and how far each moves towards it. If the gap holds both moves, the
// pair stays apart whatever fraction of its motion each vertex makes.

#import geometry/advancement
#import geometry/closest
#import geometry/features

// In the scene's units.
struct Slab {
    // From `a` to `b`.
    normal: vec3<f32>,
    // What the two may use up together. It is negative if rounding alone could take them through each other.
    room: f32,
    // For each vertex: how far behind its feature's foremost it starts, and how far it moves forward.
    behind_a: vec2<f32>,
    behind_b: vec3<f32>,
    forward_a: vec2<f32>,
    forward_b: vec3<f32>,
}

// `path` is from `start` to `end`.
fn slab_of(kind: u32, path: PairMotion, start: Pair, end: Pair) -> Slab {
    let closest = closest_in(path.start, kind);
    let direction = direction_of(closest);
    let normal = direction * inverseSqrt(max(squared(direction), TINY));
    let a = vec2(0.0, dot(normal, path.start.a1));
    let b = normal * mat3x3(path.start.b0, path.start.b1, path.start.b2);
    let foremost = vec2(max(a.x, a.y), min(b.x, min(b.y, b.z)));
    let gap = foremost.y - foremost.x - SWEEP_ERROR_BOUND;

    // It covers the rounding of the ends, and of their moves along the normal.
    let rounding = 3.0 * path.min_separation;
    let goal = goal_of(path, length(closest.offset)).distance + HIT_TOLERANCE;
    let room = select(-1.0, max(gap - max(goal, rounding), 0.0), gap > rounding);
    let unit = path.start.unit;
    return Slab(
        normal,
        room * unit,
        (foremost.x - a) * unit,
        (b - foremost.y) * unit,
        normal * mat2x3(end.a0 - start.a0, end.a1 - start.a1),
        -normal * mat3x3(end.b0 - start.b0, end.b1 - start.b1, end.b2 - start.b2),
    );
}

// How much of the room `a` would take, and `b`.
fn room_wanted(slab: Slab) -> vec2<f32> {
    let a = slab.forward_a - slab.behind_a;
    let b = slab.forward_b - slab.behind_b;
    return max(vec2(max(a.x, a.y), max(b.x, max(b.y, b.z))), vec2(0.0));
}

// A limit keeps every pair far enough apart for `f32` to tell that it leaves.
fn for_limit(path: PairMotion) -> PairMotion {
    var own = path;
    own.has_fallback = false;
    own.reach = max(path.reach, MIN_RESIDENT_DISTANCE);
    return own;
}
