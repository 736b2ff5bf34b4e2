// Estimates how many leaves overlap at a leaf's centre. The importing kernel declares `bvhs` and `nodes`.

#import sampling/aabbs
#import sampling/types
#import shared/types

fn covers(base: Bases, leaf: u32, point: vec3<f32>) -> u32 {
    return u32(leaf < bvhs[base.bvh].leaf_count && overlap(Aabb(point, point), leaf_aabb(base, leaf)));
}

// The first leaf over a point, or one past the last.
fn first_over(base: Bases, point: vec3<f32>) -> u32 {
    let leaves = bvhs[base.bvh].leaf_count;
    var at = 0u;
    for (var step = 0u; step < CROWDING_STEPS && at < 2u * leaves; step++) {
        let node = nodes[base.nodes + at];
        let is_over = overlap(Aabb(point, point), Aabb(node.lo, node.hi));
        if is_over && at % 2u == 1u {
            return at / 2u;
        }
        at = select(node.escape, node.link, is_over);
    }
    return leaves;
}

// About how many of a side's target leaves cover the centre of one of its query leaves.
fn crowding_at(side: Side, query: u32) -> u32 {
    let own = leaf_aabb(side.queries, query);
    let centre = bitcast<vec3<f32>>((bitcast<vec3<u32>>(own.lo) + bitcast<vec3<u32>>(own.hi)) / 2u);
    var base = side.queries;
    var leaf = query;
    var count = 0u;
    var covering = 1u;
    if side.looks_across == 1u {
        base = side.targets;
        leaf = first_over(base, centre);
        covering = covers(base, leaf, centre);
        count = covering;
    }
    for (var stride = 1u; covering > 0u; stride *= 2u) {
        covering = covers(base, leaf + stride, centre) + covers(base, leaf - stride, centre);
        count += stride * covering;
    }
    return count;
}
