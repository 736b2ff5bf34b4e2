// A pair's motion as far as it is limited so far. The importing kernel declares `params`, `vertices` and `limited`.

#import geometry/advancement
#import geometry/features
#import limit/plane
#import limit/types
#import shared/pairs

fn limited_ends(corners: Corners) -> Pair {
    let a = corners.a;
    let b = corners.b;
    return Pair(limited[a.x].xyz, limited[a.y].xyz, limited[b.x].xyz, limited[b.y].xyz, limited[b.z].xyz, 0.0);
}

fn limited_path(corners: Corners) -> PairMotion {
    let codes = vec2(vertices[corners.a.x + params.ends].w, vertices[corners.b.x + params.ends].w);
    return for_limit(path_between(pair_of(corners), limited_ends(corners), codes, 0.0));
}

fn can_be_slowed(vertex: u32) -> bool {
    return !is_driven(vertices[vertex + params.ends]) && !is_same_point(limited[vertex].xyz, vertices[vertex].xyz);
}

// Two of `a` and then three of `b`.
fn corner_at(corners: Corners, corner: u32) -> u32 {
    let of_b = select(select(corners.b.x, corners.b.y, corner == 3u), corners.b.z, corner == 4u);
    return select(select(corners.a.x, corners.a.y, corner == 1u), of_b, corner > 1u);
}
