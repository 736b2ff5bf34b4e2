//! `tangency generate`: benchmark scenes as files.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use tangency::generate::{Generator, Preset};
use tangency::io::OutputFile;

use crate::failure::Failure;
use crate::{interrupt, report};

#[derive(clap::Args)]
pub struct Args {
    /// The kind of scene: spheres with about two contacts each, or a folded sheet
    #[arg(value_parser = preset())]
    scene: Preset,

    /// How many particles or triangles
    #[arg(long, value_name = "N")]
    count: usize,

    /// A .csv, .npy or .ply file of particles, or a .ply, .obj or .stl mesh; with --frames, a folder
    #[arg(long, value_name = "PATH")]
    out: PathBuf,

    /// Write K frames of its motion, as frame_0000.npy and so on
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u32).range(1..))]
    frames: Option<u32>,

    /// The format of the frames [default: npy, or ply for a mesh]
    #[arg(long, requires = "frames", value_parser = ["npy", "csv", "ply", "obj", "stl"])]
    format: Option<String>,

    /// Picks another scene of the same kind
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
}

fn preset() -> impl TypedValueParser<Value = Preset> {
    PossibleValuesParser::new(Preset::all().map(Preset::name))
        .try_map(|name| Preset::all().find(|preset| preset.name() == name).ok_or("unknown scene"))
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let generator = Generator::new(args.scene, args.count).seed(args.seed);
    let (count, out) = (args.count, report::escaped(&args.out.to_string_lossy()));
    let (contents, usual_format) = match generator.edge_length() {
        Some(edge) => (format!("{count} triangles with edges of about {edge}"), "ply"),
        None => (format!("{count} particles"), "npy"),
    };
    if count == 0 && generator.edge_length().is_some() {
        return Err(Failure::input("a sheet needs a triangle or more".into()));
    }
    let write = |path: &Path, frame: u32| -> Result<(), Failure> {
        let (file, body) = (interrupt::deferred(|| OutputFile::new(path))?, generator.frame(frame)?);
        Ok(interrupt::deferred(|| file.write_body(&body))?)
    };
    let Some(frames) = args.frames else {
        write(&args.out, 0)?;
        return report::to_stdout(&format!("wrote {contents} to {out}"));
    };

    std::fs::create_dir_all(&args.out)
        .map_err(|error| Failure::input(error.to_string()).in_file(&args.out))?;
    let extension = args.format.as_deref().unwrap_or(usual_format);
    let path = |frame: u32| args.out.join(format!("frame_{frame:04}.{extension}"));
    for frame in 0..frames {
        write(&path(frame), frame)?;
    }
    if path(frames).exists() {
        report::to_stderr(
            "note",
            &format!("{} and any later frames are from an earlier run", path(frames).display()),
        );
    }
    report::to_stdout(&format!("wrote {frames} frames of {contents} to {out}"))
}
