//! Welding vertices.

use tangency::glam::Vec3;
use tangency::{BodyData, Error, Particles, Strands, Welding};

use crate::read;

fn strand(vertices: &[[f32; 3]]) -> BodyData {
    let segments: Vec<_> = (1..vertices.len() as u32).map(|end| [end - 1, end]).collect();
    BodyData::new(Strands::new(vertices, &segments)).unwrap()
}

#[test]
fn no_vertex_moves_beyond_the_distance_and_none_is_kept_within_it() {
    let mut random = fastrand::Rng::with_seed(1);
    let vertices: Vec<_> = (0..600).map(|_| [(); 3].map(|()| random.i32(-6..6) as f32 / 8.0)).collect();
    let body = strand(&vertices);
    for distance in [0.0, 1e-40, 0.125, 0.3, 1e18] {
        let welding = Welding::new(&body, distance).unwrap();
        let welded = welding.apply(&body).unwrap();
        let kept = welded.positions();
        let is_near = |a: [f32; 3], b: [f32; 3]| Vec3::from(a).distance(b.into()) <= distance;
        assert!(welding.joined() > 0 && welding.joined() + kept.len() == vertices.len());
        assert!(
            welded
                .segments()
                .iter()
                .zip(&vertices)
                .all(|([from, _], &own)| is_near(kept[*from as usize], own))
        );
        assert!((0..kept.len()).all(|a| (0..a).all(|b| !is_near(kept[a], kept[b]))), "{distance}");
        assert!(welded.source_indices().unwrap().iter().map(|&source| &vertices[source as usize]).eq(kept));
    }
}

/// Holding each against every other would take 4.5e10 tests.
#[test]
fn a_crowd_within_the_distance_is_welded_in_linear_time() {
    let body = strand(&(0..300_000).map(|x| [x as f32, 0.0, 0.0]).collect::<Vec<_>>());
    assert_eq!([0.5, 1e6].map(|distance| Welding::new(&body, distance).unwrap().joined()), [0, 299_999]);
}

#[test]
fn particles_stay_and_bad_input_is_an_error() {
    let sand = BodyData::new(Particles::new(&[[0.0; 3]; 3])).unwrap();
    assert_eq!(Welding::new(&sand, 1.0).unwrap().apply(&sand).unwrap(), sand);
    let body = strand(&[[0.0; 3]; 2]);
    assert!(matches!(Welding::new(&body, -1.0), Err(Error::InvalidOption { .. })));
    let welding = Welding::new(&body, 0.0).unwrap();
    assert!(matches!(welding.apply(&sand), Err(Error::LengthMismatch { .. })));
    let damaged = read("a.obj", "v 0 0 0\nv 0 nan 0\nl 1 2\n").unwrap();
    assert!(matches!(welding.apply(&damaged), Err(Error::NotFinite { .. })));
}
