// Reads the arguments of an indirect dispatch. Writes those of its parts, of which all beyond its end are empty.
// One invocation takes one part.

#import shared/dispatch

// Where the whole's arguments start, in words; the workgroups of a full part; and how many parts there are.
@group(0) @binding(0) var<uniform> params: vec4<u32>;
@group(0) @binding(1) var<storage> whole: array<u32>;
@group(0) @binding(2) var<storage, read_write> parts: array<vec3<u32>>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let part = invocation_index(group, lane);
    if part < params.z {
        let groups = whole[params.x] * whole[params.x + 1u];
        parts[part] = groups_for(min(groups - min(groups, part * params.y), params.y) * WORKGROUP);
    }
}
