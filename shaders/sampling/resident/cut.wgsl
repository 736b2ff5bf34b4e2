// Reads the counts of the drawn blocks' candidates. Writes how many bins the budget reaches, the weights that follow from
// that, and the next frame's chances.
// One invocation does it all.

#import sampling/resident/state
#import shared/types

@group(0) @binding(0) var<storage, read_write> sampling: SamplerState;
@group(0) @binding(1) var<storage, read_write> status: Status;

// The chance by which so many `tests` come to `room`.
fn chance_to_fit(room: u32, tests: u32) -> u32 {
    let shift = 16u - min(countLeadingZeros(tests), 16u);
    return select(((room >> shift) * CERTAINLY) / max(tests >> shift, 1u), CERTAINLY, tests <= room);
}

// What all such blocks have, if those drawn by this chance have `tests`.
fn all_tests(tests: u32, chance: u32) -> u32 {
    return min(tests / chance, 0x7ffeu) * CERTAINLY + tests % chance * CERTAINLY / chance;
}

// The cold blocks keep at least a quarter, so that new contacts are found.
fn next_chances(chances: vec2<u32>, tests: vec2<u32>) -> vec2<u32> {
    let cold = all_tests(tests.x, chances.x);
    let hot = all_tests(tests.y, chances.y);
    // A little is left over, so that few frames need thinning.
    let room = select(sampling.budget - sampling.budget / 16u, sampling.budget, cold + hot <= sampling.budget);
    let for_hot = min(hot, room - min(cold, room / 4u));
    let wanted = vec2(chance_to_fit(room - for_hot, cold), chance_to_fit(for_hot, hot));
    // A draw that happened to be empty says little.
    return clamp(wanted, vec2(1u), 4u * chances);
}

@compute @workgroup_size(1)
fn main() {
    var cut = SAMPLER_BINS;
    var spent = 0u;
    for (var bin = 0u; bin < SAMPLER_BINS; bin++) {
        spent = min(spent + min(atomicExchange(&sampling.bins[bin], 0u), 0x7fffffffu), 0x7fffffffu);
        cut = select(cut, min(cut, bin), spent > sampling.budget);
    }
    sampling.cut = cut;
    // The share of all hashes that lie below that bin.
    let shift = max(cut / 16u, 1u) - 1u;
    let kept = f32(max(cut - 16u * shift, 1u)) * f32(1u << shift) / 4294967296.0;

    let chances = CERTAINLY - sampling.doubts;
    sampling.weights = select(f32(CERTAINLY) / (vec2<f32>(chances) * kept), vec2(1.0), (sampling.doubts == vec2(0u)) & vec2(cut == SAMPLER_BINS));
    let tests = vec2(atomicExchange(&sampling.tests[0], 0u), atomicExchange(&sampling.tests[1], 0u));
    if atomicLoad(&status.flags) == 0u {
        sampling.doubts = CERTAINLY - next_chances(chances, tests);
    } else {
        // Which candidates fitted is a matter of scheduling. So this frame tests none, and the next takes its place.
        sampling.cut = 0u;
        sampling.frame--;
    }
}
