//! A file that is known to be writable before the run, and is renamed into place once it is complete.

use std::fs::File;
use std::path::Path;

use tempfile::NamedTempFile;

use crate::failure::Failure;
use crate::interrupt;

pub struct AtomicFile<'a>(&'a Path);

impl<'a> AtomicFile<'a> {
    pub fn new(path: Option<&'a Path>, extension: &str) -> Result<Option<Self>, Failure> {
        let check = |path: &'a Path| {
            if !path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension)) {
                return Err(Failure::input(format!("the name must end in .{extension}")).in_file(path));
            }
            Self(path).with_temp_file(|_| Ok(())).map(|()| Self(path))
        };
        path.map(check).transpose()
    }

    pub fn finish(self, text: &str) -> Result<(), Failure> {
        self.with_temp_file(|file| {
            std::fs::write(&file, text).and_then(|()| Ok(file.persist(self.0).map(drop)?))
        })
    }

    fn with_temp_file(
        &self,
        action: impl FnOnce(NamedTempFile) -> std::io::Result<()>,
    ) -> Result<(), Failure> {
        let (folder, mut builder) =
            (Path::new(".").join(self.0).with_file_name(""), tempfile::Builder::new());
        builder.prefix(".tangency-").suffix(".partial");
        interrupt::deferred(|| builder.make_in(folder, |path| File::create_new(path)).and_then(action))
            .map_err(|error| Failure::input(error.to_string()).in_file(self.0))
    }
}
