// Each world's range of leaves. The importing kernel declares `params`, `bvhs`, `nodes`, `ids` and `tables`.

#import bvh/nodes
#import shared/leaf_span
#import shared/tables
#import shared/types

// The target leaves in the same world as a query leaf, whose primitives are of the kind `feature`.
fn world_leaves(queries: Bases, feature: u32, query: u32, targets: Bases, world_starts: u32) -> vec2<u32> {
    var world = 0u;
    if params.at.world_bits > 0u {
        world = label_of(feature, ids[queries.ids + leaf_span(queries, query).x]).world;
    }
    return leaves_in_world(targets, world_starts, world);
}

fn leaves_in_world(targets: Bases, world_starts: u32, world: u32) -> vec2<u32> {
    let leaves = bvhs[targets.bvh].leaf_count;
    if params.at.world_bits == 0u {
        return vec2(0u, leaves);
    }
    let places = vec2(tables[world_starts + world], tables[world_starts + world + 1u]);
    // A binary search finds, for both places at once, how many leaves start before it.
    var before = vec2(0u);
    for (var stride = 1u << firstLeadingBit(leaves | 1u); stride > 0u; stride /= 2u) {
        let next = min(before + stride, vec2(leaves));
        let last = targets.nodes + 2u * max(next, vec2(1u)) - 1u;
        before = select(before, next, vec2(nodes[last.x].link, nodes[last.y].link) < places);
    }
    return before;
}

// The node at which a traversal over the leaves from `begin` to `end` starts.
fn first_node(base: Bases, begin: u32, end: u32) -> u32 {
    if begin > 0u && begin < end {
        return nodes[base.nodes + leaf_node(begin - 1u)].escape;
    }
    return 0u;
}
