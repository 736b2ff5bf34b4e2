//! `tangency detect`: the contacts in one frame.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::ValueEnum;
use tangency::io::{OutputFile, read_body};
use tangency::{Backend, BodyData, ContactQuery, Contacts, Engine, MAX_COORDINATE, Particles, Stage};

use crate::failure::Failure;
use crate::report::{self, Summary, Times};
use crate::verify;

#[derive(clap::Args)]
pub struct Args {
    /// Particle tables (.csv or .npy) with the columns x,y,z and optionally radius; each is a body, numbered from 0
    #[arg(value_name = "BODY", required = true)]
    bodies: Vec<PathBuf>,

    /// Where to run
    #[arg(long, value_enum, default_value_t = BackendChoice::Auto)]
    backend: BackendChoice,

    /// The radius for bodies whose file gives none
    #[arg(long, value_name = "R", default_value_t = 0.0, value_parser = length, allow_hyphen_values = true)]
    radius: f32,

    /// Report pairs whose gap is at most this
    #[arg(long, value_name = "D", default_value_t = 0.0, value_parser = length, allow_hyphen_values = true)]
    margin: f32,

    /// Pairs only, no geometry
    #[arg(long)]
    pairs: bool,

    /// Write the contacts to a .csv or .npy file
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,

    /// Print one JSON object in place of the summary
    #[arg(long)]
    json: bool,

    /// Run both backends and compare their contacts
    #[arg(long)]
    verify: bool,

    /// After one warm-up, time N runs and report the median
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    repeat: Option<u32>,

    /// Fail if there are more contacts than this [default: 100000000]
    #[arg(long, value_name = "N")]
    max_contacts: Option<u64>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum BackendChoice {
    /// A hardware GPU if there is one, else the CPU
    Auto,
    /// A hardware or software GPU
    Gpu,
    /// The CPU
    Cpu,
}

fn length(text: &str) -> Result<f32, String> {
    let length = text.parse().ok().filter(|value| (0.0..=MAX_COORDINATE).contains(value));
    length.ok_or_else(|| format!("must be a number from 0 to {MAX_COORDINATE:e}"))
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let out = args.out.as_ref().map(|path| output_file(path, &args.bodies)).transpose()?;
    let bodies = read_bodies(args)?;
    let engine = open_engine(args.backend)?;
    let other = match engine.backend() {
        _ if !args.verify => None,
        Backend::Cpu => Some(
            Engine::gpu().map_err(|error| Failure::from(error).with_hint("--verify needs both backends"))?,
        ),
        _ => Some(Engine::cpu()),
    };

    let (contacts, times) = measure(&engine, &bodies, args, args.repeat)?;
    let verdict = match &other {
        Some(other) => verify::compare(
            &contacts,
            &measure(other, &bodies, args, None)?.0,
            &bodies,
            args.radius,
            args.margin,
        ),
        None => Ok(()),
    };
    if let Some(out) = out {
        out.write_contacts(&contacts)?;
    }
    let summary = Summary {
        engine: &engine,
        vertices: bodies.iter().map(|body| body.positions().len()).sum(),
        contacts: &contacts,
        times: &times,
        verified_on: other.as_ref().filter(|_| verdict.is_ok()),
    };
    report::to_stdout(&if args.json { summary.json() } else { summary.text() })?;
    verdict
}

fn output_file(path: &PathBuf, inputs: &[PathBuf]) -> Result<OutputFile, Failure> {
    let is_input =
        |existing| inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == existing));
    if path.canonicalize().is_ok_and(is_input) {
        return Err(Failure::input("--out would overwrite this input".into()).in_file(path));
    }
    Ok(OutputFile::new(path)?)
}

fn read_bodies(args: &Args) -> Result<Vec<BodyData>, Failure> {
    let read = |path: &PathBuf| {
        let body = read_body(path)?;
        if body.radii().is_none() && args.radius == 0.0 && args.margin == 0.0 {
            let message = "the particles have no radius: add a radius column, or give --radius or --margin";
            return Err(Failure::input(message.into()).in_file(path));
        }
        if body.radii().is_none() && args.radius == 0.0 {
            report::to_stderr(
                "note",
                &format!("{} has no radius column, so its particles are points", path.display()),
            );
        }
        if body.radii().is_some() && args.radius != 0.0 {
            report::to_stderr(
                "note",
                &format!("{} gives its own radii, so --radius does not apply to it", path.display()),
            );
        }
        Ok(body)
    };
    args.bodies.iter().map(read).collect()
}

fn open_engine(choice: BackendChoice) -> Result<Engine, Failure> {
    let engine = match choice {
        BackendChoice::Auto => Engine::auto()?,
        BackendChoice::Gpu => {
            Engine::gpu().map_err(|error| Failure::from(error).with_hint("or use --backend cpu"))?
        }
        BackendChoice::Cpu => Engine::cpu(),
    };
    if choice == BackendChoice::Auto && engine.backend() == Backend::Cpu {
        report::to_stderr("note", "no hardware GPU adapter found, so this runs on the CPU");
    }
    Ok(engine)
}

/// Finds the contacts once, or once and then `repeat` times more. The times are the median run's.
fn measure(
    engine: &Engine,
    bodies: &[BodyData],
    args: &Args,
    repeat: Option<u32>,
) -> Result<(Contacts, Times), Failure> {
    let mut query = ContactQuery::new().margin(args.margin).geometry(!args.pairs);
    if let Some(limit) = args.max_contacts {
        query = query.max_contacts(limit);
    }
    if repeat.is_none() && engine.backend() == Backend::Gpu {
        compile_kernels(engine, !args.pairs)?;
    }

    let mut scene = engine.scene();
    let start = Instant::now();
    let add = |(body, path): (&BodyData, &PathBuf)| {
        scene.add(body.body(args.radius)).map_err(|error| Failure::from(error).in_file(path))
    };
    let ids = bodies.iter().zip(&args.bodies).map(add).collect::<Result<Vec<_>, _>>()?;
    let loading = start.elapsed();
    let mut contacts = scene.contacts(&query)?;
    let first = times(start, loading, &contacts);

    let mut runs = Vec::new();
    for _ in 0..repeat.unwrap_or(0) {
        scene.recycle(contacts);
        let start = Instant::now();
        ids.iter().zip(bodies).try_for_each(|(&id, body)| scene.set_positions(id, body.positions()))?;
        let loading = start.elapsed();
        contacts = scene.contacts(&query)?;
        runs.push(times(start, loading, &contacts));
    }
    runs.sort_by_key(|run| run.total);
    let median = runs.len() / 2;
    Ok((contacts, runs.into_iter().nth(median).unwrap_or(first)))
}

/// Some drivers compile a kernel at its first dispatch, which is start-up and not to be timed.
fn compile_kernels(engine: &Engine, geometry: bool) -> Result<(), Failure> {
    let mut scene = engine.scene();
    // Enough at one point to reach every kernel.
    scene.add(Particles::new(&[[0.0; 3]; 100]).radius(1.0))?;
    scene.contacts(&ContactQuery::new().geometry(geometry))?;
    Ok(())
}

/// `loading` is the time that copying the arrays into the scene took, and counts as upload.
fn times(start: Instant, loading: Duration, contacts: &Contacts) -> Times {
    let total = start.elapsed();
    let time = |stage| {
        contacts.stats().time(stage).map(|time| if stage == Stage::Upload { time + loading } else { time })
    };
    Times { total, stages: Stage::all().map(|stage| (stage, time(stage))).collect() }
}
