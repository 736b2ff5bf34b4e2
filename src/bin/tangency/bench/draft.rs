//! A file that is known to be writable before the run, and gets its name only once it is whole.

use std::path::Path;

use crate::failure::Failure;

pub struct Draft<'a>(&'a Path, tempfile::NamedTempFile);

impl<'a> Draft<'a> {
    pub fn new(path: Option<&'a Path>, extension: &str) -> Result<Option<Self>, Failure> {
        let start = |path: &'a Path| {
            if !path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension)) {
                return Err(Failure::input(format!("the name must end in .{extension}")).in_file(path));
            }
            let (folder, mut builder) =
                (Path::new(".").join(path).with_file_name(""), tempfile::Builder::new());
            let draft = builder
                .prefix(".tangency-")
                .suffix(".partial")
                .make_in(folder, |path| std::fs::File::create_new(path));
            draft
                .map(|draft| Self(path, draft))
                .map_err(|error| Failure::input(error.to_string()).in_file(path))
        };
        path.map(start).transpose()
    }

    pub fn finish(self, text: &str) -> Result<(), Failure> {
        let Self(path, draft) = self;
        let written = std::fs::write(&draft, text).and_then(|()| Ok(draft.persist(path).map(drop)?));
        written.map_err(|error| Failure::input(error.to_string()).in_file(path))
    }
}
