// An edge against a face with which it shares one vertex, as `src/geometry/intersection/adjacent.rs` explains it.

#import geometry/closest
#import geometry/crossing
#import geometry/features
#import shared/pairs

// The edge from the shared vertex, and the face's other two.
fn around_shared_vertex(corners: Corners) -> Corners {
    let edge = select(corners.a.yx, corners.a, any(corners.b == corners.a.xxx));
    let others = select(select(corners.b.xy, corners.b.zx, corners.b.y == edge.x), corners.b.yz, corners.b.x == edge.x);
    return Corners(edge, others.xyy);
}

fn adjacent_is_clear(frame: LocalFrame) -> bool {
    let off_plane = volume(frame.a1, frame.b0, frame.b1, min_volume_error(frame));
    let squares = vec3(squared(frame.a1), squared(frame.b0), squared(frame.b1));
    let scales = inverseSqrt(max(squares, vec3(TINY)));
    let edge = frame.a1 * scales.x;
    let left = frame.b0 * scales.y;
    let right = frame.b1 * scales.z;
    let is_outside = dot(edge, left) + dot(edge, right) + ANGLE_ERROR_BOUND < 1.0 + dot(left, right);
    return abs(off_plane.x) > off_plane.y || (all(squares > vec3(NO_DIRECTION)) && is_outside);
}
