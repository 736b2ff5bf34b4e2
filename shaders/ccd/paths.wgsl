// The motion of a pair. The importing kernel declares `params` and `vertices`.

#import geometry/advancement
#import geometry/features
#import geometry/real
#import shared/contact_key
#import shared/pairs
#import shared/space/{space}
#import shared/types

fn placed_path(placement: Placement, start: Pair, end: Pair, codes: vec2<f32>) -> PairMotion {
    var largest = 0.0;
    if PERIODIC {
        largest = extent(max(max(abs(start.a0), abs(end.a0)), max(abs(start.b0), abs(end.b0))));
    }
    return path_between(placed(placement, start), placed(placement, end), codes, largest);
}

fn path_of(key: U64) -> PairMotion {
    let placement = placement_of(key);
    let corners = corners_of(key_kind(key), placement.key);
    let ends = Corners(corners.a + params.ends, corners.b + params.ends);
    return placed_path(placement, pair_of(corners), pair_of(ends), vec2(vertices[ends.a.x].w, vertices[ends.b.x].w));
}
