// The narrowphase's test for vertices, edges and faces.

#import geometry/features
#import shared/kinds
#import shared/space/{space}
#import shared/types

fn classify_candidate(key: U64) -> Verdict {
    // Only the search that fills a pair cache gives crossings a margin.
    if is_kind(params.kind, EDGE_FACE) && params.margin > 0.0 {
        let is_near = may_be_near(held_start, params.margin);
        return Verdict(is_near, is_near);
    }
    return classify(params.kind, placed(held_placement, held_start), params.margin + plan.skin);
}
