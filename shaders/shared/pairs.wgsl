// The vertices of a pair of features.

#import shared/contact_key
#import shared/kinds
#import shared/tables
#import shared/types

struct Corners {
    a: vec2<u32>,
    b: vec3<u32>,
}

fn corners_of(kind: u32, key: U64) -> Corners {
    return Corners(vertices_of(features_in(kind).x, key_a(key)).xy, vertices_of(features_in(kind).y, key_b(key)));
}

// Whether just one end of an edge is a vertex of the other feature.
fn share_one_vertex(corners: Corners) -> bool {
    return any(corners.b == corners.a.xxx) != any(corners.b == corners.a.yyy);
}
