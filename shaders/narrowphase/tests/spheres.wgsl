// The narrowphase's test for two particles.

#import geometry/features
#import geometry/sphere
#import shared/space/{space}
#import shared/types

fn classify_candidate(key: U64) -> Verdict {
    return classify_spheres(placed(held_placement, held_start), params.margin + plan.skin);
}
