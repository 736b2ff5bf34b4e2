//! `--verify`: whether two backends gave the same contacts.

pub mod cast;
mod pair;
mod sweep;

use tangency::{Contact, ContactKind, Contacts, Engine, Feature};

use crate::failure::Failure;
use crate::input::Input;
use crate::report::name_pair;
use crate::task::Goal;
use pair::{Lookup, Pair};

/// The tolerances of docs/library.md: as a share of the reach for two particles, and else of the pair's size.
const SPHERE_TOLERANCE: f64 = 2e-6;
const FEATURE_TOLERANCE: f64 = 1e-5;
const FLOOR: f64 = 2e-30;

pub fn compare(goal: Goal<'_>, inputs: &[Input], results: [(&Engine, &Contacts); 2]) -> Result<(), Failure> {
    let vertex = |feature: Feature, vertex: u32| inputs[feature.body().index()].vertex(vertex);
    if let Goal::Sweep(sweeping) = goal {
        return sweep::compare(sweeping, &vertex, results);
    }
    let [(_, ours), (_, theirs)] = results;
    match first_difference(ours, theirs, goal.margin(), &vertex) {
        None if ours.estimate() == theirs.estimate() => Ok(()),
        None => Err(Failure::check(format!(
            "the backends differ in their estimates: {:?} against {:?}",
            ours.estimate(),
            theirs.estimate()
        ))),
        Some(row) => Err(Failure::check(format!(
            "the backends differ, with {} and {} rows; the first difference is in row {row}: {} against {}",
            ours.len(),
            theirs.len(),
            describe(ours.get(row)),
            describe(theirs.get(row)),
        ))),
    }
}

fn first_difference(ours: &Contacts, theirs: &Contacts, margin: f32, vertex: Lookup<'_>) -> Option<usize> {
    (0..ours.len().max(theirs.len())).find(|&row| match (ours.get(row), theirs.get(row)) {
        (Some(ours), Some(theirs)) => !agree(&ours, &theirs, margin, vertex),
        _ => true,
    })
}

fn agree(ours: &Contact, theirs: &Contact, margin: f32, vertex: Lookup<'_>) -> bool {
    if (ours.kind(), ours.a(), ours.b()) != (theirs.kind(), theirs.a(), theirs.b()) {
        return false;
    }
    let pair = Pair::new(ours, vertex, 0.0);
    let reach = pair.radii + f64::from(margin);
    // Two backends may be off in opposite directions.
    let close = |a: f32, b: f32, tolerance: f64| f64::from(a - b).abs() <= 2.0 * tolerance;
    let gaps_agree = |tolerance| ours.gap().zip(theirs.gap()).is_none_or(|(a, b)| close(a, b, tolerance));
    if ours.kind() == ContactKind::VertexVertex {
        let mut normals = ours.normal().into_iter().flatten().zip(theirs.normal().into_iter().flatten());
        return gaps_agree(SPHERE_TOLERANCE * reach + FLOOR)
            && normals.all(|(a, b)| close(a, b, SPHERE_TOLERANCE));
    }
    // Parallel features have no one closest point, so each backend's need only fit its own gap.
    let tolerance = FEATURE_TOLERANCE * (pair.size() + reach) + FLOOR;
    gaps_agree(tolerance) && pair.bears_out(ours, tolerance) && pair.bears_out(theirs, tolerance)
}

fn describe(contact: Option<Contact>) -> String {
    let Some(contact) = contact else {
        return "nothing".into();
    };
    let geometry =
        contact.gap().zip(contact.normal()).map(|(gap, normal)| format!(", gap {gap:?}, normal {normal:?}"));
    let geometry = geometry.or(contact.point().map(|point| format!(", point {point:?}"))).unwrap_or_default();
    let impact = contact
        .impact()
        .map_or(String::new(), |impact| format!(", {} at {:?}", impact.status(), impact.time()));
    format!("({}{geometry}{impact})", name_pair(&contact))
}

#[cfg(test)]
mod tests {
    use tangency::{ContactQuery, Engine, Particles, Strands};

    use super::*;

    fn contacts(xs: [f32; 3], y: f32) -> Contacts {
        let mut scene = Engine::cpu().scene();
        scene.add(Particles::new(&xs.map(|x| [x, x * y, 0.0])).radius(1.0)).unwrap();
        scene.contacts(&ContactQuery::new()).unwrap()
    }

    #[test]
    fn a_missing_pair_or_a_changed_gap_or_normal_is_a_difference() {
        let reference = contacts([0.0, 1.5, 3.0], 0.0);
        let against =
            |xs, y| first_difference(&reference, &contacts(xs, y), 0.0, &|_, _| ([[0.0; 3]; 2], 1.0));
        assert_eq!(against([0.0, 1.5, 3.0], 0.0), None);
        assert_eq!(against([0.0, 1.5, 3.0f32.next_up()], 0.0), None);
        assert_eq!(against([0.0, 1.5, 9.0], 0.0), Some(1));
        assert_eq!(against([-9.0, 1.5, 3.0], 0.0), Some(0));
        assert_eq!(against([0.0, 1.5, 3.0001], 0.0), Some(1));
        assert_eq!(against([0.0, 1.5, 3.0], 1e-4), Some(0));
    }

    #[test]
    fn closest_points_must_fit_their_own_gap() {
        let rods = |x: f32| [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [x, -1.0, 0.5], [x, 1.0, 0.5]];
        let contacts = |x| {
            let mut scene = Engine::cpu().scene();
            scene.add(Strands::new(&rods(x), &[[0, 1], [2, 3]]).radius(0.5)).unwrap();
            scene.contacts(&ContactQuery::new()).unwrap()
        };
        let against = |x| {
            first_difference(&contacts(0.25), &contacts(x), 0.0, &|_, vertex| {
                ([rods(0.25)[vertex as usize]; 2], 0.5)
            })
        };
        assert_eq!([against(0.25), against(0.251)], [None, Some(0)]);
    }
}
