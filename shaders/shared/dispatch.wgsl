// Which invocation this is, and how many workgroups a dispatch needs.

// Dispatches are rows of DISPATCH_WIDTH workgroups, so the last row may have some to spare.
fn group_index(group: vec3<u32>) -> u32 {
    return group.y * DISPATCH_WIDTH + group.x;
}

fn invocation_index(group: vec3<u32>, lane: u32) -> u32 {
    return group_index(group) * WORKGROUP + lane;
}

fn div_ceil(count: u32, size: u32) -> u32 {
    return (count + size - 1u) / size;
}

fn groups_for(invocations: u32) -> vec3<u32> {
    let groups = div_ceil(invocations, WORKGROUP);
    return vec3(min(groups, DISPATCH_WIDTH), div_ceil(groups, DISPATCH_WIDTH), 1u);
}
