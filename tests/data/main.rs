//! Public data sets, which docs/testing.md lists. `TANGENCY_DATA` names their folder, and
//! `scripts/test` runs these tests if it is set.

use std::path::PathBuf;

use tangency::glam::Vec3;
use tangency::io::{Reader, read_body};
use tangency::{
    BodyData, BodyKind, ContactKind, ContactQuery, CrossingQuery, Engine, Sampler, SamplingMethod,
};

#[expect(dead_code, reason = "these tests decode no contacts")]
#[path = "../pipeline/resident/caller.rs"]
mod caller;
#[path = "../pipeline/sweep/cases.rs"]
mod cases;
#[expect(dead_code, reason = "these tests need only some of the engines")]
#[path = "../pipeline/engines.rs"]
mod engines;
#[path = "../pipeline/recall.rs"]
mod recall;
mod solver;
mod sweeps;

use engines as support;
use recall::{Still, by_pairs, plain};

fn path(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("TANGENCY_DATA").expect("TANGENCY_DATA names the data's folder"))
        .join(name)
}

fn read(name: &str) -> BodyData {
    read_body(path(name)).unwrap()
}

#[test]
#[ignore = "needs TANGENCY_DATA"]
fn frames_have_their_known_contacts_and_crossings_on_both_backends() {
    for (name, size, margin, expected) in [
        ("cloth-ball/92.ply", [46_598, 92_230], 0.0625, [217_471, 708_681, 62_655]),
        ("cloth-funnel/227.ply", [9450, 18_484], 0.003_906_25, [4891, 13_337, 285]),
        ("dress/drape.obj", [28_467, 54_928], 0.001_953_125, [58_865, 157_427, 1030]),
    ] {
        let body = read(name);
        assert_eq!([body.positions().len(), body.triangles().len()], size);
        let [on_cpu, on_gpu] = engines::engines().map(|engine| {
            let mut scene = engine.scene();
            scene.add(body.body(0.0)).unwrap();
            let contacts = scene.contacts(&ContactQuery::new().margin(margin)).unwrap();
            [contacts.keys(), scene.crossings(&CrossingQuery::new()).unwrap().keys()].concat()
        });
        let kinds = [ContactKind::VertexFace, ContactKind::EdgeEdge, ContactKind::EdgeFace];
        assert_eq!(
            kinds.map(|kind| on_cpu.iter().filter(|key| key.kind() == kind).count()),
            expected,
            "{name}"
        );
        assert!(on_cpu == on_gpu && on_cpu.is_sorted_by(|a, b| a < b), "{name}");
    }
}

#[test]
#[ignore = "needs TANGENCY_DATA"]
fn files_from_other_programs_hold_what_they_should() {
    for (name, vertices, triangles) in [
        ("box_UTF16BE.obj", Some(8), 12),
        ("box_without_lineending.obj", Some(8), 12),
        ("cube_with_vertexcolors.obj", Some(8), 12),
        ("negative_indices.obj", Some(8), 12),
        ("polygonfaces.obj", Some(5), 3),
        ("leading-decimal-dot-issue-201.obj", Some(3), 1),
        ("cube.ply", Some(8), 12),
        ("cube_binary.ply", Some(8), 12),
        ("cube_binary_header_with_RN_newline.ply", Some(8), 12),
        ("points_bin.ply", Some(5), 0),
        ("points_agisoft.xyz", Some(100), 0),
        ("methane.xyz", Some(5), 0),
        ("unit_cube.STL", Some(8), 12),
        ("Spider_binary.stl", None, 1368),
        ("triangle_with_two_solids.stl", Some(6), 2),
        #[cfg(feature = "off")]
        ("comments.off", Some(8), 12),
        #[cfg(feature = "vtk")]
        ("mat20x20.vtk", Some(800), 1596),
    ] {
        let body = read(&format!("formats/{name}"));
        assert_eq!(
            (vertices.and(Some(body.positions().len())), body.triangles().len()),
            (vertices, triangles),
            "{name}"
        );
        assert_eq!(body.kind(), if triangles == 0 { BodyKind::Particles } else { BodyKind::Mesh });
    }
    assert_eq!(read("formats/cube_binary.ply"), read("formats/cube_binary_header_with_RN_newline.ply"));
    let spider = read("formats/Spider_binary.stl");
    assert_eq!(spider.triangles().iter().filter(|[a, b, c]| a == b || b == c || c == a).count(), 56);

    let concave = read("formats/concave_polygon.obj");
    let corners = concave
        .triangles()
        .iter()
        .map(|triangle| triangle.map(|corner| Vec3::from(concave.positions()[corner as usize])));
    let area: f32 = corners.map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum();
    assert!(concave.positions().len() == 64 && (area - 0.2455).abs() < 1e-4, "{area}");
}

