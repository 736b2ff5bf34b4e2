// Keys of pairs that may not exist.

const NO_PAIR = Wide(NO_FEATURE);

// With the lower of two like features first.
fn key_of(kind: u32, ids: vec2<u32>) -> Wide {
    let swap = (kind == VERTEX_VERTEX || kind == EDGE_EDGE) && ids.y < ids.x;
    let ordered_ids = select(ids, ids.yx, swap);
    return select(contact_key(kind, ordered_ids.x, ordered_ids.y, 0u), NO_PAIR, any(ids == vec2(NO_FEATURE)));
}

fn features_of(kind: u32) -> vec2<u32> {
    return vec2(select(VERTEX, EDGE, kind == EDGE_EDGE), min(kind, FACE) - u32(kind == EDGE_EDGE));
}

const_assert VERTEX_VERTEX == VERTEX && VERTEX_EDGE == EDGE && VERTEX_FACE == FACE && EDGE_EDGE > FACE;
