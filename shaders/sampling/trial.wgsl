// Reads the new trials. Enters them in the set of tested pairs, writes their steps and flags, and appends
// those that are, or may be, contacts. One invocation takes one; `src/cpu/sampling/trial.rs` explains its choices.

@group(0) @binding(0) var<uniform> params: SampleParams;
@group(0) @binding(1) var<uniform> progress: Progress;
@group(0) @binding(2) var<storage> tables: array<u32>;
@group(0) @binding(3) var<storage> beside: array<u32>;
@group(0) @binding(4) var<storage, read_write> trials: array<Trial>;
@group(0) @binding(5) var<storage> vertices: array<Sphere>;
@group(0) @binding(6) var<storage, read_write> seen: array<atomic<u32>>;
@group(0) @binding(7) var<storage, read_write> status: Status;
@group(0) @binding(8) var<storage, read_write> pairs: array<Wide>;

const ALL_SPOKES = (1u << SPOKES) - 1u;

struct Part {
    feature: u32,
    id: u32,
    corner: u32,
    // Of that corner: its weight, and its vertex.
    weight: i32,
    vertex: u32,
    toward: vec3<i32>,
}

fn describe_part(feature: u32, id: u32, corners: vec3<u32>, along: vec2<i32>, toward: vec3<i32>) -> Part {
    let weights = vec3(WHOLE - along.x - along.y, along);
    var corner = u32(weights.y > weights.x);
    if feature == FACE {
        corner = select(u32(weights.y < weights.x), 2u, weights.z < min(weights.x, weights.y));
    }
    return Part(feature, id, corner, weights[corner], corners[corner], toward);
}

fn spread(kind: u32, part: Part) -> u32 {
    if part.feature == FACE {
        return 7u;
    }
    let to_other_kinds = select(0u, ALL_SPOKES << SPOKES, kind >= VERTEX_FACE);
    return to_other_kinds | select(0u, ALL_SPOKES, part.feature == VERTEX || is_segment(part.id));
}

fn descend(part: Part, gauge: Gauge) -> u32 {
    if part.feature == FACE {
        return u32(part.weight == 0) << part.corner;
    }
    if part.weight < WHOLE {
        return 0u;
    }
    let start = vertices[part.vertex].xyz;
    var steps = 0u;
    var best = 0;
    for (var spoke = 0u; spoke < SPOKES; spoke++) {
        let other = vertex_beside(part.vertex, spoke);
        if other != NO_FEATURE {
            let gain = dot(way_between(gauge, start, vertices[other].xyz), part.toward);
            steps = select(steps, 1u << spoke, gain > best);
            best = max(best, gain);
        }
    }
    return steps;
}

fn test(trial: Trial) -> Trial {
    let kind = key_kind(trial.key);
    let corners = corners_of(kind, trial.key);
    let pair = pair_of(corners);
    let proxy = proxy_of(kind, pair, vec3(vertices[corners.a.x].w, vertices[corners.b.x].w, params.margin));
    let excess = gauged_length(proxy.gauge, proxy.distance - proxy.reach);

    let along = proxy.closest.along;
    let on_a = select(vec2(0), vec2(along.x, 0), kind == EDGE_EDGE);
    let on_b = select(along, vec2(along.y, 0), kind == EDGE_EDGE);
    let a = describe_part(features_of(kind).x, key_a(trial.key), corners.a.xyy, on_a, proxy.closest.offset);
    let b = describe_part(features_of(kind).y, key_b(trial.key), corners.b, on_b, -proxy.closest.offset);

    let is_retest = params.round == 0u;
    let is_as_before = is_retest && excess == trial.excess;
    let is_hit = proxy.distance <= proxy.reach + proxy.reach / 16 + proxy.size / 64;
    var steps = 0u;
    if params.descent == 0u || is_as_before {
        steps = trial.state & (ALL_STEPS * params.descent);
    } else if is_hit {
        steps = spread(kind, a) | (spread(kind, b) << STEPS_EACH);
    } else if is_retest || excess < trial.excess {
        steps = descend(b, proxy.gauge) << STEPS_EACH;
        if steps == 0u {
            steps = descend(a, proxy.gauge);
        }
    }
    let near = select(0u, NEAR, proxy.distance <= proxy.reach + proxy.reach / 4 + proxy.size / 32);
    let verdict = judge(kind, pair, params.margin);
    let flags = near | select(RECENT, 0u, is_as_before) | (u32(verdict.possible) * POSSIBLE) | (u32(verdict.certain) * CERTAIN);
    return Trial(trial.key, excess, steps | ((a.corner | (b.corner << 2u)) << CORNER_SHIFT) | flags);
}

// Whoever is pushed out moves on, which leaves no gap in anyone's run.
fn enter(key: Wide, place: u32) {
    var slot = slot_of(key, 0u);
    for (var carried = place + 1u; carried != 0u; slot = (slot + 1u) & (params.slots - 1u)) {
        carried = atomicExchange(&seen[slot], carried);
    }
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let place = progress.first_untested + invocation_index(group, lane);
    var trial: Trial;
    if place < progress.trials {
        trial = test(trials[place]);
        trials[place].excess = trial.excess;
        trials[place].state = trial.state;
        enter(trial.key, place);
    }
    let is_possible = (trial.state & POSSIBLE) != 0u;
    borderline_pairs = u32(is_possible && (trial.state & CERTAIN) == 0u);
    let offset = claim_room(lane, PAIRS, u32(is_possible), false);
    let first = workgroupUniformLoad(&group_room).first;
    // The output has room for every trial.
    if is_possible {
        pairs[first + offset] = trial.key | Wide(borderline_pairs * BORDERLINE_FLAG, 0u);
    }
    report_work(lane, 0u);
}
