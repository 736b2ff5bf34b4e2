// Reads the candidates of drawn blocks. Counts each draw's pair tests, and disowns the candidates that are none.
// Those that `f32` cannot tell are disowned too, and listed for the host.
// One invocation takes CANDIDATES_EACH candidates. `src/gpu/sampling/blocks.rs` describes the buffers.

#import narrowphase/admits
#import shared/contact_key
#import shared/dispatch
#import shared/hash
#import shared/kinds
#import shared/pairs
#import shared/space/{space}
#import shared/types

const KINDS = 0xffu;
const EXCLUSIONS = true;

@group(0) @binding(0) var<uniform> params: SearchParams;
@group(0) @binding(1) var<uniform> plan: Plan;
@group(0) @binding(2) var<storage, read_write> queue: array<U64>;
@group(0) @binding(3) var<storage> vertices: array<Sphere>;
@group(0) @binding(4) var<storage> tables: array<u32>;
@group(0) @binding(5) var<storage, read_write> ledger: array<atomic<u32>>;

fn is_admitted(key: U64) -> bool {
    if params.kind == VERTEX_VERTEX && params.at.has_exclusions == 0u {
        return true;
    }
    let placement = placement_of(key);
    return placement.is_allowed && admits(params.kind, placement.key, corners_of(params.kind, placement.key), PERIODIC);
}

fn list_doubtful(key: U64, draw: u32) {
    let place = atomicAdd(&ledger[0], 1u);
    if place < params.doubtful_capacity {
        let at = 1u + 2u * params.draw_count + 3u * place;
        atomicStore(&ledger[at], key.x);
        atomicStore(&ledger[at + 1u], key.y);
        atomicStore(&ledger[at + 2u], draw);
    }
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    // Keeps the binding in the layout in open space too.
    _ = vertices[0];
    let first = (params.first + invocation_index(group, lane)) * CANDIDATES_EACH;
    // A traversal lists one leaf's candidates together, so the draw seldom changes.
    var draw = params.draw_count;
    var max_hash = 0u;
    var tests = 0u;
    for (var place = first; place < min(first + CANDIDATES_EACH, plan.queue_count); place++) {
        let owner = queue[params.capacities[QUEUE] + place].x;
        if owner != draw {
            if tests > 0u {
                atomicAdd(&ledger[1u + draw], tests);
            }
            draw = owner;
            max_hash = atomicLoad(&ledger[1u + params.draw_count + draw]);
            tests = 0u;
        }
        let flagged = queue[place];
        let key = U64(flagged.x & ~BORDERLINE_FLAG, flagged.y);
        let is_kept = scramble(scramble(key.y ^ params.salt) ^ key.x) <= max_hash && is_admitted(key);
        if is_kept && flagged.x == key.x {
            tests++;
            continue;
        }
        queue[params.capacities[QUEUE] + place].x = params.draw_count;
        if is_kept {
            list_doubtful(key, draw);
        }
    }
    if tests > 0u {
        atomicAdd(&ledger[1u + draw], tests);
    }
}
