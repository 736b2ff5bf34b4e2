//! Notes on input that could mislead. Those that would be the same for every frame are given once.

use std::path::Path;
use std::sync::Once;

use tangency::glam::Vec3;
use tangency::io::unrounded_gap;
use tangency::{BodyKind, Contacts, Welding};

use crate::input::Input;
use crate::report::{self, counted, name_pair};

fn note(path: &Path, text: &str) {
    report::to_stderr("note", &format!("{} {text}", path.display()));
}

pub fn unfinished_line(path: &Path, line: Option<usize>) {
    if let Some(line) = line {
        note(path, &format!("may be cut short: its last line, {line}, is unfinished, with no line end"));
    }
}

pub fn guessed_columns(input: &Input) {
    static NOTED: Once = Once::new();
    if input.data.has_guessed_columns() {
        let text = "is read as element, x, y, z: if its rows are x, y, z, radius, name the columns in the comment line";
        NOTED.call_once(|| note(&input.path, text));
    }
}

pub fn doubled_vertices(input: &Input) {
    if input.data.kind() == BodyKind::Particles {
        return;
    }
    // A body that cannot be welded is refused when it is added to a scene.
    let doubled = Welding::new(&input.data, 0.0).map_or(0, |welding| welding.joined());
    if doubled > 0 {
        let doubled = counted(doubled, "doubled vertex", "doubled vertices");
        note(&input.path, &format!("has {doubled}, where it touches itself: --weld 0 joins such seams"));
    }
}

/// `displacement` is the furthest that welding has moved a vertex.
pub fn opened_seam(path: &Path, displacement: f32, distance: f32) {
    static NOTED: Once = Once::new();
    if displacement > distance {
        let text =
            format!("has vertices {displacement} apart that were welded in an earlier frame, and stay so");
        NOTED.call_once(|| note(path, &text));
    }
}

/// For a body whose features are followed from frame to frame.
pub fn triangle_soup(input: &Input) {
    static NOTED: Once = Once::new();
    if input.data.is_triangle_soup() {
        let text = "is STL, which does not number its vertices: every frame must list its triangles and their corners in one order";
        NOTED.call_once(|| note(&input.path, text));
    }
}

pub fn repeated_ids(path: &Path) {
    static NOTED: Once = Once::new();
    NOTED.call_once(|| note(path, "gives two particles one id, so events know its particles by their rows"));
}

pub fn ignored_ids(path: &Path) {
    static NOTED: Once = Once::new();
    let text = "and the frame before have no ids that match them up, so particles are matched by their rows";
    NOTED.call_once(|| note(path, text));
}

/// Takes the counts of a [`FramePair`](tangency::FramePair).
pub fn motion(start: &Input, end: &Input, [left, entered]: [usize; 2], jumps: usize) {
    static NOTED: [Once; 3] = [const { Once::new() }; 3];
    [start, end].into_iter().for_each(triangle_soup);
    if left + entered > 0 {
        let text = format!(
            "has gained {} and lost {left}: a sweep leaves out those that are not in both of its frames",
            counted(entered, "particle", "particles")
        );
        NOTED[0].call_once(|| note(&end.path, &text));
    }
    if jumps > 0 {
        let text = format!(
            "moves {} over half the periodic cell, and has no image flags: any that wrapped around is swept through the cell",
            counted(jumps, "particle", "particles")
        );
        NOTED[1].call_once(|| note(&end.path, &text));
    }
    if start.data.ids().is_some() != end.data.ids().is_some() {
        let without = if end.data.ids().is_some() { start } else { end };
        NOTED[2].call_once(|| note(&without.path, "has no ids, so particles are matched by their rows"));
    }
}

/// Says if any of the crossings are apart in the files' own digits.
pub fn closed_gaps(crossings: &Contacts, inputs: &[Input]) {
    let mut closed = crossings.iter().filter_map(|crossing| {
        let bodies = [crossing.a(), crossing.b()].map(|feature| &inputs[feature.body().index()]);
        Some((crossing, bodies[0], unrounded_gap(&crossing, bodies.map(|input| &input.data))?))
    });
    if let Some((first, input, gap)) = closed.next() {
        let text = format!(
            "has {} only because rounding to f32 closed a gap, the first of {gap:.0e} between {}",
            counted(1 + closed.count(), "crossing", "crossings"),
            name_pair(&first)
        );
        note(&input.path, &text);
    }
}

/// Says if recentring has not made `f32` fine enough for a body's radii and the margin.
pub fn blur(input: &Input, margin: f32) {
    static NOTED: Once = Once::new();
    let blur = |vertex: u32| {
        let ([position, _], radius) = input.vertex(vertex);
        let (furthest, reach) = (Vec3::from(position).abs().max_element(), 2.0 * radius + margin);
        Some(furthest.next_up() - furthest).filter(|&step| reach > 0.0 && step > reach / 10.0)
    };
    if let Some(step) = (0..input.data.positions().len() as u32).find_map(blur) {
        let text = format!(
            "has a vertex where f32 steps by {step}, which is coarse beside its radius and the margin"
        );
        NOTED.call_once(|| note(&input.path, &text));
    }
}
