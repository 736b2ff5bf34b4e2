//! The flags that several commands share.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::ValueEnum;
use tangency::io::{InputFormat, OutputFile, Reader};
use tangency::{Backend, Engine, Filter, MAX_COORDINATE, PeriodicBox, Sampler};

use crate::failure::Failure;
use crate::outputs::{Outputs, Up, refuse_overwrite};
use crate::{notes, report};

#[derive(clap::Args)]
pub struct SceneArgs {
    /// Add a fixed body, numbered after the others; it meets neither itself nor another fixed one
    #[arg(long, value_name = "BODY")]
    pub with: Vec<PathBuf>,

    /// Leave out pairs within a body
    #[arg(long)]
    pub no_self: bool,

    /// Leave out features of one body that a path of at most N edges joins
    #[arg(long, value_name = "N", default_value_t = 0)]
    rings: u32,

    /// Give meshes an inside; with =fixed, only those of --with
    #[arg(long, value_name = "WHICH", value_enum, num_args = 0..=1, require_equals = true, default_missing_value = "all")]
    pub solid: Option<SolidBodies>,

    /// Pairs only, no geometry
    #[arg(long)]
    pub pairs: bool,

    #[command(flatten)]
    pub running: RunArgs,

    /// Exit with status 1 if anything is found, or if bodies cross
    #[arg(long)]
    pub fail_on_contact: bool,

    /// Stop with an error if a frame has more contacts than this, before any merging [default: 100000000]
    #[arg(long, value_name = "N")]
    pub max_contacts: Option<u64>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum SolidBodies {
    /// Every mesh
    All,
    /// The meshes of --with, as for a garment around an avatar
    Fixed,
}

/// The flags of every command that runs a query.
#[derive(clap::Args)]
pub struct RunArgs {
    /// Where to run
    #[arg(long, value_enum, default_value_t = BackendChoice::Auto)]
    backend: BackendChoice,

    /// Write the rows to a .csv or .npy file, or as points to a .vtp file for ParaView
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,

    /// Draw the scene, with what was found marked, to a .png file; batch draws its last frame
    #[arg(long, value_name = "FILE")]
    picture: Option<PathBuf>,

    /// Which axis is up in the picture
    #[arg(long, value_name = "AXIS", value_enum, default_value_t = Up::Y, requires = "picture")]
    up: Up,

    #[command(flatten)]
    pub format: FormatArgs,

    /// Pass over the periodic cell of an XYZ file or a LAMMPS dump
    #[arg(long)]
    pub ignore_cell: bool,

    /// Join the vertices of a mesh or of strands that lie within D of each other; 0 joins equal ones
    #[arg(long, value_name = "D", value_parser = length, allow_hyphen_values = true)]
    pub weld: Option<f32>,

    /// Print one JSON object a frame in place of the summary
    #[arg(long)]
    pub json: bool,

    /// Run both backends and compare their results
    #[arg(long)]
    verify: bool,
}

#[derive(clap::Args)]
pub struct FormatArgs {
    /// The format of files whose name does not say: csv, npy, xyz, lammps, obj, ply, stl, off, vtk or gltf
    #[arg(long, value_name = "NAME", value_parser = input_format)]
    pub input_format: Option<InputFormat>,
}

impl FormatArgs {
    /// For a command with these input files.
    pub fn reader(&self, paths: &[&Path]) -> Reader {
        if self.input_format.is_some() && paths.iter().all(|path| InputFormat::from_path(path).is_some()) {
            notes::unused_input_format();
        }
        Reader::new().input_format(self.input_format)
    }
}

fn input_format(name: &str) -> Result<InputFormat, &'static str> {
    InputFormat::from_name(name).ok_or("must be csv, npy, xyz, lammps, obj, ply, stl, off, vtk or gltf")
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

#[derive(clap::Args, Clone)]
pub struct DistanceArgs {
    /// The radius for bodies whose file gives none; for a mesh, half its thickness
    #[arg(long, value_name = "R", default_value_t = 0.0, value_parser = length, allow_hyphen_values = true)]
    pub radius: f32,

    /// Report pairs whose gap is at most this
    #[arg(long, value_name = "D", default_value_t = 0.0, value_parser = length, allow_hyphen_values = true)]
    pub margin: f32,
}

#[derive(clap::Args, Clone, Copy)]
pub struct SpaceArgs {
    /// Make space periodic for particles: X,Y,Z, each a side from 0, or LOWER:UPPER, or none for an open axis
    #[arg(long, value_name = "BOX", value_parser = periodic_box, allow_hyphen_values = true)]
    pub periodic: Option<PeriodicBox>,

    /// Add the columns sx,sy,sz: the periodic image of b, in whole cell vectors
    #[arg(long)]
    pub shifts: bool,
}

#[derive(clap::Args)]
pub struct ContactArgs {
    #[command(flatten)]
    pub distances: DistanceArgs,

    /// Of contacts that share their closest features, keep only the first
    #[arg(long)]
    pub merge: bool,

    /// Keep a contact only where its vertex or edge is locally nearest to the other surface, and only once
    #[arg(long, conflicts_with = "sampled")]
    pub surface: bool,

    /// With --surface, a crease that bends by less than this counts as flat [default: 0.01]
    #[arg(long, value_name = "RADIANS", requires = "surface", allow_hyphen_values = true)]
    pub crease_angle: Option<f32>,

    #[command(flatten)]
    pub space: SpaceArgs,

    /// Sample, with at most N pair tests a frame, and estimate how many contacts there are
    #[arg(long, value_name = "N", group = "sampled", conflicts_with_all = ["merge", "fail_on_contact"])]
    budget: Option<u64>,

