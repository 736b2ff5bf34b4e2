//! Whether two sweeps agree, but for grazes.
//!
//! Where one backend reports a pair later than the other or not at all, it sweeps that pair again by
//! itself. It must repeat its answer, and must be no later once the pair is thicker by the tolerance.

use std::collections::BTreeMap;

use tangency::{
    Body, Contact, Contacts, Engine, Feature, FeatureKind, Filter, ImpactStatus, Mesh, Particles, Strands,
};

use super::pair::{Lookup, Pair};
use super::{FLOOR, describe};
use crate::failure::Failure;
use crate::sweep::Sweeping;

/// That of docs/sweeps.md, as a share of the pair's size.
const TOLERANCE: f64 = 3e-5;

/// A pair that one backend was slower to report.
struct Doubt {
    earlier: Contact,
    later: Option<Contact>,
    tolerance: f64,
}

pub fn compare(
    sweeping: &Sweeping,
    vertex: Lookup<'_>,
    results: [(&Engine, &Contacts); 2],
) -> Result<(), Failure> {
    let mut pairs = BTreeMap::<_, [Option<Contact>; 2]>::new();
    for (side, (engine, contacts)) in results.into_iter().enumerate() {
        if !contacts.keys().is_sorted_by(|a, b| a < b) {
            return Err(Failure::check(format!(
                "the rows of the {} backend are out of order",
                engine.backend()
            )));
        }
        contacts
            .keys()
            .iter()
            .zip(contacts)
            .for_each(|(key, contact)| pairs.entry(key).or_default()[side] = Some(contact));
    }
    let mut doubts = [Vec::new(), Vec::new()];
    for both in pairs.into_values() {
        let side = usize::from(time(both[0]) < time(both[1]));
        let (earlier, later) = (both[1 - side].expect("one has the pair"), both[side]);
        let [start, end] = [0.0, 1.0].map(|time| Pair::new(&earlier, vertex, time));
        let tolerance = TOLERANCE
            * (start.size().max(end.size()) + start.radii + f64::from(sweeping.reach.margin))
            + FLOOR;
        let is_sound = |contact: Contact| {
            let is_near = contact.gap().is_none_or(|gap| f64::from(gap - sweeping.reach.margin) <= tolerance);
            Pair::new(&contact, vertex, time(Some(contact))).bears_out(&contact, tolerance)
                && (is_near || status(Some(contact)) != Some(ImpactStatus::Hit))
        };
        let [ours, theirs] = both.map(|contact| {
            let is_stuck =
                contact.and_then(|contact| contact.impact()).is_some_and(|impact| impact.is_stuck());
            (status(contact) == Some(ImpactStatus::Touching), is_stuck)
        });
        if ours != theirs || !both.into_iter().flatten().all(is_sound) {
            return Err(differ(both));
        }
        let is_close =
            later.is_some() && f64::from(time(later) - time(Some(earlier))) * start.travel(&end) <= tolerance;
        if !is_close && status(Some(earlier)) != Some(ImpactStatus::Unresolved) {
            doubts[side].push(Doubt { earlier, later, tolerance });
        }
    }
    results
        .into_iter()
        .zip(doubts)
        .try_for_each(|((engine, _), doubts)| settle(sweeping, vertex, engine, &doubts))
}

fn settle(sweeping: &Sweeping, vertex: Lookup<'_>, engine: &Engine, doubts: &[Doubt]) -> Result<(), Failure> {
    let mut scene = engine.scene();
    let copies =
        doubts.iter().flat_map(|doubt| [(doubt.earlier, 0.0), (doubt.earlier, doubt.tolerance as f32)]);
    for (world, (pair, thickening)) in (0..).zip(copies) {
        for feature in [pair.a(), pair.b()] {
            let [from, to] = [0, 1].map(|frame| corners(feature, vertex, frame));
            let radius = vertex(feature, feature.vertices()[0]).1 + thickening;
            let body: Body<'_> = match feature.kind() {
                FeatureKind::Vertex => Particles::new(&from).radius(radius).into(),
                FeatureKind::Edge => Strands::new(&from, &[[0, 1]]).radius(radius).into(),
                _ => Mesh::new(&from, &[[0, 1, 2]]).radius(radius).into(),
            };
            let id = scene.add(body.filter(Filter::new().world(world)))?;
            scene.set_motion(id, &from, &to)?;
        }
    }
    let mut again = vec![None; 2 * doubts.len()];
    for contact in &sweeping.query(&mut scene, false, None)? {
        again[contact.a().body().index() / 2] = Some(contact);
    }
    let is_graze = |&(doubt, &[plain, thickened]): &(&Doubt, &[Option<Contact>; 2])| {
        time(plain) == time(doubt.later) && time(thickened) <= time(Some(doubt.earlier))
    };
    let fault = doubts.iter().zip(again.as_chunks().0).find(|doubt| !is_graze(doubt));
    fault.map_or(Ok(()), |(doubt, _)| Err(differ([Some(doubt.earlier), doubt.later])))
}

fn corners(feature: Feature, vertex: Lookup<'_>, frame: usize) -> Vec<[f32; 3]> {
    feature.vertices().iter().map(|&corner| vertex(feature, corner).0[frame]).collect()
}

/// A speculative contact is at the start, and a pair that is not reported is never.
fn time(contact: Option<Contact>) -> f32 {
    contact.map_or(f32::INFINITY, |contact| contact.impact().map_or(0.0, |impact| impact.time()))
}

fn status(contact: Option<Contact>) -> Option<ImpactStatus> {
    contact?.impact().map(|impact| impact.status())
}

fn differ([first, second]: [Option<Contact>; 2]) -> Failure {
    Failure::check(format!(
        "the backends differ by more than a graze: {} against {}",
        describe(first),
        describe(second)
    ))
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    #[derive(Parser)]
    struct Flags {
        #[command(flatten)]
        sweeping: Sweeping,
        #[arg(long)]
        verify: bool,
    }

    #[test]
    fn a_lost_or_late_hit_is_a_difference() {
        let (engine, sweeping) = (Engine::cpu(), Flags::parse_from([""]).sweeping);
        let frames = |end: f32| [[[0.0; 3], [4.0, 0.0, 0.0]], [[0.0; 3], [end, 0.0, 0.0]]];
        let sweep = |end| {
            let (mut scene, [from, to]) = (engine.scene(), frames(end));
            let body = scene.add(Particles::new(&from).radius(0.5)).unwrap();
            scene.set_motion(body, &from, &to).unwrap();
            sweeping.query(&mut scene, false, None).unwrap()
        };
        let vertex = |_, vertex: u32| (frames(0.0).map(|frame| frame[vertex as usize]), 0.5);
        let agrees =
            |end| compare(&sweeping, &vertex, [(&engine, &sweep(0.0)), (&engine, &sweep(end))]).is_ok();
        assert_eq!([0.0, 1e-6, 0.01, 2.0].map(agrees), [true, true, false, false]);
    }
}
