//! Periodic cells of any shape, walls and sweeps in them, and `--shifts`.

use tempfile::TempDir;

use crate::support::*;

const CUBE: &str = "pp pp pp\n0 10\n0 10\n0 10";

fn dump(bounds: &str, columns: &str, rows: &[&str]) -> String {
    let (count, rows) = (rows.len(), rows.join("\n"));
    format!("ITEM: NUMBER OF ATOMS\n{count}\nITEM: BOX BOUNDS {bounds}\nITEM: ATOMS {columns}\n{rows}\n")
}

fn xyz(lattice: &str, rows: &[impl AsRef<str>]) -> String {
    rows.iter().fold(format!("{}\nLattice=\"{lattice}\"\n", rows.len()), |text, row| {
        text + "Ar " + row.as_ref() + "\n"
    })
}

/// The rows on which the two backends agree.
#[track_caller]
fn verified(folder: &TempDir, line: &str) -> u64 {
    counts(folder, &format!("{line} --verify"))[0]
}

/// The last three cells of each row.
#[track_caller]
fn shifts(folder: &TempDir, line: &str) -> Vec<String> {
    succeed(folder, &format!("{line} --shifts --backend cpu --out rows.csv"));
    let text = text_of(folder, "rows.csv");
    let mut rows =
        text.lines().map(|row| row.split(',').collect::<Vec<_>>().last_chunk::<3>().unwrap().join(","));
    assert_eq!(rows.next().unwrap(), "sx,sy,sz");
    rows.collect()
}

#[test]
fn slanted_cells_are_honoured() {
    let folder = folder();
    let sites = (0..64).map(|site| [site % 4, site / 4 % 4, site / 16]);
    let sites: Vec<_> =
        sites.map(|[i, j, k]| format!("{} {} {}", 2 * (j + k), 2 * (i + k), 2 * (i + j))).collect();
    write(&folder, "fcc.xyz", &xyz("0 8 8 8 0 8 8 8 0", &sites));
    assert_eq!(verified(&folder, "detect fcc.xyz --margin 3"), 64 * 6);

    let bounds = "xy xz yz pp pp pp\n0 12 2\n0 10 0\n0 10 0";
    write(&folder, "sheared.dump", &dump(bounds, "x y z", &["1 0.25 5", "3 9.5 5", "1 9.5 5"]));
    assert_eq!(shifts(&folder, "detect sheared.dump --radius 0.5"), ["0,-1,0"]);

    let nearly_square = "10 0 0 -4.371139e-07 10 0 -4.371139e-07 -4.371139e-07 10";
    let rows = ["0.2 5 5", "9.8 5 5", "3 0.2 3", "3 9.8 3", "7 7 0.2", "7 7 9.8"];
    write(&folder, "cosines.xyz", &xyz(nearly_square, &rows));
    assert_eq!(verified(&folder, "detect cosines.xyz --margin 0.5"), 3);
}

#[test]
fn a_small_cell_gives_a_row_for_each_image_and_columns_only_on_request() {
    let folder = folder();
    write(&folder, "bcc.xyz", &xyz("3 0 0 0 3 0 0 0 3", &["0 0 0", "1.5 1.5 1.5"]));
    assert_eq!(verified(&folder, "detect bcc.xyz --margin 2.7 --pairs --out rows.csv"), 8);
    assert!(text_of(&folder, "rows.csv").starts_with("kind,body_a,a,body_b,b\n"));
    let corners =
        (0..8).map(|corner| format!("{},{},{}", corner / 4 - 1, corner / 2 % 2 - 1, corner % 2 - 1));
    assert_eq!(shifts(&folder, "detect bcc.xyz --margin 2.7"), corners.collect::<Vec<_>>());
    assert_eq!(shifts(&folder, "batch bcc.xyz --margin 2.7 --ignore-cell"), ["0,0,0"]);
}

