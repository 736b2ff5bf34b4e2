// The test of `features.wgsl` for crossings, those of an edge and a face with a shared vertex included.

fn judge_held(key: Wide) -> Verdict {
    if share_one_vertex(held_corners) {
        return Verdict(!adjacent_is_clear(frame_of(pair_of(around_shared_vertex(held_corners)), 0.0)), false);
    }
    return judge(EDGE_FACE, held_start, 0.0);
}
