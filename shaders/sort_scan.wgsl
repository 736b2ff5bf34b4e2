// Turns each digit's counts into the number in earlier tiles, and writes the digit's total.
// One workgroup takes one digit.

@group(0) @binding(0) var<uniform> params: BuildParams;
@group(0) @binding(1) var<uniform> forest: Forest;
@group(0) @binding(2) var<storage, read_write> counts: array<u32>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    if params.step < first_pass(forest[params.base.tree].grid) {
        return;
    }
    let row = count_place(group.x, 0u, params.tiles);
    let share = div_ceil(params.tiles, WORKGROUP);
    let begin = row + lane * share;
    let end = min(begin + share, row + params.tiles);

    var sum = 0u;
    for (var place = begin; place < end; place++) {
        sum += counts[place];
    }
    let scanned = group_scan(lane, sum);
    var before = scanned.before;
    for (var place = begin; place < end; place++) {
        let count = counts[place];
        counts[place] = before;
        before += count;
    }
    if lane == 0u {
        counts[row + params.tiles] = scanned.total;
    }
}
