// Reads a set of the caller's boxes, with the same functions as `vertices.wgsl`.

alias Input = PackedBox;

fn corners_of(id: u32) -> Aabb {
    return unpack_box(input[id]);
}

fn element_of(id: u32) -> PackedBox {
    return input[id];
}
