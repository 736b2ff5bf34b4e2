//! Sweeps of random scenes with filters, against brute force at times along the way.

use std::collections::HashMap;

use proptest::collection::vec;
use proptest::prelude::*;
use tangency::{Contact, ContactKind, Feature, ImpactStatus, SweepQuery};

use super::model::{Expected, Model};
use super::strategies::{CELL, grain, length, model};
use super::verify::Mirror;
use crate::support::{engines, seeded};
use crate::sweep::cases::{Case, assert_bears_out};

const TICKS: i64 = 4;

type Name = (ContactKind, [(usize, u32); 2]);

fn name(expected: &Expected) -> Name {
    (expected.kind, expected.parts.each_ref().map(|part| (part.piece, part.index)))
}

/// The first piece stays at rest.
fn at_tick(model: &Model, speeds: &[[i64; 3]], tick: i64) -> Model {
    let mut moved = model.clone();
    for (vertex, speed) in
        moved.pieces[1..].iter_mut().flat_map(|piece| &mut piece.vertices).zip(speeds.iter().cycle())
    {
        *vertex = [0, 1, 2].map(|axis| vertex[axis] + tick * speed[axis] * CELL / 8);
    }
    moved
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn every_contact_on_the_way_is_reported_in_time_and_only_pairs_that_may_meet(
        (model, margin) in grain().prop_flat_map(|grain| (model(grain), length(grain))),
        speeds in vec(prop::array::uniform3(-2..=2i64), 1..40),
    ) {
        let frames: Vec<_> = (0..=TICKS).map(|tick| at_tick(&model, &speeds, tick)).collect();
        let contacts: Vec<_> = frames.iter().map(|frame| frame.contacts(margin)).collect();
        // In half a tick no two features close in by more than this.
        let allowed: Vec<_> = frames.iter().flat_map(|frame| frame.contacts(margin + CELL / 2)).collect();
        let allowed: HashMap<_, _> = allowed.iter().map(|pair| (name(pair), pair.radii)).collect();
        let positions = [0, TICKS as usize].map(|tick| frames[tick].pieces.iter().map(|piece| model.positions(piece)).collect::<Vec<_>>());
        for engine in engines() {
            let mut mirror = Mirror::new(&engine, &model);
            for (piece, &body) in mirror.ids.iter().enumerate().skip(1) {
                mirror.scene.set_motion(body, &positions[0][piece], &positions[1][piece]).unwrap();
            }
            let found = mirror.scene.sweep(&SweepQuery::new().margin(model.length(margin))).unwrap();
            assert!(found.keys().is_sorted_by(|a, b| a < b));
            let named = |pair: Contact| ((pair.kind(), [pair.a(), pair.b()].map(|side| (side.body().index(), side.index()))), pair);
            let found: Vec<(Name, Contact)> = found.iter().map(named).collect();

            let touching = found.iter().filter(|(_, pair)| pair.impact().unwrap().status() == ImpactStatus::Touching);
            assert!(touching.map(|(name, _)| *name).eq(contacts[0].iter().map(name)), "{engine:?}");
            let times: HashMap<_, _> = found.iter().map(|(name, pair)| (*name, pair.impact().unwrap().time())).collect();
            for (tick, pair) in (0..).zip(&contacts).flat_map(|(tick, all)| all.iter().map(move |pair| (tick, pair))) {
                let time = times.get(&name(pair));
                assert!(time.is_some_and(|&time| time <= tick as f32 / TICKS as f32), "{engine:?}: {time:?}, tick {tick}, {pair:?}");
            }
            for (name, pair) in &found {
                let motions = |side: Feature| {
                    let motion = |&vertex: &u32| positions.each_ref().map(|frame| frame[side.body().index()][vertex as usize]);
                    side.vertices().iter().map(motion).collect()
                };
                let case = Case { features: [pair.a(), pair.b()].map(motions), radius: model.length(allowed[name]) };
                assert_bears_out(pair, &case, model.length(margin));
            }
        }
    }
}
