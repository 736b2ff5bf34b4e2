// The edges and faces at a vertex. The importing kernel declares `params` and `tables`.

// No loop over a vertex's features is longer. What that leaves out goes to the host.
const MAX_INCIDENT = 64u;

// Where in the tables a vertex's list of edges or of faces starts and ends.
fn incident(feature: u32, vertex: u32) -> vec2<u32> {
    let at = select(params.at.incident_edges, params.at.incident_faces, feature == FACE) + vertex;
    return vec2(tables[at], tables[at + 1u]);
}

// The shorter of two vertices' lists.
fn incident_to_either(feature: u32, ends: vec2<u32>) -> vec2<u32> {
    let first = incident(feature, ends.x);
    let second = incident(feature, ends.y);
    return select(first, second, second.y - second.x < first.y - first.x);
}

fn capped_end(list: vec2<u32>) -> u32 {
    return min(list.y, list.x + MAX_INCIDENT);
}

fn has_both(corners: vec3<u32>, ends: vec2<u32>) -> bool {
    return any(corners == ends.xxx) && any(corners == ends.yyy);
}

// For each of `own`, whether it is one of `others`.
fn are_among(own: vec3<u32>, others: vec3<u32>) -> vec3<bool> {
    return (own == others.xxx) | (own == others.yyy) | (own == others.zzz);
}
