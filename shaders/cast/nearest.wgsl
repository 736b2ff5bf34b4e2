// Finds the candidates for a probe's nearest features, which the host then ranks in `f64`. It is part of `traversal.wgsl`.
//
// The features that are met form groups of equal size, at most GROUPS of which make up the wanted number. The furthest of the
// nearest groups bounds the search, so any number takes the same memory.

#import geometry/cast
#import shared/dispatch

const GROUPS = 16u;
// A candidate waits while so many more are met, by when it has mostly been outdone.
const WAITING = 8u;

// In rising order, an upper bound on the distances in each of the nearest groups.
var<private> group_bounds: array<f32, GROUPS>;
var<private> open_bound: f32;
// A feature, and the bits of a lower bound on its distance.
var<private> waiting: array<vec2<u32>, WAITING>;
var<private> candidates: u32;

fn release(slot: u32) {
    if bitcast<f32>(waiting[slot].y) <= limit {
        leave_to_host(waiting[slot].x);
    }
}

fn add_candidate(name: u32, met: CastHit) {
    let size = div_ceil(params.wanted, GROUPS);
    let last = div_ceil(params.wanted, size) - 1u;
    open_bound = max(open_bound, met.furthest);
    if (candidates + 1u) % size == 0u {
        let full = candidates / size;
        for (var i = 0u; i <= min(full, last); i++) {
            let other = select(UNREACHED, group_bounds[i], i < full);
            group_bounds[i] = min(other, open_bound);
            open_bound = max(other, open_bound);
            iterations++;
        }
        open_bound = 0.0;
        if full >= last {
            look_up_to(min(group_bounds[last], limit));
        }
    }
    if candidates >= WAITING {
        release(candidates % WAITING);
    }
    waiting[candidates % WAITING] = vec2(name, bitcast<u32>(3.0 * met.distance - 2.0 * min(met.furthest, 1e30)));
    candidates++;
}

fn release_all() {
    for (var slot = 0u; slot < min(candidates, WAITING); slot++) {
        release(slot);
    }
}
