//! A folded sheet. Lengths are in edges unless they are said not to be.

use std::f64::consts::TAU;

use glam::{DQuat, DVec2, DVec3};
use rayon::prelude::*;

use super::Generator;
use crate::bodies::BodyData;
use crate::types::{Random, Result, memory};

const LAYERS: usize = 8;
const GAP: f64 = 0.5;
const PRESSED_GAP: f64 = 0.1;
const JITTER: f64 = 0.2;
/// Gentle enough that flat triangles stay within the pressed gap.
const WAVE_HEIGHT: f64 = 1.5;
const WAVE_LENGTH: f64 = 40.0;
/// Every other layer slides along the creases by this much a frame, and turns back after so many.
const SLIDE: f64 = 0.1;
const SLIDE_FRAMES: u32 = 20;
/// As fractions of the side: the patch falls off as exp(-(r / this)²), and circles the centre at this distance.
const PATCH_RADIUS: f64 = 0.2;
const PATCH_ORBIT: f64 = 0.2;
/// In edges. Under a sharper patch, flat triangles would cut the layers.
const MIN_PATCH_RADIUS: f64 = 5.0;

/// How many cells lie along a crease.
fn side(count: usize) -> usize {
    ((count as f64 / (2 * LAYERS) as f64).sqrt().round() as usize).max(1)
}

pub(super) fn edge_length(count: usize) -> f64 {
    1.0 / side(count) as f64
}

pub(super) fn frame(&Generator { count, seed, .. }: &Generator, frame: u32) -> Result<BodyData> {
    // Vertices are numbered along one line beside the creases after another.
    let (side, line) = (side(count), side(count) + 1);
    let triangle = |index: usize| {
        let first = index / 2 / side * line + index / 2 % side;
        let corners = if index.is_multiple_of(2) { [0, line, 1] } else { [1, line, line + 1] };
        corners.map(|step| (first + step) as u32)
    };
    let vertex_count =
        count.checked_sub(1).map_or(0, |last| triangle(last).into_iter().fold(0, u32::max) as usize + 1);
    let sheet = Sheet { side: side as f64, lines: vertex_count.div_ceil(line).max(2 * LAYERS), frame };
    let vertex =
        |index: usize| sheet.vertex(index / line, index % line, &mut Random::new(seed, index as u64));

    let mut body = BodyData::default();
    memory::extend(&mut body.triangles, (0..count).map(triangle))?;
    memory::reserve(&mut body.positions, vertex_count)?;
    body.positions.par_extend((0..vertex_count).into_par_iter().map(vertex));
    Ok(body)
}

struct Sheet {
    side: f64,
    lines: usize,
    frame: u32,
}

impl Sheet {
    fn vertex(&self, line: usize, column: usize, random: &mut Random) -> [f32; 3] {
        let Self { side, lines, frame } = *self;
        let layer = line * LAYERS / lines;
        let [first, end] = [layer, layer + 1].map(|layer| (layer * lines).div_ceil(LAYERS));
        let across = side * (line - first) as f64 / (end - 1 - first) as f64;
        let slid = SLIDE * f64::from(SLIDE_FRAMES - (frame % (2 * SLIDE_FRAMES)).abs_diff(SLIDE_FRAMES));
        // A small sheet would slide off itself, and its creases cut the layers.
        let slid = slid * (side / 10.0).min(1.0).powi(2);
        let mut point = if layer.is_multiple_of(2) {
            DVec2::new(across, column as f64)
        } else {
            DVec2::new(side - across, column as f64 + slid)
        };
        // Creases stay straight, or their narrow triangles would cut the layers.
        if line != first && line != end - 1 {
            point += JITTER * (2.0 * DVec2::new(random.unit(), random.unit()) - 1.0);
        }

        let centred = point / side - 0.5;
        let patch = PATCH_ORBIT * DVec2::from_angle(f64::from(frame) / (side * PATCH_ORBIT));
        let radius = PATCH_RADIUS.max(MIN_PATCH_RADIUS / side);
        let gap = GAP - (GAP - PRESSED_GAP) * (-centred.distance_squared(patch) / radius.powi(2)).exp();
        let wave = WAVE_HEIGHT * (point * TAU / WAVE_LENGTH).map(f64::sin).element_product();
        let height = wave + gap * (layer as f64 - (LAYERS - 1) as f64 / 2.0);
        let rotation = DQuat::from_axis_angle(DVec3::new(1.0, 2.0, 3.0).normalize(), 0.7);
        (rotation * centred.extend(height / side)).as_vec3().to_array()
    }
}
