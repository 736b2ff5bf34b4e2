// The pairs next to a pair, as `src/cpu/sampling/steps.rs` lists them. The including kernel declares `beside`.

fn spoke_of(vertex: u32, spoke: u32) -> u32 {
    if params.at.has_neighbours == 0u {
        return NO_FEATURE;
    }
    return tables[params.at.spokes + SPOKES * vertex + spoke];
}

fn wing_of(edge: u32, wing: u32) -> u32 {
    if edge == NO_FEATURE {
        return NO_FEATURE;
    }
    return tables[params.at.wings + 2u * edge + wing];
}

fn side_of(face: u32, corner: u32) -> u32 {
    if face == NO_FEATURE {
        return NO_FEATURE;
    }
    return tables[params.at.sides + 3u * face + corner];
}

fn hop(vertex: u32, spoke: u32) -> u32 {
    if vertex == NO_FEATURE || params.has_particles == 0u {
        return NO_FEATURE;
    }
    return beside[2u * vertex + spoke % 2u] - 1u;
}

fn vertex_beside(vertex: u32, spoke: u32) -> u32 {
    let edge = spoke_of(vertex, spoke);
    if edge != NO_FEATURE {
        return tables[2u * edge] ^ tables[2u * edge + 1u] ^ vertex;
    }
    let next = hop(select(NO_FEATURE, vertex, spoke < 4u), spoke);
    if spoke < 2u {
        return next;
    }
    return hop(next, spoke);
}

fn step_from(trial: Trial, step: u32) -> Wide {
    let is_b = step >= STEPS_EACH;
    let option = step % STEPS_EACH;
    let kind = key_kind(trial.key);
    let feature = select(features_of(kind).x, features_of(kind).y, is_b);
    let own = select(key_a(trial.key), key_b(trial.key), is_b);
    let other = select(key_b(trial.key), key_a(trial.key), is_b);
    let corners = (vec2(trial.state) >> (CORNER_SHIFT + vec2(0u, 2u))) & vec2(3u);
    var next: u32;
    if feature == VERTEX && option < SPOKES {
        next = vertex_beside(own, option);
    } else if feature == VERTEX {
        return key_of(EDGE_EDGE, vec2(spoke_of(own, option - SPOKES), side_of(other, corners.y)));
    } else if feature == FACE {
        let edge = side_of(own, option);
        next = wing_of(edge, u32(wing_of(edge, 0u) == own));
    } else if option >= SPOKES && option < SPOKES + 4u {
        let face = wing_of(own, (option - SPOKES) / 2u);
        let place = u32(side_of(face, 1u) == own) + 2u * u32(side_of(face, 2u) == own);
        next = side_of(face, (place + 1u + option % 2u) % 3u);
    } else {
        let end = tables[2u * own + select(corners.x, corners.y, is_b)];
        if option >= SPOKES {
            return key_of(VERTEX_FACE, vec2(end, wing_of(other, option % 2u)));
        }
        next = spoke_of(end, option);
    }
    return key_of(kind, select(vec2(next, other), vec2(other, next), is_b));
}

// A draw's one step is to itself.
fn offered_pair(source: Trial, step: u32) -> Wide {
    if params.draws == 1u {
        return source.key;
    }
    return step_from(source, step);
}
