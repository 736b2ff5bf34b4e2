//! Characters among floors, walls, steps, slopes and holes. Up is +y.

use fastrand::Rng;
use tangency::glam::{Quat, Vec3};
use tangency::{Character, Engine, Filter, Mesh, Placement, Scene};

use crate::props::*;
use crate::support::engines;

const RADIUS: f32 = 0.5;
const SKIN: f32 = RADIUS / 50.0;
/// Of a sphere's centre over level ground.
const REST: f32 = RADIUS + SKIN;

/// A grid of triangles from -20 to 20.
fn add_terrain(scene: &mut Scene, height: impl Fn(f32, f32) -> f32) {
    let place = |vertex: u32| [vertex % 41, vertex / 41].map(|step| step as f32 - 20.0);
    let vertices: Vec<_> = (0..41 * 41).map(place).map(|[x, z]| [x, height(x, z), z]).collect();
    let cells = (0..40 * 41).filter(|first| first % 41 < 40);
    let triangles: Vec<_> =
        cells.flat_map(|at| [[at, at + 41, at + 1], [at + 1, at + 41, at + 42]]).collect();
    scene.add(Mesh::new(&vertices, &triangles).filter(Filter::new().fixed(true))).unwrap();
}

fn terrain(engine: &Engine, height: impl Fn(f32, f32) -> f32) -> Scene {
    let mut scene = engine.scene();
    add_terrain(&mut scene, height);
    scene
}

/// A block between two values of x, up to a height.
fn block(from: f32, to: f32, top: f32) -> Prop {
    Prop::solid(
        Vec3::new(from + to, top - 5.0, 0.0) / 2.0,
        Vec3::new(to - from, top + 5.0, 40.0) / 2.0,
        Quat::IDENTITY,
        0.0,
    )
}

fn blocks(engine: &Engine, props: &[Prop]) -> Scene {
    scene_of_props(engine, props, |_| Filter::new())
}

fn step(scene: &mut Scene, character: Character, motion: [f32; 3]) -> Placement {
    scene.move_characters(&[character.motion(motion)]).unwrap()[0]
}

/// Each placement of a walk.
fn walk(scene: &mut Scene, mut character: Character, motion: [f32; 3], moves: usize) -> Vec<Placement> {
    let next = |_| {
        let placement = step(scene, character, motion);
        character = character.position(placement.position());
        placement
    };
    (0..moves).map(next).collect()
}

fn sphere(x: f32) -> Character {
    Character::sphere([x, REST, 0.0], RADIUS)
}

#[test]
fn it_stops_short_of_a_wall_and_slides_along_it() {
    for engine in engines() {
        let mut scene = blocks(&engine, &[block(-20.0, 20.0, 0.0), block(2.0, 2.001, 9.0)]);
        for (character, height) in
            [(sphere(0.0), REST), (Character::capsule([0.0, REST + 0.5, 0.0], RADIUS, 1.0), REST + 0.5)]
        {
            let end = step(&mut scene, character, [10.0, -0.1, 3.0]);
            assert_near(end.position(), [2.0 - REST, height, 3.0], 1e-3);
            assert_eq!(
                [end.ground(), end.obstacle()].map(|hit| hit.unwrap().feature().body().index()),
                [0, 1]
            );
        }
        let jump = step(&mut scene, sphere(0.0), [10.0, 2.0, 3.0]);
        assert_near(jump.position(), [2.0 - REST, REST + 2.0, 3.0], 1e-3);
        let fall = step(&mut scene, sphere(0.0).position(jump.position()), [-1.0, -50.0, 0.0]);
        assert_near(fall.position(), [1.0 - REST, REST, 3.0], 1e-3);
        assert!(!jump.is_grounded() && fall.is_grounded());
        assert_near(
            step(&mut scene, sphere(0.0).mask(0), [10.0, 0.0, 0.0]).position(),
            [10.0, REST, 0.0],
            1e-6,
        );
    }
}

#[test]
fn one_that_starts_inside_is_pushed_out_along_the_normal() {
    for engine in engines() {
        let mut scene = terrain(&engine, |_, _| 0.0);
        block(2.0, 6.0, 9.0).add_to(&mut scene, Filter::new());
        for (start, end) in [
            ([0.1, 0.05, 0.05], [0.1, REST, 0.05]),
            ([3.0, 2.0, 0.0], [2.0 - REST, 2.0, 0.0]),
            ([1.9, 0.2, 0.3], [2.0 - REST, REST, 0.3]),
        ] {
            assert_near(step(&mut scene, Character::sphere(start, RADIUS), [0.0; 3]).position(), end, 1e-3);
        }
    }
}

