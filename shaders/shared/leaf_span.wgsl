// A leaf's range of primitives. The importing kernel declares `nodes`.

#import bvh/nodes
#import shared/types

// The places of a leaf's first primitive and of the one after its last.
fn leaf_span(base: Bases, leaf: u32) -> vec2<u32> {
    let node = base.nodes + leaf_node(leaf);
    return vec2(nodes[node].link, nodes[node + 2u].link);
}