#[test]
fn a_two_dimensional_dump_is_open_in_z_with_a_note() {
    let folder = folder();
    let rows = ["0.2 5 0", "9.6 5 0", "5 5 0", "5.9 5 0"];
    write(&folder, "discs.dump", &dump("pp pp pp\n0 10\n0 10\n-0.5 0.5", "x y z", &rows));
    assert_eq!(verified(&folder, "detect discs.dump --radius 0.5"), 2);
    assert!(notes(&folder, "detect discs.dump --radius 0.5 --backend cpu").contains("two-dimensional"));
    assert_eq!(verified(&folder, "detect discs.dump --radius 0.5 --periodic 10,10,-0.5:0.5"), 2 + 4);
}

#[test]
fn fixed_meshes_are_walls_and_moving_ones_are_refused() {
    let folder = folder();
    let chute = |height: f32| {
        dump("pp pp ff\n0 10\n0 10\n0 10", "x y z", &[&format!("0.2 5 {height}"), &format!("9.6 5 {height}")])
    };
    write(&folder, "chute.dump", &chute(0.45));
    write(&folder, "high.dump", &chute(3.0));
    write(&folder, "floor.obj", "v -5 -5 0\nv 30 -5 0\nv -5 30 0\nf 1 2 3\n");
    write(&folder, "grains.csv", "x,y,z,r\n0.2,5,0.45,0.5\n9.6,5,0.45,0.5\n");
    assert_eq!(verified(&folder, "detect grains.csv --with floor.obj --periodic 10,10,none"), 3);
    assert_eq!(verified(&folder, "detect chute.dump --with floor.obj --radius 0.35"), 3);
    assert_eq!(verified(&folder, "sweep high.dump chute.dump --with floor.obj --radius 0.25"), 2);
    succeed(&folder, "detect high.dump --with floor.obj --radius 0.25 --fail-on-contact --backend cpu");
    assert_exit(&run(&folder, "detect chute.dump floor.obj --radius 0.5"), 2, "--with");
}

#[test]
fn a_sweep_follows_flags_or_unwrapped_columns_and_else_the_nearest_image() {
    let folder = folder();
    // The first particle goes from 9.75 to 0.25: across the face, or the long way past the second.
    for (columns, [from, to], impacts, is_noted) in [
        ("x y z ix iy iz", ["9.75 5 5 3 0 0", "0.25 5 5 4 0 0"], 0, false),
        ("x y z ix iy iz", ["9.75 5 5 3 0 0", "0.25 5 5 3 0 0"], 1, false),
        ("x y z xu yu zu", ["9.75 5 5 19.75 5 5", "0.25 5 5 20.25 5 5"], 0, false),
        ("x y z xu yu zu", ["9.75 5 5 19.75 5 5", "0.25 5 5 10.25 5 5"], 1, false),
        ("xu yu zu vx vy vz", ["9.75 5 5 0 0 0", "0.25 5 5 0 0 0"], 1, false),
        ("x y z vx vy vz", ["9.75 5 5 0 0 0", "0.25 5 5 0 0 0"], 0, true),
    ] {
        write(&folder, "a.dump", &dump(CUBE, columns, &[from, "4 5 5 4 5 5"]));
        write(&folder, "b.dump", &dump(CUBE, columns, &[to, "4 5 5 4 5 5"]));
        let line = "sweep a.dump b.dump --radius 0.5";
        assert_eq!(counts(&folder, line), [impacts], "{columns}: {to}");
        assert_eq!(notes(&folder, &format!("{line} --backend cpu")).contains("nearest image"), is_noted);
    }
}

#[test]
fn a_sweep_meets_an_image_in_the_cell_of_the_flag_or_of_its_first_frame() {
    let folder = folder();
    write(&folder, "a.csv", "x,y,z\n8,5,5\n1,5,5\n");
    write(&folder, "b.csv", "x,y,z\n2,5,5\n1,5,5\n");
    for command in ["sweep a.csv b.csv", "batch a.csv b.csv --query sweep"] {
        let line = format!("{command} --radius 0.5 --periodic 10");
        assert_eq!(shifts(&folder, &line), ["1,0,0"]);
        let step =
            json(&folder, &format!("{line} --backend cpu --verify --json"))["safe_step"].as_f64().unwrap();
        assert!((0.49..=0.5).contains(&step), "{step}");
    }
    write(&folder, "a.dump", &dump(CUBE, "x y z", &["8 5 5", "1 5 5"]));
    write(&folder, "b.dump", &dump(&CUBE.replace("10", "10.5"), "x y z", &["2 5 5", "1 5 5"]));
    let line = "sweep a.dump b.dump --radius 0.5";
    assert_eq!(shifts(&folder, line), ["1,0,0"]);
    assert!(notes(&folder, &format!("{line} --backend cpu")).contains("keeps the cell of its start"));
}

