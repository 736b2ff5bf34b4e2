// Boxes as the elements of a tree: the caller's own, or those of edges or faces.

alias Element = PackedBox;

fn element_box(element: Element) -> Aabb {
    return unpack_box(element);
}
