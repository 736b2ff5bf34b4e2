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

fn body_of(feature: u32, id: u32) -> u32 {
    return tables[params.at.owners + vertices_of(feature, id).x];
}

fn label_of(body: u32) -> BodyLabel {
    let first = params.at.bodies + 4u * body;
    return BodyLabel(tables[first], tables[first + 1u], tables[first + 2u], tables[first + 3u]);
}
