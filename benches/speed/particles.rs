//! Positions to sorted pairs.

use std::time::Duration;

use tangency::generate::{Generator, Preset};
use tangency::glam::Vec3;
use tangency::{
    BodyData, BodyId, ContactQuery, Contacts, Engine, Filter, Particles, Result, Scene, UpdatePolicy,
};

use crate::harness::Bench;
use crate::parry;

fn radii(body: &BodyData) -> &[f32] {
    body.radii().expect("generated scenes have radii")
}

/// New positions in, sorted pairs out.
pub fn frame<'a>(scene: &mut Scene, moves: impl IntoIterator<Item = (BodyId, &'a [[f32; 3]])>) -> Contacts {
    for (body, centres) in moves {
        scene.set_positions(body, centres).expect("generated positions are valid");
    }
    scene.contacts(&ContactQuery::new().geometry(false)).expect("the scene fits")
}

/// Times a steady frame that builds its tree anew. Each body is a world of its own.
fn rebuilt_worlds(
    bench: &mut Bench,
    name: &str,
    engine: &Engine,
    bodies: &[(&[[f32; 3]], &[f32])],
) -> Result<(Contacts, Option<Duration>)> {
    let (mut scene, mut moves) = (engine.scene(), Vec::new());
    scene.set_update_policy(UpdatePolicy::Rebuild);
    for (world, &(centres, radii)) in (0..).zip(bodies) {
        moves.push((
            scene.add(Particles::new(centres).radii(radii).filter(Filter::new().world(world)))?,
            centres,
        ));
    }
    let contacts = frame(&mut scene, []);
    let time = bench.measure(name, &engine.backend().to_string(), || {
        let contacts = frame(&mut scene, moves.iter().copied());
        scene.recycle(contacts);
    });
    Ok((contacts, time))
}

pub fn against_parry(bench: &mut Bench, preset: Preset, count: usize) -> Result<()> {
    let body = Generator::new(preset, count).frame(0)?;
    let (centres, radii) = (body.positions(), radii(&body));
    let peer_pairs = || parry::Spheres::new(centres, radii).pairs(centres);
    let (expected, peer) = (peer_pairs(), bench.measure(preset.name(), "parry3d", || drop(peer_pairs())));
    for engine in &bench.engines() {
        let (contacts, time) = rebuilt_worlds(bench, preset.name(), engine, &[(centres, radii)])?;
        parry::assert_same(&expected, &contacts);
        bench.compare(engine, (preset.name(), time), ("parry3d", peer));
    }
    Ok(())
}

/// Both sides keep their trees while the scene drifts for four frames and back.
pub fn next_frame(bench: &mut Bench, count: usize) -> Result<()> {
    const NAME: &str = "next frame";
    let generator = Generator::new(Preset::Uniform, count);
    let frames = (0..=4).map(|frame| generator.frame(frame)).collect::<Result<Vec<_>>>()?;
    let drift = || [1, 2, 3, 4, 3, 2, 1, 0].into_iter().cycle().map(|frame| frames[frame].positions());

    let (mut tree, mut positions) = (parry::Spheres::new(frames[0].positions(), radii(&frames[0])), drift());
    let mut peer_pairs = |centres| {
        tree.refit(centres);
        tree.pairs(centres)
    };
    let expected = peer_pairs(frames[1].positions());
    let peer = bench.measure(NAME, "parry3d", || drop(positions.next().map(&mut peer_pairs)));
    for engine in &bench.engines() {
        let (mut scene, mut positions) = (engine.scene(), drift());
        let body = scene.add(frames[0].body(0.0))?;
        frame(&mut scene, []);
        let mut next = |scene: &mut Scene| frame(scene, positions.next().map(|centres| (body, centres)));
        parry::assert_same(&expected, &next(&mut scene));
        let time = bench.measure(NAME, &engine.backend().to_string(), || {
            let contacts = next(&mut scene);
            scene.recycle(contacts);
        });
        bench.compare(engine, (NAME, time), ("parry3d", peer));
    }
    Ok(())
}

/// Worlds of 256 particles in one place, beside one world with as many particles and contacts.
pub fn worlds(bench: &mut Bench, count: usize) -> Result<()> {
    const EACH: usize = 256;
    let world = |seed| Generator::new(Preset::Uniform, EACH).seed(seed as u64).frame(0);
    let many = (0..count / EACH).map(world).collect::<Result<Vec<_>>>()?;
    // A small cube has more of its particles at the surface, so they are grown to make up the contacts.
    let grown = [1.063 * radii(&many[0])[0]; EACH];
    let many: Vec<_> = many.iter().map(|body| (body.positions(), &grown[..])).collect();
    let one = Generator::new(Preset::Uniform, count).frame(0)?;
    for engine in &bench.engines() {
        let (in_one, one_time) =
            rebuilt_worlds(bench, "one world", engine, &[(one.positions(), radii(&one))])?;
        let (in_many, many_time) = rebuilt_worlds(bench, "many worlds", engine, &many)?;
        assert!(
            in_many.len().abs_diff(in_one.len()) < in_one.len() / 25,
            "{} {}",
            in_many.len(),
            in_one.len()
        );
        bench.compare(engine, ("many worlds", many_time), ("one", one_time));
    }
    Ok(())
}

/// Scenes that strain Morton keys, each beside an ordinary one with as many contacts.
pub fn awkward_scenes(bench: &mut Bench, side: usize) -> Result<()> {
    let count = side.pow(3);
    let shuffled = (0..count).map(|i| i * 7919 % count);
    let lattice: Vec<_> =
        shuffled.map(|cell| [1, side, side * side].map(|step| (cell / step % side) as f32)).collect();
    let with_stray = |distance: f32| [&lattice[..], &[[distance; 3]]].concat();
    let cube = Generator::new(Preset::Uniform, count).frame(0)?;
    let flattened = |keep: [f32; 3]| {
        cube.positions().iter().map(|&centre| (Vec3::from(centre) * Vec3::from(keep)).into()).collect()
    };
    let families = [
        [
            ("lattice", lattice.clone(), 0.51),
            ("stray at 1e7", with_stray(1e7), 0.51),
            ("stray at 1e12", with_stray(1e12), 0.51),
        ],
        [
            ("cube", flattened([1.0; 3]), radii(&cube)[0]),
            ("plane", flattened([1.0, 1.0, 0.0]), (std::f32::consts::PI * count as f32).sqrt().recip()),
            ("line", flattened([1.0, 0.0, 0.0]), (count as f32).recip()),
        ],
    ];
    for engine in &bench.engines() {
        for family in &families {
            let mut times = Vec::new();
            for (name, centres, radius) in family {
                times.push((
                    *name,
                    rebuilt_worlds(bench, name, engine, &[(centres, &vec![*radius; centres.len()])])?.1,
                ));
            }
            times[1..].iter().for_each(|&awkward| bench.compare(engine, awkward, times[0]));
        }
    }
    Ok(())
}
