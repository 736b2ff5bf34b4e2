// A choice is a leaf's place among the query leaves of all sides. A side is a traversal or its reverse. The
// importing kernel declares `sides` and `bvhs`.

fn leaves_of(side: u32) -> u32 {
    return bvhs[sides[side].queries.bvh].leaf_count;
}

fn choice_count() -> u32 {
    var choices = 0u;
    for (var side = 0u; side < params.sides; side++) {
        choices += leaves_of(side);
    }
    return choices;
}

// A side, and one of its query leaves.
fn chosen(choice: u32) -> vec2<u32> {
    var picked = vec2(0u, choice);
    while picked.x + 1u < params.sides && picked.y >= leaves_of(picked.x) {
        picked = vec2(picked.x + 1u, picked.y - leaves_of(picked.x));
    }
    return picked;
}
