//! Notes on input that could mislead. Those that would be the same for every frame are given once.

use std::path::Path;
use std::sync::Once;

use tangency::glam::Vec3;
use tangency::io::{EventCounts, unrounded_gap};
use tangency::{BodyData, BodyKind, Contacts, Welding};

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

/// What was doubtful in a body's file.
pub fn reading(path: &Path, body: &BodyData) {
    static NOTED: [Once; 2] = [const { Once::new() }; 2];
    unfinished_line(path, body.unfinished_line());
    if body.is_two_dimensional() {
        let text =
            "has every z at 0, so it is taken to be two-dimensional and open in z: --periodic overrides that";
        NOTED[1].call_once(|| note(path, text));
    }
    if let Some(line) = body.line_with_spare_values() {
        let text = format!(
            "has more values than its header describes, first on line {line}: the spare ones are ignored"
        );
        NOTED[0].call_once(|| note(path, &text));
    }
}

pub fn unused_input_format() {
    static NOTED: Once = Once::new();
    let text = "--input-format is only for files whose name does not give a format, and these names do";
    NOTED.call_once(|| report::to_stderr("note", text));
}

pub fn passed_over(other: &Path, first_frame: &Path) {
    static NOTED: Once = Once::new();
    let text =
        format!("is passed over: the folder's frames are taken to be those like {}", first_frame.display());
    NOTED.call_once(|| note(other, &text));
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
fn triangle_soup(input: &Input) {
    static NOTED: Once = Once::new();
    if input.data.is_triangle_soup() {
        let text = "is STL, which does not number its vertices: every frame must list its triangles and their corners in one order";
        NOTED.call_once(|| note(&input.path, text));
    }
}

pub fn events(input: &Input, counts: EventCounts) {
    static NOTED: Once = Once::new();
    triangle_soup(input);
    if counts.ids_repeat() {
        let text = "gives two particles one id, so events know its particles by their rows";
        NOTED.call_once(|| note(&input.path, text));
    }
    if counts.ids_ignored() {
        ignored_ids(&input.path);
    }
}

pub fn ignored_ids(path: &Path) {
    static NOTED: Once = Once::new();
    let text = "and the frame before have no ids that match them up, so particles are matched by their rows";
    NOTED.call_once(|| note(path, text));
}

/// Takes the counts of a [`FramePair`](tangency::FramePair).
pub fn motion(start: &Input, end: &Input, [left, entered]: [usize; 2], jumps: usize) {
    static NOTED: [Once; 4] = [const { Once::new() }; 4];
    [start, end].into_iter().for_each(triangle_soup);
    if left + entered > 0 {
        let text = format!(
            "has gained {} and lost {left}: a sweep leaves out those that are not in both of its frames",
            counted(entered, "particle", "particles")
        );
        NOTED[0].call_once(|| note(&end.path, &text));
    }
    let cells = [start, end].map(|frame| frame.data.periodic_box());
    if cells[0].map(|cell| cell.vectors()) != cells[1].map(|cell| cell.vectors()) {
        let text = "has another periodic cell than the frame before: a sweep keeps the cell of its start";
        NOTED[3].call_once(|| note(&end.path, text));
    }
    if jumps > 0 {
        let outcome = match cells {
            [Some(_), Some(_)] => "each is taken to have wrapped around, and goes to its nearest image",
            _ => "any that wrapped around is swept through the cell",
        };
        let text = format!(
            "moves {} over half the periodic cell, and has no image flags: {outcome}",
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
pub fn precision_loss(input: &Input, margin: f32) {
    static NOTED: Once = Once::new();
    let coarse_ulp = |vertex: usize| {
        let (position, radius) = (input.data.positions()[vertex], input.radius_of(vertex));
        let (largest, contact_distance) = (Vec3::from(position).abs().max_element(), 2.0 * radius + margin);
        Some(largest.next_up() - largest)
            .filter(|&step| contact_distance > 0.0 && step > contact_distance / 10.0)
    };
    if let Some(step) = (0..input.data.positions().len()).find_map(coarse_ulp) {
        let text = format!(
            "has a vertex where f32 steps by {step}, which is coarse beside its radius and the margin"
        );
        NOTED.call_once(|| note(&input.path, &text));
    }
}

pub fn nothing_solid(has_flag: bool, inputs: &[Input]) {
    let is_solid =
        |input: &Input| input.data.kind() == BodyKind::Mesh && input.filter == input.filter.solid(true);
    if has_flag && !inputs.iter().any(is_solid) {
        report::to_stderr(
            "note",
            "--solid applies to no body here: only a mesh has an inside, and with =fixed only one of --with",
        );
    }
}
