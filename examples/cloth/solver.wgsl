// Position-based dynamics for a sheet, and the motion of the ball that it lies on. An invocation takes one vertex.
// `main.rs` puts SIDE and CUSHION before it, with Tangency's helpers.

// The sheet's vertices come first, then the ball's, and then the floor's four.
const SHEET = SIDE * SIDE;

const STEP = 1.0 / 60.0;
const GRAVITY = vec3(0.0, -9.81, 0.0);
// The share of its velocity that the air leaves a vertex in each step.
const DRAG = 0.8;
const TAU = 6.2831853;

struct Vertex {
    now: vec3<f32>,
    steps: u32,
    // Where the solver wants it at the end of the step.
    next: vec3<f32>,
    // The same, half way through an iteration.
    stretched: vec3<f32>,
    earlier: vec3<f32>,
    rest: vec3<f32>,
}

@group(0) @binding(0) var<storage, read_write> vertices: array<Vertex>;

@compute @workgroup_size(64)
fn predict(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < SHEET {
        let own = vertices[id.x];
        vertices[id.x].next = own.now + DRAG * (own.now - own.earlier) + GRAVITY * STEP * STEP;
    } else if id.x < arrayLength(&vertices) - 4u {
        let time = f32(vertices[id.x].steps + 1u) * STEP;
        let next = vertices[id.x].rest + vec3(0.15 * sin(TAU * time / 3.3), 0.08 * sin(TAU * time / 2.0), 0.0);
        vertices[id.x].next = next;
        vertices[id.x].stretched = next;
    }
}

// How far the edge to a neighbour in the grid moves this vertex, if it has that neighbour.
fn pull(vertex: u32, offset: vec2<i32>) -> vec3<f32> {
    let place = vec2<u32>(vec2<i32>(vec2(vertex % SIDE, vertex / SIDE)) + offset);
    if any(place >= vec2(SIDE)) {
        return vec3(0.0);
    }
    let other = place.y * SIDE + place.x;
    let along = vertices[other].next - vertices[vertex].next;
    return along * 0.5 * (1.0 - distance(vertices[other].rest, vertices[vertex].rest) / length(along));
}

@compute @workgroup_size(64)
fn stretch(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < SHEET {
        let straight = pull(id.x, vec2(1, 0)) + pull(id.x, vec2(-1, 0)) + pull(id.x, vec2(0, 1)) + pull(id.x, vec2(0, -1));
        let diagonal = pull(id.x, vec2(1, -1)) + pull(id.x, vec2(-1, 1));
        vertices[id.x].stretched = vertices[id.x].next + 0.55 * straight + 0.1 * diagonal;
    }
}

@group(0) @binding(1) var<storage> by_vertex: array<u32>;
@group(0) @binding(2) var<storage> keys: array<TangencyKey>;
@group(0) @binding(3) var<storage> geometry: array<TangencyGeometry>;
@group(0) @binding(4) var<storage> tangency_topology: TangencyTopology;

// How far a feature's closest point moves in this step.
fn move_of(own: vec3<u32>, weights: vec3<f32>) -> vec3<f32> {
    var sum = vec3(0.0);
    for (var corner = 0; corner < 3; corner++) {
        sum += weights[corner] * (vertices[own[corner]].stretched - vertices[own[corner]].now);
    }
    return sum;
}

// Each vertex gathers from its own contacts, so there are no atomics, and a run can be repeated exactly.
@compute @workgroup_size(64)
fn collide(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= SHEET {
        return;
    }
    var pushes = vec3(0.0);
    var shares = 0.0;
    for (var at = by_vertex[id.x]; at < by_vertex[id.x + 1u]; at++) {
        let contact = by_vertex[at];
        let pair = tangency_pair(keys[contact]);
        let own = tangency_vertices(pair);
        let weights = tangency_weights(pair.kind, geometry[contact]);
        let normal = tangency_normal(geometry[contact]);
        let gap = geometry[contact].gap + dot(normal, move_of(own.b, weights[1]) - move_of(own.a, weights[0]));
        if gap < CUSHION && !tangency_is_duplicate(keys[contact]) {
            let share = dot(weights[1], vec3<f32>(own.b == vec3(id.x))) - dot(weights[0], vec3<f32>(own.a == vec3(id.x)));
            let mobility = f32(own.a.x < SHEET) * dot(weights[0], weights[0]) + f32(own.b.x < SHEET) * dot(weights[1], weights[1]);
            pushes += normal * (CUSHION - gap) * share / mobility;
            shares += abs(share);
        }
    }
    vertices[id.x].next = vertices[id.x].stretched + pushes / max(shares, 1.0);
}

@group(0) @binding(1) var<storage> limited: array<vec4<f32>>;
@group(0) @binding(2) var<storage> limit_status: TangencyStatus;
@group(0) @binding(3) var<storage> contact_status: TangencyStatus;

@compute @workgroup_size(64)
fn advance(@builtin(global_invocation_id) id: vec3<u32>) {
    // Time stands still while a query lacks room.
    if id.x < arrayLength(&vertices) && (limit_status.flags | contact_status.flags) == 0u {
        vertices[id.x].earlier = vertices[id.x].now;
        vertices[id.x].now = limited[id.x].xyz;
        vertices[id.x].steps++;
    }
}
