//! The files that a command is asked to write, checked before its work starts.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use tangency::Scene;
use tangency::io::{OutputFile, Picture};

use crate::failure::Failure;
use crate::interrupt;
use crate::loading::Loader;

#[derive(Clone, Copy, ValueEnum)]
pub enum Up {
    X,
    Y,
    Z,
}

pub struct Outputs {
    pub table: Option<OutputFile>,
    pub picture: Option<OutputFile>,
    pub up: Up,
}

impl Outputs {
    /// The table, in the coordinates of the input files.
    pub fn take_table(&mut self, loader: &Loader) -> Option<OutputFile> {
        self.table.take().map(|table| table.origin(loader.origin))
    }

    pub fn draw<'a>(
        self,
        scene: &'a Scene,
        mark: impl FnOnce(Picture<'a>) -> Picture<'a>,
    ) -> Result<(), Failure> {
        let (towards_eye, up) = match self.up {
            Up::X => ([0.55, 1.0, 0.6], [1.0, 0.0, 0.0]),
            Up::Y => ([0.6, 0.55, 1.0], [0.0, 1.0, 0.0]),
            Up::Z => ([1.0, 0.6, 0.55], [0.0, 0.0, 1.0]),
        };
        let Some(file) = self.picture else {
            return Ok(());
        };
        // Drawn first, so that Ctrl-C need not wait for it.
        let picture = mark(Picture::new(scene).view(towards_eye, up)).render();
        Ok(interrupt::deferred(|| file.write_picture(&picture))?)
    }
}

/// Refuses an output that is one of the inputs.
pub fn refuse_overwrite(flag: &str, output: Option<&Path>, inputs: &[PathBuf]) -> Result<(), Failure> {
    match output.filter(|output| is_among(output, inputs)) {
        Some(output) => Err(Failure::input(format!("{flag} would overwrite this input")).in_file(output)),
        None => Ok(()),
    }
}

/// Under any name. A hard link does not count, since an output replaces its name and not its contents.
pub fn is_among(path: &Path, files: &[PathBuf]) -> bool {
    path.canonicalize()
        .is_ok_and(|path| files.iter().any(|file| file.canonicalize().is_ok_and(|file| file == path)))
}
