// Reads the leaves' keys and the sorted elements. Writes the leaf nodes: box, link and escape.
// One invocation takes one leaf.

@group(0) @binding(0) var<uniform> params: BuildParams;
@group(0) @binding(1) var<uniform> forest: Forest;
@group(0) @binding(2) var<storage> leaf_keys: array<PlacedKey>;
@group(0) @binding(3) var<storage> sorted_elements: array<Element>;
@group(0) @binding(4) var<storage, read_write> nodes: array<Node>;

// The largest subtree that starts at the next leaf.
fn escape_after(leaf: u32, leaves: u32) -> u32 {
    let next = leaf + 1u;
    if next == leaves {
        return 2u * leaves;
    }
    if next + 1u == leaves {
        return leaf_node(next);
    }
    let key = leaf_keys[next];
    return 2u * next + u32(shared_bits(key, leaf_keys[next + 1u]) < shared_bits(key, leaf_keys[leaf]));
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let leaf = invocation_index(group, lane);
    let leaves = forest[params.tree].leaf_count;
    if leaf >= leaves {
        return;
    }
    let first = leaf_keys[leaf].z;
    var end = params.count;
    if leaf + 1u < leaves {
        end = leaf_keys[leaf + 1u].z;
    } else {
        nodes[params.node_base + leaf_node(leaves)].link = end;
    }
    var aabb = element_box(sorted_elements[params.element_base + first]);
    for (var place = first + 1u; place < end; place++) {
        aabb = join(aabb, element_box(sorted_elements[params.element_base + place]));
    }
    aabb = grow(aabb, 0.0);
    nodes[params.node_base + leaf_node(leaf)] = Node(aabb.lo, first, aabb.hi, escape_after(leaf, leaves));
}
