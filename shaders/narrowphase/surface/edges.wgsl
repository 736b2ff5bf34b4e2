// The surface contacts of two edges: what f32 proves of the rules in `src/job/surface/edges.rs`.
// Directions are taken from the scene's own coordinates, so each is good to a few ULP however short its edge.

#import geometry/closest
#import geometry/features
#import geometry/real
#import narrowphase/surface/incidence
#import narrowphase/surface/ternary
#import shared/contact_key
#import shared/pairs
#import shared/tables
#import shared/types

struct Span {
    direction: vec3<f32>,
    // In the scene's units.
    length: f32,
    // Of the direction. It is above 1 if there is none.
    error: f32,
}

struct SurfaceEdge {
    id: u32,
    ends: vec2<u32>,
    span: Span,
    is_segment: bool,
}

// Whether a vertex is locally nearest to something, and whether the edge in question is its lowest.
struct Carrier {
    is_nearest: Ternary,
    is_own: bool,
}

fn span_between(start: u32, end: u32) -> Span {
    let offset = vertices[end].xyz - vertices[start].xyz;
    let unit = octave(max(extent(offset), SMALLEST_FRAME));
    let local = scaled(offset, inverse_octave(unit));
    let size = max(length(local), 0.5);
    return Span(local / size, size * unit, select(DISTANCE_ERROR_BOUND, 2.0, extent(offset) < SMALLEST_FRAME));
}

fn surface_edge(id: u32, ends: vec2<u32>) -> SurfaceEdge {
    return SurfaceEdge(id, ends, span_between(ends.x, ends.y), is_segment(id));
}

// How many times `width` goes into `length`, and at least once. The limit keeps later products finite.
fn stretch(width: f32, length: f32) -> f32 {
    return max(length / max(width, length * 1e-9), 1.0);
}

fn carrier(edge: SurfaceEdge, vertex: u32, towards: Span, other: SurfaceEdge) -> Carrier {
    let list = incident(EDGE, vertex);
    let faces = incident(FACE, vertex);
    let may_touch = towards.length < DISTANCE_ERROR_BOUND * (edge.span.length + other.span.length);
    var rises = UNKNOWN & Ternary(may_touch || capped_end(list) < list.y);
    var is_flat = Ternary(faces.y - faces.x >= list.y - list.x) & negated(rises);
    var lowest = NO_FEATURE;
    for (var at = list.x; at < capped_end(list); at++) {
        let ends = vertices_of(EDGE, tables[at]);
        if layers_meet(other.ends, ends) {
            let spoke = span_between(vertex, select(ends.x, ends.y, ends.x == vertex));
            let rise = dot(towards.direction, spoke.direction);
            let error = towards.error + spoke.error + select(0.0, 2.0, may_touch);
            let factor = stretch(spoke.length, other.span.length);
            rises |= is_below(params.crease_slope, rise, error);
            is_flat &= is_below(abs(rise) * factor, params.crease_slope, error * factor);
            lowest = min(lowest, tables[at]);
        }
    }
    return Carrier(negated(rises | is_flat), lowest == edge.id);
}

fn is_ridge(edge: SurfaceEdge, towards: Span, other: SurfaceEdge, has_side: bool) -> Ternary {
    let list = incident_to_either(FACE, edge.ends);
    let left = cross(towards.direction, edge.span.direction);
    var rises = UNKNOWN & Ternary(capped_end(list) < list.y);
    var is_flat = negated(rises);
    var has_left = rises;
    var has_right = rises;
    for (var at = list.x; at < capped_end(list); at++) {
        let corners = vertices_of(FACE, tables[at]);
        let is_apex = !are_among(corners, edge.ends.xyy);
        if has_both(corners, edge.ends) && any(is_apex) && layers_meet(other.ends, corners) {
            let spoke = span_between(edge.ends.x, select(select(corners.z, corners.y, is_apex.y), corners.x, is_apex.x));
            let wing = across(spoke.direction, edge.span.direction);
            let sine = max(length(wing), DISTANCE_ERROR_BOUND);
            let error = 2.0 * (spoke.error / sine + towards.error);
            let factor = stretch(sine * spoke.length, other.span.length);
            let rise = dot(towards.direction, wing) / sine * factor;
            let is_steep = is_below(params.crease_slope, abs(rise), error * factor);
            rises |= select(UNKNOWN & is_steep, is_below(params.crease_slope, rise, error * factor), has_side);
            is_flat &= negated(is_steep);
            has_left |= is_below(0.0, dot(left, wing) / sine, error);
            has_right |= is_below(dot(left, wing) / sine, 0.0, error);
        }
    }
    return negated(rises | (is_flat & has_left & has_right));
}

