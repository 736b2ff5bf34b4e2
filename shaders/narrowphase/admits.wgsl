// Culls pairs of neighbours in a mesh: those that share a vertex or lie within a body's rings.
// The importing kernel declares `RINGS`, which is false if the scene has none.

#import shared/contact_key
#import shared/kinds
#import shared/pairs
#import shared/tables
#import shared/types

fn are_close(a: u32, b: u32) -> bool {
    let list = params.at.ring_starts + min(a, b);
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

fn within_rings(corners: Corners) -> bool {
    let a = corners.a;
    let b = corners.b;
    if are_close(a.x, b.x) || are_close(a.x, b.y) || (b.z != b.y && are_close(a.x, b.z)) {
        return true;
    }
    return a.y != a.x && (are_close(a.y, b.x) || are_close(a.y, b.y) || (b.z != b.y && are_close(a.y, b.z)));
}

// Whether the topology lets a candidate be tested.
fn admits(kind: u32, key: U64, corners: Corners) -> bool {
    // A particle meets a triangle's edges through its face.
    if is_kind(kind, VERTEX_EDGE) {
        return is_segment(key_b(key));
    }
    let apart = all((corners.b != corners.a.xxx) & (corners.b != corners.a.yyy));
    return apart && !(RINGS && params.at.has_rings == 1u && within_rings(corners));
}
