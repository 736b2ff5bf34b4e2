// Reads the BVHs. Writes each leaf sample's leaf pairs, its number of pairs, and its weight in the search's pool.
// One invocation traverses a BVH with one leaf sample's leaf. `src/cpu/sampling/leaf_samples.rs` explains the steps.

#import geometry/aabb
#import sampling/aabbs
#import sampling/pairs
#import sampling/piles
#import sampling/random
#import sampling/types
#import shared/dispatch
#import shared/hash
#import shared/leaf_span
#import shared/types
#import shared/worlds

@group(0) @binding(0) var<uniform> params: SampleParams;
@group(0) @binding(1) var<uniform> sides: Sides;
@group(0) @binding(2) var<uniform> bvhs: BvhSet;
@group(0) @binding(3) var<storage> nodes: array<Node>;
@group(0) @binding(4) var<storage> primitives: array<PackedAabb>;
@group(0) @binding(5) var<storage> ids: array<u32>;
@group(0) @binding(6) var<storage> tables: array<u32>;
@group(0) @binding(7) var<storage, read_write> leaf_samples: array<LeafSample>;
@group(0) @binding(8) var<storage, read_write> leaf_pairs: array<LeafPair>;
@group(0) @binding(9) var<storage, read_write> pool: array<u32>;

var<private> kept: array<u32, MAX_TARGET_LEAVES + 1u>;
var<private> kept_count: u32;
var<private> level: u32;
var<private> salt: u32;
var<private> visited: u32;

// The runs of PILE_RUN leaves that a traversal may enter: one in `stride`, a power of two.
struct Stripes {
    stride: u32,
    phase: u32,
}

fn include_any(stripes: Stripes, first: u32, end: u32) -> bool {
    let run = first / PILE_RUN;
    return (run + ((stripes.phase - run) & (stripes.stride - 1u))) * PILE_RUN < end;
}

fn stays(leaf: u32) -> u32 {
    return u32(countLeadingZeros(scramble(leaf ^ salt)) >= level);
}

fn keep(leaf: u32) {
    kept[kept_count] = leaf;
    kept_count += stays(leaf);
    while kept_count > MAX_TARGET_LEAVES {
        level++;
        kept_count = 0u;
        for (var place = 0u; place <= MAX_TARGET_LEAVES; place++) {
            let earlier = kept[place];
            kept[kept_count] = earlier;
            kept_count += stays(earlier);
        }
    }
}

fn lattice_size(aabb: Aabb) -> u32 {
    return dot((bitcast<vec3<u32>>(aabb.hi) - bitcast<vec3<u32>>(aabb.lo)) / 4u, vec3(1u));
}

// Returns whether it got to the end of the run.
fn traverse(side: Side, leaf: u32, own: Aabb, run: vec2<u32>, stripes: Stripes) -> bool {
    let own_size = lattice_size(own);
    var at = first_node(side.targets, run.x, run.y);
    var next = run.x;
    for (var steps = 0u; next < run.y && steps < LEAF_SAMPLE_STEPS; steps++) {
        let node = nodes[side.targets.nodes + at];
        let size = lattice_size(Aabb(node.lo, node.hi));
        let reached = overlap(own, Aabb(node.lo, node.hi)) && size >= own_size && include_any(stripes, next, node.escape / 2u);
        let descend = reached && at % 2u == 0u;
        let is_later = select(side.targets.bvh > side.queries.bvh, at / 2u >= leaf, side.targets.bvh == side.queries.bvh);
        if reached && !descend && (size > own_size || is_later) {
            keep(at / 2u);
        }
        at = select(node.escape, node.link, descend);
        next = select(node.escape / 2u, next, descend);
        visited++;
    }
    return next >= run.y;
}

// Returns how many leaves each one that is kept stands for.
fn cover(number: u32, side: Side, leaf: u32, own: Aabb) -> u32 {
    var run = world_leaves(side.queries, side.feature, leaf, side.targets, side.world_starts);
    var quarters = random(NARROW, number);
    let pile = min(crowding_at(side, leaf), run.y - run.x);
    let stripes = Stripes(select(1u << firstLeadingBit(pile / MAX_TARGET_LEAVES), 1u, pile < PILE_LEAVES), scramble(quarters));
    var multiplier = stripes.stride;
    while !traverse(side, leaf, own, run, stripes) {
        run = run.x + (run.y - run.x) * (quarters % 4u + vec2(0u, 1u)) / 4u;
        quarters /= 4u;
        multiplier *= 4u;
        kept_count = 0u;
        level = 0u;
    }
    return multiplier << level;
}

// A bit for each primitive in a leaf's span that can be drawn against a leaf with the AABB `other`.
fn lanes_of(base: Bases, span: vec2<u32>, other: Aabb) -> u32 {
    if params.bias + params.hierarchy < 2u {
        return (1u << (span.y - span.x)) - 1u;
    }
    var lanes = 0u;
    for (var place = span.x; place < span.y; place++) {
        lanes |= u32(overlap(unpack_aabb(primitives[base.primitives + place]), other)) << (place - span.x);
    }
    return lanes;
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let number = invocation_index(group, lane);
    if number >= params.leaf_samples {
        return;
    }
    var leaf_sample = leaf_samples[number];
    let side = sides[leaf_sample.side];
    let own = leaf_aabb(side.queries, leaf_sample.leaf);
    salt = random(THIN, number);
    var multiplier = bvhs[side.targets.bvh].leaf_count;
    if params.hierarchy == 1u {
        multiplier = cover(number, side, leaf_sample.leaf, own);
    } else {
        for (; kept_count < MAX_TARGET_LEAVES; kept_count++) {
            kept[kept_count] = scramble(salt ^ scramble(kept_count)) % multiplier;
        }
    }

    let own_span = leaf_span(side.queries, leaf_sample.leaf);
    var pairs = 0u;
    for (var place = 0u; place < MAX_TARGET_LEAVES; place++) {
        var leaf_pair = LeafPair(0u);
        if place < kept_count {
            let span = leaf_span(side.targets, kept[place]);
            let theirs = lanes_of(side.targets, span, own);
            var ours = 0u;
            if theirs != 0u {
                ours = lanes_of(side.queries, own_span, leaf_aabb(side.targets, kept[place]));
            }
            let both = countOneBits(ours) * countOneBits(theirs);
            pairs += select(both, (both - countOneBits(ours)) / 2u, meets_itself(side, own_span.x, span.x));
            leaf_pair = LeafPair(span.x, ours | (theirs << 8u));
        }
        leaf_pairs[number * MAX_TARGET_LEAVES + place] = leaf_pair | LeafPair(0u, pairs << 16u);
    }
    leaf_sample.pairs = pairs;
    leaf_sample.multiplier = multiplier;
    leaf_sample.first = own_span.x;
    leaf_sample.steps = visited;
    leaf_samples[number] = leaf_sample;
    if number >= params.probe_leaf_samples {
        pool[number - params.probe_leaf_samples] = pairs * pair_weight(multiplier);
    }
}
