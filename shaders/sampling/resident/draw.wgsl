// Reads a BVH of queries, and which features have had a recent hit. Writes which of its leaves are traversed.
// One invocation takes one leaf.

#import sampling/resident/state
#import shared/dispatch
#import shared/leaf_span
#import shared/types

@group(0) @binding(0) var<uniform> params: SearchParams;
@group(0) @binding(1) var<uniform> bvhs: BvhSet;
@group(0) @binding(2) var<storage> nodes: array<Node>;
@group(0) @binding(3) var<storage> ids: array<u32>;
@group(0) @binding(4) var<storage, read_write> sampling: SamplerState;
@group(0) @binding(5) var<storage, read_write> work: array<WorkItem>;

// Neighbouring leaves are drawn together, so that neighbouring invocations idle together.
const BLOCK_LEAVES = 8u;
// A block is hot for so many frames after a hit.
const HOT_FRAMES = 8u;

var<workgroup> are_hot: array<atomic<u32>, WORKGROUP / BLOCK_LEAVES>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let leaf = invocation_index(group, lane);
    var span = vec2(0u);
    if leaf < bvhs[params.queries.bvh].leaf_count {
        span = leaf_span(params.queries, leaf);
    }
    for (var place = span.x; place < span.y; place++) {
        let last_hit = atomicLoad(&sampling.features[feature_number(params.query_feature, ids[params.queries.ids + place])].last_hit);
        if last_hit != 0u && sampling.frame - last_hit < HOT_FRAMES {
            atomicStore(&are_hot[lane / BLOCK_LEAVES], 1u);
        }
    }
    workgroupBarrier();
    let heat = atomicLoad(&are_hot[lane / BLOCK_LEAVES]);
    for (var place = span.x; place < span.y; place++) {
        let owner = (u32(params.queries.bvh >= MAX_SETS / 2u) << 31u) | ((MAX_FEATURES - place) << 1u) | heat;
        sampling.features[feature_number(params.query_feature, ids[params.queries.ids + place])].owner = owner;
    }
    if span.x < span.y {
        // No pair has a key of this kind.
        let hash = frame_hash((6u << FEATURE_BITS) | params.queries.bvh, leaf / BLOCK_LEAVES);
        work[params.first_draw + params.queries.nodes / 2u + leaf].query = u32(hash % CERTAINLY >= sampling.doubts[heat]);
    }
}
