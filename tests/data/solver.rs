//! Surface contacts and limited motion on real cloth.

use tangency::{BodyData, ContactQuery, CrossingQuery, Engine, SweepQuery};

use super::{caller, engines, read};

#[path = "../solver/freezing.rs"]
mod freezing;

#[test]
#[ignore = "needs TANGENCY_DATA"]
fn both_backends_keep_the_same_surface_contacts() {
    for (name, margin) in [("cloth-funnel/227.ply", 0.004), ("dress/drape.obj", 0.002)] {
        let body = read(name);
        let [on_cpu, on_gpu] = engines::engines().map(|engine| {
            let mut scene = engine.scene();
            scene.add(body.body(0.0)).unwrap();
            scene.contacts(&ContactQuery::new().margin(margin).surface(true)).unwrap().keys().to_vec()
        });
        assert!(on_cpu.len() > 500 && on_cpu == on_gpu, "{name}");
    }
}

fn assert_safe_and_ahead_of_freezing(engine: &Engine, start: &BodyData, ends: &[[f32; 3]]) {
    let mut scene = engine.scene();
    let (cloth, starts) = (scene.add(start.body(0.0)).unwrap(), start.positions());
    let before = scene.crossings(&CrossingQuery::new()).unwrap();
    let frozen = freezing::fractions(&mut scene, cloth, [starts, ends]);
    scene.set_motion(cloth, starts, ends).unwrap();
    let limited = scene.limit_motion(&SweepQuery::new()).unwrap();
    scene.set_positions(cloth, limited.positions(cloth).unwrap()).unwrap();
    let after = scene.crossings(&CrossingQuery::new()).unwrap();
    assert_eq!(after.indices_in(&before).iter().filter(|earlier| earlier.is_none()).count(), 0);

    let fractions = limited.fractions(cloth).unwrap();
    let [kept, by_freezing] = [fractions, &frozen].map(|all| all.iter().sum::<f32>() / all.len() as f32);
    println!(
        "{engine:?}: {} vertices keep {kept} of their motion, and {by_freezing} by freezing",
        starts.len()
    );
    assert!(kept > by_freezing && fractions.iter().zip(&frozen).all(|(limited, frozen)| limited >= frozen));
}

fn assert_limited_between(engine: &Engine, [from, to]: [&str; 2]) {
    assert_safe_and_ahead_of_freezing(engine, &read(from), read(to).positions());
}

#[test]
#[ignore = "needs TANGENCY_DATA"]
fn the_funnels_limited_motion_adds_no_crossing_and_keeps_more_than_freezing() {
    for engine in engines::engines() {
        assert_limited_between(&engine, ["cloth-funnel/227.ply", "cloth-funnel/228.ply"]);
    }
}

fn assert_resident_limit_is_safe(start: &BodyData, ends: &[[f32; 3]]) {
    let [(mut host, cloth), (mut scene, _)] = engines::engines().map(|engine| {
        let mut scene = engine.scene();
        let cloth = scene.add(start.body(0.0)).unwrap();
        scene.set_motion(cloth, start.positions(), ends).map(|()| (scene, cloth)).unwrap()
    });
    let mut limit = scene.resident_limit_motion(&SweepQuery::new(), 1 << 20).unwrap();
    let mut status = caller::whole_frame(&mut scene, &mut limit);
    for _ in 0..3 {
        if status.is_cut_short() {
            limit.make_room(&status).unwrap();
            status = caller::whole_frame(&mut scene, &mut limit);
        }
    }
    let limited = &caller::download::<[f32; 4]>(limit.limited_positions().unwrap())[..ends.len()];
    let kept: f32 = limited.iter().map(|row| row[3]).sum();
    let on_host: f32 = host.limit_motion(&SweepQuery::new()).unwrap().fractions(cloth).unwrap().iter().sum();
    let [kept, on_host] = [kept, on_host].map(|sum| sum / ends.len() as f32);
    println!(
        "resident: {kept} of the motion, and {on_host} on the host; cut short: {}; {status:?}",
        status.is_cut_short()
    );

    let before = host.crossings(&CrossingQuery::new()).unwrap();
    host.set_positions(cloth, &limited.iter().map(|&[x, y, z, _]| [x, y, z]).collect::<Vec<_>>()).unwrap();
    assert!(host.crossings(&CrossingQuery::new()).unwrap().indices_in(&before).iter().all(Option::is_some));
    assert!(kept > 0.95 * on_host);
}

#[test]
#[ignore = "needs TANGENCY_DATA"]
fn the_funnels_resident_limit_adds_no_crossing_and_keeps_what_the_hosts_does() {
    assert_resident_limit_is_safe(&read("cloth-funnel/227.ply"), read("cloth-funnel/228.ply").positions());
}

/// `scripts/test --full` runs these too.
mod heavy {
    use super::*;

    #[test]
    #[ignore = "needs TANGENCY_DATA"]
    fn the_same_holds_for_the_cloth_ball_and_a_shaken_dress() {
        let (dress, mut random) = (read("dress/drape.obj"), fastrand::Rng::with_seed(1));
        let shake = |at: &[f32; 3]| at.map(|at| at + 0.001 * (2.0 * random.f32() - 1.0));
        let shaken: Vec<_> = dress.positions().iter().map(shake).collect();
        for engine in engines::engines() {
            assert_limited_between(&engine, ["cloth-ball/92.ply", "cloth-ball/93.ply"]);
            assert_safe_and_ahead_of_freezing(&engine, &dress, &shaken);
        }
        assert_resident_limit_is_safe(&dress, &shaken);
        assert_resident_limit_is_safe(&read("cloth-ball/92.ply"), read("cloth-ball/93.ply").positions());
    }
}
