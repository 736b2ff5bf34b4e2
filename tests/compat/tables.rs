//! Reads result files as a user's script would, with none of the library's code.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use npyz::{DType, NpyHeader};

use crate::is_near;

#[derive(Debug)]
pub struct Column {
    pub name: String,
    /// As the file declares it.
    kind: String,
    pub cells: Vec<String>,
}

pub fn read(path: &Path) -> Vec<Column> {
    let bytes = std::fs::read(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    match path.extension().unwrap().to_str().unwrap() {
        "csv" => from_csv(str::from_utf8(&bytes).unwrap()),
        "npy" => from_npy(&bytes),
        _ => from_vtp(str::from_utf8(&bytes).unwrap()),
    }
}

/// The same columns, with the same types and rows. Scripts also take columns by place, so none may be added unasked.
pub fn assert_holds(today: &Path, released: &Path) {
    let (ours, theirs, place) = (read(today), read(released), released.display());
    let layout = |columns: &[Column]| -> Vec<_> {
        columns.iter().map(|column| (column.name.clone(), column.kind.clone(), column.cells.len())).collect()
    };
    assert!(theirs.iter().any(|column| !column.cells.is_empty()), "{place}");
    assert_eq!(layout(&ours), layout(&theirs), "{place}");
    for (ours, theirs) in ours.iter().zip(&theirs) {
        let agree = |(a, b): (&String, &String)| {
            a == b || matches!((a.parse(), b.parse()), (Ok(a), Ok(b)) if is_near(a, b))
        };
        assert!(
            ours.cells.iter().zip(&theirs.cells).all(agree),
            "{place}: {ours:?}, where it was {theirs:?}"
        );
    }
}

fn from_csv(text: &str) -> Vec<Column> {
    let rows: Vec<Vec<_>> = text.lines().map(|line| line.split(',').collect()).collect();
    let column = |(place, &name): (usize, &&str)| Column {
        name: name.into(),
        kind: "text".into(),
        cells: rows[1..].iter().map(|row| row[place].into()).collect(),
    };
    rows[0].iter().enumerate().map(column).collect()
}

fn from_npy(mut bytes: &[u8]) -> Vec<Column> {
    let header = NpyHeader::from_reader(&mut bytes).unwrap();
    let (DType::Record(fields), size) = (header.dtype(), header.dtype().num_bytes().unwrap()) else {
        panic!("no structured array");
    };
    assert_eq!(header.shape(), [(bytes.len() / size) as u64]);
    let mut end = 0;
    let column = |field: npyz::Field| {
        let (start, kind) = (end, field.dtype.descr().replace('\'', ""));
        end += field.dtype.num_bytes().unwrap();
        Column {
            name: field.name,
            cells: bytes.chunks(size).map(|row| decode(&kind, &row[start..end])).collect(),
            kind,
        }
    };
    fields.into_iter().map(column).collect()
}

/// Each array of each piece, and the tags around them.
fn from_vtp(text: &str) -> Vec<Column> {
    let column = |line: &str| {
        let (tag, rest) = line.split_once('>').unwrap();
        let Some(data) = rest.strip_suffix("</DataArray>") else {
            return Column { name: tag.into(), kind: "tag".into(), cells: Vec::new() };
        };
        let (kind, bytes) = (tag.split('"').nth(1).unwrap(), BASE64_STANDARD.decode(data).unwrap());
        let (length, values) = bytes.split_at(size_of::<u64>());
        assert_eq!(length, (values.len() as u64).to_le_bytes());
        let cells = values.chunks(if kind.ends_with("64") { 8 } else { 4 }).map(|cell| decode(kind, cell));
        Column { name: tag.into(), kind: kind.into(), cells: cells.collect() }
    };
    text.lines().map(column).collect()
}

fn decode(kind: &str, bytes: &[u8]) -> String {
    match kind {
        "<i4" | "Int32" => i32::from_le_bytes(bytes.try_into().unwrap()).to_string(),
        "Int64" => i64::from_le_bytes(bytes.try_into().unwrap()).to_string(),
        "<f4" | "Float32" => f32::from_le_bytes(bytes.try_into().unwrap()).to_string(),
        "<f8" | "Float64" => f64::from_le_bytes(bytes.try_into().unwrap()).to_string(),
        _ if kind.starts_with("<U") => {
            bytes.iter().filter(|&&byte| byte != 0).map(|&byte| char::from(byte)).collect()
        }
        _ => panic!("a column of {kind}"),
    }
}
