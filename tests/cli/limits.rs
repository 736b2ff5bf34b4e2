//! Runs with too little memory.

use crate::support::*;

/// Each thread and each of malloc's arenas takes address space.
fn cap(megabytes: u32) -> String {
    format!("export RUST_BACKTRACE=0 RAYON_NUM_THREADS=2 MALLOC_ARENA_MAX=1; ulimit -v {}", megabytes << 10)
}

#[test]
fn a_size_beyond_the_memory_ends_a_benchmark_with_status_3() {
    let folder = folder();
    write(&folder, "strand.obj", "v 0 0 0\nv 1 0 0\nl 1 2\n");
    for scene in ["sample.csv", "strand.obj", "uniform"] {
        let line = format!("bench {scene} --against none --sizes 400000000");
        assert_exit(&run_after(&folder, &cap(2000), &line), 3, "out of host memory");
    }
}

#[test]
fn under_any_cap_outputs_are_written_or_the_status_is_3() {
    let folder = folder();
    // All 244,650 pairs touch.
    write(&folder, "heap.csv", &(0..700).map(|x| format!("{x},0,0,0.5\n")).collect::<String>());
    let line = |output: &str| format!("detect heap.csv --margin 1000 --backend cpu {output}");
    let least = (1..100)
        .map(|step| 10 * step)
        .find(|&megabytes| run_after(&folder, &cap(megabytes), &line("")).status.success());
    let least = least.unwrap();
    assert_exit(&run_after(&folder, &cap(least + 20), &line("--out rows.vtp")), 0, "");
    for spare in [5, 20, 40, 60] {
        let output = run_after(&folder, &cap(least + spare), &line("--picture heap.png"));
        assert!(matches!(output.status.code(), Some(0 | 3)), "{output:?}");
    }
    assert!(!has_hidden_file(&folder));
}
