// What a resident sampler keeps from frame to frame. docs/sampling.md gives the method. All that steers a frame is integer work.
// The importing kernel declares `sampling`.

#import shared/contact_key
#import shared/hash
#import shared/types

// A chance of 1.
const CERTAINLY = 65536u;

struct SampledFeature {
    // One more than the last frame in which it was in or near a contact.
    last_hit: atomic<u32>,
    // For a query feature: whether it moves, the complement of its place in its BVH, and whether its block is hot.
    owner: u32,
}

// Whatever comes in two is for the cold blocks, and then the hot. All zeros are the start, but for the first three fields.
struct SamplerState {
    seed: vec2<u32>,
    // Where the edges and the faces start among the features.
    first_of: vec2<u32>,
    budget: u32,
    frame: u32,
    // What the chance that a block is drawn lacks to be certain.
    doubts: vec2<u32>,
    // Of this frame's contacts.
    weights: vec2<f32>,
    // The pairs in the bins below this one are tested.
    cut: u32,
    tests: array<atomic<u32>, 2>,
    found: array<atomic<u32>, 2>,
    bins: array<atomic<u32>, SAMPLER_BINS>,
    features: array<SampledFeature>,
}

fn feature_number(feature: u32, id: u32) -> u32 {
    return id + select(select(0u, sampling.first_of.x, feature == EDGE), sampling.first_of.y, feature == FACE);
}

fn frame_hash(high: u32, low: u32) -> u32 {
    return scramble(scramble(scramble(scramble(sampling.frame ^ sampling.seed.x) ^ sampling.seed.y) ^ high) ^ low);
}

// 1 if the block that finds this pair is hot. Of two like features, that is the moving one's, or else the first in the BVH.
fn heat_of(features: vec2<u32>, key: U64) -> u32 {
    var owner = sampling.features[feature_number(features.x, key_a(key))].owner;
    if features.x == features.y {
        owner = max(owner, sampling.features[feature_number(features.y, key_b(key))].owner);
    }
    return owner & 1u;
}
