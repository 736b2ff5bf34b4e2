//! The benchmark scenes are what they are said to be.

use tangency::generate::{Generator, Preset};
use tangency::glam::Vec3;
use tangency::{ContactKind, ContactQuery, CrossingQuery, Engine, Filter};

use crate::support::*;

#[test]
fn scenes_have_two_contacts_a_particle_and_their_span_of_radii() {
    for (preset, span) in [(Preset::Uniform, 1.0), (Preset::Mixed, 30.0), (Preset::Clustered, 1000.0)] {
        let spheres = generated(preset, 100_000);
        let contacts = scene_of(&Engine::cpu(), &spheres).0.contacts(&ContactQuery::new()).unwrap().len();
        assert!((185_000..215_000).contains(&contacts), "{preset:?}: {contacts}");
        let radii = spheres.iter().map(|sphere| sphere[3]);
        let found = radii.clone().fold(0.0, f32::max) / radii.fold(1.0, f32::min);
        assert!((found / span - 1.0).abs() < 0.01, "{preset:?}: {found}");
    }
}

#[test]
fn a_seed_picks_the_scene() {
    let scene = |seed| Generator::new(Preset::Clustered, 1000).seed(seed).frame(0).unwrap();
    assert_eq!(scene(1), scene(1));
    assert_ne!(scene(1), scene(2));
}

#[test]
fn particles_drift_up_to_a_fifth_of_their_radius_a_frame() {
    let [before, after] = [3, 4].map(|frame| Generator::new(Preset::Mixed, 2000).frame(frame).unwrap());
    assert_eq!(before.radii(), after.radii());
    let steps =
        before.positions().iter().zip(after.positions()).map(|(&a, &b)| Vec3::from(a).distance(b.into()));
    let furthest = steps.zip(before.radii().unwrap()).map(|(step, radius)| step / radius).fold(0.0, f32::max);
    assert!((0.19..0.2001).contains(&furthest), "{furthest}");
}

#[test]
fn a_fold_has_its_count_and_never_crosses_itself() {
    for count in [0, 1, 2, 17, 100, 1001, 30_000] {
        for frame in [0, 7, 20, 333] {
            let fold = Generator::new(Preset::Fold, count).seed(frame.into()).frame(frame).unwrap();
            let mut scene = Engine::cpu().scene();
            scene.add(fold.body(0.0)).unwrap();
            assert_eq!(scene.triangle_count(), count);
            assert!(
                count < 1000 || scene.crossings(&CrossingQuery::new()).unwrap().is_empty(),
                "{count}, frame {frame}"
            );
        }
    }
}

#[test]
fn a_folds_layers_lie_half_an_edge_apart_and_a_tenth_under_the_patch() {
    let generator = Generator::new(Preset::Fold, 40_000);
    let (fold, edge) = (generator.frame(3).unwrap(), generator.edge_length().unwrap());
    let mut scene = Engine::cpu().scene();
    scene.add(fold.body(0.0).filter(Filter::new().rings(3))).unwrap();
    let mut gaps = vec![1.0f32; fold.positions().len()];
    for contact in &scene.contacts(&ContactQuery::new().margin(edge)).unwrap() {
        if contact.kind() == ContactKind::VertexFace {
            let gap = &mut gaps[contact.a().index() as usize];
            *gap = gap.min(contact.gap().unwrap() / edge);
        }
    }
    gaps.sort_by(f32::total_cmp);
    assert!((0.07..0.11).contains(&gaps[0]) && (0.45..0.51).contains(&gaps[gaps.len() / 2]), "{}", gaps[0]);
}
