//! Writes contacts and particles.

use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::columns::NAMES;
use super::table::{CellType, Row, Table};
use super::{Fault, FileError, Format};
use crate::{BodyData, Contact, Contacts};

const PAIR_COLUMNS: [(&[&str], CellType); 2] =
    [(&["kind"], CellType::Text), (&["body_a", "a", "body_b", "b"], CellType::Integer)];
const GEOMETRY_COLUMNS: [(&[&str], CellType); 3] = [
    (&["gap", "nx", "ny", "nz"], CellType::Float),
    (&["a0", "a1", "a2", "b0", "b1", "b2"], CellType::Integer),
    (&["wa0", "wa1", "wa2", "wb0", "wb1", "wb2"], CellType::Float),
];

/// A `.csv` or `.npy` file to write. It appears under its name only once it is whole.
#[derive(Debug)]
pub struct OutputFile {
    path: PathBuf,
    format: Format,
}

impl OutputFile {
    /// Checks that the file can be written, so that a wrong name is found before the work is done.
    ///
    /// # Errors
    /// If the extension is unknown, or no file can be made in that folder.
    pub fn new(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let check = || {
            let file = Self { path: path.to_owned(), format: Format::of(path)? };
            file.draft()?;
            Ok(file)
        };
        check().map_err(|fault: Fault| fault.in_file(path))
    }

    /// Writes a row for each contact, with its geometry if it has any.
    ///
    /// # Errors
    /// If writing fails. An earlier file of that name is then left as it was.
    pub fn write_contacts(self, contacts: &Contacts) -> Result<(), FileError> {
        let geometry = if contacts.geometry().is_some() { &GEOMETRY_COLUMNS[..] } else { &[] };
        let table =
            Table { columns: &[&PAIR_COLUMNS, geometry].concat(), rows: contacts.len(), plain: false };
        self.write(&table, |index, row| {
            fill_contact(&contacts.get(index).expect("a row for each contact"), row)
        })
    }

    /// Writes the columns `x,y,z`, and `radius` if the body has radii.
    ///
    /// # Errors
    /// As for [`write_contacts`](Self::write_contacts).
    pub fn write_body(self, body: &BodyData) -> Result<(), FileError> {
        let names = &NAMES[..3 + usize::from(body.radii.is_some())];
        let table = Table { columns: &[(names, CellType::Float)], rows: body.positions.len(), plain: true };
        self.write(&table, |index, row| {
            row.floats(&body.positions[index]);
            row.floats(body.radii().map_or(&[], |radii| &radii[index..=index]));
        })
    }

    fn write(&self, table: &Table<'_>, fill: impl Fn(usize, &mut Row) + Sync) -> Result<(), FileError> {
        let write = || {
            let mut draft = self.draft()?;
            table.write(self.format, draft.as_file_mut(), fill)?;
            // A full disk may show only now.
            draft.as_file().sync_data()?;
            draft.persist(self.destination()).map_err(|error| error.error)?;
            Ok(())
        };
        write().map_err(|fault: Fault| fault.in_file(&self.path))
    }

    /// The path with links followed, so that a link is written through and not replaced.
    fn destination(&self) -> PathBuf {
        const MAX_LINKS: usize = 40;
        // Unlike `canonicalize`, this follows a link to a file that does not exist yet.
        let follow = |path: &PathBuf| Some(path.parent()?.join(path.read_link().ok()?));
        std::iter::successors(Some(self.path.clone()), follow).take(MAX_LINKS).last().unwrap_or_default()
    }

    /// A hidden file beside the destination, which is removed unless it is renamed.
    fn draft(&self) -> Result<NamedTempFile, Fault> {
        let destination = self.destination();
        if destination.exists() && !destination.is_file() {
            return Err(Fault::new("it exists, and is not a regular file"));
        }
        let folder = destination.parent().filter(|folder| folder != &Path::new("")).unwrap_or(Path::new("."));
        // Made by hand for the usual permissions: a temporary file's are private.
        let create = |path: &Path| std::fs::File::create_new(path);
        let draft =
            tempfile::Builder::new().prefix(".tangency-").suffix(".partial").make_in(folder, create)?;
        if let Ok(earlier) = destination.metadata() {
            draft.as_file().set_permissions(earlier.permissions())?;
        }
        Ok(draft)
    }
}

fn fill_contact(contact: &Contact, row: &mut Row) {
    let features = [contact.a(), contact.b()];
    row.text(contact.kind().name());
    for feature in features {
        row.integer(feature.body().index() as i32);
        row.integer(feature.index() as i32);
    }
    if let (Some(gap), Some(normal), Some(weights)) = (contact.gap(), contact.normal(), contact.weights()) {
        row.floats(&[gap]);
        row.floats(&normal);
        for feature in features {
            (0..3).for_each(|corner| {
                row.integer(feature.vertices().get(corner).map_or(-1, |&vertex| vertex as i32))
            });
        }
        row.floats(weights.as_flattened());
    }
}
