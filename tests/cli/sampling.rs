//! `--budget` and its companions.

use crate::support::*;

#[test]
fn a_budget_holds_and_the_estimate_says_what_was_missed() {
    let folder = folder();
    succeed(&folder, "generate uniform --count 5000 --frames 4 --out frames");
    let detect =
        |flags: &str| json(&folder, &format!("detect frames/frame_0000.npy --backend cpu --json {flags}"));
    let (exact, sampled) = (detect("--pairs"), detect("--budget 6000 --verify --repeat 2"));
    let number = |value: &serde_json::Value| value.as_u64().unwrap();
    let estimate = &sampled["estimate"];
    let counts = [&sampled["contacts"], &estimate["low"], &exact["contacts"], &estimate["high"]].map(number);
    assert!(counts.is_sorted() && estimate["contacts"].is_u64() && estimate["exact"] == false, "{sampled}");
    assert!(number(&sampled["pair_tests"]) <= 6000 && exact.get("estimate").is_none());
    assert_ne!(detect("--budget 6000 --seed 1")["estimate"], *estimate);
    assert!(number(&detect("--budget 6000 --without hierarchy,descent")["contacts"]) < counts[0] / 10);

    let frames = json_lines(&folder, "batch frames --budget 6000 --backend gpu --verify --json");
    assert_eq!(frames[0]["estimate"], *estimate);
    let frames =
        json_lines(&folder, "batch frames --budget 6000 --sampling pairs --backend gpu --verify --json");
    assert!(number(&frames[3]["contacts"]) > number(&frames[0]["contacts"]));
    assert!(
        json_lines(&folder, "batch frames --budget-ms 5 --backend cpu --json")[3]["estimate"].is_object()
    );
    assert!(succeed(&folder, "detect sample.csv --budget 8 --backend cpu").contains("sampled   exact"));
    assert!(succeed(&folder, "detect sample.csv --budget 7 --backend cpu").contains("at 95%"));
    for flags in [
        "--budget 5 --merge",
        "--budget 5 --budget-ms 5",
        "--budget-ms 0",
        "--budget-ms 5",
        "--budget 5 --fail-on-contact",
        "--without bias",
        "--sampling pairs",
    ] {
        assert_exit(&run(&folder, &format!("detect sample.csv {flags}")), 2, "--budget");
    }
}

#[test]
fn blocks_are_the_default_and_work_in_a_periodic_cell_and_any_part_selects_pairs() {
    let folder = folder();
    succeed(&folder, "generate uniform --count 5000 --out gas.npy");
    let line = |flags: &str| format!("detect gas.npy --budget 6000 --backend cpu --json {flags}");
    let estimate = |flags: &str| json(&folder, line(flags).trim())["estimate"].clone();
    assert_eq!(estimate(""), estimate("--sampling blocks"));
    assert_ne!(estimate("--periodic 1 --shifts --verify"), estimate(""));
    assert_ne!(estimate("--sampling pairs"), estimate(""));
    succeed(&folder, "generate uniform --count 5000 --frames 8 --out frames");
    let stated = |flags: &str| {
        let frames = json_lines(&folder, &format!("batch frames --budget 14000 --backend cpu{flags} --json"));
        frames.iter().any(|frame| frame["estimate"]["found_within_frames"].is_u64())
    };
    assert_eq!(["", " --sampling pairs", " --without bias"].map(stated), [true, false, false]);
    assert_exit(&run(&folder, &line("--sampling blocks --without bias")), 2, "only for --sampling pairs");
    assert_exit(&run(&folder, &line("--sampling pairs --periodic 1")), 2, "pair by pair in a periodic box");
}
