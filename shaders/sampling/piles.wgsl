// How crowded a leaf's place is. The including kernel declares `forest` and `nodes`.

fn covers(tree: Bases, leaf: u32, point: vec3<f32>) -> u32 {
    return u32(leaf < forest[tree.tree].leaf_count && overlap(Aabb(point, point), leaf_box(tree, leaf)));
}

// The first leaf over a point, or one past the last.
fn first_over(tree: Bases, point: vec3<f32>) -> u32 {
    let leaves = forest[tree.tree].leaf_count;
    var at = 0u;
    for (var step = 0u; step < CROWDING_STEPS && at < 2u * leaves; step++) {
        let node = nodes[tree.nodes + at];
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
    let own = leaf_box(side.queries, query);
    let centre = bitcast<vec3<f32>>((bitcast<vec3<u32>>(own.lo) + bitcast<vec3<u32>>(own.hi)) / 2u);
    var tree = side.queries;
    var leaf = query;
    var count = 0u;
    var covering = 1u;
    if side.looks_across == 1u {
        tree = side.targets;
        leaf = first_over(tree, centre);
        covering = covers(tree, leaf, centre);
        count = covering;
    }
    for (var stride = 1u; covering > 0u; stride *= 2u) {
        covering = covers(tree, leaf + stride, centre) + covers(tree, leaf - stride, centre);
        count += stride * covering;
    }
    return count;
}
