// Reads the leaves' boxes. Writes for each about how many others cover its centre.
// One invocation takes one leaf, and looks at those 1, 2, 4, … places along its tree, or along its side's other.

@group(0) @binding(0) var<uniform> params: SampleParams;
@group(0) @binding(1) var<uniform> sides: Sides;
@group(0) @binding(2) var<uniform> forest: Forest;
@group(0) @binding(3) var<storage> nodes: array<Node>;
@group(0) @binding(4) var<storage, read_write> crowding: array<u32>;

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

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let choice = invocation_index(group, lane);
    let choices = choice_count();
    if choice >= choices {
        return;
    }
    let picked = chosen(choice);
    let own = leaf_box(sides[picked.x].queries, picked.y);
    let centre = bitcast<vec3<f32>>((bitcast<vec3<u32>>(own.lo) + bitcast<vec3<u32>>(own.hi)) / 2u);
    var tree = sides[picked.x].queries;
    var leaf = picked.y;
    var count = 0u;
    var covering = 1u;
    if sides[picked.x].looks_across == 1u {
        tree = sides[picked.x].targets;
        leaf = first_over(tree, centre);
        covering = covers(tree, leaf, centre);
        count = covering;
    }
    for (var stride = 1u; covering > 0u; stride *= 2u) {
        covering = covers(tree, leaf + stride, centre) + covers(tree, leaf - stride, centre);
        count += stride * covering;
    }
    crowding[choice] = min(count, MAX_CROWDING / choices);
}