    /// Sample, adapting the budget so that a frame takes about this many milliseconds; not reproducible
    #[arg(long, value_name = "MS", value_parser = milliseconds, group = "sampled")]
    #[arg(conflicts_with_all = ["merge", "fail_on_contact", "verify"])]
    pub budget_ms: Option<Duration>,

    /// Makes other random choices in sampling
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,

    /// What sampling draws [default: blocks]
    #[arg(long, value_name = "METHOD", value_enum, requires = "sampled")]
    sampling: Option<Method>,

    /// Sample pair by pair, and switch off these parts of that method
    #[arg(long, value_name = "PART", value_enum, value_delimiter = ',', requires = "sampled")]
    without: Vec<Part>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Method {
    /// Compact blocks of features, each searched as an exact query would
    Blocks,
    /// Single pairs, with descent to nearer ones
    Pairs,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Hierarchy,
    Bias,
    Descent,
    ActivePairs,
}

impl ContactArgs {
    /// Whether any flag that a sweep lacks is given.
    pub fn has_detect_only_flags(&self) -> bool {
        self.merge || self.surface || self.sampler().is_some()
    }

    /// A sampler with no history, if the flags ask for one.
    pub fn sampler(&self) -> Option<Sampler> {
        let sampler = self.budget.map(Sampler::new).or(self.budget_ms.map(Sampler::timed))?;
        let (sampler, has) = (sampler.seed(self.seed), |part| !self.without.contains(&part));
        if !self.samples_pairs() {
            return Some(sampler);
        }
        let sampler = sampler.hierarchy(has(Part::Hierarchy)).bias(has(Part::Bias));
        Some(sampler.descent(has(Part::Descent)).active_pairs(has(Part::ActivePairs)))
    }

    pub fn samples_pairs(&self) -> bool {
        self.sampling == Some(Method::Pairs) || !self.without.is_empty()
    }

    /// Refuses the flag that blocks do not have.
    pub fn check_sampling(&self) -> Result<(), Failure> {
        if self.sampling == Some(Method::Blocks) && self.samples_pairs() {
            return Err(Failure::input("--without is only for --sampling pairs".into()));
        }
        Ok(())
    }
}

fn milliseconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|ms: f64| Duration::try_from_secs_f64(ms / 1e3).ok());
    time.filter(|time| !time.is_zero()).ok_or("must be a number above 0, and below 1e22")
}

pub fn length(text: &str) -> Result<f32, String> {
    let length = text.parse().ok().filter(|value| (0.0..=MAX_COORDINATE).contains(value));
    length.ok_or_else(|| format!("must be a number from 0 to {MAX_COORDINATE:e}"))
}

fn periodic_box(text: &str) -> Result<PeriodicBox, &'static str> {
    const USAGE: &str = "must be one or three of SIDE, LOWER:UPPER or none, as in 10 or -5:5,10,none";
    let faces = |axis: &str| -> Result<Option<[f32; 2]>, &'static str> {
        if axis.trim() == "none" {
            return Ok(None);
        }
        let (lower, upper) = axis.split_once(':').unwrap_or(("0", axis));
        Ok(Some([lower.trim().parse().or(Err(USAGE))?, upper.trim().parse().or(Err(USAGE))?]))
    };
    let axes = match *text.split(',').map(faces).collect::<Result<Vec<_>, _>>()? {
        [all] => [all; 3],
        [x, y, z] => [x, y, z],
        _ => return Err(USAGE),
    };
    let [lower, upper] = [0, 1].map(|face| axes.map(|faces| faces.unwrap_or_default()[face]));
    Ok(PeriodicBox::new(lower, upper).axes(axes.map(|faces| faces.is_some())))
}

impl SceneArgs {
    /// For the bodies that move.
    pub fn filter(&self) -> Filter {
        Filter::new()
            .self_collision(!self.no_self)
            .rings(self.rings)
            .solid(self.solid == Some(SolidBodies::All))
    }

    /// For those of `--with`.
    pub fn fixed_filter(&self) -> Filter {
        Filter::new().fixed(true).solid(self.solid.is_some())
    }

    pub fn outputs(&self, inputs: &[PathBuf]) -> Result<Outputs, Failure> {
        self.running.outputs(&[inputs, &self.with].concat())
    }
}

impl RunArgs {
    pub fn outputs(&self, inputs: &[PathBuf]) -> Result<Outputs, Failure> {
        refuse_overwrite("--out", self.out.as_deref(), inputs)?;
        refuse_overwrite("--picture", self.picture.as_deref(), inputs)?;
        let table = self.out.as_ref().map(OutputFile::for_contacts);
        let picture = self.picture.as_ref().map(OutputFile::for_picture);
        Ok(Outputs { table: table.transpose()?, picture: picture.transpose()?, up: self.up })
    }

    /// The engine that was asked for and, with `--verify`, the other backend's.
    pub fn engines(&self) -> Result<(Engine, Option<Engine>), Failure> {
        let gpu = |hint| Engine::gpu().map_err(|error| Failure::from(error).with_hint(hint));
        let engine = match self.backend {
            BackendChoice::Auto => Engine::auto()?,
            BackendChoice::Gpu => gpu("or use --backend cpu")?,
            BackendChoice::Cpu => Engine::cpu(),
        };
        if self.backend == BackendChoice::Auto && engine.backend() == Backend::Cpu {
            report::to_stderr("note", "no hardware GPU adapter found, so this runs on the CPU");
        }
        let other = match engine.backend() {
            _ if !self.verify => None,
            Backend::Cpu => Some(gpu("--verify needs both backends")?),
            _ => Some(Engine::cpu()),
        };
        Ok((engine, other))
    }
}
