//! LAMMPS's text dumps, of the styles `atom` and `custom`.

use glam::{DMat3, DVec3};

use super::lines::Lines;
use super::{Cell, Header, Position, image_flags, numbers, words};
use crate::io::columns::{Columns, Schema};
use crate::io::error::Fault;
use crate::io::text;

/// What follows x, y and z in the names of the positions, in order of preference: plain, unwrapped, scaled, or both.
const STYLES: [&str; 4] = ["", "u", "s", "su"];

pub(super) fn read_header(lines: &mut Lines) -> Result<Header, Fault> {
    let (mut count, mut cell) = (None, None);
    loop {
        let line = next(lines)?.to_owned();
        match *words::words(&line)? {
            ["ITEM:", "NUMBER", "OF", "ATOMS"] => {
                let line = next(lines)?;
                count = Some(line.parse().map_err(|_| text::not_a_number(line, "the number of atoms"))?);
            }
            ["ITEM:", "BOX", "BOUNDS", ref kinds @ ..] => cell = Some(read_cell(lines, kinds)?),
            ["ITEM:", "ATOMS", ref names @ ..] => {
                return header(
                    count.ok_or_else(|| Fault::new("the frame lacks ITEM: NUMBER OF ATOMS"))?,
                    cell,
                    names,
                );
            }
            ["ITEM:", "TIMESTEP" | "TIME" | "UNITS"] => drop(next(lines)?),
            _ => {
                return Err(Fault::new(format!(
                    "{:?} is no item of a dump of atoms: the count before it may be too low",
                    text::excerpt(&line)
                )));
            }
        }
    }
}

fn next(lines: &mut Lines) -> Result<&str, Fault> {
    lines.next_filled()?.ok_or_else(|| Fault::new("the file is cut short"))
}

fn header(count: u64, cell: Option<Cell>, names: &[&str]) -> Result<Header, Fault> {
    let style_of = |axes: &[&str]| {
        STYLES.into_iter().find(|style| axes.iter().all(|axis| names.contains(&&*format!("{axis}{style}"))))
    };
    // LAMMPS keeps a two-dimensional run at z = 0, in a box around that.
    let is_planar = style_of(&["z"]).is_none()
        && !names.contains(&"vz")
        && cell
            .as_ref()
            .is_none_or(|cell| cell.corner.z <= 0.0 && cell.corner.z + cell.lattice.z_axis.z >= 0.0);
    let style = style_of(if is_planar { &["x", "y"] } else { &["x", "y", "z"] })
        .ok_or_else(|| Fault::new("the atoms have no x y z, xu yu zu, xs ys zs or xsu ysu zsu"))?;
    let renamed = names.iter().map(|&name| match name.strip_suffix(style) {
        _ if matches!(&*name.to_lowercase(), "radius" | "diameter" | "id") => name,
        Some(axis @ ("x" | "y" | "z")) => axis,
        _ => "",
    });
    let renamed: Vec<_> = renamed.chain(is_planar.then_some("z")).collect();
    let columns = Columns::named(Schema::Particles, &renamed)?.expect("the style names the axes");
    if style.contains('s') && cell.is_none() {
        return Err(Fault::new("the positions are scaled, and the frame has no ITEM: BOX BOUNDS"));
    }
    let (width, images) = (Some(names.len()), image_flags(names));
    let (is_scaled, is_unwrapped) = (style.contains('s'), style.contains('u'));
    let beside = |style: &str| {
        let field = |axis| names.iter().position(|&name| name == format!("{axis}{style}"));
        let z = field("z").or(is_planar.then_some(names.len()))?;
        Some(Position { fields: [field("x")?, field("y")?, z], is_scaled: style.contains('s') })
    };
    let unwrapped = beside("u").or_else(|| beside("su")).filter(|_| images == [None; 3]);
    Ok(Header {
        count,
        columns,
        width,
        images,
        unwrapped,
        cell,
        is_scaled,
        is_unwrapped,
        is_planar,
        guesses_element: false,
    })
}

/// `words` end in the kinds of boundary, and may say first how the cell is tilted.
fn read_cell(lines: &mut Lines, words: &[&str]) -> Result<Cell, Fault> {
    fn rows<const N: usize>(lines: &mut Lines) -> Result<[[f64; N]; 3], Fault> {
        let mut row = || numbers(&words::words(next(lines)?)?, "a line of the box");
        Ok([row()?, row()?, row()?])
    }
    let line = lines.number;
    let is_kind = |word: &&str| word.len() == 2 && word.chars().all(|side| "pfsm".contains(side));
    let periodic = match words.last_chunk::<3>() {
        Some(kinds) if kinds.iter().all(is_kind) => kinds.map(|kind| kind == "pp"),
        _ if matches!(words, [] | ["xy", "xz", "yz"]) => [false; 3],
        _ => return Err(Fault::new("BOX BOUNDS must end in three kinds of boundary, such as pp pp ff")),
    };
    let [[x_lo, x_hi, xy], [y_lo, y_hi, xz], [z_lo, z_hi, yz]] = match words.first() {
        Some(&"abc") => {
            let rows = rows::<4>(lines)?;
            let lattice = DMat3::from_cols_array_2d(&rows.map(|[x, y, z, _]| [x, y, z]));
            return Ok(Cell { corner: rows.map(|row| row[3]).into(), lattice, periodic, line });
        }
        Some(&"xy") => rows(lines)?,
        _ => rows(lines)?.map(|[lo, hi]| [lo, hi, 0.0]),
    };
    // A tilted cell's bounds are those of the box around it.
    let corner = DVec3::new(x_lo - xy.min(0.0) - xz.min(0.0), y_lo - yz.min(0.0), z_lo);
    let lengths = DVec3::new(x_hi - xy.max(0.0) - xz.max(0.0), y_hi - yz.max(0.0), z_hi) - corner;
    let lattice = DMat3::from_cols_array(&[lengths.x, 0.0, 0.0, xy, lengths.y, 0.0, xz, yz, lengths.z]);
    Ok(Cell { corner, lattice, periodic, line })
}
