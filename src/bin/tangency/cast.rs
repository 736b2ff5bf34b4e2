//! `tangency cast`: what rays hit.

use std::path::{Path, PathBuf};

use tangency::io::Recentring;
use tangency::{BodyData, BodyKind, Cast, Filter, HitQuery, Scene, verify};

use crate::failure::{Failure, agreement};
use crate::input::Input;
use crate::loading::{self, Loader};
use crate::options::{RunArgs, length};
use crate::prober::Prober;
use crate::report::{self, Report, counted};
use crate::timing::Timing;
use crate::{interrupt, notes};

#[derive(clap::Args)]
pub struct Args {
    /// Meshes, strands or particles (.obj, .ply, .stl, .off, .glb, .vtk, .vtu, .csv, .npy, .xyz, .lammpstrj, or any as .gz); each file is a body, numbered from 0
    #[arg(value_name = "BODY", required = true)]
    bodies: Vec<PathBuf>,

    /// A .csv or .npy table with the columns ox,oy,oz,dx,dy,dz
    #[arg(long, value_name = "FILE")]
    rays: PathBuf,

    /// Report every hit of each ray, by distance, and not only the first
    #[arg(long)]
    all: bool,

    /// How far a ray goes [default: without end]
    #[arg(long, value_name = "D", value_parser = length, allow_hyphen_values = true)]
    reach: Option<f32>,

    /// The radius for bodies whose file gives none; for a mesh, half its thickness
    #[arg(long, value_name = "R", default_value_t = 0.0, value_parser = length, allow_hyphen_values = true)]
    radius: f32,

    /// With --all, stop with an error if there are more hits than this [default: 100000000]
    #[arg(long, value_name = "N", requires = "all")]
    max_contacts: Option<u64>,

    #[command(flatten)]
    running: RunArgs,

    #[command(flatten)]
    timing: Timing,
}

impl Args {
    fn query(&self) -> HitQuery {
        let query = if self.all { HitQuery::all() } else { HitQuery::first() };
        self.max_contacts.into_iter().fold(query, HitQuery::max_hits)
    }
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let mut outputs = args.running.outputs(&[&args.bodies[..], std::slice::from_ref(&args.rays)].concat())?;
    let paths: Vec<_> = args.bodies.iter().map(PathBuf::as_path).collect();
    let reader = args.running.format.reader(&[&paths[..], &[&args.rays]].concat());
    let (loader, bodies) =
        Loader::start(&paths, reader.ignore_cell(args.running.ignore_cell), Recentring::IfFar(&[]))?;
    paths.iter().try_for_each(|path| loader.note_later_frames(path))?;
    let inputs = &paths
        .iter()
        .zip(bodies)
        .map(|(path, data)| input(path, data, args.radius)?.welded(args.running.weld, None))
        .collect::<Result<Vec<_>, _>>()?;
    loading::cell(inputs.iter(), Some("rays"))?;
    let (mut rays, unfinished_line) = loader.reader.rays_and_unfinished_line(&args.rays)?;
    notes::unfinished_line(&args.rays, unfinished_line);
    rays.iter_mut().for_each(|ray| *ray = ray.reach(args.reach.unwrap_or(f32::INFINITY)));

    let (engine, other) = args.running.engines()?;
    let warm_up = |miniature: &mut Scene| miniature.cast(&[Cast::ray([0.0; 3], [1.0; 3])], &args.query());
    let cast =
        |prober: &mut Prober<'_>| prober.run(&args.rays, "ray", |scene| scene.cast(&rays, &args.query()));
    let mut prober = Prober::new(&engine, inputs, warm_up)?;
    let (hits, times) = args.timing.measure(|earlier| {
        drop(earlier);
        cast(&mut prober)
    })?;
    let mut verdict = Ok(());
    if let Some(other) = &other {
        let mut second = Prober::new(other, inputs, warm_up)?;
        let (theirs, _) = cast(&mut second)?;
        let results = [(&mut prober.scene, &hits), (&mut second.scene, &theirs)];
        verdict = agreement(verify::casts(&rays, &args.query(), results));
    }
    if let Some(table) = outputs.take_table(&loader) {
        interrupt::deferred(|| table.write_hits(&hits))?;
    }
    outputs.draw(&prober.scene, |picture| picture.points(hits.iter().map(|hit| hit.point())))?;

    let verified_on = other.as_ref().filter(|_| verdict.is_ok());
    let report = Report {
        engine: &engine,
        inputs,
        rows: ("hits", hits.len()),
        stats: hits.stats(),
        times: &times,
        verified_on,
    };
    report::to_stdout(&if args.running.json {
        let mut object = report.json();
        object["rays"] = rays.len().into();
        object.to_string()
    } else {
        report.text(vec![format!("cast      {}", counted(rays.len(), "ray", "rays"))])
    })?;
    verdict
}

fn input(path: &Path, data: BodyData, radius: f32) -> Result<Input, Failure> {
    notes::reading(path, &data);
    let input = Input::new(path, data, radius, Filter::new());
    if input.is_points() {
        return Err(Failure::input(
            "the particles have no radius: add a radius column, or give --radius".into(),
        )
        .in_file(path));
    }
    if input.data.kind() == BodyKind::Strands && input.radius == 0.0 {
        report::to_stderr(
            "note",
            &format!("{} holds strands of no thickness: give --radius", path.display()),
        );
    }
    Ok(input)
}
