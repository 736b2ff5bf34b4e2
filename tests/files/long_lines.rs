//! Lines that would take too much memory or time to split.

use crate::meshes::{PLY, text_stl};
use crate::trajectories::DUMP;
use crate::{assert_refused, read};

#[test]
fn a_line_beyond_the_limit_is_refused_in_every_text_format() {
    let line = "1 ".repeat((8 << 20) + 1);
    let ply_header = PLY.split_inclusive("end_header\n").next().unwrap();
    for (name, before, limit) in [
        ("a.csv", "x,y,z\n", 1),
        ("a.txt", "x,y,z\n", 1),
        #[cfg(feature = "off")]
        ("a.off", "OFF\n", 16),
        ("a.xyz", "", 16),
        ("a.xyz", "1\n", 16),
        ("a.xyz", "1\n\nH 0 0 0\n", 16),
        ("a.dump", DUMP, 16),
        ("a.obj", "v 0 0 0\r", 16),
        ("a.ply", "ply\n", 1),
        ("a.ply", ply_header, 16),
        ("a.stl", &text_stl(), 16),
    ] {
        let number = 1 + before.matches(['\n', '\r']).count();
        assert_refused(name, [before, &line].concat(), Some(number), &format!("the limit of {limit} MiB"));
    }
    assert_refused("a.xyz", format!("1\n\n{}\n", &line[..1 << 20]), Some(3), "limit of 65536 values");
}

/// Searching the rest of the line for each one's end would take hours.
#[test]
fn a_comment_of_unclosed_brackets_is_read_in_linear_time() {
    let comment = "a=[[ b={ ".repeat(300_000);
    assert_eq!(read("a.xyz", format!("1\n{comment}\nH 1 2 3\n")).unwrap().positions(), [[1.0, 2.0, 3.0]]);
}
