// A leaf's tight AABB. The importing kernel declares `nodes` and `sorted_primitives`.

#import bvh/batch
#import bvh/nodes
#import bvh/shapes/{shape}
#import geometry/aabb
#import shared/types

// An AABB that holds a leaf's primitives, up to one rounding.
fn tight_aabb(leaf: u32) -> Aabb {
    let node = bvh.base.nodes + leaf_node(leaf);
    let first = bvh.base.primitives + nodes[node].link;
    let end = bvh.base.primitives + nodes[node + 2u].link;
    var aabb = primitive_aabb(sorted_primitives[first]);
    for (var place = first + 1u; place < end; place++) {
        aabb = join(aabb, primitive_aabb(sorted_primitives[place]));
    }
    return aabb;
}
