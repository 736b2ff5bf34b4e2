//! The command line: its flags, columns, JSON keys and exit codes.
#![cfg(feature = "cli")]

mod batch;
mod bench;
mod cast;
mod detect;
mod exit;
mod formats;
mod gate;
mod ids;
#[cfg(target_os = "linux")]
mod limits;
mod meshes;
mod notes;
mod outputs;
mod particle_files;
mod periodic;
mod sampling;
mod solver;
mod support;
mod sweep;
mod weld;