#[test]
#[ignore = "needs TANGENCY_DATA"]
fn trajectories_from_other_programs_hold_what_they_should() {
    let frames = |reader: Reader, name| reader.frames(path(name)).unwrap().collect::<Result<Vec<_>, _>>();
    let counts = |frames: &[BodyData]| frames.iter().map(|frame| frame.positions().len()).collect::<Vec<_>>();
    let slanted = frames(Reader::new(), "formats/extended.xyz").unwrap();
    assert!(slanted[0].periodic_box().is_some_and(|cell| cell.faces() == [None; 3]));
    assert_eq!(
        counts(&frames(Reader::new().ignore_cell(true), "formats/extended.xyz").unwrap()),
        [192, 62, 8]
    );
    let salt = frames(Reader::new(), "formats/nacl.lammpstrj").unwrap();
    assert_eq!(counts(&salt), [512; 6]);

    // In rock salt each ion has six neighbours, and those at the faces need the periodic box.
    let mut scene = Engine::cpu().scene();
    scene.set_periodic_box(salt[0].periodic_box()).unwrap();
    scene.add(salt[0].body(0.0)).unwrap();
    assert_eq!(scene.contacts(&ContactQuery::new().margin(3.4)).unwrap().len(), 512 * 3);
}

#[cfg(feature = "gltf")]
#[test]
#[ignore = "needs TANGENCY_DATA"]
fn gltf_scenes_lie_where_their_nodes_put_them() {
    for (name, triangles, expected) in [
        ("nested.glb", 36, [[-1.167, -2.3366, -0.2694], [0.2694, 1.0, 0.2694]]),
        ("pins.glb", 3408, [[-63.2372, 8.691, 190.1675], [190.7628, 262.691, 215.5675]]),
    ] {
        let body = read(&format!("formats/{name}"));
        let bounds = [Vec3::min, Vec3::max]
            .map(|bound| body.positions().iter().map(|&p| p.into()).reduce(bound).unwrap());
        assert_eq!(body.triangles().len(), triangles);
        assert!(
            bounds.iter().zip(expected).all(|(own, theirs)| own.abs_diff_eq(theirs.into(), 1e-4)),
            "{bounds:?}"
        );
    }
}

#[cfg(feature = "gzip")]
#[test]
#[ignore = "needs TANGENCY_DATA"]
fn a_trajectory_of_several_gzip_members_has_all_its_frames() {
    let frames = Reader::new().frames(path("formats/water.multistream.7.xyz.gz")).unwrap();
    assert_eq!(frames.map(|frame| frame.unwrap().positions().len()).collect::<Vec<_>>(), [297; 100]);
}

fn cloth_ball(engine: &Engine) -> Still {
    Still::new(engine, &read("cloth-ball/92.ply"), 0.0625)
}

#[test]
#[ignore = "needs TANGENCY_DATA"]
fn both_backends_sample_the_cloth_ball_alike() {
    let [on_cpu, on_gpu] = engines::engines().map(|engine| {
        let mut still = cloth_ball(&engine);
        [Sampler::new(200_000), by_pairs(200_000)].map(|mut sampler| {
            [(); 2]
                .map(|()| still.sample(&mut sampler))
                .map(|frame| (frame.keys().to_vec(), frame.estimate()))
        })
    });
    assert!(on_cpu == on_gpu);
}

/// `scripts/test --full` runs these too.
mod heavy {
    use super::*;

    #[test]
    #[ignore = "needs TANGENCY_DATA"]
    fn the_still_cloth_ball_is_found_whole_within_100_frames() {
        for method in [SamplingMethod::Blocks, SamplingMethod::Pairs] {
            println!("{} frames", cloth_ball(&Engine::cpu()).frames_to_find_all(method).unwrap());
        }
    }

    #[test]
    #[ignore = "needs TANGENCY_DATA"]
    fn blocks_give_honest_intervals_and_weights_on_real_cloth() {
        for mut still in
            [cloth_ball(&Engine::cpu()), Still::new(&Engine::cpu(), &read("dress/drape.obj"), 0.002)]
        {
            for (share, frames) in [(0.02, 1), (0.1, 1), (0.25, 1), (0.5, 1), (0.02, 4), (0.25, 4)] {
                still.assert_honest(still.budget(share), frames);
            }
        }
    }

    #[test]
    #[ignore = "needs TANGENCY_DATA"]
    fn the_cloth_balls_interval_holds_and_is_narrow_at_a_large_budget() {
        let mut still = cloth_ball(&Engine::cpu());
        let [small, large] = [5000, 500_000].map(|budget| still.intervals(200, &by_pairs(budget)));
        println!("held and widest: {small:?} {large:?}");
        assert!(small.0 >= 180 && large.0 >= 180 && large.1 <= 0.1);
    }

    #[test]
    #[ignore = "needs TANGENCY_DATA"]
    fn the_hierarchy_saves_tests_on_the_cloth_ball() {
        let mut still = cloth_ball(&Engine::cpu());
        let mut tests = |sampler| still.tests_for_one_percent(sampler);
        let with_all = [true, false].map(|hierarchy| tests(Sampler::new(40_000).hierarchy(hierarchy)));
        let alone = [true, false].map(|hierarchy| tests(plain(Sampler::new(2_000_000), hierarchy)));
        println!("with and without: {with_all:?}, and alone {alone:?}");
        assert!(with_all[1] >= 3.0 * with_all[0] && alone[1] >= 100.0 * alone[0]);
    }
}
