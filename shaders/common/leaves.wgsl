// The including kernel declares `params`, `nodes` and `sorted_elements`.

// A box that holds a leaf's elements, up to one rounding.
fn tight_box(leaf: u32) -> Aabb {
    let node = params.base.nodes + leaf_node(leaf);
    let first = params.base.elements + nodes[node].link;
    let end = params.base.elements + nodes[node + 2u].link;
    var aabb = element_box(sorted_elements[first]);
    for (var place = first + 1u; place < end; place++) {
        aabb = join(aabb, element_box(sorted_elements[place]));
    }
    return aabb;
}
