// Position-based grains. `push` takes one contact and `advance` one grain. Lengths are in diameters, and times in substeps.

struct Grain {
    position: vec4<f32>,
    earlier: vec4<f32>,
    // WGSL has no atomic floats. Sums of integers also come out the same in any order.
    push: array<atomic<i32>, 4>,
}

const UNIT = 1048576.0;
const GRAVITY = vec3(0.0, -0.0012, 0.0);
const DAMPING = 0.985;
const STIFFNESS = 0.3;

@group(0) @binding(0) var<storage, read_write> grains: array<Grain>;
@group(0) @binding(1) var<storage> status: TangencyStatus;
@group(0) @binding(2) var<storage> keys: array<TangencyKey>;
@group(0) @binding(3) var<storage> geometry: array<TangencyGeometry>;

fn shove(grain: u32, by: vec3<f32>) {
    for (var axis = 0; axis < 3; axis++) {
        atomicAdd(&grains[grain].push[axis], i32(by[axis] * UNIT));
    }
}

@compute @workgroup_size(TANGENCY_WORKGROUP)
fn push(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let index = tangency_index(group, lane);
    if index >= status.count {
        return;
    }
    // The grains are the scene's first body, so their vertices are numbered from 0.
    let pair = tangency_pair(keys[index]);
    let apart = tangency_normal(geometry[index]) * geometry[index].gap * STIFFNESS;
    shove(pair.a, apart);
    if pair.kind == TANGENCY_VERTEX_VERTEX {
        shove(pair.b, -apart);
    }
}

@compute @workgroup_size(64)
fn advance(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= arrayLength(&grains) || status.flags != 0u {
        return;
    }
    let grain = &grains[id.x];
    var position = grain.position.xyz;
    for (var axis = 0; axis < 3; axis++) {
        position[axis] += f32(atomicExchange(&grain.push[axis], 0)) / UNIT;
    }
    let velocity = (position - grain.earlier.xyz) * DAMPING + GRAVITY;
    grain.earlier = vec4(position, 0.0);
    grain.position = vec4(position + velocity, 0.0);
}
