// Reads the pairs and the spheres. Writes each pair's gap and normal.
// One invocation takes one pair.

@group(0) @binding(0) var<uniform> params: SearchParams;
@group(0) @binding(1) var<uniform> plan: Plan;
@group(0) @binding(2) var<storage> pairs: array<Wide>;
@group(0) @binding(3) var<storage> elements: array<Element>;
@group(0) @binding(4) var<storage, read_write> geometry: array<ContactGeometry>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let index = invocation_index(group, lane);
    if index >= plan.pair_count {
        return;
    }
    let key = pairs[index];
    geometry[index] = sphere_contact(elements[key_a(key)], elements[key_b(key)], params.margin);
}
