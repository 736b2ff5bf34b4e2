// The AABB of a feature with these vertices. The importing kernel declares `params` and `vertices`.

#import geometry/aabb
#import shared/types

fn points_of(corners: vec3<u32>) -> mat3x3<f32> {
    return mat3x3(vertices[corners.x].xyz, vertices[corners.y].xyz, vertices[corners.z].xyz);
}

fn hull_of(points: mat3x3<f32>) -> Aabb {
    return Aabb(min(points[0], min(points[1], points[2])), max(points[0], max(points[1], points[2])));
}

// That which a BVH would hold. Without a sweep the ends are the starts.
fn aabb_of(corners: vec3<u32>) -> Aabb {
    let core = join(hull_of(points_of(corners)), hull_of(points_of(corners + params.ends)));
    return grow(core, vertices[corners.x].w * AABB_GROWTH);
}

fn aabbs_overlap(a: Aabb, b: Aabb) -> bool {
    return all((ordered(a.lo) <= ordered(b.hi)) & (ordered(b.lo) <= ordered(a.hi)));
}
