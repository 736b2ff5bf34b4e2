//! What is timed: a scene at one size, in two frames.

use std::path::{Path, PathBuf};

use fastrand::Rng;
use tangency::generate::{Generator, Preset};
use tangency::glam::Vec3;
use tangency::io::Recentring;
use tangency::{BodyData, BodyKind, Cast, ContactQuery, Engine, Filter};

use super::resize::{bounds, resized, size_of, try_collect};
use super::{Args, Query};
use crate::batch::files;
use crate::failure::Failure;
use crate::input::Input;
use crate::loading::Loader;
use crate::outputs::refuse_overwrite;
use crate::{notes, report};

pub enum Source {
    Named(Preset),
    /// It always has an end.
    File(Box<Input>),
}

pub struct Workload {
    pub query: Query,
    pub size: usize,
    /// Unless it comes from the user's files.
    pub generator: Option<Generator>,
    /// It always has an end.
    pub input: Input,
    pub margin: f32,
    pub budget: u64,
    pub rays: Vec<Cast>,
}

impl Source {
    /// Numbered files of one topology are the frames of one scene.
    pub fn all(args: &Args) -> Result<Vec<Self>, Failure> {
        let scenes = &args.scenes;
        if scenes.len() > 1 && files::are_numbered_alike(scenes) && scenes.iter().all(|scene| scene.is_file())
        {
            let (mut input, next) = first_frames(&scenes[0], scenes, args)?;
            if next.is_some_and(|next| moves_to(&mut input, &next)) {
                report::to_stderr("note", "the files are taken as the frames of one scene");
                return Ok(vec![Self::read(&scenes[0], scenes, args)?]);
            }
        }
        scenes.iter().map(|scene| Self::new(scene, args)).collect()
    }

    fn new(scene: &Path, args: &Args) -> Result<Self, Failure> {
        if let Some(preset) = Preset::all().find(|preset| Path::new(preset.name()) == scene) {
            return Ok(Self::Named(preset));
        }
        if !scene.exists() {
            let names = Preset::all().map(Preset::name).collect::<Vec<_>>().join(", ");
            return Err(Failure::input(format!("there is no such file, and the named scenes are {names}"))
                .in_file(scene));
        }
        Self::read(scene, &[scene.to_owned()], args)
    }

    fn read(name: &Path, frames: &[PathBuf], args: &Args) -> Result<Self, Failure> {
        let ((mut input, next), margin) = (first_frames(name, frames, args)?, args.margin.unwrap_or(0.0));
        if size_of(&input.data) == 0 || input.is_points() && margin == 0.0 {
            let message = "nothing in it can touch: particles need a radius column, --radius or --margin";
            return Err(Failure::input(message.into()).in_file(name));
        }
        [&input].into_iter().chain(&next).for_each(|frame| notes::reading(name, &frame.data));
        let note = |text: &str| report::to_stderr("note", &format!("{} {text}", name.display()));
        if input.is_points() && args.queries.contains(&Query::Rays) {
            note("has particles of no radius, which rays miss");
        }
        let first = &files::list(frames, &args.format)?[0];
        let with_cell = args.format.reader(&[first]).frames(first)?.next();
        let has_cell =
            with_cell.is_some_and(|frame| frame.map_or(true, |body| body.periodic_box().is_some()));
        // A particle that wraps around would seem to cross the whole cell.
        if has_cell || next.is_none_or(|next| !moves_to(&mut input, &next)) {
            let reason = if has_cell {
                "has a periodic cell, which is ignored"
            } else {
                "has no next frame of the same body"
            };
            note(&format!("{reason}, and gets a small random motion"));
            input.end = Some(jittered(&input, margin)?);
        }
        Ok(Self::File(Box::new(input)))
    }

    pub fn name(&self) -> String {
        match self {
            Self::Named(preset) => preset.name().into(),
            Self::File(input) => input.path.display().to_string(),
        }
    }

    pub fn kind(&self) -> BodyKind {
        match self {
            Self::Named(Preset::Fold) => BodyKind::Mesh,
            Self::Named(_) => BodyKind::Particles,
            Self::File(input) => input.data.kind(),
        }
    }

    /// In rising order.
    pub fn sizes(&self, given: &[u32]) -> Vec<usize> {
        let mut sizes = match self {
            _ if !given.is_empty() => given.iter().map(|&size| size as usize).collect(),
            Self::Named(_) => vec![1000, 10_000, 100_000],
            Self::File(input) => [100, 10, 1].map(|share| size_of(&input.data).div_ceil(share)).into(),
        };
        sizes.sort_unstable();
        sizes.dedup();
        sizes
    }

