//! The files that a command is asked to write, checked before its work starts.

use clap::ValueEnum;
use tangency::Scene;
use tangency::io::{OutputFile, Picture};

use crate::failure::Failure;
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
        Ok(self
            .picture
            .map_or(Ok(()), |file| file.write_picture(&mark(Picture::new(scene).view(towards_eye, up))))?)
    }
}
