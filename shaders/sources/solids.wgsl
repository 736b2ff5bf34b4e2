// Reads solid boxes, with the same functions as `vertices.wgsl`. Each ends in its bounds.

alias Input = Sphere;

fn corners_of(id: u32) -> Aabb {
    let last = params.solids + SOLID_ROWS * id + SOLID_ROWS - 1u;
    return Aabb(input[last - 1u].xyz, input[last].xyz);
}

fn element_of(id: u32) -> PackedBox {
    return pack_box(bounds_of(corners_of(id), input[vertices_of(BOX, id).x].w));
}
