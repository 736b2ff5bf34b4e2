// Reads the leaves' boxes. Writes for each about how many others cover its centre.
// One invocation takes one leaf, and looks at those 1, 2, 4, … places along its tree.

@group(0) @binding(0) var<uniform> params: SampleParams;
@group(0) @binding(1) var<uniform> sides: Sides;
@group(0) @binding(2) var<uniform> forest: Forest;
@group(0) @binding(3) var<storage> nodes: array<Node>;
@group(0) @binding(4) var<storage, read_write> crowding: array<u32>;

fn covers(side: u32, leaf: u32, point: vec3<f32>) -> u32 {
    return u32(leaf < leaves_of(side) && overlap(Aabb(point, point), leaf_box(sides[side].queries, leaf)));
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
    var count = 0u;
    var covering = 1u;
    for (var stride = 1u; covering > 0u; stride *= 2u) {
        covering = covers(picked.x, picked.y + stride, centre) + covers(picked.x, picked.y - stride, centre);
        count += stride * covering;
    }
    crowding[choice] = min(count, MAX_CROWDING / choices);
}
