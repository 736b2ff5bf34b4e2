//! What is timed: a scene at one size, in two frames.

use std::path::Path;

use fastrand::Rng;
use tangency::generate::{Generator, Preset};
use tangency::glam::Vec3;
use tangency::{BodyData, BodyKind, Cast, ContactQuery, Engine, Filter};

use super::resize::{bounds, resized, size_of};
use super::{Args, Query};
use crate::batch::{files, reel::Reel};
use crate::failure::Failure;
use crate::input::Input;
use crate::loading::{Loader, Recentring};
use crate::report;

pub enum Source {
    Named(Preset),
    /// It always has an end.
    File(Box<Input>),
}

pub struct Subject {
    pub query: Query,
    pub size: usize,
    /// It always has an end.
    pub input: Input,
    pub margin: f32,
    pub budget: u64,
    pub rays: Vec<Cast>,
}

impl Source {
    pub fn new(scene: &Path, args: &Args) -> Result<Self, Failure> {
        if let Some(preset) = Preset::all().find(|preset| Path::new(preset.name()) == scene) {
            return Ok(Self::Named(preset));
        }
        if !scene.exists() {
            let names = Preset::all().map(Preset::name).collect::<Vec<_>>().join(", ");
            return Err(Failure::input(format!("there is no such file, and the named scenes are {names}"))
                .in_file(scene));
        }
        let paths = files::list(&[scene.to_owned()])?;
        let (loader, mut first) = Loader::start(&[&paths[0]], true, Recentring::IfFar(&paths))?;
        let mut input = Input::new(scene, first.remove(0), args.radius, Filter::new());
        input.add_to(&mut Engine::cpu().scene())?;
        if size_of(&input.data) == 0 || input.is_points() && args.margin.unwrap_or(0.0) == 0.0 {
            return Err(Failure::input(
                "nothing in it can touch: particles need a radius column, --radius or --margin".into(),
            )
            .in_file(scene));
        }
        let mut reel = Reel::new(loader.reader, &paths);
        reel.skip();
        let second =
            reel.read().transpose()?.map(|(_, data)| data).filter(|data| data.has_topology_of(&input.data));
        input.end = Some(match second {
            Some(second) => second,
            None => {
                report::to_stderr(
                    "note",
                    &format!(
                        "{} has no next frame, so its vertices get a small random motion",
                        scene.display()
                    ),
                );
                shaken(&input, args.margin.unwrap_or(0.0))?
            }
        });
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

    pub fn at(&self, size: usize, query: Query, args: &Args) -> Result<Subject, Failure> {
        let ([start, end], radius, margin) = match self {
            Self::Named(preset) => {
                let generator = Generator::new(*preset, size);
                let edges = if query == Query::Sweeps { 0.16 } else { 0.6 };
                (
                    [0, 1].map(|frame| generator.frame(frame)),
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
                    .fold(input.radius, |most, &radius| most.max(radius));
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
        let rays = scattered(&input.data, if query == Query::Rays { size } else { 0 });
        Ok(Subject { query, size, input, margin: args.margin.unwrap_or(margin), budget: 0, rays })
    }
}

impl Subject {
    pub fn settle_budget(&mut self, args: &Args) -> Result<(), Failure> {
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

/// Moves each vertex by up to a fifth of its reach or, if that is more, a twentieth of a typical edge.
fn shaken(input: &Input, margin: f32) -> tangency::Result<BodyData> {
    let (data, mut random) = (&input.data, Rng::with_seed(0));
    let at = |vertex: u32| Vec3::from(data.positions()[vertex as usize]);
    let edges = data.triangles().iter().map(|&[a, b, _]| [a, b]).chain(data.segments().iter().copied());
    let mut lengths: Vec<_> = edges.map(|[a, b]| at(a).distance(at(b))).collect();
    lengths.sort_unstable_by(f32::total_cmp);
    let least = lengths.get(lengths.len() / 2).map_or(0.0, |edge| edge / 20.0);
    let moved = (0..data.positions().len() as u32).map(|vertex| {
        let step = least.max((input.vertex(vertex).1 + margin / 2.0) / 5.0);
        (at(vertex) + (anywhere(&mut random) - 0.5) * step).into()
    });
    BodyData::new(tangency::Particles::new(&moved.collect::<Vec<_>>()))
}

/// Each starts anywhere in the body's bounds, and aims at another such place.
fn scattered(body: &BodyData, count: usize) -> Vec<Cast> {
    let ([lower, upper], mut random) = (bounds(body.positions()), Rng::with_seed(0));
    let ray = |_| {
        let [from, to] = [(); 2].map(|()| lower + (upper - lower) * anywhere(&mut random));
        Cast::ray(from.into(), (to - from).normalize_or(Vec3::X).into())
    };
    (0..count).map(ray).collect()
}

/// In the unit cube.
fn anywhere(random: &mut Rng) -> Vec3 {
    [(); 3].map(|()| random.f32()).into()
}
