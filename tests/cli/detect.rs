//! `detect` on particles, `generate` and `devices`.

use std::process::Stdio;

use serde_json::Value;
use tangency::{ContactQuery, Engine};

use crate::support::*;

#[test]
fn the_summary_names_the_count_and_the_device() {
    let summary = succeed(&folder(), "detect sample.csv --backend gpu --verify");
    assert!(summary.starts_with("contacts  8 among 8 particles\nbackend   gpu ("), "{summary}");
    assert!(summary.contains("verified  the same contacts on cpu"), "{summary}");
}

#[test]
fn json_has_its_keys_on_both_backends() {
    let folder = folder();
    for (backend, more) in [("cpu", ""), ("cpu", " --repeat 3"), ("gpu", ""), ("gpu", " --repeat 2")] {
        let object = json(&folder, &format!("detect sample.csv --json --backend {backend}{more}"));
        assert_eq!(object["backend"], backend);
        assert!(object["device"].as_str().is_some_and(|name| !name.is_empty()));
        assert_eq!(
            ["vertices", "triangles", "contacts", "pair_tests"].map(|key| object[key].as_u64().unwrap()),
            [8, 0, 8, 8]
        );
        for key in ["nodes_visited", "borderline_pairs", "dispatches", "device_waits", "bytes_read_back"] {
            assert!(object[key].is_u64(), "{key}");
        }
        let times = object["ms"].as_object().unwrap();
        let keys =
            "total upload bounds keys sort tree traversal sampling order geometry readback referee merge";
        assert!(times.keys().eq(keys.split(' ')), "{times:?}");
        assert!(times["total"].as_f64().unwrap() > 0.0);
    }
}

#[test]
fn each_file_is_a_body_and_radius_fills_in_where_a_file_has_none() {
    let folder = folder();
    for backend in ["cpu", "gpu"] {
        succeed(
            &folder,
            &format!("detect points.csv sample.csv --radius 0.375 --backend {backend} --out all.csv"),
        );
        let rows = text_of(&folder, "all.csv");
        assert_eq!(
            rows.lines().take(2).collect::<Vec<_>>(),
            [
                "kind,body_a,a,body_b,b,gap,nx,ny,nz,a0,a1,a2,b0,b1,b2,wa0,wa1,wa2,wb0,wb1,wb2",
                "vertex-vertex,0,0,1,7,-0.125,0.0,0.0,-1.0,0,-1,-1,7,-1,-1,1.0,0.0,0.0,1.0,0.0,0.0"
            ]
        );
        assert_eq!(rows.lines().count(), 10);

        succeed(
            &folder,
            &format!("detect points.csv --margin 24 --pairs --backend {backend} --out pairs.csv"),
        );
        assert_eq!(text_of(&folder, "pairs.csv"), "kind,body_a,a,body_b,b\nvertex-vertex,0,0,0,1\n");
    }
}

#[test]
fn csv_and_npy_hold_the_librarys_contacts_exactly() {
    let folder = folder();
    succeed(&folder, "generate mixed --count 6000 --out mixed.npy");
    let mut scene = Engine::cpu().scene();
    scene.add(tangency::io::read_body(folder.path().join("mixed.npy")).unwrap().body(0.0)).unwrap();
    let contacts = scene.contacts(&ContactQuery::new()).unwrap();
    let expected: Vec<_> = contacts
        .iter()
        .map(|c| (c.a().index(), c.b().index(), c.gap().unwrap(), c.normal().unwrap()))
        .collect();

    succeed(&folder, "detect mixed.npy --backend cpu --out contacts.csv");
    let text = text_of(&folder, "contacts.csv");
    let from_csv = text.lines().skip(1).map(|line| {
        let cells: Vec<_> = line.split(',').collect();
        let float = |column: usize| cells[column].parse::<f32>().unwrap();
        (cells[2].parse().unwrap(), cells[4].parse().unwrap(), float(5), [6, 7, 8].map(float))
    });
    assert!(from_csv.eq(expected.iter().copied()));

    succeed(&folder, "detect mixed.npy --backend cpu --out contacts.npy");
    let file = std::fs::read(folder.path().join("contacts.npy")).unwrap();
    let mut data = &file[..];
    let header = npyz::NpyHeader::from_reader(&mut data).unwrap();
    let npyz::DType::Record(fields) = header.dtype() else { panic!("not a structured array") };
    assert!(fields.iter().map(|field| field.name.as_str()).eq(text.lines().next().unwrap().split(',')));
    assert_eq!(header.shape(), [expected.len() as u64]);
    let from_npy = data.chunks(header.dtype().num_bytes().unwrap()).map(|row| {
        let words: Vec<_> = row.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        assert!(words[..13].iter().copied().eq("vertex-vertex".chars().map(u32::from)));
        (
            words[14],
            words[16],
            f32::from_bits(words[17]),
            [18, 19, 20].map(|word| f32::from_bits(words[word])),
        )
    });
    assert!(from_npy.eq(expected));
}

