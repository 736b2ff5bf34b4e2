// The kinds of contact. The importing kernel declares `KINDS`: a bit for each kind that it handles, so that the code for the
// others drops out.

#import shared/types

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
