// Reads features as boxes, with the same functions as `vertices.wgsl`. `padded.wgsl` or `lattice.wgsl` bounds them.

alias Input = Sphere;

fn box_around(a: Sphere, b: Sphere, c: Sphere) -> Aabb {
    let lo = min(min(ordered(a.xyz), ordered(b.xyz)), ordered(c.xyz));
    let hi = max(max(ordered(a.xyz), ordered(b.xyz)), ordered(c.xyz));
    return Aabb(from_ordered(lo), from_ordered(hi));
}

fn corners_of(id: u32) -> Aabb {
    let vertices = vertices_of(params.feature, id);
    return box_around(input[vertices.x], input[vertices.y], input[vertices.z]);
}

fn element_of(id: u32) -> PackedBox {
    let vertices = vertices_of(params.feature, id);
    let first = input[vertices.x];
    return pack_box(bounds_of(box_around(first, input[vertices.y], input[vertices.z]), first.w));
}
