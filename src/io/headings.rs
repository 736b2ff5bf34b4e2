//! The names and units that a table gives its columns.

/// What programs call a position whose components they write as columns, in order of preference.
const POSITIONS: [&str; 11] = [
    "points",
    "position",
    "positions",
    "pos",
    "point",
    "coordinates",
    "coordinate",
    "coords",
    "coord",
    "centre",
    "center",
];
const AXES: [&str; 3] = ["x", "y", "z"];
const JOINERS: [char; 5] = [':', '.', '_', ' ', '-'];

const LENGTH_SYMBOLS: [&str; 16] =
    ["m", "km", "dm", "cm", "mm", "um", "µm", "μm", "nm", "pm", "å", "a", "in", "ft", "px", "au"];
const LENGTH_WORDS: [&str; 7] = ["meter", "metre", "micron", "angstrom", "inch", "pixel", "bohr"];

/// Splits a heading such as `X (mm)`. CloudCompare puts slashes before the first, and fixed-width exports pad with NULs.
pub(super) fn name_and_unit(heading: &str) -> (String, &str) {
    let heading = heading.trim_end_matches('\0');
    let (name, unit) = heading.split_once(['(', '[']).unwrap_or((heading, ""));
    (name.trim().trim_start_matches("//").to_lowercase(), unit.trim().trim_end_matches([')', ']']))
}

/// Renames a position's components to x, y and z, as ParaView's `Points:0` and OVITO's `Position.X`, unless three
/// columns have those names already.
pub(super) fn name_axes(names: &mut [String]) {
    if AXES.iter().all(|axis| names.iter().any(|name| name == axis)) {
        return;
    }
    let has_axes =
        |vector: &&str| (0..3).all(|axis| names.iter().any(|name| component(name, vector) == Some(axis)));
    let Some(vector) = POSITIONS.into_iter().find(has_axes) else {
        return;
    };
    for name in names {
        match component(name, vector) {
            Some(axis) => *name = AXES[axis].into(),
            None if AXES.contains(&name.as_str()) => name.clear(),
            None => {}
        }
    }
}

fn component(name: &str, vector: &str) -> Option<usize> {
    let rest = name.strip_prefix(vector).or_else(|| name.strip_suffix(vector))?;
    let letter = rest.trim_matches(JOINERS);
    // `point0` may be a triangle's corner.
    let digits = ["0", "1", "2"].iter().position(|&digit| digit == letter && letter != rest);
    AXES.iter().position(|&axis| axis == letter).or(digits)
}

/// The unit of length that a cell such as `mm` or `[m]` names, if it does.
pub(super) fn length_unit(cell: &str) -> Option<&str> {
    let unit = cell.trim_start_matches(['(', '[']).trim_end_matches([')', ']']).trim();
    let lower = unit.to_lowercase();
    let is_length =
        LENGTH_SYMBOLS.contains(&lower.as_str()) || LENGTH_WORDS.iter().any(|word| lower.contains(word));
    is_length.then_some(unit)
}
