// Reads the BVH and its primitives' filters. Writes their union under each node, into cleared memory.
// One invocation takes one leaf, and adds its label to the nodes from the top down to it.

#import bvh/batch
#import bvh/nodes
#import shared/leaf_span
#import shared/tables
#import shared/types

@group(0) @binding(0) var<uniform> params: BuildParams;
@group(0) @binding(1) var<uniform> bvhs: BvhSet;
@group(0) @binding(2) var<storage> nodes: array<Node>;
@group(0) @binding(3) var<storage> tables: array<u32>;
@group(0) @binding(4) var<storage, read_write> ids: array<atomic<u32>>;

fn leaf_label(leaf: u32) -> NodeLabel {
    let span = leaf_span(bvh.base, leaf);
    var joined = NodeLabel(0u);
    for (var place = span.x; place < span.y; place++) {
        let label = label_of(bvh.feature, atomicLoad(&ids[bvh.base.ids + place]));
        joined |= NodeLabel(label.layer, label.mask, label.excluded_body, ~label.excluded_body);
    }
    return joined;
}

fn add_label(node: u32, label: NodeLabel) {
    let first = bvh.base.ids + bvh.count + 4u * node;
    for (var word = 0u; word < 4u; word++) {
        // Most leaves bring nothing new to the upper nodes, and need not queue for them.
        if (label[word] & ~atomicLoad(&ids[first + word])) != 0u {
            atomicOr(&ids[first + word], label[word]);
        }
    }
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let leaf = own_leaf(group, lane);
    if leaf >= bvhs[bvh.base.bvh].leaf_count {
        return;
    }
    let label = leaf_label(leaf);
    var node = 0u;
    // After a leaf with the same label, only the subtrees that start here still lack it.
    if leaf > 0u && all(leaf_label(leaf - 1u) == label) {
        node = nodes[bvh.base.nodes + leaf_node(leaf - 1u)].escape;
    }
    while (node & 1u) == 0u {
        add_label(node, label);
        let left = nodes[bvh.base.nodes + node].link;
        let right = nodes[bvh.base.nodes + left].escape;
        node = select(right, left, leaf < right / 2u);
    }
    add_label(node, label);
}
