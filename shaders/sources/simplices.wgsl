// Reads features as boxes, with the same functions as `vertices.wgsl`. `padded.wgsl` or `lattice.wgsl` bounds them.
// With `SWEPT` a box holds its feature's whole motion.

alias Input = Sphere;

fn exact_join(a: Aabb, b: Aabb) -> Aabb {
    return Aabb(from_ordered(min(ordered(a.lo), ordered(b.lo))), from_ordered(max(ordered(a.hi), ordered(b.hi))));
}

fn box_around(vertices: vec3<u32>) -> Aabb {
    let a = ordered(input[vertices.x].xyz);
    let b = ordered(input[vertices.y].xyz);
    let c = ordered(input[vertices.z].xyz);
    return Aabb(from_ordered(min(min(a, b), c)), from_ordered(max(max(a, b), c)));
}

fn core_of(vertices: vec3<u32>) -> Aabb {
    if SWEPT {
        return exact_join(box_around(vertices), box_around(vertices + params.ends));
    }
    return box_around(vertices);
}

fn corners_of(id: u32) -> Aabb {
    return core_of(vertices_of(params.feature, id));
}

fn element_of(id: u32) -> PackedBox {
    let vertices = vertices_of(params.feature, id);
    return pack_box(bounds_of(core_of(vertices), input[vertices.x].w));
}
