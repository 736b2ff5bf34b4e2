// Gives a contact's vertices. It follows `CONTACTS_WGSL`, and your shader binds `Scene::topology_buffer` under this name:
//
//     @group(0) @binding(4) var<storage> tangency_topology: TangencyTopology;

struct TangencyTopology {
    vertex_count: u32,
    edge_count: u32,
    face_count: u32,
    // Two vertices for each edge, then three for each face, then the first of each box's eight corners.
    vertices: array<u32>,
}

// Scene-wide vertex numbers, in the order of `tangency_weights`. Each feature's last is repeated to make three, with no weight.
struct TangencyVertices {
    a: vec3<u32>,
    b: vec3<u32>,
}

fn tangency_edge(edge: u32) -> vec2<u32> {
    return vec2(tangency_topology.vertices[2u * edge], tangency_topology.vertices[2u * edge + 1u]);
}

fn tangency_face(face: u32) -> vec3<u32> {
    let at = 2u * tangency_topology.edge_count + 3u * face;
    return vec3(tangency_topology.vertices[at], tangency_topology.vertices[at + 1u], tangency_topology.vertices[at + 2u]);
}

// `kind` is TANGENCY_VERTEX, TANGENCY_EDGE, TANGENCY_FACE or TANGENCY_BOX. A box has its first corner.
fn tangency_feature_vertices(kind: u32, feature: u32) -> vec3<u32> {
    if kind == TANGENCY_EDGE {
        return tangency_edge(feature).xyy;
    } else if kind == TANGENCY_FACE {
        return tangency_face(feature);
    } else if kind == TANGENCY_BOX {
        return vec3(tangency_topology.vertices[2u * tangency_topology.edge_count + 3u * tangency_topology.face_count + feature]);
    }
    return vec3(feature);
}

fn tangency_vertices(pair: TangencyPair) -> TangencyVertices {
    let kinds = tangency_feature_kinds(pair.kind);
    return TangencyVertices(tangency_feature_vertices(kinds.x, pair.a), tangency_feature_vertices(kinds.y, pair.b));
}
