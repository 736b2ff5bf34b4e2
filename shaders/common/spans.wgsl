// The including kernel declares `nodes`.

// The places of a leaf's first element and of the one after its last.
fn leaf_span(tree: Bases, leaf: u32) -> vec2<u32> {
    let node = tree.nodes + leaf_node(leaf);
    return vec2(nodes[node].link, nodes[node + 2u].link);
}
