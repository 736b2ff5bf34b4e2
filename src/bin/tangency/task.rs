//! What a command looks for, and in which bodies.

use std::path::{Path, PathBuf};

use tangency::io::Recentring;
use tangency::{
    BodyData, BodyKind, ContactQuery, Contacts, CrossingQuery, Engine, Filter, PeriodicBox, Sampler, Scene,
    UpdatePolicy, verify,
};

use crate::failure::{Failure, agreement};
use crate::input::Input;
use crate::loading::{self, Loader};
use crate::options::{ContactArgs, DistanceArgs, SceneArgs, SpaceArgs};
use crate::sweep::SweepArgs;
use crate::{notes, report};

#[derive(Clone, Copy)]
pub enum QueryKind<'a> {
    Contacts(&'a ContactArgs),
    Crossings { adjacent: bool },
    Sweep(&'a SweepArgs),
}

impl<'a> QueryKind<'a> {
    /// Crossings have none.
    fn distances(self) -> Option<&'a DistanceArgs> {
        match self {
            Self::Contacts(ContactArgs { distances, .. }) | Self::Sweep(SweepArgs { distances, .. }) => {
                Some(distances)
            }
            Self::Crossings { .. } => None,
        }
    }

    fn space(self) -> Option<SpaceArgs> {
        match self {
            Self::Contacts(ContactArgs { space, .. }) | Self::Sweep(SweepArgs { space, .. }) => Some(*space),
            Self::Crossings { .. } => None,
        }
    }

    /// That of `--periodic`.
    fn periodic_box(self) -> Option<PeriodicBox> {
        self.space()?.periodic
    }

    pub fn margin(self) -> f32 {
        self.distances().map_or(0.0, |distances| distances.margin)
    }
}

#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub shared: &'a SceneArgs,
    pub kind: QueryKind<'a>,
    pub policy: UpdatePolicy,
    pub skin: f32,
}

impl<'a> Task<'a> {
    /// Every query rebuilds its BVHs.
    pub fn new(shared: &'a SceneArgs, kind: QueryKind<'a>) -> Self {
        Self { shared, kind, policy: UpdatePolicy::Rebuild, skin: 0.0 }
    }

