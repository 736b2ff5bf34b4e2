//! A run that has opened a GPU ends with its own status, never by a signal.

use crate::support::*;

/// Four at a time, half of them ending in an input error after the device is open.
fn assert_clean_exits(runs: usize) {
    let folder = folder();
    let lines =
        [("detect sample.csv --backend gpu", 0), ("detect sample.csv --backend gpu --periodic 0.0001", 2)];
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                for &(line, status) in lines.iter().cycle().take(runs / 4) {
                    assert_exit(&run(&folder, line), status, "");
                }
            });
        }
    });
}

#[test]
fn ten_gpu_runs_end_with_their_own_status() {
    assert_clean_exits(10);
}

#[test]
#[ignore = "heavy: run by scripts/test --full"]
fn a_thousand_gpu_runs_end_with_their_own_status() {
    assert_clean_exits(1000);
}
