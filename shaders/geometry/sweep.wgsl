// Pairs in linear motion, as `src/geometry/sweep.rs` explains them. The including kernel declares `params`.

struct Path {
    start: Frame,
    end: Frame,
    radii: f32,
    reach: f32,
    blur: f32,
    is_speculative: bool,
}

struct Approach {
    time: f32,
    is_touching: bool,
    is_speculative: bool,
    is_clear: bool,
    is_hit: bool,
}

fn pair_mode(codes: vec2<u32>) -> u32 {
    let asked = select(codes >> vec2(2u), codes, (codes.yx & vec2(IS_FIXED)) == vec2(0u)) & vec2(3u);
    return select(AS_DISCRETE, min(asked.x, asked.y), ((codes.x | codes.y) & IS_TURNING) == 0u);
}

fn path_of(corners: Corners) -> Path {
    let ends = Corners(corners.a + params.ends, corners.b + params.ends);
    return path_between(pair_of(corners), pair_of(ends), vec2(vertices[ends.a.x].w, vertices[ends.b.x].w));
}

fn path_between(start: Pair, moved: Pair, codes: vec2<f32>) -> Path {
    let mode = pair_mode(vec2<u32>(max(codes, vec2(0.0))));
    var end = moved;
    if mode == AS_DISCRETE {
        end = start;
    }
    let reach = start.radii + params.margin;
    let size = max(size_of(start), max(size_of(end), reach));
    let frame = frame_of_size(start, size);
    let blur = min(max((extent(max(abs(start.a0), abs(end.a0))) + size) * BLUR, -codes.x - codes.y), 4.0 * size);
    return Path(frame, frame_of_size(end, size), start.radii, reach * frame.scale, blur * frame.scale, mode == AS_SPECULATIVE);
}

fn frame_at(path: Path, time: f32) -> Frame {
    var frame = path.start;
    frame.a1 += (path.end.a1 - frame.a1) * time;
    frame.b0 += (path.end.b0 - frame.b0) * time;
    frame.b1 += (path.end.b1 - frame.b1) * time;
    frame.b2 += (path.end.b2 - frame.b2) * time;
    return frame;
}

fn pair_at(path: Path, time: f32) -> Pair {
    let at = frame_at(path, time);
    return Pair(vec3(0.0), at.a1 * at.unit, at.b0 * at.unit, at.b1 * at.unit, at.b2 * at.unit, path.radii);
}

fn separations(kind: u32, frame: Frame, direction: vec3<f32>) -> vec4<f32> {
    let first_two = vec2(dot(direction, frame.b0), dot(direction, frame.b1));
    if is_kind(kind, EDGE_EDGE) {
        return vec4(first_two, first_two - dot(direction, frame.a1));
    }
    return vec4(first_two, vec2(dot(direction, frame.b2)));
}

fn apart_until(kind: u32, path: Path, direction: vec3<f32>, distance: f32, time: f32) -> f32 {
    let least = distance * sqrt(max(squared(direction), TINY));
    let start = separations(kind, path.start, direction) - least;
    let end = separations(kind, path.end, direction) - least;
    let roots = select(start / max(start - end, vec4(TINY)), vec4(NEVER), end > vec4(0.0));
    let until = select(vec4(time), roots, start + (end - start) * time > vec4(0.0));
    return max(min(min(until.x, until.y), min(until.z, until.w)), time);
}

// A pair that starts within its reach is advanced only if `follows_resting`.
fn judge_path(kind: u32, path: Path, follows_resting: bool, horizon: f32, steps: u32) -> Approach {
    var approach: Approach;
    var goal: f32;
    var has_room: bool;
    for (var step = 0u; step < steps; step++) {
        let closest = closest_in(frame_at(path, approach.time), kind);
        let distance = length(closest.offset);
        if step == 0u {
            approach.is_touching = distance + ALLOWANCE < path.reach;
            goal = select(path.reach, max((distance + ALLOWANCE) * params.resting_fraction, path.blur), approach.is_touching);
            has_room = LEAST_ROOM < distance + ALLOWANCE - goal;
            approach.is_speculative = path.is_speculative & has_room & !approach.is_touching;
        }
        let is_wanted = follows_resting | !approach.is_touching;
        let until = apart_until(kind, path, direction_of(closest), goal + SWEEP_ALLOWANCE, approach.time);
        approach.is_hit = is_wanted & has_room & (distance <= goal + CLOSENESS) & (until <= 1.0);
        approach.is_clear = is_wanted & !approach.is_hit & (horizon < until);
        if !is_wanted | approach.is_clear | approach.is_hit | (until <= approach.time) {
            break;
        }
        approach.time = until;
        if approach.is_speculative {
            break;
        }
    }
    return approach;
}
