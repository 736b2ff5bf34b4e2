//! Walks a character over terrain and up steps. Coins are triggers: it passes through them, and events say when.
//!
//! `cargo run --release --example walk -- [CELLS_A_SIDE] [PICTURE]`

use std::error::Error;

use tangency::io::{OutputFile, Picture};
use tangency::{
    Boxes, Character, ContactQuery, Engine, Filter, Mesh, OrientedBox, Particles, Pose, Strands, Tracker,
};

/// The layers.
const SOLID: u32 = 1;
const TRIGGER: u32 = 2;
const PLAYER: u32 = 4;

fn height(x: f32, z: f32) -> f32 {
    0.5 * (0.9 * x).sin() * (0.6 * z).cos() * (-x / 4.0).clamp(0.0, 1.0)
}

fn main() -> Result<(), Box<dyn Error>> {
    let cells: u32 = std::env::args().nth(1).map_or(Ok(100), |cells| cells.parse())?;
    let picture = OutputFile::for_picture(std::env::args().nth(2).unwrap_or("walk.png".into()))?;

    let (side, share) = (cells + 1, |at: u32| at as f32 / cells as f32 - 0.5);
    let plan = (0..side * side).map(|at| (20.0 * share(at % side), 8.0 * share(at / side)));
    let ground: Vec<_> = plan.map(|(x, z)| [x, height(x, z), z]).collect();
    let corners = (0..side * cells).filter(|at| at % side != cells);
    let triangles: Vec<_> =
        corners.flat_map(|at| [[at, at + side, at + 1], [at + 1, at + side, at + side + 1]]).collect();
    let steps = [0.0, 1.0, 2.0, 3.0, 4.0].map(|step| {
        OrientedBox::new([5.5 + 0.4 * step, 0.125 + 0.25 * step, 0.0], [3.5 - 0.4 * step, 0.125, 1.5])
    });

    // A few characters are quickest on the CPU, since each round of their casts would wait for a GPU.
    let mut scene = Engine::cpu().scene();
    let solid = Filter::new().layer(SOLID).fixed(true);
    let player = Strands::new(&[[0.0, -0.5, 0.0], [0.0, 0.5, 0.0]], &[[0, 1]]).radius(0.4);
    let player = scene.add(player.filter(Filter::new().layer(PLAYER).mask(TRIGGER)))?;
    let stairs = scene.add(Boxes::new(&steps).filter(solid))?;
    scene.add(Mesh::new(&ground, &triangles).filter(solid))?;
    let coins = [[-5.0, 1.3, 0.0], [0.0, 1.0, 0.0], [6.0, 2.2, 0.0]];
    scene.add(Particles::new(&coins).radius(0.25).filter(Filter::new().layer(TRIGGER).fixed(true)))?;

    let walker = Character::capsule([0.0; 3], 0.4, 1.0).step_height(0.3).mask(SOLID);
    let (mut position, mut fall, mut standing_on) = ([-9.0, 2.0, 0.0], 0.0, None);
    let (mut tracker, mut trail, mut passed) = (Tracker::new(), Vec::new(), 0);
    for frame in 0..170 {
        let placed = scene.move_characters(&[walker.position(position).motion([0.1, fall, 0.0])])?[0];
        position = placed.position();
        fall = if placed.is_grounded() { 0.0 } else { fall - 0.01 };
        standing_on = placed.ground().map(|hit| hit.feature().body());
        trail.extend(placed.ground().map(|hit| hit.point()));

        scene.set_pose(player, Pose::at(position))?;
        let events = scene.events(&ContactQuery::new().geometry(false), &mut tracker)?;
        events.began().for_each(|pair| println!("frame {frame}: reached coin {}", pair.a().index()));
        events.ended().for_each(|pair| println!("frame {frame}: left coin {}", pair.a().index()));
        passed += events.ended().len();
    }
    assert_eq!((passed, standing_on), (coins.len(), Some(stairs)));
    picture.write_picture(&Picture::new(&scene).points(trail).view([-0.4, 0.5, 1.0], [0.0, 1.0, 0.0]))?;
    println!("the character stands on the top step, at {position:.2?}");
    Ok(())
}
