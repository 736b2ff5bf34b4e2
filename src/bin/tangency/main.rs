//! The `tangency` command.

mod batch;
mod bench;
mod cast;
mod detect;
mod detector;
mod devices;
mod distance;
mod failure;
mod gate;
mod generate;
#[cfg(target_os = "linux")]
mod headless;
mod input;
mod interrupt;
mod limit;
mod loading;
mod notes;
mod options;
mod outputs;
mod prober;
mod report;
mod summary;
mod sweep;
mod task;
mod timing;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use failure::Failure;
use task::QueryKind;

/// Collision detection for large particle and cloth scenes, on any GPU or the CPU.
#[derive(Parser)]
#[command(
    name = "tangency",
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
        proximity: options::ContactArgs,
        #[command(flatten)]
        args: detect::Args,
    },
    /// Find the edges that pass through or touch triangles
    Intersect {
        /// Also report neighbouring triangles that are folded flat onto each other
        #[arg(long)]
        adjacent: bool,
        #[command(flatten)]
        args: detect::Args,
    },
    /// Find the collisions while one body moves between two frames
    Sweep(sweep::Args),
    /// Find what rays hit
    Cast(cast::Args),
    /// Find the distance from each point to the bodies
    Distance(distance::Args),
    /// Find the contacts, crossings or collisions in each frame of one moving body
    Batch(batch::Args),
    /// Write a benchmark scene
    Generate(generate::Args),
    /// Time the CPU against each GPU, over a range of sizes
    Bench(bench::Args),
    /// List the GPU adapters and their limits
    Devices(devices::Args),
}

fn parse(arguments: &[OsString]) -> Cli {
    Cli::try_parse_from(arguments).unwrap_or_else(|error| {
        // A usage error quotes the arguments.
        let is_plain = |argument: &str| report::escaped(argument) == argument;
        if !error.use_stderr() || arguments.iter().all(|argument| is_plain(&argument.to_string_lossy())) {
            error.exit();
        }
        report::lines_to_stderr(error.render().to_string().trim_end());
        std::process::exit(error.exit_code())
    })
}

/// The program's entry.
pub fn main() -> ExitCode {
    #[cfg(target_os = "linux")]
    headless::quieten_mesa();
    run_with(&std::env::args_os().collect::<Vec<_>>())
}

/// The Python package's entry: `python/command` builds these files as a library. The first argument is the command's name.
pub fn run_with(arguments: &[OsString]) -> ExitCode {
    run(parse(arguments).command).map_or_else(Failure::exit, |()| ExitCode::SUCCESS)
}

fn run(command: Command) -> Result<(), Failure> {
    // Left to start on first use, the pool would panic if there is no memory for its threads.
    rayon::ThreadPoolBuilder::new()
        .build_global()
        .map_err(|error| Failure::machine(format!("cannot start the threads: {error}")))?;
    match command {
        Command::Detect { proximity, args } => detect::run(&args, QueryKind::Contacts(&proximity)),
        Command::Intersect { adjacent, args } => detect::run(&args, QueryKind::Crossings { adjacent }),
        Command::Sweep(args) => sweep::run(&args),
        Command::Cast(args) => cast::run(&args),
        Command::Distance(args) => distance::run(&args),
        Command::Batch(args) => batch::run(&args),
        Command::Generate(args) => generate::run(&args),
        Command::Bench(args) => bench::run(&args),
        Command::Devices(args) => devices::run(&args),
    }
}
