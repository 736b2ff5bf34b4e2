// A short stack in workgroup memory, for `traversal.wgsl`. When it is full its oldest subtree is dropped, and the traversal
// later finds that again from the root.

// Enough for most rays. More would leave a card fewer waves.
const STACK = 12u;
const NO_NODE = 0xffffffffu;

// A ring for each invocation: a node, and the bits of the distance at which it is entered.
var<workgroup> stack: array<vec2<u32>, STACK * WORKGROUP>;
var<private> own_lane: u32;
var<private> top: u32;
var<private> depth: u32;
var<private> has_dropped: bool;

fn push(node: u32, entered: f32) {
    top = select(top + 1u, 0u, top == STACK - 1u);
    stack[top * WORKGROUP + own_lane] = vec2(node, bitcast<u32>(entered));
    has_dropped |= depth == STACK;
    depth = min(depth + 1u, STACK);
}

fn pop() -> vec2<u32> {
    let subtree = stack[top * WORKGROUP + own_lane];
    top = select(top - 1u, STACK - 1u, top == 0u);
    depth--;
    return subtree;
}