    pub fn at(&self, size: usize, query: Query, args: &Args) -> Result<Workload, Failure> {
        let ([start, end], radius, margin) = match self {
            Self::Named(preset) => {
                let generator = Generator::new(*preset, size);
                let edges = if query == Query::Sweeps || args.motion.is_some() { 0.16 } else { 0.6 };
                (
                    [0, 1].map(|frame| generator.frame(frame).map_err(Failure::from)),
                    args.radius,
                    generator.edge_length().map_or(0.0, |edge| edges * edge),
                )
            }
            Self::File(input) => {
                let radius = input
                    .data
                    .radii()
                    .into_iter()
                    .flatten()
                    .fold(input.radius, |largest, &radius| largest.max(radius));
                let gap = radius + args.margin.unwrap_or(0.0);
                (
                    input.frames().map(|positions| resized(&input.data, positions, size, gap)),
                    input.radius,
                    0.0,
                )
            }
        };
        let input =
            Input { end: Some(end?), ..Input::new(Path::new(&self.name()), start?, radius, Filter::new()) };
        let rays = random_rays(&input.data, if query == Query::Rays { size } else { 0 })?;
        Ok(Workload {
            query,
            size,
            generator: if let Self::Named(preset) = self {
                Some(Generator::new(*preset, size))
            } else {
                None
            },
            input,
            margin: args.margin.unwrap_or(margin),
            budget: 0,
            rays,
        })
    }
}

impl Workload {
    /// The user's scene goes back and forth between its two.
    pub fn frame(&self, number: usize) -> Result<BodyData, Failure> {
        Ok(match &self.generator {
            Some(generator) => generator.frame(number as u32)?,
            None => BodyData::new(tangency::Particles::new(self.input.frames()[number % 2]))?,
        })
    }

    pub fn resolve_budget(&mut self, args: &Args) -> Result<(), Failure> {
        self.budget = match args.budget {
            None if self.query == Query::Sampling => {
                let mut scene = Engine::cpu().scene();
                self.input.add_to(&mut scene)?;
                let exact = scene
                    .contacts(&ContactQuery::new().margin(self.margin).geometry(false).ordered(false))?;
                exact.stats().pair_tests().div_ceil(50)
            }
            given => given.unwrap_or(0),
        };
        Ok(())
    }
}

/// Whether `next` is a frame of the same body. A file of another size is a scene of its own.
fn moves_to(input: &mut Input, next: &Input) -> bool {
    next.data.has_topology_of(&input.data) && input.move_to(next).is_ok()
}

/// The first, and any second.
fn first_frames(name: &Path, frames: &[PathBuf], args: &Args) -> Result<(Input, Option<Input>), Failure> {
    let paths = files::list(frames, &args.format)?;
    refuse_overwrite("--out", args.out.as_deref(), &paths)?;
    refuse_overwrite("--chart", args.chart.as_deref(), &paths)?;
    let reader = args.format.reader(&[&paths[0]]).ignore_cell(true);
    let (loader, mut first) = Loader::start(&[&paths[0]], reader, Recentring::IfFar(&paths))?;
    let input = |data, earlier| Input::new(name, data, args.radius, Filter::new()).welded(args.weld, earlier);
    let (first, mut sequence) = (input(first.remove(0), None)?, loader.reader.sequence(&paths));
    first.add_to(&mut Engine::cpu().scene())?;
    sequence.skip_frame()?;
    let next = sequence.next().transpose()?.map(|data| input(data, Some(&first))).transpose()?;
    Ok((first, next))
}

/// Moves each vertex by up to a fifth of its radius plus half the margin or, if that is more, a twentieth of a typical edge.
fn jittered(input: &Input, margin: f32) -> tangency::Result<BodyData> {
    let (data, mut random) = (&input.data, Rng::with_seed(0));
    let (at, min_step) =
        (|vertex: u32| Vec3::from(data.positions()[vertex as usize]), typical_edge(data) / 20.0);
    let moved = (0..data.positions().len() as u32).map(|vertex| {
        let step = min_step.max((input.radius_of(vertex as usize) + margin / 2.0) / 5.0);
        (at(vertex) + (random_point(&mut random) - 0.5) * step).into()
    });
    BodyData::new(tangency::Particles::new(&moved.collect::<Vec<_>>()))
}

/// The median length, or 0 for particles.
pub fn typical_edge(data: &BodyData) -> f32 {
    let at = |vertex: u32| Vec3::from(data.positions()[vertex as usize]);
    let edges = data.triangles().iter().map(|&[a, b, _]| [a, b]).chain(data.segments().iter().copied());
    let mut lengths: Vec<_> = edges.map(|[a, b]| at(a).distance(at(b))).collect();
    lengths.sort_unstable_by(f32::total_cmp);
    lengths.get(lengths.len() / 2).copied().unwrap_or(0.0)
}

/// Each starts anywhere in the body's bounds, and aims at another such place.
fn random_rays(body: &BodyData, count: usize) -> Result<Vec<Cast>, Failure> {
    let ([lower, upper], mut random) = (bounds(body.positions())?, Rng::with_seed(0));
    let ray = |_| {
        let [from, to] = [(); 2].map(|()| lower + (upper - lower) * random_point(&mut random));
        Cast::ray(from.into(), (to - from).normalize_or(Vec3::X).into())
    };
    try_collect((0..count).map(ray))
}

/// In the unit cube.
pub fn random_point(random: &mut Rng) -> Vec3 {
    [(); 3].map(|()| random.f32()).into()
}
