//! `tangency sweep`: the collisions while one body moves between two frames.

use std::path::PathBuf;

use tangency::{Contacts, Scene, SpeculativeQuery, SweepQuery};

use crate::detect;
use crate::failure::Failure;
use crate::loading::Recentring;
use crate::options::{Reach, Shared};
use crate::task::{Goal, Task};
use crate::timing::Timing;

const RESTING_FRACTION: f32 = 0.1;

#[derive(clap::Args)]
pub struct Args {
    /// The body at the start (.obj, .ply, .stl, .csv, .npy, .xyz, .lammpstrj)
    from: PathBuf,

    /// The same body at the end; each vertex moves there in a straight line
    to: PathBuf,

    #[command(flatten)]
    sweeping: Sweeping,

    #[command(flatten)]
    shared: Shared,

    #[command(flatten)]
    timing: Timing,
}

#[derive(clap::Args)]
pub struct Sweeping {
    #[command(flatten)]
    pub reach: Reach,

    /// Find only the safe step, which is faster; the rows are the pair that limits it and any that are stuck
    #[arg(long, conflicts_with_all = ["verify", "speculative"])]
    pub safe_step: bool,

    /// A pair that starts within the margin limits the step when its distance falls to this fraction
    #[arg(
        long,
        value_name = "F",
        default_value_t = RESTING_FRACTION,
        conflicts_with = "speculative",
        allow_hyphen_values = true
    )]
    resting_fraction: f32,

    /// Report the pairs that the motion could close, as they are at the start
    #[arg(long)]
    pub speculative: bool,

    /// Of those, leave out the ones that a sweep shows to pass by
    #[arg(long, requires = "speculative")]
    drop_ghosts: bool,
}

impl Sweeping {
    /// With no other flag.
    pub fn plain(reach: Reach) -> Self {
        Self {
            reach,
            safe_step: false,
            resting_fraction: RESTING_FRACTION,
            speculative: false,
            drop_ghosts: false,
        }
    }

    pub fn query(&self, scene: &mut Scene, geometry: bool, limit: Option<u64>) -> tangency::Result<Contacts> {
        if self.speculative {
            let query = SpeculativeQuery::new()
                .margin(self.reach.margin)
                .drop_ghosts(self.drop_ghosts)
                .geometry(geometry);
            return scene
                .speculative_contacts(&limit.into_iter().fold(query, SpeculativeQuery::max_contacts));
        }
        let query = SweepQuery::new()
            .margin(self.reach.margin)
            .resting_fraction(self.resting_fraction)
            .geometry(geometry);
        let query = limit.into_iter().fold(query, SweepQuery::max_contacts);
        if self.safe_step { Ok(scene.safe_step(&query)?.pairs().clone()) } else { scene.sweep(&query) }
    }
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let task = Task::new(&args.shared, Goal::Sweep(&args.sweeping));
    let paths = [args.from.clone(), args.to.clone()];
    let outputs = args.shared.outputs(&paths)?;
    let (loader, mut inputs) = task.read_inputs(&paths, Recentring::IfBlurred)?;
    paths.iter().try_for_each(|path| loader.note_later_frames(path))?;
    let end = inputs.remove(1);
    inputs[0].move_to(&end)?;
    drop(end);
    detect::run_once(task, &loader, &inputs, outputs, &args.timing)
}
