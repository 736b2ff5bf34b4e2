//! What a command looks for, and in which bodies.

use std::path::{Path, PathBuf};

use tangency::io::Reader;
use tangency::{
    BodyData, BodyKind, ContactQuery, Contacts, CrossingQuery, Engine, Filter, PeriodicBox, Sampler, Scene,
    UpdatePolicy,
};

use crate::failure::Failure;
use crate::input::Input;
use crate::loading::{self, Loader, Recentring};
use crate::options::{Proximity, Reach, Shared};
use crate::sweep::Sweeping;
use crate::{notes, report};

#[derive(Clone, Copy)]
pub enum Goal<'a> {
    Contacts(&'a Proximity),
    Crossings { adjacent: bool },
    Sweep(&'a Sweeping),
}

impl<'a> Goal<'a> {
    /// Crossings have none.
    fn reach(self) -> Option<&'a Reach> {
        match self {
            Self::Contacts(Proximity { reach, .. }) | Self::Sweep(Sweeping { reach, .. }) => Some(reach),
            Self::Crossings { .. } => None,
        }
    }

    pub fn margin(self) -> f32 {
        self.reach().map_or(0.0, |reach| reach.margin)
    }
}

#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub shared: &'a Shared,
    pub goal: Goal<'a>,
    pub policy: UpdatePolicy,
    pub skin: f32,
}

impl<'a> Task<'a> {
    /// Every query builds its trees anew.
    pub fn new(shared: &'a Shared, goal: Goal<'a>) -> Self {
        Self { shared, goal, policy: UpdatePolicy::Rebuild, skin: 0.0 }
    }

