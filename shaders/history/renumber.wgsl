// Reads the numbers that the features had in the last recording. If that was incomplete, writes over them those that they had
// in the last complete one.
// One invocation takes one feature.

#import history/types
#import shared/contacts
#import shared/dispatch
#import shared/types

@group(0) @binding(0) var<uniform> published: Published;
@group(0) @binding(1) var<storage> earlier: Renumbering;
@group(0) @binding(2) var<storage, read_write> renumbering: Renumbering;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let index = invocation_index(group, lane);
    if index == 0u {
        renumbering.epoch = epoch_of(published);
    }
    if index >= renumbering.starts[4] || earlier.epoch != epoch_of(published) || renumbering.numbers[index] == TANGENCY_NONE {
        return;
    }
    let kind = u32(index >= renumbering.starts[1]) + u32(index >= renumbering.starts[2]) + u32(index >= renumbering.starts[3]);
    renumbering.numbers[index] = earlier.numbers[earlier.starts[kind] + renumbering.numbers[index]];
}
