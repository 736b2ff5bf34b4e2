//! `--verify`: whether two backends gave the same contacts.

use tangency::{BodyData, Contact, Contacts, Feature};

use crate::failure::Failure;

/// Each backend's gap is within 2e-6 of the true one, as a share of the pair's reach, plus 2e-30.
/// Each component of its normal is within 2e-6. Two backends may be off in opposite directions.
const TOLERANCE: f32 = 2.0 * 2e-6;
const GAP_FLOOR: f32 = 2.0 * 2e-30;

pub fn compare(
    ours: &Contacts,
    theirs: &Contacts,
    bodies: &[BodyData],
    radius: f32,
    margin: f32,
) -> Result<(), Failure> {
    let radius = |feature: Feature| {
        bodies[feature.body().index()].radii().map_or(radius, |radii| radii[feature.index() as usize])
    };
    let reach = |contact: &Contact| radius(contact.a()) + radius(contact.b()) + margin;
    match first_difference(ours, theirs, reach) {
        None => Ok(()),
        Some(row) => Err(Failure::check(format!(
            "the backends differ, with {} and {} contacts; the first difference is in row {row}: {} against {}",
            ours.len(),
            theirs.len(),
            describe(ours.get(row)),
            describe(theirs.get(row)),
        ))),
    }
}

fn first_difference(ours: &Contacts, theirs: &Contacts, reach: impl Fn(&Contact) -> f32) -> Option<usize> {
    (0..ours.len().max(theirs.len())).find(|&row| match (ours.get(row), theirs.get(row)) {
        (Some(ours), Some(theirs)) => !agree(&ours, &theirs, reach(&ours)),
        _ => true,
    })
}

fn agree(ours: &Contact, theirs: &Contact, reach: f32) -> bool {
    let mut normals = ours.normal().into_iter().flatten().zip(theirs.normal().into_iter().flatten());
    (ours.kind(), ours.a(), ours.b()) == (theirs.kind(), theirs.a(), theirs.b())
        && ours.gap().zip(theirs.gap()).is_none_or(|(a, b)| (a - b).abs() <= TOLERANCE * reach + GAP_FLOOR)
        && normals.all(|(a, b)| (a - b).abs() <= TOLERANCE)
}

fn describe(contact: Option<Contact>) -> String {
    let Some(contact) = contact else {
        return "nothing".into();
    };
    let (a, b) = (contact.a(), contact.b());
    let geometry =
        contact.gap().zip(contact.normal()).map(|(gap, normal)| format!(", gap {gap:?}, normal {normal:?}"));
    format!(
        "({} particle {}, {} particle {}{})",
        a.body(),
        a.index(),
        b.body(),
        b.index(),
        geometry.unwrap_or_default()
    )
}

#[cfg(test)]
mod tests {
    use tangency::{ContactQuery, Engine, Particles};

    use super::*;

    fn contacts(xs: [f32; 3], y: f32) -> Contacts {
        let mut scene = Engine::cpu().scene();
        scene.add(Particles::new(&xs.map(|x| [x, x * y, 0.0])).radius(1.0)).unwrap();
        scene.contacts(&ContactQuery::new()).unwrap()
    }

    #[test]
    fn a_missing_pair_or_a_changed_gap_or_normal_is_a_difference() {
        let reference = contacts([0.0, 1.5, 3.0], 0.0);
        let against = |xs, y| first_difference(&reference, &contacts(xs, y), |_| 2.0);
        assert_eq!(against([0.0, 1.5, 3.0], 0.0), None);
        assert_eq!(against([0.0, 1.5, 3.0f32.next_up()], 0.0), None);
        assert_eq!(against([0.0, 1.5, 9.0], 0.0), Some(1));
        assert_eq!(against([-9.0, 1.5, 3.0], 0.0), Some(0));
        assert_eq!(against([0.0, 1.5, 3.0001], 0.0), Some(1));
        assert_eq!(against([0.0, 1.5, 3.0], 1e-4), Some(0));
    }
}
