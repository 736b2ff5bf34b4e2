//! The sheet, the ball and the floor of the cloth examples.

use std::f32::consts::PI;

use tangency::glam::Vec3;

const RINGS: u32 = 24;
pub const SHEET_WIDTH: f32 = 2.4;
pub const FLOOR: [[f32; 3]; 4] = [[-1.5, -0.7, -1.5], [-1.5, -0.7, 1.5], [1.5, -0.7, 1.5], [1.5, -0.7, -1.5]];
pub const FLOOR_TRIANGLES: [[u32; 3]; 2] = [[0, 1, 2], [0, 2, 3]];

/// Level, and a little off centre. Its rows have `side` vertices.
pub fn sheet(side: u32, height: f32) -> Vec<Vec3> {
    let along = |place: u32| place as f32 * (SHEET_WIDTH / (side - 1) as f32);
    (0..side * side).map(|at| Vec3::new(along(at % side) - 1.19, height, along(at / side) - 1.21)).collect()
}

pub fn sheet_triangles(side: u32) -> Vec<[u32; 3]> {
    grid(side, side, |row, column| row * side + column)
}

/// A unit sphere's two poles, and then its rings.
pub fn sphere() -> impl Iterator<Item = Vec3> {
    let on_ring = |at: u32| {
        let (polar, turn) =
            (PI * (1 + at / (2 * RINGS)) as f32 / RINGS as f32, PI * at as f32 / RINGS as f32);
        Vec3::new(polar.sin() * turn.cos(), polar.cos(), polar.sin() * turn.sin())
    };
    [Vec3::Y, -Vec3::Y].into_iter().chain((0..(RINGS - 1) * 2 * RINGS).map(on_ring))
}

pub fn sphere_triangles() -> Vec<[u32; 3]> {
    let number = |ring: u32, at: u32| match ring {
        0 => 0,
        RINGS => 1,
        _ => 2 + (ring - 1) * 2 * RINGS + at % (2 * RINGS),
    };
    let mut triangles = grid(RINGS + 1, 2 * RINGS + 1, number);
    triangles.retain(|&[a, b, c]| a != b && b != c && c != a);
    triangles
}

/// Two triangles for each cell between so many rows and columns of vertices.
fn grid(rows: u32, columns: u32, number: impl Fn(u32, u32) -> u32) -> Vec<[u32; 3]> {
    let cell = |at: u32| {
        let [a, b, c, d] = [(0, 0), (1, 0), (0, 1), (1, 1)]
            .map(|(down, on)| number(at / (columns - 1) + down, at % (columns - 1) + on));
        [[a, b, c], [c, b, d]]
    };
    (0..(rows - 1) * (columns - 1)).flat_map(cell).collect()
}

pub fn arrays(points: &[Vec3]) -> Vec<[f32; 3]> {
    points.iter().map(Vec3::to_array).collect()
}
