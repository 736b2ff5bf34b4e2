//! A cloth on a body that sways and breathes, for ten seconds at 60 Hz. It starts partly inside the body.
//!
//! Surface contacts keep it apart and lead it out, and `limit_motion` stops what they let through.
//!
//! `cargo run --release --example drape -- [VERTICES_A_SIDE] [PICTURE]`

#[path = "common/meshes.rs"]
mod meshes;

use std::error::Error;
use std::f32::consts::TAU;

use meshes::arrays;
use tangency::glam::Vec3;
use tangency::io::{OutputFile, Picture};
use tangency::{Contact, ContactQuery, CrossingQuery, Engine, Filter, Mesh, Probe, Scene, SweepQuery};

const STEPS: usize = 600;
const STEP: f32 = 1.0 / 60.0;
const GRAVITY: Vec3 = Vec3::new(0.0, -9.81, 0.0);
/// The share of its velocity that the air leaves a vertex in each step.
const DRAG: f32 = 0.8;
const ITERATIONS: usize = 30;

/// Keeps a weighted sum of the cloth's moves, along a normal, from falling below `-slack`.
struct Constraint {
    weights: Vec<(usize, f32)>,
    normal: Vec3,
    slack: f32,
}

fn main() -> Result<(), Box<dyn Error>> {
    let side: u32 = std::env::args().nth(1).map_or(Ok(101), |side| side.parse())?;
    let picture = OutputFile::for_picture(std::env::args().nth(2).unwrap_or("drape.png".into()))?;
    let (edge, flat) = (meshes::SHEET_WIDTH / (side - 1) as f32, meshes::sheet(side, 0.404));

    let mut scene = Engine::auto()?.scene();
    let cloth = scene.add(Mesh::new(&arrays(&flat), &meshes::sheet_triangles(side)))?;
    let driven = Filter::new().fixed(true);
    let body =
        scene.add(Mesh::new(&arrays(&body_at(0)), &meshes::sphere_triangles()).filter(driven.solid(true)))?;
    scene.add(Mesh::new(&meshes::FLOOR, &meshes::FLOOR_TRIANGLES).filter(driven))?;
    let edges: Vec<_> = scene.edges(cloth)?.iter().map(|edge| edge.map(|vertex| vertex as usize)).collect();
    let trapped = count_inside(&mut scene, &flat)?;

    // The solver aims for a cushion between surfaces, so that the limit seldom has to step in.
    let cushion = 0.3 * edge;
    let near = ContactQuery::new().margin(cushion + 0.02).surface(true);
    let (mut now, mut earlier, mut kept) = (flat.clone(), flat.clone(), 0.0);
    for step in 0..STEPS {
        let (from, to) = (body_at(step), body_at(step + 1));
        let moves: Vec<_> = from.iter().zip(&to).map(|(from, to)| to - from).collect();
        // Of the floor too, which stands still.
        let driven_moves = [&moves[..], &[Vec3::ZERO; 4]];
        let contacts = scene.contacts(&near)?;
        let constraints: Vec<_> =
            contacts.iter().filter_map(|contact| constraint(&contact, driven_moves, cushion)).collect();

        let fall = |(&now, &earlier): (&Vec3, &Vec3)| now + DRAG * (now - earlier) + GRAVITY * STEP * STEP;
        let mut next: Vec<_> = now.iter().zip(&earlier).map(fall).collect();
        for _ in 0..ITERATIONS {
            for &[a, b] in &edges {
                let along = next[b] - next[a];
                let pull = along * 0.5 * (1.0 - flat[a].distance(flat[b]) / along.length());
                (next[a], next[b]) = (next[a] + pull, next[b] - pull);
            }
            for Constraint { weights, normal, slack } in &constraints {
                let gain: f32 =
                    weights.iter().map(|&(at, weight)| weight * normal.dot(next[at] - now[at])).sum();
                let push =
                    (-slack - gain).max(0.0) / weights.iter().map(|(_, weight)| weight * weight).sum::<f32>();
                weights.iter().for_each(|&(at, weight)| next[at] += normal * weight * push);
            }
        }

        scene.set_motion(cloth, &arrays(&now), &arrays(&next))?;
        scene.set_motion(body, &arrays(&from), &arrays(&to))?;
        let limited = scene.limit_motion(&SweepQuery::new())?;
        kept += limited.fractions(cloth)?.iter().sum::<f32>() / (STEPS * now.len()) as f32;
        earlier =
            std::mem::replace(&mut now, limited.positions(cloth)?.iter().map(|&at| at.into()).collect());
        scene.set_positions(cloth, limited.positions(cloth)?)?;
        scene.set_positions(body, &arrays(&to))?;
    }

    let crossings = scene.crossings(&CrossingQuery::new())?.len();
    let inside = count_inside(&mut scene, &now)?;
    let resting = scene.contacts(&near.margin(1.1 * cushion))?;
    let on_itself = resting.iter().filter(|contact| contact.a().body() == contact.b().body()).count();
    picture.write_picture(&Picture::new(&scene).contacts(&resting))?;
    println!(
        "{trapped} vertices started inside the body. After {STEPS} steps {inside} are, and there are {crossings} crossings."
    );
    println!(
        "The limit kept {:.1}% of the motion. Of {} contacts, {on_itself} are of the cloth with itself.",
        100.0 * kept,
        resting.len()
    );
    assert!(trapped > 0 && inside == 0 && crossings == 0, "the cloth is not free");
    Ok(())
}

/// The cloth is body 0, and `driven_moves` are the next step's for the bodies after it.
fn constraint(contact: &Contact, driven_moves: [&[Vec3]; 2], cushion: f32) -> Option<Constraint> {
    let ([of_a, of_b], normal) = (contact.weights()?, Vec3::from(contact.normal()?));
    // What is deep inside comes out over several steps, or it would be flung away.
    let (mut weights, mut slack) = (Vec::new(), (contact.gap()? - cushion).max(-cushion));
    for (feature, shares) in [(contact.a(), of_a.map(|share| -share)), (contact.b(), of_b)] {
        let vertices = feature.vertices().iter().map(|&at| at as usize).zip(shares);
        match feature.body().index() {
            0 => weights.extend(vertices),
            body => {
                slack +=
                    vertices.map(|(at, share)| share * normal.dot(driven_moves[body - 1][at])).sum::<f32>()
            }
        }
    }
    Some(Constraint { weights, normal, slack })
}

fn count_inside(scene: &mut Scene, points: &[Vec3]) -> tangency::Result<usize> {
    let probes: Vec<_> = points.iter().map(|point| Probe::point(point.to_array())).collect();
    Ok(scene.inside(&probes)?.iter().flatten().count())
}

fn body_at(step: usize) -> Vec<Vec3> {
    let time = step as f32 * STEP;
    let (breath, sway) = (0.12 * (TAU * time / 2.0).sin(), 0.15 * (TAU * time / 3.3).sin());
    let deform = |at: Vec3| {
        0.45 * at * Vec3::new(1.0 + breath, 1.0, 1.0 - breath) + Vec3::X * sway * (at.y + 1.0) / 2.0
    };
    meshes::sphere().map(deform).collect()
}
