//! `tangency distance`: the nearest point of some bodies to each of a list of points.

use std::path::PathBuf;

use tangency::io::Recentring;
use tangency::{Filter, Probe, Scene};

use crate::failure::Failure;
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

    /// A table with the columns x,y,z, or any body, whose vertices are then the points
    #[arg(long, value_name = "FILE")]
    points: PathBuf,

    /// Give meshes an inside, where the distance is negative
    #[arg(long)]
    solid: bool,

    /// The radius for bodies whose file gives none; for a mesh, half its thickness
    #[arg(long, value_name = "R", default_value_t = 0.0, value_parser = length, allow_hyphen_values = true)]
    radius: f32,

    #[command(flatten)]
    running: RunArgs,

    #[command(flatten)]
    timing: Timing,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let files = [&args.bodies[..], std::slice::from_ref(&args.points)].concat();
    let mut outputs = args.running.outputs(&files)?;
    let paths: Vec<_> = files.iter().map(PathBuf::as_path).collect();
    let reader = args.running.format.reader(&paths).ignore_cell(args.running.ignore_cell);
    let (loader, bodies) = Loader::start(&paths, reader, Recentring::IfDigitsLost)?;
    paths.iter().try_for_each(|path| loader.note_later_frames(path))?;
    let mut inputs = Vec::new();
    for (path, data) in paths.iter().zip(bodies) {
        notes::reading(path, &data);
        inputs.push(Input::new(path, data, args.radius, Filter::new().solid(args.solid)));
    }
    loading::cell(inputs.iter(), Some("distances"))?;
    let points = inputs.pop().expect("the points were read last");
    notes::guessed_columns(&points);
    let probes: Vec<_> = points.data.positions().iter().copied().map(Probe::point).collect();
    let inputs = &inputs
        .into_iter()
        .map(|input| input.welded(args.running.weld, None))
        .collect::<Result<Vec<_>, _>>()?;
    notes::nothing_solid(args.solid, inputs);

    let (engine, other) = args.running.engines()?;
    let warm_up = |miniature: &mut Scene| miniature.signed_distances(&[[0.0; 3], [1.0; 3]].map(Probe::point));
    let measure =
        |prober: &mut Prober<'_>| prober.run(&args.points, "point", |scene| scene.signed_distances(&probes));
    let mut prober = Prober::new(&engine, inputs, warm_up)?;
    let (hits, times) = args.timing.measure(|earlier| {
        drop(earlier);
        measure(&mut prober)
    })?;
    let mut verdict = Ok(());
    if let Some(other) = &other {
        let (theirs, _) = measure(&mut Prober::new(other, inputs, warm_up)?)?;
        if let Some(row) = (0..hits.len().max(theirs.len())).find(|&row| hits.get(row) != theirs.get(row)) {
            verdict = Err(Failure::check(format!("the backends differ at point {row}")));
        }
    }
    if let Some(table) = outputs.take_table(&loader) {
        interrupt::deferred(|| table.write_distances(&hits))?;
    }
    outputs.draw(&prober.scene, |picture| picture.points(hits.iter().map(|hit| hit.point())))?;

    let verified_on = other.as_ref().filter(|_| verdict.is_ok());
    let report = Report {
        engine: &engine,
        inputs,
        rows: ("distances", hits.len()),
        stats: hits.stats(),
        times: &times,
        verified_on,
    };
    let inside = hits.iter().filter(|hit| hit.signed_distance() < 0.0).count();
    report::to_stdout(&if args.running.json {
        let mut object = report.json();
        (object["points"], object["inside"]) = (probes.len().into(), inside.into());
        object.to_string()
    } else {
        report.text(vec![format!("inside    {inside} of {}", counted(probes.len(), "point", "points"))])
    })?;
    verdict
}
