//! `tangency bench`: the CPU against each GPU, over a range of sizes.

mod atomic_file;
mod benchmark;
mod chart;
mod implementation;
mod measurement;
mod memory;
mod motion;
mod resident;
mod resize;
mod results;
mod table;
mod workload;

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use clap::builder::ArgPredicate::IsPresent;

use crate::failure::Failure;
use crate::options::{FormatArgs, length};
use crate::report;
use atomic_file::AtomicFile;
use benchmark::Benchmark;
use implementation::Implementation;
use motion::Motion;
use results::{Point, Results, Series};
use workload::{Source, Workload};

#[derive(clap::Args)]
pub struct Args {
    /// uniform, mixed, clustered or fold; or a file or folder of your own, cut or repeated to each size
    #[arg(value_name = "SCENE", default_values = ["uniform", "fold"])]
    scenes: Vec<PathBuf>,

    /// Numbers of particles or triangles [default: 1000,10000,100000, or for a file its own size, a tenth and a hundredth]
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = clap::value_parser!(u32).range(1..))]
    sizes: Vec<u32>,

    /// What to time; with --motion, the default is contacts
    #[arg(
        long,
        value_name = "QUERY",
        value_enum,
        value_delimiter = ',',
        default_value = "contacts,sampling,sweeps,rays",
        default_value_if("motion", IsPresent, "contacts")
    )]
    queries: Vec<Query>,

    /// What to run beside the CPU backend; with --motion, the default has no baselines
    #[arg(
        long,
        value_name = "WHO",
        value_enum,
        value_delimiter = ',',
        default_value = "gpu,resident,baselines",
        default_value_if("motion", IsPresent, "gpu,resident")
    )]
    against: Vec<Against>,

    #[command(flatten)]
    format: FormatArgs,

    /// The radius for files that give none
    #[arg(long, value_name = "R", default_value_t = 0.0, value_parser = length, allow_hyphen_values = true)]
    radius: f32,

    /// Report pairs whose gap is at most this. Loops take the default of sweeps [default: 0, but for fold 0.6 edges, or 0.16 in sweeps]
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

    /// In sweeps, time only the safe step
    #[arg(long)]
    safe_step: bool,

    /// Time a loop of steps with default settings, as a solver runs it, and report the mean
    #[arg(long, value_enum, conflicts_with = "coherent")]
    motion: Option<Motion>,

    /// Let the BVHs refit, pairs be cached and sweep and prune keep its order, instead of building anew in each frame
    #[arg(long)]
    coherent: bool,

    /// Also time each GPU kernel, in further frames
    #[arg(long)]
    kernels: bool,

    /// How many frames to time; with --motion, the default is 200
    #[arg(long, value_name = "N", default_value_t = 5, default_value_if("motion", IsPresent, "200"), value_parser = clap::value_parser!(u32).range(1..))]
    repeat: u32,

    /// Leave out an implementation where smaller sizes show that a frame would take longer than this [default: 0.3, or 20 with --sizes or a file, and at least twice the CPU's time]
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
enum Against {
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
    let (out, chart) =
        (AtomicFile::new(args.out.as_deref(), "json")?, AtomicFile::new(args.chart.as_deref(), "svg")?);
    let sources = Source::all(args)?;
    let implementations = Implementation::all(&args.against);
    let print = |text: String| if args.json { Ok(()) } else { report::to_stdout(&text) };
    let mut results = Results::new(&implementations, args.motion);
    print(table::hardware(&results))?;
    for source in &sources {
        for &query in &args.queries {
            let supported =
                implementations.iter().filter(|implementation| implementation.supports(query, source.kind()));
            let mut all: Vec<_> =
                supported.map(|implementation| Series { implementation, points: Vec::new() }).collect();
            print(table::heading(source.name(), query, args.motion))?;
            for size in source.sizes(&args.sizes) {
                source
                    .at(size, query, args)
                    .and_then(|mut workload| run_size(&mut workload, &mut all, args))
                    .map_err(|failure| {
                        failure.in_file(Path::new(&format!("{} {size}, {}", source.name(), query.name())))
                    })?;
                print(table::latest_rows(&all))?;
            }
            table::crossovers(&all).try_for_each(print)?;
            results.add(source.name(), query, all);
        }
    }
    out.map_or(Ok(()), |file| file.finish(&format!("{:#}\n", results.json())))?;
    chart.map_or(Ok(()), |file| file.finish(&chart::draw(&results)?))?;
    if args.json { report::to_stdout(&results.json().to_string()) } else { Ok(()) }
}

/// Adds a point to each series. The first is the CPU backend's, with which the others must agree before they are timed.
fn run_size(workload: &mut Workload, all: &mut [Series<'_>], args: &Args) -> Result<(), Failure> {
    let (cpu, others) = all.split_first_mut().expect("the CPU backend takes every query");
    workload.resolve_budget(args)?;
    let mut reference = Benchmark::start(cpu.implementation, workload, args)?;
    let measurement = reference.measure()?;
    let hash = measurement.hash.clone();
    cpu.points.push(Point { size: workload.size, outcome: Ok(measurement) });
    let is_quick_look = args.sizes.is_empty() && workload.generator.is_some();
    let twice_cpu = 2.0 * cpu.medians().next_back().map_or(0.0, |(_, ms)| ms as f32 / 1e3);
    let patience = args.patience.unwrap_or(twice_cpu.max(if is_quick_look { 0.3 } else { 20.0 }));
    for series in others {
        let mut attempt = || {
            if series.extrapolate(workload.size) > f64::from(patience) {
                return Err(Failure::input(format!(
                    "a frame would take over {patience:.1} s; see --patience"
                )));
            }
            let mut benchmark = Benchmark::start(series.implementation, workload, args)?;
            benchmark.check_against(&mut reference)?;
            let measurement = benchmark.measure()?;
            // Only exact contacts are the same to the last pair on every backend.
            if workload.query == Query::Contacts && args.motion.is_some() && measurement.hash != hash {
                return Err(Failure::check("the contacts of some step differ from the CPU backend's".into()));
            }
            Ok(measurement)
        };
        let outcome = match attempt() {
            Err(failure) if failure.is_check() => {
                return Err(failure.with_hint(&format!("that is {}", series.implementation.name)));
            }
            outcome => outcome.map_err(|failure| failure.to_string()),
        };
        series.points.push(Point { size: workload.size, outcome });
    }
    Ok(())
}
