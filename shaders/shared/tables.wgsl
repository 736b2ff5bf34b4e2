// A scene's topology and filters, laid out as `src/job/tables.rs` describes.
// The importing kernel declares `tables`, and `params` with the offsets in `at`.

#import shared/types

// A feature's vertices, the last repeated to make three. An OBB has its first corner.
fn vertices_of(feature: u32, id: u32) -> vec3<u32> {
    if feature == VERTEX {
        return vec3(id);
    }
    let first = select(select(2u * id, params.at.faces + 3u * id, feature == FACE), params.at.obbs + id, feature == BOX);
    return vec3(tables[first], tables[first + u32(feature != BOX)], tables[first + feature % 3u]);
}

const_assert EDGE == 1u && FACE == 2u && BOX == 3u;

fn is_segment(edge: u32) -> bool {
    return ((tables[params.at.segments + edge / 32u] >> (edge % 32u)) & 1u) == 1u;
}

fn label_number(feature: u32, id: u32) -> u32 {
    return tables[params.at.owners + vertices_of(feature, id).x];
}

fn body_of(feature: u32, id: u32) -> u32 {
    return tables[params.at.label_bodies + label_number(feature, id)];
}

// That of a feature's first vertex.
fn label_of(feature: u32, id: u32) -> BodyLabel {
    let first = params.at.labels + 4u * label_number(feature, id);
    return BodyLabel(tables[first], tables[first + 1u], tables[first + 2u], tables[first + 3u]);
}

fn labels_meet(a: BodyLabel, b: BodyLabel) -> bool {
    return a.world == b.world && min(a.excluded_body, NO_BODY - 1u) != b.excluded_body && (a.layer & b.mask) != 0u && (b.layer & a.mask) != 0u;
}

fn label_meets_all(own: BodyLabel, b: vec3<u32>) -> bool {
    return labels_meet(own, label_of(VERTEX, b.x)) && labels_meet(own, label_of(VERTEX, b.y)) && labels_meet(own, label_of(VERTEX, b.z));
}

// Whether every vertex of one feature may meet every vertex of another, given that their first ones may.
fn layers_meet(a: vec2<u32>, b: vec3<u32>) -> bool {
    return (params.at.has_exclusions & BY_LAYERS) == 0u || (label_meets_all(label_of(VERTEX, a.x), b) && label_meets_all(label_of(VERTEX, a.y), b));
}

// Whether a cast or probe with this mask may find a feature.
fn is_in_layers(feature: u32, id: u32, mask: u32) -> bool {
    var layers = vec3(params.at.layer);
    if params.at.layer == 0u {
        let corners = vertices_of(feature, id);
        layers = vec3(label_of(VERTEX, corners.x).layer, label_of(VERTEX, corners.y).layer, label_of(VERTEX, corners.z).layer);
    }
    return all((layers & vec3(mask)) != vec3(0u));
}