    /// What the rows are called.
    pub fn rows(&self) -> &'static str {
        match self.goal {
            Goal::Crossings { .. } => "crossings",
            Goal::Sweep(sweeping) if !sweeping.speculative => "impacts",
            _ => "contacts",
        }
    }

    pub fn proximity(&self) -> Option<&'a Proximity> {
        if let Goal::Contacts(proximity) = self.goal { Some(proximity) } else { None }
    }

    /// Reads the first frames of the moving bodies, and then of the fixed ones.
    pub fn read_inputs(
        &self,
        moving: &[PathBuf],
        recentring: Recentring<'_>,
    ) -> Result<(Loader, Vec<Input>), Failure> {
        let paths: Vec<_> = moving.iter().chain(&self.shared.with).map(PathBuf::as_path).collect();
        // A box from the command line is in the files' coordinates, and takes the place of their own.
        let has_box = self.proximity().is_some_and(|proximity| proximity.periodic.is_some());
        let reader = Reader::new()
            .ignore_cell(self.shared.running.ignore_cell || has_box)
            .keep_unrounded(matches!(self.goal, Goal::Crossings { .. }));
        let (loader, bodies) =
            Loader::start(&paths, reader, if has_box { Recentring::Never } else { recentring })?;
        let mut inputs: Vec<Input> = Vec::new();
        for (number, (path, data)) in paths.iter().zip(bodies).enumerate() {
            let is_moving = number < moving.len();
            let filter = if is_moving { self.shared.filter() } else { Filter::new().fixed(true) };
            // A sweep's two files are frames of one body.
            let earlier = inputs.first().filter(|_| is_moving && matches!(self.goal, Goal::Sweep(_)));
            let input = self.input(path, data, filter, earlier)?;
            if is_moving && earlier.is_none() && !self.shared.no_self && self.shared.running.weld.is_none() {
                notes::doubled_vertices(&input);
            }
            inputs.push(input);
        }
        self.shared.with.iter().try_for_each(|path| loader.note_later_frames(path))?;
        if self.goal.reach().is_none() && inputs.iter().all(|input| input.data.triangles().is_empty()) {
            return Err(Failure::input(
                "no body has a triangle to cross: use detect for particles and strands".into(),
            ));
        }
        if let Some(input) = inputs.iter().find(|input| input.data.periodic_box().is_some()) {
            self.periodic_box(&inputs)?;
            report::to_stderr(
                "note",
                &format!("{} gives a periodic cell, through which particles meet", input.path.display()),
            );
        }
        for input in &inputs {
            if let Some(note) = self.note_on(input) {
                report::to_stderr("note", &format!("{} {note}", input.path.display()));
            }
        }
        if self.shared.no_self && inputs.len() == 1 {
            report::to_stderr("note", "with --no-self and one body there is nothing to test");
        }
        Ok((loader, inputs))
    }

    /// `earlier` is a frame of the same body.
    pub fn input(
        &self,
        path: &Path,
        data: BodyData,
        filter: Filter,
        earlier: Option<&Input>,
    ) -> Result<Input, Failure> {
        notes::unfinished_line(path, data.unfinished_line());
        let input = Input::new(path, data, self.goal.reach().map_or(0.0, |reach| reach.radius), filter);
        if self.goal.reach().is_some() && input.is_points() && self.goal.margin() == 0.0 {
            let message = "the particles have no radius: add a radius column, or give --radius or --margin";
            return Err(Failure::input(message.into()).in_file(path));
        }
        notes::guessed_columns(&input);
        notes::blur(&input, self.goal.margin());
        input.welded(self.shared.running.weld, earlier)
    }

    fn note_on(&self, input: &Input) -> Option<&'static str> {
        if self.goal.reach().is_none() {
            return (input.data.kind() == BodyKind::Particles)
                .then_some("holds particles, which cross nothing");
        }
        match input.data.radii() {
            None if input.data.radius().is_some() => {
                Some("gives its vertices radii, and the largest applies to them all")
            }
            Some(_) => {
                (input.radius != 0.0).then_some("gives its own radii, so --radius does not apply to it")
            }
            None => input.is_points().then_some("has no radius column, so its particles are points"),
        }
    }

    /// That of the flags, or else of the files.
    pub fn periodic_box(&self, inputs: &[Input]) -> Result<Option<PeriodicBox>, Failure> {
        let refusal = match self.goal {
            Goal::Contacts(proximity) => proximity.sampler().map(|_| "sampling"),
            Goal::Crossings { .. } => Some("crossings"),
            Goal::Sweep(_) => Some("a sweep"),
        };
        Ok(self.proximity().and_then(|proximity| proximity.periodic).or(loading::cell(inputs, refusal)?))
    }

    /// An empty scene for these bodies.
    pub fn scene(&self, engine: &Engine, inputs: &[Input]) -> Result<Scene, Failure> {
        let mut scene = engine.scene();
        scene.set_periodic_box(self.periodic_box(inputs)?)?;
        scene.set_update_policy(self.policy);
        scene.set_skin(self.skin)?;
        Ok(scene)
    }

    pub fn sampler(&self) -> Option<Sampler> {
        self.proximity().and_then(Proximity::sampler)
    }

    pub fn query(&self, scene: &mut Scene, sampler: Option<&mut Sampler>) -> tangency::Result<Contacts> {
        self.query_up_to(scene, sampler, self.shared.max_contacts)
    }

    pub fn query_up_to(
        &self,
        scene: &mut Scene,
        sampler: Option<&mut Sampler>,
        limit: Option<u64>,
    ) -> tangency::Result<Contacts> {
        let geometry = !self.shared.pairs;
        let proximity = match self.goal {
            Goal::Contacts(proximity) => proximity,
            Goal::Sweep(sweeping) => return sweeping.query(scene, geometry, limit),
            Goal::Crossings { adjacent } => {
                let query = CrossingQuery::new().geometry(geometry).adjacent(adjacent);
                return scene.crossings(&limit.into_iter().fold(query, CrossingQuery::max_crossings));
            }
        };
        let query = ContactQuery::new().margin(self.goal.margin()).merged(proximity.merge).geometry(geometry);
        let query = limit.into_iter().fold(query, ContactQuery::max_contacts);
        match sampler {
            Some(sampler) => scene.sample(&query, sampler),
            None => scene.contacts(&query),
        }
    }
}