#[test]
fn it_follows_terrain_at_its_ride_height() {
    for engine in engines() {
        let height = |x: f32| (x / 3.0).sin();
        let mut scene = terrain(&engine, |x, _| height(x));
        let start = Character::sphere([-15.0, height(-15.0) + 1.7, 0.0], RADIUS).ride_height(1.0);
        for (moves, placement) in (1..).zip(walk(&mut scene, start, [0.7, 0.0, 0.1], 40)) {
            let [x, y, z] = placement.position();
            assert_near([x, 0.0, z], [-15.0 + 0.7 * moves as f32, 0.0, 0.1 * moves as f32], 2e-3);
            assert!(placement.is_grounded() && (y - height(x) - 1.5).abs() < 0.05, "{placement:?}");
        }
    }
}

#[test]
fn it_climbs_steps_up_to_its_limit_without_a_jump() {
    for engine in engines() {
        let stairs = |rise: f32| {
            blocks(
                &engine,
                &[0.0, 1.0, 2.0, 3.0]
                    .map(|stair| block(if stair > 0.0 { 0.4 * stair } else { -20.0 }, 20.0, rise * stair)),
            )
        };
        let path = walk(&mut stairs(0.25), sphere(-0.2).step_height(0.26), [0.04, -0.01, 0.0], 45);
        assert_near(path[44].position(), [1.6, 0.75 + REST, 0.0], 0.02);
        let rises: Vec<_> =
            path.windows(2).map(|pair| pair[1].position()[1] - pair[0].position()[1]).collect();
        assert!(
            path.iter().all(Placement::is_grounded) && rises.iter().all(|rise| (-1e-3..0.07).contains(rise)),
            "{rises:?}"
        );
        assert_near(
            step(&mut stairs(0.25), sphere(-1.0).step_height(0.26), [9.0, 0.0, 0.0]).position(),
            [8.0, 0.75 + REST, 0.0],
            0.02,
        );

        let down = walk(
            &mut stairs(0.25),
            sphere(0.0).position([1.6, 0.75 + REST, 0.0]).step_height(0.26),
            [-0.1, 0.0, 0.0],
            20,
        );
        assert!(
            down.iter().all(Placement::is_grounded) && (down[19].position()[1] - REST).abs() < 1e-3,
            "{down:?}"
        );
        for (rise, limit, speed) in [(0.25, 0.24, 0.05), (0.25, 0.24, 9.0), (0.1, 0.09, 0.1), (0.8, 0.7, 0.2)]
        {
            let end = walk(&mut stairs(rise), sphere(-0.2).step_height(limit), [speed, -0.01, 0.0], 10)[9];
            assert!(
                (end.position()[1] - REST).abs() < SKIN && end.is_grounded() && end.obstacle().is_some(),
                "{rise}: {end:?}"
            );
        }
    }
    // However slowly it goes, and a step that is higher than its radius.
    let mut scene =
        blocks(&Engine::cpu(), &[block(-20.0, 20.0, 0.0), block(0.5, 20.0, 0.3), block(3.0, 20.0, 1.0)]);
    assert!(walk(&mut scene, sphere(0.0), [5e-4, 0.0, 0.0], 1200)[1199].position()[1] > 0.29 + REST);
    assert_near(
        walk(&mut scene, sphere(0.0).step_height(0.75), [0.1, 0.0, 0.0], 50)[49].position(),
        [5.0, 1.0 + REST, 0.0],
        0.02,
    );
}