    /// What the rows are called.
    pub fn rows(&self) -> &'static str {
        match self.kind {
            QueryKind::Crossings { .. } => "crossings",
            QueryKind::Sweep(sweeping) if !sweeping.speculative => "impacts",
            _ => "contacts",
        }
    }

    pub fn proximity(&self) -> Option<&'a ContactArgs> {
        if let QueryKind::Contacts(proximity) = self.kind { Some(proximity) } else { None }
    }

    /// Reads the first frames of the moving bodies, and then of the fixed ones.
    pub fn read_inputs(
        &self,
        moving: &[PathBuf],
        recentring: Recentring<'_>,
    ) -> Result<(Loader, Vec<Input>), Failure> {
        let paths: Vec<_> = moving.iter().chain(&self.shared.with).map(PathBuf::as_path).collect();
        // A box from the command line is in the files' coordinates, and takes the place of their own.
        let has_box = self.kind.periodic_box().is_some();
        let reader = self
            .shared
            .running
            .format
            .reader(&paths)
            .ignore_cell(self.shared.running.ignore_cell || has_box)
            .keep_unrounded(matches!(self.kind, QueryKind::Crossings { .. }));
        self.proximity().map_or(Ok(()), ContactArgs::check_sampling)?;
        let (loader, bodies) =
            Loader::start(&paths, reader, if has_box { Recentring::Never } else { recentring })?;
        let mut inputs: Vec<Input> = Vec::new();
        for (number, (path, data)) in paths.iter().zip(bodies).enumerate() {
            let is_moving = number < moving.len();
            let filter = if is_moving { self.shared.filter() } else { self.shared.fixed_filter() };
            // A sweep's two files are frames of one body.
            let earlier = inputs.first().filter(|_| is_moving && matches!(self.kind, QueryKind::Sweep(_)));
            let input = self.input(path, data, filter, earlier)?;
            if is_moving && earlier.is_none() && !self.shared.no_self && self.shared.running.weld.is_none() {
                notes::doubled_vertices(&input);
            }
            inputs.push(input);
        }
        self.shared.with.iter().try_for_each(|path| loader.note_later_frames(path))?;
        if let Some(mesh) =
            inputs[..moving.len()].iter().find(|input| has_box && input.data.kind() != BodyKind::Particles)
        {
            let message = format!("--periodic is not supported with {}", loading::MOVING_MESH);
            return Err(Failure::input(message).in_file(&mesh.path));
        }
        if self.kind.distances().is_none() && inputs.iter().all(|input| input.data.triangles().is_empty()) {
            return Err(Failure::input(
                "no body has a triangle to cross: use detect for particles and strands".into(),
            ));
        }
        if let Some(input) = inputs.iter().find(|input| input.data.periodic_box().is_some()) {
            // A sweep has the cell of its first frame.
            let is_end =
                |number: usize| number == 1 && moving.len() == 2 && matches!(self.kind, QueryKind::Sweep(_));
            let bodies = inputs.iter().enumerate().filter(|&(number, _)| !is_end(number));
            self.periodic_box(bodies.map(|(_, input)| input))?;
            report::to_stderr(
                "note",
                &format!("{} gives a periodic cell, through which particles meet", input.path.display()),
            );
        }
        let (own, fixed) = inputs.split_at_mut(moving.len());
        own.iter_mut().for_each(|input| self.share_cell(input, fixed));
        for input in &inputs {
            if let Some(note) = self.note_on(input) {
                report::to_stderr("note", &format!("{} {note}", input.path.display()));
            }
        }
        notes::nothing_solid(self.shared.solid.is_some(), &inputs);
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
        notes::reading(path, &data);
        let input =
            Input::new(path, data, self.kind.distances().map_or(0.0, |distances| distances.radius), filter);
        if self.kind.distances().is_some() && input.is_points() && self.kind.margin() == 0.0 {
            let message = "the particles have no radius: add a radius column, or give --radius or --margin";
            return Err(Failure::input(message.into()).in_file(path));
        }
        notes::guessed_columns(&input);
        notes::precision_loss(&input, self.kind.margin());
        input.welded(self.shared.running.weld, earlier)
    }

    fn note_on(&self, input: &Input) -> Option<&'static str> {
        if self.kind.distances().is_none() {
            return (input.data.kind() == BodyKind::Particles && self.shared.solid.is_none())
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
    pub fn periodic_box<'i>(
        &self,
        inputs: impl IntoIterator<Item = &'i Input, IntoIter: Clone>,
    ) -> Result<Option<PeriodicBox>, Failure> {
        let refusal = match self.kind {
            QueryKind::Contacts(proximity) => proximity.samples_pairs().then_some("sampling pair by pair"),
            QueryKind::Crossings { .. } => Some("crossings"),
            QueryKind::Sweep(_) => None,
        };
        self.kind
            .periodic_box()
            .map_or_else(|| loading::cell(inputs.into_iter(), refusal), |cell| Ok(Some(cell)))
    }

    /// Gives a moving body the cell of the flags or of the fixed bodies, so that its particles are followed through it.
    pub fn share_cell(&self, input: &mut Input, fixed: &[Input]) {
        let of_files = || [&*input].into_iter().chain(fixed).find_map(|input| input.data.periodic_box());
        let cell = self.kind.periodic_box().or_else(of_files);
        input.data.set_periodic_box(cell);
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
        self.proximity().and_then(ContactArgs::sampler)
    }

    pub fn query(&self, scene: &mut Scene, sampler: Option<&mut Sampler>) -> tangency::Result<Contacts> {
        self.query_up_to(scene, sampler, self.shared.max_contacts)
    }

    /// Compiles the query's kernels, which is start-up and not to be timed.
    pub fn warm_up(&self, scene: &Scene) -> tangency::Result<()> {
        if self.sampler().is_some() {
            return scene.warm_up_sampling(&self.contact_query());
        }
        scene.warm_up(|miniature| self.query_up_to(miniature, None, None))
    }

    /// `--verify`. `scene` is that of either result.
    pub fn verify(&self, scene: &Scene, results: [(&Engine, &Contacts); 2]) -> Result<(), Failure> {
        let rows = results.map(|(_, rows)| rows);
        match self.kind {
            QueryKind::Contacts(_) => agreement(verify::contacts(scene, &self.contact_query(), rows)),
            QueryKind::Crossings { .. } => agreement(verify::crossings(scene, rows)),
            QueryKind::Sweep(sweeping) => sweeping.verify(scene, results),
        }
    }

    fn contact_query(&self) -> ContactQuery {
        let merges = self.proximity().is_some_and(|proximity| proximity.merge);
        let shifts = self.kind.space().is_some_and(|space| space.shifts);
        let query = ContactQuery::new()
            .margin(self.kind.margin())
            .merged(merges)
            .surface(self.proximity().is_some_and(|proximity| proximity.surface))
            .shifts(shifts)
            .geometry(!self.shared.pairs);
        self.proximity()
            .and_then(|proximity| proximity.crease_angle)
            .into_iter()
            .fold(query, ContactQuery::crease_angle)
    }

    fn query_up_to(
        &self,
        scene: &mut Scene,
        sampler: Option<&mut Sampler>,
        limit: Option<u64>,
    ) -> tangency::Result<Contacts> {
        let geometry = !self.shared.pairs;
        match self.kind {
            QueryKind::Contacts(_) => {
                let query = limit.into_iter().fold(self.contact_query(), ContactQuery::max_contacts);
                match sampler {
                    Some(sampler) => scene.sample(&query, sampler),
                    None => scene.contacts(&query),
                }
            }
            QueryKind::Crossings { adjacent } => {
                let query = CrossingQuery::new().geometry(geometry).adjacent(adjacent);
                scene.crossings(&limit.into_iter().fold(query, CrossingQuery::max_crossings))
            }
            QueryKind::Sweep(sweeping) => sweeping.query(scene, geometry, limit),
        }
    }
}
