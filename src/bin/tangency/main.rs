//! The `tangency` command.

mod batch;
mod bench;
mod cast;
mod detect;
mod detector;
mod devices;
mod failure;
mod generate;
mod input;
mod loading;
mod options;
mod outputs;
mod report;
mod summary;
mod sweep;
mod task;
mod timing;
mod verify;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use task::Goal;

/// Collision detection for large particle and cloth scenes, on any GPU or the CPU.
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
    Detect {
        #[command(flatten)]
        proximity: options::Proximity,
        #[command(flatten)]
        args: detect::Args,
    },
    /// Find the edges that pass through or touch triangles
    Intersect(detect::Args),
    /// Find the collisions while one body moves between two frames
    Sweep(sweep::Args),
    /// Find what rays hit
    Cast(cast::Args),
    /// Find the contacts, crossings or collisions in each frame of one moving body
    Batch(batch::Args),
    /// Write a benchmark scene
    Generate(generate::Args),
    /// Time the CPU against each GPU, over a range of sizes
    Bench(bench::Args),
    /// List the GPU adapters and their limits
    Devices(devices::Args),
}

fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Detect { proximity, args } => detect::run(&args, Goal::Contacts(&proximity)),
        Command::Intersect(args) => detect::run(&args, Goal::Crossings),
        Command::Sweep(args) => sweep::run(&args),
        Command::Cast(args) => cast::run(&args),
        Command::Batch(args) => batch::run(&args),
        Command::Generate(args) => generate::run(&args),
        Command::Bench(args) => bench::run(&args),
        Command::Devices(args) => devices::run(&args),
    };
    outcome.map_or_else(failure::Failure::exit, |()| ExitCode::SUCCESS)
}