#[test]
fn it_climbs_slopes_up_to_its_limit() {
    for (engine, speed) in
        engines().into_iter().flat_map(|engine| [0.25, 4.0].map(|speed| (engine.clone(), speed)))
    {
        for (degrees, climbs) in [(20.0, true), (40.0, true), (42.0, false), (75.0, false)] {
            let slope = f32::to_radians(degrees).tan();
            let (mut scene, moves) = (terrain(&engine, |x, _| slope * x.max(0.0)), (4.0 / speed) as usize);
            let end =
                walk(&mut scene, sphere(-1.0).max_slope(40f32.to_radians()), [speed, -0.05, speed], moves)
                    [moves - 1];
            let [x, y, z] = end.position();
            let is_right = if climbs {
                (x - 3.0).abs() < 0.02 && y > 3.0 * slope
            } else {
                x < 0.0 && (y - REST).abs() < SKIN
            };
            assert!(
                is_right && end.is_grounded() && (z - 4.0).abs() < 0.02,
                "{engine:?} {degrees} {speed}: {end:?}"
            );
        }
        let mut steep = terrain(&engine, |x, _| 2.0 * x);
        let slid = step(&mut steep, Character::sphere([0.0, 1.2, 0.0], RADIUS), [1.0, -1.0, 0.0]);
        assert!(!slid.is_grounded() && slid.position()[1] < 1.2, "{slid:?}");
    }
}

#[test]
fn it_bridges_holes_narrower_than_itself_and_falls_into_others() {
    for engine in engines() {
        for (width, is_bridged) in [(0.3, true), (0.95, true), (1.5, false)] {
            let mut scene = blocks(&engine, &[block(-20.0, 0.0, 0.0), block(width, 20.0, 0.0)]);
            let path = walk(&mut scene, sphere(-0.2), [0.08, -0.5, 0.0], 25);
            let is_level = |placement: &Placement| {
                placement.is_grounded() && (placement.position()[1] - REST).abs() < 1e-3
            };
            assert!(
                if is_bridged { path.iter().all(is_level) } else { path[24].position()[1] < -2.0 },
                "{width}: {path:?}"
            );
        }
    }
}

#[test]
fn over_ten_thousand_random_moves_it_never_ends_inside_or_beyond_a_wall() {
    let random = &mut Rng::with_seed(8);
    // A triangular room with thin walls, a sloping ceiling, and props in it.
    let base = [Vec3::new(-12.0, -1.0, -6.0), Vec3::new(12.0, -1.0, -6.0), Vec3::new(-9.0, -1.0, 9.0)];
    let walls: Vec<_> = (0..3)
        .map(|side| Prop::simplex(&[base[side], base[(side + 1) % 3], Vec3::new(-4.0, 12.0, 0.0)], 0.0))
        .collect();
    let clutter =
        random_props(random, 15, false).into_iter().map(|prop| prop.shifted([-6.0, 0.5, -1.0].into()));
    let clutter = clutter.filter(|prop| prop.solid.is_none()).chain([Prop::solid(
        Vec3::new(0.0, 0.0, -3.0),
        Vec3::new(1.0, 0.4, 2.0),
        Quat::from_rotation_z(0.3),
        0.0,
    )]);
    let props: Vec<_> = walls.iter().cloned().chain(clutter).collect();
    let inside = Vec3::new(-4.0, 5.0, -0.5);
    let side = |wall: &Prop, point: Vec3| {
        (wall.corners[1] - wall.corners[0])
            .cross(wall.corners[2] - wall.corners[0])
            .dot(point.as_dvec3() - wall.corners[0])
            > 0.0
    };
    for engine in engines() {
        let mut scene = blocks(&engine, &props);
        add_terrain(&mut scene, |_, _| 0.0);
        let (mut positions, mut grounded) = (vec![inside; 500], 0);
        for _ in 0..20 {
            let character = |(number, &position): (usize, &Vec3)| {
                let motion = vector(random, 1.0)
                    * Vec3::new(1.0, [0.0, 1.0][random.usize(..2)], 1.0)
                    * 10f32.powf(7.0 * random.f32() - 3.0);
                Character::capsule(position.into(), RADIUS, (number % 2) as f32).motion(motion.into())
            };
            let characters: Vec<_> = positions.iter().enumerate().map(character).collect();
            for (number, placement) in scene.move_characters(&characters).unwrap().into_iter().enumerate() {
                let (at, half) = (Vec3::from(placement.position()), Vec3::Y * (number % 2) as f32 / 2.0);
                let own = Prop::simplex(&[at - half, at + half][..1 + number % 2], RADIUS);
                let is_clear = (at - half).y > RADIUS && props.iter().all(|prop| prop.gap(&own) > 0.0);
                assert!(
                    is_clear && walls.iter().all(|wall| side(wall, at) == side(wall, inside)),
                    "{engine:?}: {:?} to {at}",
                    characters[number]
                );
                (positions[number], grounded) = (at, grounded + usize::from(placement.is_grounded()));
            }
        }
        assert!(grounded > 2000, "{grounded}");
    }
}

