// The part of `walk.wgsl` that applies layers and self-collision, four elements at a time.

struct QuadFilters {
    bodies: vec4<u32>,
    layers: vec4<u32>,
    masks: vec4<u32>,
}

// `places` are in the query tree.
fn load_filters(places: vec4<u32>) -> QuadFilters {
    var filters: QuadFilters;
    if FILTERED {
        for (var i = 0u; i < 4u; i++) {
            let body = body_of(params.query_feature, query_id(places[i]));
            let label = label_of(body);
            filters.bodies[i] = body;
            filters.layers[i] = label.layer;
            filters.masks[i] = label.mask;
        }
    }
    return filters;
}

fn allows(own: QuadFilters, other: BodyLabel) -> vec4<bool> {
    return (own.bodies != vec4(other.shuns))
        & ((own.layers & vec4(other.mask)) != vec4(0u))
        & ((own.masks & vec4(other.layer)) != vec4(0u));
}
