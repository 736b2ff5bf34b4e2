//! `tangency bench`: the CPU against each GPU, over a range of sizes.

mod chart;
mod contender;
mod draft;
mod memory;
mod resize;
mod results;
mod subject;
mod table;
mod trial;

use std::path::{Path, PathBuf};

use clap::ValueEnum;

use crate::failure::Failure;
use crate::options::length;
use crate::report;
use contender::Contender;
use draft::Draft;
use results::{Point, Results, Series};
use subject::{Source, Subject};
use trial::Trial;

#[derive(clap::Args)]
pub struct Args {
    /// uniform, mixed, clustered or fold; or a file or folder of your own, cut or repeated to each size
    #[arg(value_name = "SCENE", default_values = ["uniform", "fold"])]
    scenes: Vec<PathBuf>,

    /// Numbers of particles or triangles [default: 1000,10000,100000, or for a file its own size, a tenth and a hundredth]
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = clap::value_parser!(u32).range(1..))]
    sizes: Vec<u32>,

    /// What to time
    #[arg(
        long,
        value_name = "QUERY",
        value_enum,
        value_delimiter = ',',
        default_value = "contacts,sampling,sweeps,rays"
    )]
    queries: Vec<Query>,

    /// What to run beside the CPU backend
    #[arg(
        long,
        value_name = "WHO",
        value_enum,
        value_delimiter = ',',
        default_value = "gpu,resident,baselines"
    )]
    against: Vec<Rival>,

    /// The radius for files that give none
    #[arg(long, value_name = "R", default_value_t = 0.0, value_parser = length, allow_hyphen_values = true)]
    radius: f32,

    /// Report pairs whose gap is at most this [default: 0, but for fold 0.6 edges, or 0.16 in sweeps]
    #[arg(long, value_name = "D", value_parser = length, allow_hyphen_values = true)]
    margin: Option<f32>,

    /// Join the vertices of a mesh or of strands that lie within D of each other; 0 joins equal ones
    #[arg(long, value_name = "D", value_parser = length, allow_hyphen_values = true)]
    weld: Option<f32>,

    /// The pair tests of a sampled frame [default: a fiftieth of the exact ones]
    #[arg(long, value_name = "N")]
    budget: Option<u64>,

    /// Pairs only, no geometry
    #[arg(long)]
    pairs: bool,

    /// Let the trees refit and the sweep keep its order, instead of building anew in each frame
    #[arg(long)]
    coherent: bool,

    /// Also time each GPU kernel, in further frames
    #[arg(long)]
    kernels: bool,

    /// How many frames to time
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    repeat: u32,

    /// Leave out a rival where smaller sizes show that a frame would take longer than this [default: 0.3, or 20 with --sizes or a file, and at least twice the CPU's time]
    #[arg(long, value_name = "SECONDS", value_parser = length)]
    patience: Option<f32>,

    /// Print one JSON object in place of the table
    #[arg(long)]
    json: bool,

    /// Write that object to a .json file
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,

    /// Draw time against size to an .svg file
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Query {
    Contacts,
    Sampling,
    Sweeps,
    Rays,
}

impl Query {
    fn name(self) -> &'static str {
        ["contacts", "sampling", "sweeps", "rays"][self as usize]
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Rival {
    /// Each adapter, from host memory to host memory
    Gpu,
    /// Each adapter, from positions on the GPU to contacts on the GPU
    Resident,
    /// Brute force, sweep and prune, and a grid, for particles
    Baselines,
    /// Nothing
    None,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let (out, chart) = (Draft::new(args.out.as_deref(), "json")?, Draft::new(args.chart.as_deref(), "svg")?);
    let sources = Source::all(args)?;
    let contenders = Contender::all(&args.against);
    let say = |text: String| if args.json { Ok(()) } else { report::to_stdout(&text) };
    let mut results = Results::new(&contenders);
    say(table::hardware(&results))?;
    for source in &sources {
        for &query in &args.queries {
            let entered = contenders.iter().filter(|contender| contender.takes(query, source.kind()));
            let mut all: Vec<_> = entered.map(|contender| Series { contender, points: Vec::new() }).collect();
            say(table::heading(source.name(), query))?;
            for size in source.sizes(&args.sizes) {
                source
                    .at(size, query, args)
                    .and_then(|mut subject| compete(&mut subject, &mut all, args))
                    .map_err(|failure| {
                        failure.in_file(Path::new(&format!("{} {size}, {}", source.name(), query.name())))
                    })?;
                say(table::latest_rows(&all))?;
            }
            table::verdicts(&all).try_for_each(say)?;
            results.add(source.name(), query, all);
        }
    }
    out.map_or(Ok(()), |file| file.finish(&format!("{:#}\n", results.json())))?;
    chart.map_or(Ok(()), |file| file.finish(&chart::draw(&results)?))?;
    if args.json { report::to_stdout(&results.json().to_string()) } else { Ok(()) }
}

/// Adds a point to each series. The first is the CPU backend's, with which the others must agree before they are timed.
fn compete(subject: &mut Subject, all: &mut [Series<'_>], args: &Args) -> Result<(), Failure> {
    let (cpu, rivals) = all.split_first_mut().expect("the CPU backend takes every query");
    subject.settle_budget(args)?;
    let mut reference = Trial::start(cpu.contender, subject, args)?;
    cpu.points.push(Point { size: subject.size, outcome: Ok(reference.measure()?) });
    let is_quick_look = args.sizes.is_empty() && !subject.is_own;
    let least = 2.0 * cpu.medians().next_back().map_or(0.0, |(_, ms)| ms as f32 / 1e3);
    let patience = args.patience.unwrap_or(least.max(if is_quick_look { 0.3 } else { 20.0 }));
    for series in rivals {
        let mut attempt = || {
            if series.forecast(subject.size) > f64::from(patience) {
                return Err(Failure::input(format!(
                    "a frame would take over {patience:.1} s; see --patience"
                )));
            }
            let mut trial = Trial::start(series.contender, subject, args)?;
            trial.check_against(&mut reference)?;
            trial.measure()
        };
        let outcome = match attempt() {
            Err(failure) if failure.is_check() => {
                return Err(failure.with_hint(&format!("that is {}", series.contender.name)));
            }
            outcome => outcome.map_err(|failure| failure.to_string()),
        };
        series.points.push(Point { size: subject.size, outcome });
    }
    Ok(())
}
