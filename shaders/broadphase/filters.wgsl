// Collision filters for `traversal.wgsl`: layers and self-collision, applied to subtrees and to four
// primitives at a time.

#import broadphase/leaf_pairs
#import shared/tables
#import shared/types

struct QuadFilters {
    bodies: vec4<u32>,
    layers: vec4<u32>,
    masks: vec4<u32>,
}

// `places` are in the query BVH.
fn load_filters(places: vec4<u32>) -> QuadFilters {
    var filters: QuadFilters;
    if FILTERED {
        for (var i = 0u; i < 4u; i++) {
            let label = label_of(params.query_feature, query_id(places[i]));
            // A body that meets itself gets a number that no label excludes.
            filters.bodies[i] = min(label.excluded_body, NO_BODY - 1u);
            filters.layers[i] = label.layer;
            filters.masks[i] = label.mask;
        }
    }
    return filters;
}

fn allows(own: QuadFilters, other: BodyLabel) -> vec4<bool> {
    return (own.bodies != vec4(other.excluded_body))
        & ((own.layers & vec4(other.mask)) != vec4(0u))
        & ((own.masks & vec4(other.layer)) != vec4(0u));
}

fn node_label(labels: u32, node: u32) -> NodeLabel {
    let first = labels + 4u * node;
    return NodeLabel(ids[first], ids[first + 1u], ids[first + 2u], ids[first + 3u]);
}

// False only if the filters rule out every pair between two subtrees.
fn may_meet(a: NodeLabel, b: NodeLabel) -> bool {
    let both = a | b;
    let is_one_excluded_body = (both.z & both.w) == 0u && both.w != 0u;
    return all((a.xy & b.yx) != vec2(0u)) && !is_one_excluded_body;
}
