// Lets `boxes.wgsl` take spheres as its queries.

alias Query = Sphere;

fn query_box(query: Query) -> Aabb {
    return sphere_box(query);
}
