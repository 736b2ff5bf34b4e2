//! `tangency cast`.

use tempfile::TempDir;

use crate::support::*;

/// A fan of four triangles over a ball.
fn range() -> TempDir {
    let folder = folder();
    write(
        &folder,
        "fan.obj",
        "v 0 0 0\nv 1 0 0\nv 0 1 0\nv -1 0 0\nv 0 -1 0\nf 1 2 3\nf 1 3 4\nf 1 4 5\nf 1 5 2\n",
    );
    write(&folder, "ball.csv", "x,y,z,radius\n0,0,-3,1\n");
    write(&folder, "rays.csv", "ox,oy,oz,dx,dy,dz\n5,5,5,0,0,1\n0,0,1,0,0,-4\n");
    folder
}

#[test]
fn hits_are_written_a_row_each() {
    let folder = range();
    write(&folder, "plain.csv", "5 5 5 0 0 1\n0 0 1 0 0 -4\n");
    write(&folder, "other.csv", "# rays\r\nDZ;id;dx;dy;ox;oy;oz\r\n1;a;0;0;5;5;5\r\n-0,5;b;0;0;0;0;1\r\n");
    for (rays, flags, rows) in [
        ("rays", "--verify", 1),
        ("plain", "--all --verify --repeat 2", 2),
        ("other", "--all --reach 2.5", 1),
    ] {
        let summary = json(
            &folder,
            &format!("cast fan.obj ball.csv --rays {rays}.csv --backend cpu --json --out hits.csv {flags}"),
        );
        assert!(
            summary["contacts"] == rows && summary["rays"] == 2 && summary["triangles"] == 4,
            "{summary}"
        );
        let table = text_of(&folder, "hits.csv").replace("-0.0", "0.0");
        let expected = [
            "ray,body,index,distance,x,y,z,nx,ny,nz",
            "1,0,0,1.0,0.0,0.0,0.0,0.0,0.0,1.0",
            "1,1,0,3.0,0.0,0.0,-2.0,0.0,0.0,1.0",
        ];
        assert_eq!(table.lines().collect::<Vec<_>>(), expected[..=rows]);
    }
    let text = succeed(&folder, "cast fan.obj --rays rays.csv --backend cpu --out hits.npy");
    assert!(text.starts_with("hits      1 among 5 vertices and 4 triangles\ncast      2 rays"), "{text}");
}

#[test]
fn bad_rays_are_an_error_that_names_them() {
    let folder = range();
    write(&folder, "still.csv", "ox,oy,oz,dx,dy,dz\n0,0,1,0,0,1\n0,0,1,0,0,0\n");
    write(&folder, "short.csv", "0,0,1,0,0\n");
    for (line, message) in [
        ("fan.obj --rays still.csv", "still.csv: ray 1: the direction is zero"),
        ("fan.obj --rays short.csv", "short.csv, line 1: 5 unnamed columns"),
        ("fan.obj --rays ball.csv", "ox, oy, oz, dx, dy and dz"),
        ("fan.obj --rays fan.obj", "rays are a table"),
        ("points.csv --rays rays.csv", "no radius"),
        ("fan.obj --rays rays.csv --out rays.csv", "would overwrite"),
        ("fan.obj ball.csv --rays rays.csv --all --max-contacts 1", "limit of 1"),
    ] {
        assert_exit(&run(&folder, &format!("cast {line} --backend cpu")), 2, message);
    }
}
