//! `tangency._core`: the library over plain arrays. The Python modules check shapes, convert types and give the defaults.

mod arrays;
mod contacts;
mod error;
mod files;
mod hits;
mod neighbours;
mod options;
mod probes;
mod queries;
mod runtime;
mod scene;
mod stats;

use pyo3::prelude::*;

#[pymodule]
mod _core {
    use std::ffi::OsString;
    use std::process::ExitCode;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        contacts::Contacts,
        files::{BodyData, Frames, generate},
        hits::Hits,
        neighbours::Neighbours,
        queries::Sampler,
        runtime::Engine,
        scene::Scene,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the command, and gives its exit status.
    #[pyfunction]
    fn command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        let code = py.detach(|| tangency_command::run_with(&arguments));
        (0..u8::MAX).find(|&status| ExitCode::from(status) == code).unwrap_or(u8::MAX)
    }
}
