// Spheres as the elements of a tree.

alias Element = Sphere;

fn element_box(element: Element) -> Aabb {
    return sphere_box(element);
}
