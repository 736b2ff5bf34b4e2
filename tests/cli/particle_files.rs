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
    for line in [
        "detect slanted.xyz --radius 0.5",
        "detect cubic.xyz --radius 4",
        "detect cubic.xyz --radius 0.5 --budget 10",
        "sweep cubic.xyz cubic.xyz --radius 0.5",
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
