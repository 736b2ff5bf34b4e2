// The test of `features.wgsl` for vertices, edges and faces.

fn judge_held(key: Wide) -> Verdict {
    return judge(params.kind, held_start, params.margin);
}
