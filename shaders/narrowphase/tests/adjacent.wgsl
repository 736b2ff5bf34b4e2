// The narrowphase's test for crossings, those of an edge and a face with a shared vertex included.

#import geometry/adjacent
#import geometry/features
#import shared/pairs
#import shared/types

fn classify_candidate(key: U64) -> Verdict {
    if share_one_vertex(held_corners) {
        return Verdict(!adjacent_is_clear(frame_of(pair_of(around_shared_vertex(held_corners)), 0.0)), false);
    }
    return classify(EDGE_FACE, held_start, 0.0);
}
