//! LAMMPS's text dumps, of the styles `atom` and `custom`.

use glam::{DMat3, DVec3};

use super::lines::Lines;
use super::{Cell, Header, image_flags, numbers, words};
use crate::io::columns::{Columns, Schema};
use crate::io::{Fault, text};

/// What follows x, y and z in the names of the positions, the most wanted first: plain, unwrapped, scaled, or both.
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
    let has_style =
        |style: &&str| ["x", "y", "z"].iter().all(|axis| names.contains(&&*format!("{axis}{style}")));
    let style = STYLES
        .into_iter()
        .find(has_style)
        .ok_or_else(|| Fault::new("the atoms have no x y z, xu yu zu, xs ys zs or xsu ysu zsu"))?;
    let renamed = names.iter().map(|&name| match name.strip_suffix(style) {
        _ if matches!(&*name.to_lowercase(), "radius" | "diameter" | "id") => name,
        Some(axis @ ("x" | "y" | "z")) => axis,
        _ => "",
    });
    let columns =
        Columns::named(Schema::Particles, &renamed.collect::<Vec<_>>())?.expect("the style names the axes");
    if style.contains('s') && cell.is_none() {
        return Err(Fault::new("the positions are scaled, and the frame has no ITEM: BOX BOUNDS"));
    }
    let (width, images) = (Some(names.len()), image_flags(names));
    let (is_scaled, is_unwrapped) = (style.contains('s'), style.contains('u'));
    Ok(Header { count, columns, width, images, cell, is_scaled, is_unwrapped, guesses_element: false })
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
            let sides = DMat3::from_cols_array_2d(&rows.map(|[x, y, z, _]| [x, y, z]));
            return Ok(Cell { corner: rows.map(|row| row[3]).into(), sides, periodic, line });
        }
        Some(&"xy") => rows(lines)?,
        _ => rows(lines)?.map(|[lo, hi]| [lo, hi, 0.0]),
    };
    // A tilted cell's bounds are those of the box around it.
    let corner = DVec3::new(x_lo - xy.min(0.0) - xz.min(0.0), y_lo - yz.min(0.0), z_lo);
    let lengths = DVec3::new(x_hi - xy.max(0.0) - xz.max(0.0), y_hi - yz.max(0.0), z_hi) - corner;
    let sides = DMat3::from_cols_array(&[lengths.x, 0.0, 0.0, xy, lengths.y, 0.0, xz, yz, lengths.z]);
    Ok(Cell { corner, sides, periodic, line })
}
