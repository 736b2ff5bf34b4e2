//! Files that the library writes.

use tangency::BodyData;
use tangency::generate::{Generator, Preset};
use tangency::io::{OutputFile, read_body};

use crate::meshes::{OBJ, corners};
use crate::read;

#[test]
fn written_bodies_read_back_exactly() {
    let folder = tempfile::tempdir().unwrap();
    for count in [0, 40_000] {
        let body = Generator::new(Preset::Clustered, count).frame(0).unwrap();
        for name in ["body.csv", "body.npy", "body.ply"] {
            let path = folder.path().join(name);
            OutputFile::new(&path).unwrap().write_body(&body).unwrap();
            assert!(read_body(&path).unwrap() == body, "{name}");
        }
    }
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 3, "a draft was left behind");
}

#[cfg(unix)]
#[test]
fn writing_goes_through_a_link_and_keeps_the_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let (link, file) = (folder.path().join("link.csv"), folder.path().join("file.csv"));
    symlink("file.csv", &link).unwrap();
    let write = || OutputFile::new(&link).unwrap().write_body(&BodyData::default()).unwrap();
    write();
    std::fs::set_permissions(&file, std::fs::Permissions::from_mode(0o600)).unwrap();
    write();
    assert!(link.is_symlink());
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn meshes_read_back_exactly_and_no_format_drops_a_part() {
    let folder = tempfile::tempdir().unwrap();
    let copy = |body: &BodyData, name: &str| {
        let path = folder.path().join(name);
        OutputFile::new(&path)?.write_body(body).and_then(|()| read_body(&path))
    };
    let fold = Generator::new(Preset::Fold, 999).frame(3).unwrap();
    let fringed = read("mesh.obj", OBJ.replace("f 1 2 3 4", "l 3 4")).unwrap();
    for name in ["mesh.obj", "mesh.ply"] {
        assert!(copy(&fold, name).unwrap() == fold && copy(&fringed, name).unwrap() == fringed, "{name}");
    }
    assert!(corners(&copy(&fold, "mesh.stl").unwrap()) == corners(&fold));

    let sand = Generator::new(Preset::Mixed, 5).frame(0).unwrap();
    for (body, name) in
        [(&fold, "a.csv"), (&fold, "a.npy"), (&fringed, "a.stl"), (&sand, "a.stl"), (&sand, "a.obj")]
    {
        assert!(copy(body, name).unwrap_err().to_string().contains("would lose"), "{name}");
    }
}
