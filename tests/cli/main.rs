//! The command line: its flags, columns, JSON keys and exit codes.
#![cfg(feature = "cli")]

mod batch;
mod bench;
mod cast;
mod detect;
mod meshes;
mod outputs;
mod particle_files;
mod sampling;
mod support;
mod sweep;
