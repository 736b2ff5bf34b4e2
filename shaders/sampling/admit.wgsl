// Reads the winners and their scanned counts. Appends as many to the trials as the round may, in order.
// One invocation takes one trial or draw.

@group(0) @binding(0) var<uniform> params: SampleParams;
@group(0) @binding(1) var<uniform> progress: Progress;
@group(0) @binding(2) var<storage> tables: array<u32>;
@group(0) @binding(3) var<storage> beside: array<u32>;
@group(0) @binding(4) var<storage, read_write> trials: array<Trial>;
@group(0) @binding(5) var<storage> winners: array<u32>;
@group(0) @binding(6) var<storage> winners_before: array<u32>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let source = invocation_index(group, lane);
    if source >= progress.sources || winners[source] == 0u {
        return;
    }
    let place = params.draws * params.room + source;
    var trial = trials[place];
    var rank = winners_before[source];
    for (var steps = winners[source]; steps != 0u && rank < progress.allowance; steps &= steps - 1u) {
        let step = firstTrailingBit(steps);
        trials[progress.trials + rank] = Trial(offered_pair(trial, step), trial.excess, 0u);
        trial.state ^= 1u << step;
        rank++;
    }
    trials[place].state = trial.state;
}
