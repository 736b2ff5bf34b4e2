//! Drops a cloth on a sphere, where it folds onto itself. Contacts keep it apart, and sweeps stop what they let through.
//!
//! `cargo run --release --example drape -- [VERTICES_A_SIDE] [PICTURE]`

use std::error::Error;

use tangency::glam::Vec3;
use tangency::io::{OutputFile, Picture};
use tangency::{BodyId, Contact, ContactQuery, CrossingQuery, Engine, Filter, Mesh, Particles, SweepQuery};

const FRAMES: usize = 240;
const GRAVITY: Vec3 = Vec3::new(0.0, -0.000_2, 0.0);

/// Keeps a weighted sum of the cloth's vertices, along a normal, from falling by more than `slack`.
struct Stop {
    weights: Vec<(usize, f32)>,
    normal: Vec3,
    slack: f32,
}

fn main() -> Result<(), Box<dyn Error>> {
    let side: u32 = std::env::args().nth(1).map_or(Ok(48), |side| side.parse())?;
    let picture = OutputFile::for_picture(std::env::args().nth(2).unwrap_or("drape.png".into()))?;
    let edge = 2.4 / (side - 1) as f32;

    let place = |at: u32| Vec3::new((at % side) as f32 * edge - 1.15, 0.55, (at / side) as f32 * edge - 1.22);
    let flat: Vec<_> = (0..side * side).map(place).collect();
    let cells = (0..side * (side - 1)).filter(|at| at % side != side - 1);
    let triangles: Vec<_> =
        cells.flat_map(|at| [[at, at + side, at + 1], [at + 1, at + side, at + side + 1]]).collect();
    let (floor, fixed) = (
        [[-1.3, -0.9, -1.3], [-1.3, -0.9, 1.3], [1.3, -0.9, 1.3], [1.3, -0.9, -1.3]],
        Filter::new().fixed(true),
    );
    let mut scene = Engine::auto()?.scene();
    let cloth = scene.add(Mesh::new(&arrays(&flat), &triangles).radius(0.02 * edge))?;
    scene.add(Mesh::new(&floor, &[[0, 1, 2], [0, 2, 3]]).filter(fixed))?;
    scene.add(Particles::new(&[[0.0; 3]]).radius(0.45).filter(fixed))?;
    let edges: Vec<_> = scene.edges(cloth)?.iter().map(|edge| edge.map(|vertex| vertex as usize)).collect();

    // The solver aims for a cushion between surfaces, so that the sweeps seldom have to step in.
    let (near, cushion) = (ContactQuery::new().margin(0.4 * edge), 0.15 * edge);
    let (mut now, mut earlier, mut on_itself) = (flat.clone(), flat.clone(), 0);
    for frame in 0..FRAMES {
        let contacts = scene.contacts(&near)?;
        let stops: Vec<_> = contacts.iter().filter_map(|contact| stop(&contact, cloth, cushion)).collect();
        on_itself = contacts
            .iter()
            .filter(|pair| pair.a().body() == pair.b().body() && pair.gap() < Some(1.1 * cushion))
            .count();

        let mut next: Vec<_> =
            now.iter().zip(&earlier).map(|(&now, &earlier)| now + 0.97 * (now - earlier) + GRAVITY).collect();
        for _ in 0..20 {
            for &[a, b] in &edges {
                let along = next[b] - next[a];
                let pull = along * 0.5 * (1.0 - flat[a].distance(flat[b]) / along.length());
                (next[a], next[b]) = (next[a] + pull, next[b] - pull);
            }
            for Stop { weights, normal, slack } in &stops {
                let gain: f32 =
                    weights.iter().map(|&(at, weight)| weight * normal.dot(next[at] - now[at])).sum();
                let push =
                    (-slack - gain).max(0.0) / weights.iter().map(|(_, weight)| weight * weight).sum::<f32>();
                weights.iter().for_each(|&(at, weight)| next[at] += normal * weight * push);
            }
        }

        // Whatever would collide stays where it is. That changes its neighbours' paths, so sweep again.
        loop {
            scene.set_motion(cloth, &arrays(&now), &arrays(&next))?;
            let impacts = scene.sweep(&SweepQuery::new().geometry(false))?;
            let blocked =
                impacts.iter().filter(|pair| pair.impact().is_some_and(|impact| impact.safe_step() < 1.0));
            let features: Vec<_> = blocked
                .flat_map(|pair| [pair.a(), pair.b()])
                .filter(|feature| feature.body() == cloth)
                .collect();
            if features.is_empty() {
                break;
            }
            features
                .iter()
                .flat_map(|feature| feature.vertices())
                .for_each(|&at| next[at as usize] = now[at as usize]);
        }

        earlier = std::mem::replace(&mut now, next);
        scene.set_positions(cloth, &arrays(&now))?;
        assert_eq!(
            scene.crossings(&CrossingQuery::new())?.len(),
            0,
            "the cloth has a crossing in frame {frame}"
        );
    }
    assert!(on_itself > 0, "the cloth has not folded onto itself");
    let resting = scene.contacts(&near.margin(1.1 * cushion))?;
    picture.write_picture(&Picture::new(&scene).contacts(&resting))?;
    println!(
        "no crossing in {FRAMES} frames; {} contacts, {on_itself} of the cloth with itself",
        resting.len()
    );
    Ok(())
}

fn stop(contact: &Contact, cloth: BodyId, cushion: f32) -> Option<Stop> {
    let [of_a, of_b] = contact.weights()?;
    let mut weights = Vec::new();
    for (feature, shares) in [(contact.a(), of_a.map(|share| -share)), (contact.b(), of_b)] {
        if feature.body() == cloth {
            weights.extend(feature.vertices().iter().map(|&at| at as usize).zip(shares));
        }
    }
    Some(Stop { weights, normal: contact.normal()?.into(), slack: contact.gap()? - cushion })
}

fn arrays(points: &[Vec3]) -> Vec<[f32; 3]> {
    points.iter().map(Vec3::to_array).collect()
}
