// What the kernels for resident solid meshes share. `src/gpu/resident/solids.rs` lays out `words`.
// The importing kernel declares `params` and `words`.

#import shared/types

struct SolidParams {
    at: TableOffsets,
    margin: f32,
    vertex_count: u32,
    capacity: u32,
    // For the points of vertices. Those of pairs always fit.
    point_capacity: u32,
    meshes: u32,
    bounds: u32,
    pushes: u32,
    links: u32,
    edge_count: u32,
    round: u32,
    @size(8) traversed: u32,
}

const NO_SOLID = 0xffffffffu;
const NO_POINT = 0xffffffffu;

fn word(at: u32) -> u32 {
    return atomicLoad(&words[at]);
}

// The solid mesh that a vertex is part of.
fn solid_of(vertex: u32) -> u32 {
    return word(2u * vertex) - 1u;
}

// The first point of a vertex and the one after its last, or the points on a pair's two features.
fn link_at(number: u32) -> vec2<u32> {
    return vec2(word(params.links + 2u * number), word(params.links + 2u * number + 1u));
}
