// Reads vertices, edges or faces as AABBs, with the same functions as `vertices.wgsl`. A file in
// `shaders/bvh/padding/` adds their radius.
// With `SWEPT` an AABB holds its feature's whole motion.

#import bvh/batch
#import bvh/padding/{padding}
#import geometry/aabb
#import shared/tables
#import shared/types

alias Input = Sphere;

fn exact_join(a: Aabb, b: Aabb) -> Aabb {
    return Aabb(from_ordered(min(ordered(a.lo), ordered(b.lo))), from_ordered(max(ordered(a.hi), ordered(b.hi))));
}

fn aabb_around(vertices: vec3<u32>) -> Aabb {
    let a = ordered(input[vertices.x].xyz);
    let b = ordered(input[vertices.y].xyz);
    let c = ordered(input[vertices.z].xyz);
    return Aabb(from_ordered(min(min(a, b), c)), from_ordered(max(max(a, b), c)));
}

fn core_of(vertices: vec3<u32>) -> Aabb {
    if SWEPT {
        return exact_join(aabb_around(vertices), aabb_around(vertices + params.ends));
    }
    return aabb_around(vertices);
}

fn primitive_corners(id: u32) -> Aabb {
    return core_of(vertices_of(bvh.feature, id) + params.starts);
}

fn load_primitive(id: u32) -> PackedAabb {
    let vertices = vertices_of(bvh.feature, id) + params.starts;
    let radius = max(input[vertices.x].w, max(input[vertices.y].w, input[vertices.z].w));
    return pack_aabb(bounds_of(core_of(vertices), radius));
}
