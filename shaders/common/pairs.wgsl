// The vertices of a pair of features. The including kernel declares `KINDS`: a bit
// for each kind of contact that it handles, so that the code for the others drops out.

struct Corners {
    a: vec2<u32>,
    b: vec3<u32>,
}

fn handles(kind: u32) -> bool {
    return ((KINDS >> kind) & 1u) == 1u;
}

fn is_kind(kind: u32, wanted: u32) -> bool {
    return KINDS == 1u << wanted || (handles(wanted) && kind == wanted);
}

fn features_in(kind: u32) -> vec2<u32> {
    let a = select(VERTEX, EDGE, is_kind(kind, EDGE_EDGE) || is_kind(kind, EDGE_FACE));
    let b = select(select(EDGE, VERTEX, is_kind(kind, VERTEX_VERTEX)), FACE, is_kind(kind, VERTEX_FACE) || is_kind(kind, EDGE_FACE));
    return select(vec2(a, b), vec2(BOX), vec2(is_kind(kind, BOX_BOX), is_kind(kind, BOX_BOX) || is_kind(kind, VERTEX_BOX)));
}

fn corners_of(kind: u32, key: Wide) -> Corners {
    return Corners(vertices_of(features_in(kind).x, key_a(key)).xy, vertices_of(features_in(kind).y, key_b(key)));
}

// Whether just one end of an edge is a vertex of the other feature.
fn share_one_vertex(corners: Corners) -> bool {
    return any(corners.b == corners.a.xxx) != any(corners.b == corners.a.yyy);
}
