// Reads the sorted elements and the leaves' old boxes. Marks the tree if an element has left its box.
// One invocation takes one leaf.

@group(0) @binding(0) var<uniform> params: BuildParams;
@group(0) @binding(1) var<uniform> forest: Forest;
@group(0) @binding(2) var<storage> sorted_elements: array<Element>;
@group(0) @binding(3) var<storage> nodes: array<Node>;
@group(0) @binding(4) var<storage, read_write> status: Status;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let leaf = invocation_index(group, lane);
    if leaf >= forest[params.base.tree].leaf_count {
        return;
    }
    let tight = tight_box(leaf);
    let node = nodes[params.base.nodes + leaf_node(leaf)];
    // Strictly inside, which leaves the one float that undoes a rounding.
    if !all((node.lo < tight.lo) & (tight.hi < node.hi)) && boxes_hold() {
        atomicOr(&status.escaped, 1u << params.base.tree);
    }
}
