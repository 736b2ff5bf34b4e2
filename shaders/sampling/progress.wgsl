// Reads how many pairs the last round won. Writes which are to be tested, and what round `params.round`
// may spend. One invocation does it all.

#import sampling/types
#import shared/dispatch
#import shared/types

@group(0) @binding(0) var<uniform> params: SampleParams;
@group(0) @binding(1) var<storage> winners_before: array<u32>;
@group(0) @binding(2) var<storage> pool_starts: array<u32>;
@group(0) @binding(3) var<storage, read_write> progress: Progress;
@group(0) @binding(4) var<storage, read_write> status: Status;

@compute @workgroup_size(1)
fn main() {
    var first = 0u;
    var added = params.retests;
    var spent = params.retests;
    if params.round > 0u {
        first = progress.pair_samples;
        added = min(winners_before[progress.sources], progress.quota);
        spent = progress.spent + select(added, progress.sources, progress.draws == 1u);
    }
    let pool = pool_starts[params.leaf_samples - params.probe_leaf_samples];
    let quota = (max(params.ceiling, spent) - spent) / params.divisor;
    let sources = select(select(0u, first + added, quota > 0u), min(quota, pool), params.draws == 1u);
    let scan_blocks = vec3(div_ceil(sources + 1u, SCAN_BLOCK), 1u, 1u);
    progress = Progress(groups_for(sources), sources, groups_for(added), first, scan_blocks, first + added, quota, spent, params.draws, pool);
    atomicStore(&status.pair_tests[0], spent);
    atomicStore(&status.pair_samples, first + added);
}
