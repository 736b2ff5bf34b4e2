// Pairs whose second feature is an OBB.

#import geometry/convex
#import shared/contact_key
#import shared/kinds
#import shared/pairs
#import shared/space/{space}

fn obb_pair(placement: Placement, reach: f32) -> ConvexPair {
    let key = placement.key;
    let a = convex_of(features_in(key_kind(key)).x, key_a(key));
    let b = convex_of(BOX, key_b(key));
    return place_pair(a, b, placed_offset(placement, a.centre, b.centre), reach);
}
