//! `tangency batch`: a query on each frame of one moving body.

pub mod files;
mod run;
mod shard;
mod table;

use std::path::PathBuf;

use clap::ValueEnum;
use tangency::UpdatePolicy;

use crate::failure::Failure;
use crate::options::{ContactArgs, SceneArgs, length};
use crate::sweep::SweepArgs;
use crate::task::{QueryKind, Task};
use shard::Shard;

#[derive(clap::Args)]
pub struct Args {
    /// Files of one frame or many, or a folder of them; numbered names are taken in order, 2 before 10
    #[arg(value_name = "FRAME", required = true)]
    frames: Vec<PathBuf>,

    /// What to run on each frame
    #[arg(long, value_enum, default_value_t = Query::Detect)]
    query: Query,

    #[command(flatten)]
    proximity: ContactArgs,

    #[command(flatten)]
    shared: SceneArgs,

    /// With --query intersect, also report neighbouring triangles that are folded flat onto each other
    #[arg(long)]
    adjacent: bool,

    /// Take only the I-th of N runs of frames, with I from 1
    #[arg(long, value_name = "I/N", value_parser = Shard::parse)]
    shard: Option<Shard>,

    /// Count the contacts that began, went on and ended in each frame
    #[arg(long)]
    events: bool,

    /// How the BVHs follow the motion; the contacts are the same either way
    #[arg(long, value_enum, default_value_t = Update::Auto)]
    update: Update,

    /// Fatten the BVHs' boxes by this much, and cache the pairs within this much beyond the margin
    #[arg(long, value_name = "D", default_value_t = 0.0, value_parser = length, allow_hyphen_values = true)]
    skin: f32,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Query {
    /// Its contacts
    Detect,
    /// Its crossings
    Intersect,
    /// The collisions on the way to the next frame
    Sweep,
}

#[derive(Clone, Copy, ValueEnum)]
enum Update {
    /// Refit, and rebuild when the boxes have grown enough to slow the search
    Auto,
    /// Rebuild in every frame
    Rebuild,
    /// Never rebuild
    Refit,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let space = args.proximity.space;
    let (distances, sweeping) =
        (&args.proximity.distances, SweepArgs::plain(args.proximity.distances.clone(), space));
    let kind = match args.query {
        Query::Detect | Query::Sweep if args.adjacent => {
            return Err(Failure::input("--adjacent is only for --query intersect".into()));
        }
        Query::Detect => QueryKind::Contacts(&args.proximity),
        _ if args.proximity.has_detect_only_flags() => {
            return Err(Failure::input("--merge, --surface and sampling are only for --query detect".into()));
        }
        Query::Intersect if distances.radius + distances.margin > 0.0 => {
            return Err(Failure::input("--query intersect takes no --radius or --margin".into()));
        }
        Query::Intersect if space.periodic.is_some() || space.shifts => {
            return Err(Failure::input("--query intersect takes no --periodic or --shifts".into()));
        }
        Query::Intersect => QueryKind::Crossings { adjacent: args.adjacent },
        Query::Sweep if args.shared.solid.is_some() => {
            return Err(Failure::input("--query sweep takes no --solid".into()));
        }
        Query::Sweep => QueryKind::Sweep(&sweeping),
    };
    let policy = match args.update {
        Update::Auto => UpdatePolicy::Auto,
        Update::Rebuild => UpdatePolicy::Rebuild,
        Update::Refit => UpdatePolicy::Refit,
    };
    run::all(
        args,
        Task { policy, skin: args.skin, ..Task::new(&args.shared, kind) },
        &files::list(&args.frames, &args.shared.running.format)?,
    )
}
