// Reads the leaves' AABBs. Writes for each about how many others cover its centre.
// One invocation takes one leaf, and looks at those 1, 2, 4, … places along its BVH, or along its side's other.

#import sampling/choices
#import sampling/piles
#import sampling/types
#import shared/dispatch
#import shared/types

@group(0) @binding(0) var<uniform> params: SampleParams;
@group(0) @binding(1) var<uniform> sides: Sides;
@group(0) @binding(2) var<uniform> bvhs: BvhSet;
@group(0) @binding(3) var<storage> nodes: array<Node>;
@group(0) @binding(4) var<storage, read_write> crowding: array<u32>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let choice = invocation_index(group, lane);
    let choices = choice_count();
    if choice >= choices {
        return;
    }
    let picked = chosen(choice);
    crowding[choice] = min(crowding_at(sides[picked.x], picked.y), MAX_CROWDING / choices);
}
