// Reads the pairs and the vertices' motion. Writes each pair's time of impact for a caller who has no `f64` fallback, flags
// those that `f32` cannot settle, and lowers the safe step.
// One invocation takes one pair.

#import ccd/paths
#import geometry/advancement
#import shared/contact_key
#import shared/dispatch
#import shared/types

const KINDS = SIMPLEX_PAIRS;

@group(0) @binding(0) var<uniform> params: SearchParams;
@group(0) @binding(1) var<uniform> plan: Plan;
@group(0) @binding(2) var<storage, read_write> pairs: array<U64>;
@group(0) @binding(3) var<storage> vertices: array<Sphere>;
@group(0) @binding(4) var<storage> tables: array<u32>;
@group(0) @binding(5) var<storage, read_write> impacts: array<Impact>;
@group(0) @binding(6) var<storage, read_write> status: Status;

fn impact_of(advancement: Advancement) -> Impact {
    let step = allowed_step(advancement);
    if advancement.is_touching {
        let is_settled = (advancement.is_clear | advancement.is_hit) & !advancement.has_other_goal;
        return Impact(0.0, step, TOUCHING | select(UNSETTLED, 0u, is_settled));
    } else if advancement.is_close {
        return Impact(0.0, step, UNRESOLVED | UNSETTLED);
    } else if advancement.is_speculative && !advancement.is_clear {
        return Impact(step, step, SPECULATIVE);
    }
    return Impact(step, step, select(UNRESOLVED | UNSETTLED, HIT, advancement.is_hit));
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let index = params.first + invocation_index(group, lane);
    if index >= plan.pair_count {
        return;
    }
    let key = pairs[index];
    var path = path_of(key);
    path.has_fallback = false;
    let impact = impact_of(classify_motion(key_kind(key), path, true, 1.0, params.sweep_steps));
    impacts[index] = impact;
    if (impact.state & UNSETTLED) != 0u {
        pairs[index].x = key.x | BORDERLINE_FLAG;
        atomicAdd(&status.borderline, 1u);
    }
    // Few pairs are the earliest so far, so few queue for the atomic.
    let below_one = ONE_BITS - bitcast<u32>(abs(impact.safe_step));
    if below_one > atomicLoad(&status.pruned) {
        atomicMax(&status.pruned, below_one);
    }
}
