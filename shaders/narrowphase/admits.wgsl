// Culls pairs by their vertices: those that share one, lie within a body's rings or are excluded otherwise.
// The importing kernel declares `EXCLUSIONS`, which is false if the scene has none.

#import shared/contact_key
#import shared/kinds
#import shared/pairs
#import shared/tables
#import shared/types

fn are_close(a: u32, b: u32) -> bool {
    let list = params.at.exclusion_starts + min(a, b);
    var begin = tables[list];
    var end = tables[list + 1u];
    var is_listed = false;
    while begin < end {
        let middle = begin + (end - begin) / 2u;
        let neighbour = tables[middle];
        is_listed |= neighbour == max(a, b);
        begin = select(begin, middle + 1u, neighbour <= max(a, b));
        end = select(end, middle, neighbour >= max(a, b));
    }
    return is_listed;
}

fn are_listed(corners: Corners) -> bool {
    let a = corners.a;
    let b = corners.b;
    if are_close(a.x, b.x) || are_close(a.x, b.y) || (b.z != b.y && are_close(a.x, b.z)) {
        return true;
    }
    return a.y != a.x && (are_close(a.y, b.x) || are_close(a.y, b.y) || (b.z != b.y && are_close(a.y, b.z)));
}

fn is_excluded(corners: Corners) -> bool {
    return EXCLUSIONS && (((params.at.has_exclusions & BY_LISTS) != 0u && are_listed(corners)) || !layers_meet(corners.a, corners.b));
}

// Whether the topology lets a candidate be tested. A particle may meet its own periodic image.
fn admits(kind: u32, key: U64, corners: Corners, is_periodic: bool) -> bool {
    var is_pair = all((corners.b != corners.a.xxx) & (corners.b != corners.a.yyy)) || (is_periodic && is_kind(kind, VERTEX_VERTEX));
    // A particle meets a triangle's edges through its face.
    if is_kind(kind, VERTEX_EDGE) {
        is_pair = is_segment(key_b(key));
    }
    return is_pair && !is_excluded(corners);
}
