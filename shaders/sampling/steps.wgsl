// The pairs next to a pair, as `src/cpu/sampling/steps.rs` lists them. The importing kernel declares `beside`.

#import sampling/pairs
#import sampling/types
#import shared/contact_key
#import shared/types

fn edge_at_vertex(vertex: u32, edge_slot: u32) -> u32 {
    if params.at.has_neighbours == 0u {
        return NO_FEATURE;
    }
    return tables[params.at.vertex_edges + MAX_VERTEX_EDGES * vertex + edge_slot];
}

fn face_at_edge(edge: u32, face_slot: u32) -> u32 {
    if edge == NO_FEATURE {
        return NO_FEATURE;
    }
    return tables[params.at.edge_faces + 2u * edge + face_slot];
}

fn edge_of_face(face: u32, corner: u32) -> u32 {
    if face == NO_FEATURE {
        return NO_FEATURE;
    }
    return tables[params.at.face_edges + 3u * face + corner];
}

fn hop(vertex: u32, edge_slot: u32) -> u32 {
    if vertex == NO_FEATURE || params.has_particles == 0u {
        return NO_FEATURE;
    }
    return beside[2u * vertex + edge_slot % 2u] - 1u;
}

fn vertex_beside(vertex: u32, edge_slot: u32) -> u32 {
    let edge = edge_at_vertex(vertex, edge_slot);
    if edge != NO_FEATURE {
        return tables[2u * edge] ^ tables[2u * edge + 1u] ^ vertex;
    }
    let next = hop(select(NO_FEATURE, vertex, edge_slot < 4u), edge_slot);
    if edge_slot < 2u {
        return next;
    }
    return hop(next, edge_slot);
}

fn step_from(pair_sample: PairSample, step: u32) -> U64 {
    let is_b = step >= STEPS_EACH;
    let option = step % STEPS_EACH;
    let kind = key_kind(pair_sample.key);
    let feature = select(features_of(kind).x, features_of(kind).y, is_b);
    let own = select(key_a(pair_sample.key), key_b(pair_sample.key), is_b);
    let other = select(key_b(pair_sample.key), key_a(pair_sample.key), is_b);
    let corners = (vec2(pair_sample.state) >> (CORNER_SHIFT + vec2(0u, 2u))) & vec2(3u);
    var next: u32;
    if feature == VERTEX && option < MAX_VERTEX_EDGES {
        next = vertex_beside(own, option);
    } else if feature == VERTEX {
        return key_of(EDGE_EDGE, vec2(edge_at_vertex(own, option - MAX_VERTEX_EDGES), edge_of_face(other, corners.y)));
    } else if feature == FACE {
        let edge = edge_of_face(own, option);
        next = face_at_edge(edge, u32(face_at_edge(edge, 0u) == own));
    } else if option >= MAX_VERTEX_EDGES && option < MAX_VERTEX_EDGES + 4u {
        let face = face_at_edge(own, (option - MAX_VERTEX_EDGES) / 2u);
        let place = u32(edge_of_face(face, 1u) == own) + 2u * u32(edge_of_face(face, 2u) == own);
        next = edge_of_face(face, (place + 1u + option % 2u) % 3u);
    } else {
        let end = tables[2u * own + select(corners.x, corners.y, is_b)];
        if option >= MAX_VERTEX_EDGES {
            return key_of(VERTEX_FACE, vec2(end, face_at_edge(other, option % 2u)));
        }
        next = edge_at_vertex(end, option);
    }
    return key_of(kind, select(vec2(next, other), vec2(other, next), is_b));
}

// A draw's one step is to itself.
fn offered_pair(source: PairSample, step: u32) -> U64 {
    if params.draws == 1u {
        return source.key;
    }
    return step_from(source, step);
}
