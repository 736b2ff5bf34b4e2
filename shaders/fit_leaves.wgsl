// Reads the sorted elements. Writes the leaves' boxes.
// One invocation takes one leaf.

@group(0) @binding(0) var<uniform> params: BuildParams;
@group(0) @binding(1) var<uniform> forest: Forest;
@group(0) @binding(2) var<storage> sorted_elements: array<Element>;
@group(0) @binding(3) var<storage, read_write> nodes: array<Node>;
@group(0) @binding(4) var<storage, read_write> status: Status;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let leaf = invocation_index(group, lane);
    if leaf >= forest[params.base.tree].leaf_count || boxes_hold() {
        return;
    }
    let aabb = grow(tight_box(leaf), params.skin);
    nodes[params.base.nodes + leaf_node(leaf)].lo = aabb.lo;
    nodes[params.base.nodes + leaf_node(leaf)].hi = aabb.hi;
}