#[test]
fn generated_scenes_verify_and_frames_fill_a_folder() {
    let folder = folder();
    for scene in ["uniform", "mixed", "clustered"] {
        succeed(&folder, &format!("generate {scene} --count 5000 --out scene.csv"));
        let object = json(&folder, "detect scene.csv --backend cpu --verify --json");
        assert!(object["vertices"] == 5000 && object["verified_on"].is_string(), "{object}");
    }
    succeed(&folder, "generate clustered --count 5000 --frames 2 --format csv --out frames");
    assert_eq!(text_of(&folder, "frames/frame_0000.csv"), text_of(&folder, "scene.csv"));
    assert_ne!(text_of(&folder, "frames/frame_0001.csv"), text_of(&folder, "scene.csv"));
    assert_eq!(std::fs::read_dir(folder.path().join("frames")).unwrap().count(), 2);
    let fewer = command(&folder, "generate uniform --count 5 --frames 1 --format csv --out frames").output();
    assert_exit(&fewer.unwrap(), 0, "frame_0001.csv and any later frames are from an earlier run");
}

#[test]
fn bad_input_or_usage_exits_with_2_and_touches_no_file() {
    let folder = folder();
    std::fs::write(folder.path().join("nan.csv"), "x,y,z,radius\n0,0,0,1\n0,nan,0,1\n").unwrap();
    std::fs::write(folder.path().join("kept.csv"), "earlier").unwrap();
    for (line, message) in [
        ("detect sample.csv nan.csv --out kept.csv", "nan.csv: body 1, particle 1: y is NaN"),
        ("detect sample.csv --max-contacts 7 --out kept.csv", "limit of 7"),
        ("detect points.csv", "points.csv: the particles have no radius"),
        ("detect missing.csv", "missing.csv"),
        ("detect sample.bin", "must end in .csv, .npy, .obj, .ply, .stl, .xyz"),
        ("detect sample.csv --out contacts.txt", "must end in .csv, .npy or .vtp"),
        ("detect sample.csv --out missing/contacts.csv", "missing/contacts.csv"),
        ("detect sample.csv --out ./sample.csv", "would overwrite"),
        ("detect sample.csv --margin -1", "must be a number from 0"),
        ("detect sample.csv --radius nan", "must be a number from 0"),
        ("detect sample.csv --repeat 0", "--repeat"),
        ("detect", "<BODY>"),
        ("generate spiral --count 5 --out x.csv", "uniform, mixed, clustered"),
        ("generate uniform --count 99999999999 --out x.csv", "99999999999 particles"),
    ] {
        let output = command(&folder, line).output().unwrap();
        assert_exit(&output, 2, message);
        assert!(output.stdout.is_empty(), "{line}");
    }
    assert_eq!(text_of(&folder, "kept.csv"), "earlier");
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 4);
}

#[test]
fn without_an_adapter_auto_says_that_it_uses_the_cpu_and_gpu_names_the_package() {
    let folder = folder();
    let auto = without_adapter(&folder, "detect sample.csv --json");
    assert_exit(&auto, 0, "runs on the CPU");
    assert_eq!(serde_json::from_slice::<Value>(&auto.stdout).unwrap()["backend"], "cpu");
    for line in ["detect sample.csv --backend gpu", "detect sample.csv --verify"] {
        assert_exit(&without_adapter(&folder, line), 3, "mesa-vulkan-drivers");
    }
    let devices = without_adapter(&folder, "devices");
    assert!(
        devices.status.success() && String::from_utf8_lossy(&devices.stdout).contains("mesa-vulkan-drivers")
    );
}

#[test]
fn devices_lists_the_adapter_that_a_name_then_selects() {
    let folder = folder();
    let adapter = &json(&folder, "devices --json")["adapters"][0];
    let name = adapter["name"].as_str().unwrap();
    assert!(adapter["max_particles"].as_u64().unwrap() >= 1 << 23);
    assert!(succeed(&folder, "devices").contains(name));

    let named = |name: &str| {
        command(&folder, "detect sample.csv --backend gpu").env("WGPU_ADAPTER_NAME", name).output().unwrap()
    };
    assert!(String::from_utf8_lossy(&named(&name.to_uppercase()).stdout).contains(name));
    assert_exit(&named("no such card"), 3, "WGPU_ADAPTER_NAME=no such card matches none");
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let folder = folder();
    let output =
        command(&folder, "detect sample.csv --backend cpu").stdout(Stdio::from(writer)).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}