#[test]
fn over_ten_thousand_random_moves_it_never_catches_on_a_flat_floor() {
    let random = &mut Rng::with_seed(9);
    let mut character = |number: usize| {
        let place = |random: &mut Rng| vector(random, 19.0).with_y(REST + (number % 2) as f32 / 2.0);
        let start = if number.is_multiple_of(3) {
            place(random).round().with_y(place(random).y)
        } else {
            place(random)
        };
        let end = start.lerp(place(random), 10f32.powf(-4.0 * random.f32()));
        let motion = end - start - Vec3::Y * [0.0, 0.01, 30.0][random.usize(..3)];
        (Character::capsule(start.into(), RADIUS, (number % 2) as f32).motion(motion.into()), end)
    };
    let (characters, ends): (Vec<_>, Vec<_>) = (0..10_000).map(&mut character).unzip();
    for engine in engines() {
        for (placement, &end) in
            terrain(&engine, |_, _| 0.0).move_characters(&characters).unwrap().iter().zip(&ends)
        {
            assert_near(placement.position(), end.into(), 1e-4);
            assert!(placement.is_grounded() && placement.obstacle().is_none(), "{placement:?}");
        }
    }
}

#[test]
fn a_bad_character_is_an_error_that_names_it() {
    for (character, message) in [
        (Character::sphere([0.0; 3], 0.0), "character 1: radius is 0.0, but must be above 0"),
        (
            sphere(0.0).max_slope(45.0),
            "character 1: max slope is 45.0, but must be in radians, from 0 to under π/2",
        ),
        (sphere(0.0).up([0.0; 3]), "character 1: the direction is zero or not finite"),
        (sphere(0.0).motion([f32::NAN; 3]), "character 1: the motion's x is NaN, which is not finite"),
    ] {
        assert_eq!(
            Engine::cpu().scene().move_characters(&[sphere(0.0), character]).unwrap_err().to_string(),
            message
        );
    }
}

#[test]
fn it_steps_over_thin_and_pointed_things() {
    let strip = |foot: f32| {
        Prop::simplex(
            &[Vec3::new(1.0 + foot, 0.0, 0.0), Vec3::new(1.0, 0.2, -9.0), Vec3::new(1.0, 0.2, 9.0)],
            0.0,
        )
    };
    for (engine, props) in engines().into_iter().flat_map(|engine| {
        [vec![strip(0.0)], vec![strip(-0.1), strip(0.1)], vec![block(1.0, 1.001, 0.2)]]
            .map(|props| (engine.clone(), props))
    }) {
        let mut scene = blocks(&engine, &[&props[..], &[block(-20.0, 20.0, 0.0)]].concat());
        assert_near(
            walk(&mut scene, sphere(0.0).step_height(0.3), [0.1, -0.01, 0.0], 20)[19].position(),
            [2.0, REST, 0.0],
            0.02,
        );
    }
}

#[test]
fn it_falls_from_a_ledge_that_is_higher_than_a_step() {
    let mut scene = blocks(&Engine::cpu(), &[block(-20.0, 0.0, 0.0), block(-20.0, 50.0, -0.6)]);
    for (speed, moves) in [(0.15, 8), (0.4, 3), (40.0, 1)] {
        let path = walk(&mut scene, sphere(-0.1).step_height(0.3), [speed, -1e-3, 0.0], moves);
        assert!(path.iter().any(|placement| !placement.is_grounded()), "{speed}: {path:?}");
    }
}

#[test]
fn between_two_steep_faces_it_is_grounded() {
    for engine in engines() {
        let mut ditch = terrain(&engine, |x, _| 1.5 * x.abs());
        let path = walk(&mut ditch, Character::sphere([0.3, 2.0, 0.0], RADIUS), [0.02, -0.5, 0.1], 8);
        assert!(
            path[5..].iter().all(Placement::is_grounded)
                && !path[0].is_grounded()
                && path[7].position()[2] > 0.7,
            "{path:?}"
        );
    }
}
