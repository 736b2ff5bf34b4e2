//! Why a command failed, and its exit status.

use std::collections::TryReserveError;
use std::fmt;
use std::path::Path;
use std::process::ExitCode;

use tangency::Error;
use tangency::io::FileError;
use tangency::verify::Difference;

use crate::report;

#[derive(Debug)]
pub struct Failure {
    status: u8,
    message: String,
}

impl Failure {
    pub fn check(message: String) -> Self {
        Self { status: 1, message }
    }

    pub fn input(message: String) -> Self {
        Self { status: 2, message }
    }

    pub fn machine(message: String) -> Self {
        Self { status: 3, message }
    }

    /// Names the file, unless the message already starts with it.
    pub fn in_file(self, path: &Path) -> Self {
        let name = format!("{}: ", path.display());
        Self { message: format!("{name}{}", self.message.trim_start_matches(&name)), ..self }
    }

    pub fn in_frame(self, frame: u32) -> Self {
        Self { message: format!("frame {frame}: {}", self.message), ..self }
    }

    pub fn is_check(&self) -> bool {
        self.status == 1
    }

    pub fn with_hint(self, hint: &str) -> Self {
        Self { message: format!("{}; {hint}", self.message), ..self }
    }

    pub fn exit(self) -> ExitCode {
        report::to_stderr("error", &self.message);
        ExitCode::from(self.status)
    }
}

/// A comparison of two backends as a check, which fails if they differ.
pub fn agreement(comparison: tangency::Result<Option<Difference>>) -> Result<(), Failure> {
    comparison?.map_or(Ok(()), |difference| Err(Failure::check(difference.to_string())))
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let hint = match error {
            Error::TooManyContacts { .. } => " with --max-contacts",
            Error::TooManyRings { .. } => " with --rings",
            Error::TooManyImages { .. } | Error::TooFarFromCell { .. } => {
                "; if the cell is a file's, --periodic can take its place, with none for a flat axis, or --ignore-cell goes on without it"
            }
            _ => "",
        };
        Self { status: if error.is_device_failure() { 3 } else { 2 }, message: format!("{error}{hint}") }
    }
}

impl From<TryReserveError> for Failure {
    fn from(_: TryReserveError) -> Self {
        Self::machine("out of host memory".into())
    }
}

impl From<FileError> for Failure {
    fn from(error: FileError) -> Self {
        let hint = match (error.is_about_cell(), error.is_about_format()) {
            (true, _) => ", with --ignore-cell",
            (_, true) => ", with --input-format",
            _ => "",
        };
        Self { status: if error.is_out_of_memory() { 3 } else { 2 }, message: format!("{error}{hint}") }
    }
}
