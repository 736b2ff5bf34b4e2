//! `bench`.

use serde_json::Value;

use crate::support::*;

fn points(series: &Value) -> &[Value] {
    series["points"].as_array().unwrap()
}

#[test]
fn every_contender_reports_the_same_answer_with_its_times_and_memory() {
    let folder = folder();
    let table =
        succeed(&folder, "bench uniform --sizes 500,200 --repeat 2 --out report.json --chart chart.svg");
    let report: Value = serde_json::from_str(&text_of(&folder, "report.json")).unwrap();
    let (all, adapters) = (report["series"].as_array().unwrap(), report["adapters"].as_array().unwrap());
    assert_eq!(all.len(), 4 + 3 + 5 * adapters.len());
    assert!(!adapters.is_empty() && report["processor"].is_string());
    for series in all {
        let (name, cpu) = (
            series["contender"].as_str().unwrap(),
            all.iter().find(|cpu| cpu["query"] == series["query"]).unwrap(),
        );
        assert_eq!(series["software"], name.contains("software"));
        assert!(table.contains(name) && text_of(&folder, "chart.svg").contains(name));
        for ((point, expected), size) in points(series).iter().zip(points(cpu)).zip([200, 500]) {
            assert!(
                point["size"] == size && point["vertices"] == size && point["hash"] == expected["hash"],
                "{point}"
            );
            let times = [&point["spread_ms"]["least"], &point["ms"]["total"], &point["spread_ms"]["most"]];
            assert!(
                times.map(|time| time.as_f64().unwrap()).is_sorted()
                    && point["memory"]["host_bytes"].is_u64()
            );
        }
    }
    succeed(&folder, "generate uniform --count 500 --out same.npy");
    assert_eq!(
        points(&all[0])[1]["contacts"],
        json(&folder, "detect same.npy --backend cpu --json")["contacts"]
    );
    assert_ne!(points(&all[0])[0]["hash"], points(&all[0])[1]["hash"]);
}

#[test]
fn a_file_is_cut_and_repeated_to_each_size() {
    let folder = folder();
    succeed(&folder, "generate fold --count 1000 --frames 2 --out frames");
    for (scene, own, key) in [("sample.csv", 8, "vertices"), ("frames", 1000, "triangles")] {
        let sizes = [own / 2, own, 9 * own];
        let line = format!(
            "bench {scene} --margin 0.02 --against none --repeat 1 --json --sizes {},{own},{}",
            sizes[0], sizes[2]
        );
        let report = json(&folder, &line);
        let column = |key: &str| {
            points(&report["series"][0]).iter().map(|point| point[key].as_u64().unwrap()).collect::<Vec<_>>()
        };
        let whole =
            json_lines(&folder, &format!("batch {scene} --margin 0.02 --backend cpu --json"))[0]["contacts"]
                .as_u64()
                .unwrap();
        assert_eq!((column(key), &column("contacts")[1..]), (sizes.into(), &[whole, 9 * whole][..]));
        assert!(column("contacts")[0] < whole);
    }
}

#[test]
fn what_is_left_out_or_refused_says_why() {
    let folder = folder();
    let output = without_adapter(&folder, "bench mixed --sizes 100 --queries contacts --patience 0");
    assert_exit(&output, 0, "no GPU adapter");
    assert!(String::from_utf8_lossy(&output.stdout).contains("left out: a frame would take over 0.0 s"));
    for (line, message) in [
        ("bench spiral", "uniform, mixed, clustered, fold"),
        ("bench points.csv", "--radius"),
        ("bench --chart chart.png", "must end in .svg"),
        ("bench --out missing/report.json", "missing/report.json"),
    ] {
        assert_exit(&run(&folder, line), 2, message);
    }
}

#[test]
fn a_stray_spoils_neither_copies_nor_rays_and_numbered_files_are_frames() {
    let folder = folder();
    succeed(&folder, "generate uniform --count 500 --frames 2 --format csv --out .");
    let counts = |line: &str| {
        let report = json(&folder, &format!("bench {line} --against none --repeat 1 --json"));
        points(&report["series"][0])
            .iter()
            .map(|point| point["contacts"].as_u64().unwrap())
            .collect::<Vec<_>>()
    };
    let swept =
        json(&folder, "sweep frame_0000.csv frame_0001.csv --backend cpu --json")["contacts"].as_u64();
    assert_eq!(counts("frame_0000.csv frame_0001.csv --queries sweeps --sizes 500"), [swept.unwrap()]);

    write(&folder, "stray.csv", &(text_of(&folder, "frame_0000.csv") + "1e7,0,0,0\n"));
    let contacts = counts("stray.csv --queries contacts --sizes 501,1002");
    assert!(contacts[1] == 2 * contacts[0] && counts("stray.csv --queries rays --sizes 501")[0] > 400);
}

#[test]
fn each_kernel_is_timed_on_request_also_for_resident_frames() {
    let line =
        "bench uniform --sizes 300 --queries contacts --against gpu,resident --repeat 1 --kernels --json";
    let report = json(&folder(), line);
    let (all, is_timed) = (report["series"].as_array().unwrap(), report["adapters"][0]["timestamps"] == true);
    let has_time = |series: &Value| points(series)[0]["kernel_ms"]["Traversal Spheres"].is_f64();
    assert_eq!(all[..3].iter().map(has_time).collect::<Vec<_>>(), [false, is_timed, is_timed]);
}

#[test]
fn a_loop_is_timed_on_each_backend_with_the_steps_that_reuse_pairs() {
    let folder = folder();
    for (flags, contenders, reuses) in [
        ("uniform --motion creeping", 3, true),
        ("uniform --motion fliers", 3, true),
        ("uniform --motion fast", 3, false),
        ("fold --motion substeps --queries sweeps --safe-step", 2, true),
    ] {
        let table = succeed(&folder, &format!("bench {flags} --sizes 1500 --repeat 12 --out loop.json"));
        let report: Value = serde_json::from_str(&text_of(&folder, "loop.json")).unwrap();
        let all = report["series"].as_array().unwrap();
        assert!(all.len() >= contenders && table.contains("of 12 steps reuse pairs"), "{table}");
        for (series, point) in all.iter().map(|series| (series, &points(series)[0])) {
            assert!(flags.contains(series["motion"].as_str().unwrap()) && point["steps"]["all"] == 12);
            assert_eq!(point["steps"]["reusing_pairs"].as_u64().unwrap() > 6, reuses, "{flags}: {point}");
            assert!(point["dispatches_skipped"].as_u64() <= point["dispatches"].as_u64());
        }
    }
}
