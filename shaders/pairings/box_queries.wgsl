// Lets `boxes.wgsl` take boxes as its queries.

alias Query = PackedBox;

fn query_box(query: Query) -> Aabb {
    return unpack_box(query);
}
