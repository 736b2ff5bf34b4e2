// CCD by conservative advancement, for pairs in linear motion. `src/geometry/ccd/advancement.rs` explains it.
// The importing kernel declares `params`.

#import geometry/closest
#import geometry/features
#import geometry/real
#import shared/kinds
#import shared/pairs

struct PairMotion {
    start: LocalFrame,
    end: LocalFrame,
    radii: f32,
    reach: f32,
    min_separation: f32,
    resting_fraction: f32,
    is_speculative: bool,
    // Whether the host settles what `f32` cannot.
    has_fallback: bool,
}

// The distance between cores that a pair is advanced towards.
struct Goal {
    distance: f32,
    is_touching: bool,
    // Whether it starts far enough from that for a hit to be told.
    has_clearance: bool,
    // Whether the fallback would have another.
    is_other: bool,
}

struct Advancement {
    time: f32,
    is_touching: bool,
    is_speculative: bool,
    is_clear: bool,
    is_hit: bool,
    // Only with no fallback: it has no clearance, and so may only slide or leave; its goal is not the fallback's.
    is_close: bool,
    has_other_goal: bool,
}

fn pair_mode(codes: vec2<u32>) -> u32 {
    let asked = select(codes >> vec2(2u), codes, (codes.yx & vec2(IS_FIXED)) == vec2(0u)) & vec2(3u);
    return select(AS_DISCRETE, min(asked.x, asked.y), ((codes.x | codes.y) & IS_ROTATING) == 0u);
}

// A pair that was moved to a periodic image has left its coordinates: `largest` is their size, and otherwise 0.
fn path_between(start: Pair, moved: Pair, codes: vec2<f32>, largest: f32) -> PairMotion {
    let mode = pair_mode(vec2<u32>(max(codes, vec2(0.0))));
    var end = moved;
    if mode == AS_DISCRETE {
        end = start;
    }
    let reach = start.radii + params.margin;
    let size = max(size_of(start), max(size_of(end), reach));
    let frame = frame_of_size(start, size);
    let min_separation = min(max((max(extent(max(abs(start.a0), abs(end.a0))), largest) + size) * RESTING_SEPARATION, -codes.x - codes.y), 4.0 * size);
    return PairMotion(
        frame,
        frame_of_size(end, size),
        start.radii,
        reach * frame.scale,
        min_separation * frame.scale,
        params.resting_fraction,
        mode == AS_SPECULATIVE,
        true,
    );
}

fn frame_at(path: PairMotion, time: f32) -> LocalFrame {
    var frame = path.start;
    frame.a1 += (path.end.a1 - frame.a1) * time;
    frame.b0 += (path.end.b0 - frame.b0) * time;
    frame.b1 += (path.end.b1 - frame.b1) * time;
    frame.b2 += (path.end.b2 - frame.b2) * time;
    return frame;
}

fn pair_at(path: PairMotion, time: f32) -> Pair {
    let at = frame_at(path, time);
    return Pair(vec3(0.0), at.a1 * at.unit, at.b0 * at.unit, at.b1 * at.unit, at.b2 * at.unit, path.radii);
}

fn separations(kind: u32, frame: LocalFrame, direction: vec3<f32>) -> vec4<f32> {
    let first_two = vec2(dot(direction, frame.b0), dot(direction, frame.b1));
    if is_kind(kind, EDGE_EDGE) {
        return vec4(first_two, first_two - dot(direction, frame.a1));
    }
    return vec4(first_two, vec2(dot(direction, frame.b2)));
}

fn apart_until(kind: u32, path: PairMotion, direction: vec3<f32>, distance: f32, time: f32) -> f32 {
    let threshold = distance * sqrt(max(squared(direction), TINY));
    let start = separations(kind, path.start, direction) - threshold;
    let end = separations(kind, path.end, direction) - threshold;
    let roots = select(start / max(start - end, vec4(TINY)), vec4(NEVER), end > vec4(0.0));
    let until = select(vec4(time), roots, start + (end - start) * time > vec4(0.0));
    return max(min(min(until.x, until.y), min(until.z, until.w)), time);
}

// For a pair that starts at this distance.
fn goal_of(path: PairMotion, distance: f32) -> Goal {
    let upper_bound = distance + DISTANCE_ERROR_BOUND;
    let is_touching = upper_bound < path.reach;
    let usual = select(path.reach, max(upper_bound * path.resting_fraction, path.min_separation), is_touching);
    let own = max(usual, select(0.0, MIN_RESIDENT_DISTANCE, is_touching & !path.has_fallback));
    let has_clearance = MIN_CLEARANCE < upper_bound - own;
    let sliding = max(distance - MIN_CLEARANCE, 0.5 * distance);
    let goal = select(sliding, own, has_clearance | path.has_fallback);
    return Goal(goal, is_touching, has_clearance, goal != usual);
}

fn is_still(path: PairMotion) -> bool {
    return all((path.start.a1 == path.end.a1) & (path.start.b0 == path.end.b0) & (path.start.b1 == path.end.b1) & (path.start.b2 == path.end.b2));
}

// The share of its motion that a pair with no fallback allows.
fn allowed_step(advancement: Advancement) -> f32 {
    return select(select(advancement.time, 0.0, advancement.is_close), 1.0, advancement.is_clear);
}

// A pair that starts within its contact distance is advanced only if `follows_resting`.
fn classify_motion(kind: u32, path: PairMotion, follows_resting: bool, t_max: f32, steps: u32) -> Advancement {
    var advancement: Advancement;
    var goal: Goal;
    for (var step = 0u; step < steps; step++) {
        let closest = closest_in(frame_at(path, advancement.time), kind);
        let distance = length(closest.offset);
        if step == 0u {
            goal = goal_of(path, distance);
            advancement.is_touching = goal.is_touching;
            advancement.is_speculative = path.is_speculative & goal.has_clearance & !goal.is_touching;
        }
        let is_wanted = follows_resting | !advancement.is_touching;
        let until = apart_until(kind, path, direction_of(closest), goal.distance + SWEEP_ERROR_BOUND, advancement.time);
        advancement.is_hit = is_wanted & goal.has_clearance & (distance <= goal.distance + HIT_TOLERANCE) & (until <= 1.0);
        advancement.is_clear = is_wanted & !advancement.is_hit & (t_max < until);
        if !is_wanted | advancement.is_clear | advancement.is_hit | (until <= advancement.time) {
            break;
        }
        advancement.time = until;
        if advancement.is_speculative {
            break;
        }
    }
    if !path.has_fallback {
        advancement.is_clear |= is_still(path);
        advancement.is_close = !goal.has_clearance;
        advancement.has_other_goal = goal.is_other;
    }
    return advancement;
}
