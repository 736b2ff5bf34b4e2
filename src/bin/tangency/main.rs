//! The `tangency` command.

mod detect;
mod devices;
mod failure;
mod generate;
mod report;
mod verify;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Collision detection for large particle scenes, on any GPU or the CPU.
#[derive(Parser)]
#[command(
    version,
    after_help = "Exit status: 0 done, 1 a requested check failed, 2 bad input or usage, 3 device failure."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Find the contacts in one frame
    Detect(detect::Args),
    /// Write a benchmark scene
    Generate(generate::Args),
    /// List the GPU adapters and their limits
    Devices(devices::Args),
}

fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Detect(args) => detect::run(&args),
        Command::Generate(args) => generate::run(&args),
        Command::Devices(args) => devices::run(&args),
    };
    outcome.map_or_else(failure::Failure::exit, |()| ExitCode::SUCCESS)
}
