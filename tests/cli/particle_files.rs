//! Periodic cells from files, and data far from the origin.

use crate::support::*;

#[test]
fn a_files_cell_is_honoured_or_refused_with_the_way_on() {
    let folder = folder();
    let cubic = "2\nLattice=\"10 0 0 0 10 0 0 0 10\"\nH 0.25 0 0\nH 9.75 0 0\n";
    write(&folder, "cubic.xyz", cubic);
    write(&folder, "slanted.xyz", &cubic.replace("0 0 10\"", "0 3 10\""));
    let found = |line: &str| {
        json(&folder, &format!("detect {line} --radius 0.5 --json --backend cpu"))["contacts"].as_u64()
    };
    assert_eq!(
        ["cubic.xyz", "cubic.xyz --ignore-cell", "slanted.xyz --ignore-cell", "slanted.xyz --periodic 10"]
            .map(found),
        [1, 0, 0, 1].map(Some)
    );
    write(&folder, "flat.xyz", &cubic.replace("0 0 10\"", "10 10 0\""));
    for line in [
        "detect flat.xyz --radius 0.5",
        "detect cubic.xyz --radius 4000",
        "detect cubic.xyz --radius 0.5 --budget 10 --sampling pairs",
    ] {
        assert_exit(&run(&folder, &format!("{line} --backend cpu")), 2, "--ignore-cell");
    }
}

#[test]
fn far_data_is_recentred_and_results_are_in_its_coordinates() {
    let folder = folder();
    // At 5,600,000 an f32 steps by 0.5, which would put all three in one place.
    write(&folder, "far.csv", "x,y,z\n0,5600000.01,0\n0,5600000.06,0\n0,5600000.21,0\n");
    assert_exit(&run(&folder, "detect far.csv --radius 0.03 --backend cpu --out rows.csv"), 0, "recentred");
    let number = |column: usize| -> f64 {
        let rows = text_of(&folder, "rows.csv");
        assert_eq!(rows.lines().count(), 2);
        rows.lines().last().unwrap().split(',').nth(column).unwrap().parse().unwrap()
    };
    assert!((number(5) + 0.01).abs() < 1e-7);

    write(&folder, "rays.csv", "0,5600001.21,0,0,-1,0\n");
    succeed(&folder, "cast far.csv --rays rays.csv --radius 0.03 --backend cpu --out rows.csv");
    assert!((number(3) - 0.97).abs() < 1e-6 && (number(5) - 5_600_000.24).abs() < 1e-6);

    write(
        &folder,
        "far.obj",
        "v 0 5600000.1 0\nv 1 5600000.1 0\nv 0 5600000.1 1\nf 1 2 3\nv .25 5600000 .25\nv .25 5600000.2 .25\nl 4 5\n",
    );
    succeed(&folder, "intersect far.obj --backend cpu --out rows.csv");
    assert!((number(6) - 5_600_000.1).abs() < 1e-6);
}

#[test]
fn later_frames_and_rays_keep_their_digits_and_any_blur_is_noted() {
    let folder = folder();
    write(&folder, "f0.csv", "x,y,z\n");
    write(&folder, "f1.csv", "5600000,0,0\n5600001,0,0\n");
    write(&folder, "f2.csv", "5600000.0,0,0\n5600000.2,0,0\n");
    write(&folder, "ray.csv", "5600000.2,1,0,0,-1,0\n");
    for line in [
        "batch f1.csv f2.csv",
        "batch f0.csv f1.csv f2.csv",
        "batch f1.csv f2.csv --query sweep",
        "cast f1.csv --rays ray.csv",
    ] {
        let frames = json_lines(&folder, &format!("{line} --radius 0.05 --backend cpu --json"));
        assert!(frames.iter().all(|frame| frame["contacts"] == 0), "{line}");
    }
    write(&folder, "stray.csv", "0,0,0\n5600000.0,0,0\n5600000.2,0,0\n");
    assert_exit(&run(&folder, "detect stray.csv --radius 0.05 --backend cpu"), 0, "f32 steps by 0.5");
}

#[test]
fn a_sweep_follows_a_dumps_particles_by_their_ids() {
    let folder = folder();
    let frame = |rows: &str| format!("ITEM: NUMBER OF ATOMS\n2\nITEM: ATOMS id x y z radius\n{rows}\n");
    let sweep = |end: &str| {
        write(&folder, "a.dump", &(frame("1 0 0 0 0.5\n2 5 0 0 1") + &frame(end)));
        run(&folder, "batch a.dump --query sweep --fail-on-contact --backend cpu")
    };
    assert_exit(&sweep("2 5 0 0 1\n1 0 0 0 0.5"), 0, "");
    assert_exit(&sweep("2 0 0 0 1\n1 5 0 0 0.5"), 1, "impacts: 1");
    assert_exit(&sweep("4 0 0 0 1\n3 5 0 0 0.5"), 2, "ids differ");
}
