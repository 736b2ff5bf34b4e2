//! `tangency sweep`: the collisions while one body moves between two frames.

use std::path::PathBuf;

use tangency::io::Recentring;
use tangency::{Contacts, Engine, Scene, SpeculativeQuery, SweepQuery, verify};

use crate::detect;
use crate::failure::{Failure, agreement};
use crate::limit::Limit;
use crate::options::{DistanceArgs, SceneArgs, SpaceArgs};
use crate::task::{QueryKind, Task};
use crate::timing::Timing;

const RESTING_FRACTION: f32 = 0.1;

#[derive(clap::Args)]
pub struct Args {
    /// The body at the start (.obj, .ply, .stl, .off, .glb, .vtk, .vtu, .csv, .npy, .xyz, .lammpstrj, or any as .gz)
    from: PathBuf,

    /// The same body at the end; each vertex moves there in a straight line
    to: PathBuf,

    /// Write the moving body with each vertex taken as far as is safe, to a .ply, .obj, .stl, .csv or .npy file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["speculative", "periodic"])]
    limit: Option<PathBuf>,

    #[command(flatten)]
    sweeping: SweepArgs,

    #[command(flatten)]
    shared: SceneArgs,

    #[command(flatten)]
    timing: Timing,
}

#[derive(clap::Args)]
pub struct SweepArgs {
    #[command(flatten)]
    pub distances: DistanceArgs,

    #[command(flatten)]
    pub space: SpaceArgs,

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

impl SweepArgs {
    /// With no other flag.
    pub fn plain(distances: DistanceArgs, space: SpaceArgs) -> Self {
        Self {
            distances,
            space,
            safe_step: false,
            resting_fraction: RESTING_FRACTION,
            speculative: false,
            drop_ghosts: false,
        }
    }

    pub fn query(&self, scene: &mut Scene, geometry: bool, limit: Option<u64>) -> tangency::Result<Contacts> {
        if self.speculative {
            let query = self.speculative_query().geometry(geometry);
            return scene
                .speculative_contacts(&limit.into_iter().fold(query, SpeculativeQuery::max_contacts));
        }
        let query = limit.into_iter().fold(self.sweep_query().geometry(geometry), SweepQuery::max_contacts);
        if self.safe_step { Ok(scene.safe_step(&query)?.pairs().clone()) } else { scene.sweep(&query) }
    }

    pub fn verify(&self, scene: &Scene, results: [(&Engine, &Contacts); 2]) -> Result<(), Failure> {
        agreement(if self.speculative {
            verify::speculative_contacts(scene, &self.speculative_query(), results)
        } else {
            verify::sweeps(scene, &self.sweep_query(), results)
        })
    }

    fn sweep_query(&self) -> SweepQuery {
        SweepQuery::new()
            .margin(self.distances.margin)
            .resting_fraction(self.resting_fraction)
            .shifts(self.space.shifts)
    }

    fn speculative_query(&self) -> SpeculativeQuery {
        SpeculativeQuery::new()
            .margin(self.distances.margin)
            .drop_ghosts(self.drop_ghosts)
            .shifts(self.space.shifts)
    }
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let task = Task::new(&args.shared, QueryKind::Sweep(&args.sweeping));
    let paths = [args.from.clone(), args.to.clone()];
    let outputs = args.shared.outputs(&paths)?;
    if args.shared.solid.is_some() && args.limit.is_none() {
        return Err(Failure::input("a sweep has a use for --solid only with --limit".into()));
    }
    let place = |path: &Option<PathBuf>| std::path::absolute(path.as_ref()?).ok();
    if let Some(path) =
        place(&args.limit).filter(|path| place(&args.shared.running.out).as_ref() == Some(path))
    {
        return Err(Failure::input("--limit and --out name the same file".into()).in_file(&path));
    }
    let query =
        args.shared.max_contacts.into_iter().fold(args.sweeping.sweep_query(), SweepQuery::max_contacts);
    let limit = args
        .limit
        .as_ref()
        .map(|path| Limit::new(path, &[&paths[..], &args.shared.with].concat(), query))
        .transpose()?;
    // Adding an origin back would round the positions that were found safe.
    let recentring = if limit.is_some() { Recentring::Never } else { Recentring::IfDigitsLost };
    let (loader, mut inputs) = task.read_inputs(&paths, recentring)?;
    paths.iter().try_for_each(|path| loader.note_later_frames(path))?;
    let end = inputs.remove(1);
    inputs[0].move_to(&end)?;
    drop(end);
    detect::run_once(task, &loader, &inputs, outputs, limit, &args.timing)
}