fn are_crossed_ridges(a: SurfaceEdge, b: SurfaceEdge, frame: LocalFrame) -> Ternary {
    let normal = cross(a.span.direction, b.span.direction);
    let sine = max(length(normal), DISTANCE_ERROR_BOUND);
    let error = a.span.error + b.span.error;
    // Where on each line the closest points are, times the squared sine.
    let along = vec2(dot(cross(frame.b0, b.span.direction), normal), dot(cross(frame.b0, a.span.direction), normal));
    let ends = vec2(a.span.length, b.span.length) * frame.scale * squared(normal);
    var keep = is_below(params.crease_slope, sine, error);
    keep &= is_below(0.0, along.x, error) & is_below(along.x, ends.x, 2.0 * error);
    keep &= is_below(0.0, along.y, error) & is_below(along.y, ends.y, 2.0 * error);
    let height = dot(frame.b0, normal);
    for (var side = 0u; side < 2u && keep.z; side++) {
        let towards = Span(normal * select(-1.0, 1.0, (height > 0.0) == (side == 0u)) / sine, 0.0, 0.25 * error / sine);
        var edge = a;
        var other = b;
        if side == 1u {
            edge = b;
            other = a;
        }
        keep &= is_ridge(edge, towards, other, abs(height) > error);
    }
    return keep;
}

fn keeps_edges(key: U64, corners: Corners) -> Ternary {
    let a = surface_edge(key_a(key), corners.a);
    let b = surface_edge(key_b(key), corners.b.xy);
    let frame = frame_of(pair_of(corners), 0.0);
    // For a pair of ends and for one end: whether any is locally nearest, and whether one such has its contact here.
    var has_two = Ternary(false);
    var keeps_two = Ternary(false);
    var has_one = Ternary(false);
    var keeps_one = Ternary(false);
    for (var i = select(4u, 0u, a.is_segment && b.is_segment); i < 4u; i++) {
        let ends = vec2(a.ends[i / 2u], b.ends[i % 2u]);
        let of_a = carrier(a, ends.x, span_between(ends.x, ends.y), b);
        if of_a.is_nearest.z {
            let of_b = carrier(b, ends.y, span_between(ends.y, ends.x), a);
            has_two |= of_a.is_nearest & of_b.is_nearest;
            keeps_two |= of_a.is_nearest & of_b.is_nearest & Ternary(of_a.is_own && of_b.is_own);
        }
    }
    for (var i = select(2u, 0u, b.is_segment); i < select(2u, 4u, a.is_segment) && !has_two.x; i++) {
        var edge = a;
        var other = b;
        if i >= 2u {
            edge = b;
            other = a;
        }
        let vertex = edge.ends[i % 2u];
        let start = span_between(vertex, other.ends.x);
        let along = -dot(start.direction, other.span.direction) * start.length;
        let error = (start.error + other.span.error) * start.length;
        let is_inside = is_below(0.0, along, error) & is_below(along, other.span.length, error + other.span.error * other.span.length);
        if is_inside.z {
            let offset = across(start.direction, other.span.direction);
            let sine = max(length(offset), 0.5 * DISTANCE_ERROR_BOUND);
            let end = carrier(edge, vertex, Span(offset / sine, sine * start.length, (start.error + other.span.error) / sine), other);
            has_one |= is_inside & end.is_nearest;
            keeps_one |= is_inside & end.is_nearest & Ternary(end.is_own);
        }
    }
    return keeps_two | (negated(has_two) & (keeps_one | (negated(has_one) & are_crossed_ridges(a, b, frame))));
}
