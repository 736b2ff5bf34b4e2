// The vertices of a pair of features. The including kernel declares `vertices`, and `KINDS`: a bit
// for each kind of contact that it handles, so that the code for the others drops out.

struct Corners {
    a: vec2<u32>,
    b: vec3<u32>,
}

fn is_kind(kind: u32, wanted: u32) -> bool {
    return KINDS == 1u << wanted || (((KINDS >> wanted) & 1u) == 1u && kind == wanted);
}

fn corners_of(kind: u32, key: Wide) -> Corners {
    let a = select(VERTEX, EDGE, is_kind(kind, EDGE_EDGE) || is_kind(kind, EDGE_FACE));
    let b = select(EDGE, FACE, is_kind(kind, VERTEX_FACE) || is_kind(kind, EDGE_FACE));
    return Corners(vertices_of(a, key_a(key)).xy, vertices_of(b, key_b(key)));
}

fn pair_of(corners: Corners) -> Pair {
    let a0 = vertices[corners.a.x];
    let b0 = vertices[corners.b.x];
    return Pair(a0.xyz, vertices[corners.a.y].xyz, b0.xyz, vertices[corners.b.y].xyz, vertices[corners.b.z].xyz, a0.w + b0.w);
}