#[test]
fn a_gate_tests_particles_that_enter_through_the_cell() {
    let folder = folder();
    let frames =
        [&["1 0.25 5 5"][..], &["1 0.25 5 5", "2 9.75 5 5"]].map(|rows| dump(CUBE, "id x y z", rows));
    write(&folder, "pour.dump", &frames.concat());
    let line = "batch pour.dump --query sweep --radius 0.5 --fail-on-contact --backend cpu";
    assert_exit(&run(&folder, line), 1, "come or go have contacts: 1");
}

#[test]
fn events_tell_images_apart_and_survive_wrapping_and_new_rows() {
    let folder = folder();
    let bounds = "pp ff ff\n0 3\n0 10\n0 10";
    let frames = [
        // Each touches the other on both sides, then on one side, then wraps, and then touches on the other side.
        ["1 0.1 5 5", "2 1.6 5 5"],
        ["1 0.1 5 5", "2 1.3 5 5"],
        ["2 1.1 5 5", "1 2.9 5 5"],
        ["2 1.7 5 5", "1 2.9 5 5"],
    ];
    write(&folder, "run.dump", &frames.map(|rows| dump(bounds, "id x y z", &rows)).concat());
    let frames = json_lines(&folder, "batch run.dump --radius 0.8 --events --json --backend cpu");
    let events = frames
        .iter()
        .map(|frame| ["began", "continued", "ended"].map(|key| frame["events"][key].as_u64().unwrap()));
    assert_eq!(events.collect::<Vec<_>>(), [[2, 0, 0], [0, 1, 1], [0, 1, 0], [1, 0, 1]]);
}

#[test]
fn a_batch_follows_a_cell_that_changes() {
    let folder = folder();
    let frames = ["0", "2"].map(|tilt| xyz(&format!("10 0 0 {tilt} 10 0 0 0 10"), &["1 0.25 5", "3 9.5 5"]));
    write(&folder, "shear.xyz", &frames.concat());
    assert_eq!(counts(&folder, "batch shear.xyz --radius 0.5 --verify"), [0, 1]);
}

#[test]
fn particles_at_rest_stay_so_when_the_cell_flips_or_shrinks_or_only_some_axes_have_flags() {
    let folder = folder();
    let leaning = [
        "xy xz yz pp pp pp\n0 14.99 4.99\n0 10 0\n0 10 0",
        "xy xz yz pp pp pp\n-4.99 10 -4.99\n0 10 0\n0 10 0",
    ];
    let shrunk = CUBE.replace("10", "9.9");
    for (columns, bounds, [from, to], other) in [
        ("x y z ix iy iz", leaning, ["7 5 5 -1 2 0", "6.96 5 5 1 2 0"], "3 5 5 0 0 0"),
        ("xu yu zu", [CUBE, &shrunk], ["507 5 5", "501.93 5 5"], "3 5 5"),
        ("x y z ix", [CUBE; 2], ["3 9.9 5 0", "3 0.1 5 0"], "3 5 5 0"),
    ] {
        write(&folder, "a.dump", &dump(bounds[0], columns, &[from, other]));
        write(&folder, "b.dump", &dump(bounds[1], columns, &[to, other]));
        assert_eq!(counts(&folder, "sweep a.dump b.dump --radius 0.25"), [0], "{columns}");
    }

    // The second particle meets the first through the upper face, and the flip wraps it.
    let frames = [(0, "7 9.9 5 0 0 0"), (1, "-3 9.9 5 1 0 0")]
        .map(|(frame, row)| dump(leaning[frame], "x y z ix iy iz", &["2 0.1 5 0 0 0", row]));
    write(&folder, "flip.dump", &frames.concat());
    let frames = json_lines(&folder, "batch flip.dump --radius 0.25 --events --shifts --json --backend cpu");
    assert_eq!(frames[1]["events"]["continued"], 1);
}
