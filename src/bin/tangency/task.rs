//! What a command looks for, and in which bodies.

use std::path::{Path, PathBuf};

use tangency::io::read_body;
use tangency::{
    BodyData, BodyKind, ContactQuery, Contacts, CrossingQuery, Engine, Filter, Sampler, Scene, UpdatePolicy,
};

use crate::failure::Failure;
use crate::options::{Proximity, Shared};
use crate::report;

/// A body as its file and the flags give it.
pub struct Input {
    pub path: PathBuf,
    pub data: BodyData,
    /// For all but particles that have their own.
    pub radius: f32,
    pub filter: Filter,
}

impl Input {
    /// Says which file an error is about.
    pub fn blame(&self, error: tangency::Error) -> Failure {
        Failure::from(error).in_file(&self.path)
    }
}

#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub shared: &'a Shared,
    /// `None` asks for crossings.
    pub proximity: Option<&'a Proximity>,
    pub policy: UpdatePolicy,
    pub skin: f32,
}

impl<'a> Task<'a> {
    /// Every query builds its trees anew.
    pub fn new(shared: &'a Shared, proximity: Option<&'a Proximity>) -> Self {
        Self { shared, proximity, policy: UpdatePolicy::Rebuild, skin: 0.0 }
    }

    /// What the rows are called.
    pub fn rows(&self) -> &'static str {
        if self.proximity.is_some() { "contacts" } else { "crossings" }
    }

    pub fn margin(&self) -> f32 {
        self.proximity.map_or(0.0, |proximity| proximity.margin)
    }

    /// Reads the moving bodies, and then the fixed ones.
    pub fn read_inputs(&self, moving: &[PathBuf]) -> Result<Vec<Input>, Failure> {
        let fixed = self.shared.with.iter().map(|path| self.read(path, Filter::new().fixed(true)));
        let inputs: Vec<_> =
            moving.iter().map(|path| self.read_moving(path)).chain(fixed).collect::<Result<_, _>>()?;
        if self.proximity.is_none() && inputs.iter().all(|input| input.data.triangles().is_empty()) {
            return Err(Failure::input(
                "no body has a triangle to cross: use detect for particles and strands".into(),
            ));
        }
        for input in &inputs {
            if let Some(note) = self.note_on(input) {
                report::to_stderr("note", &format!("{} {note}", input.path.display()));
            }
        }
        if self.shared.no_self && inputs.len() == 1 {
            report::to_stderr("note", "with --no-self and one body there is nothing to test");
        }
        Ok(inputs)
    }

    pub fn read_moving(&self, path: &Path) -> Result<Input, Failure> {
        self.read(path, self.shared.filter())
    }

    fn read(&self, path: &Path, filter: Filter) -> Result<Input, Failure> {
        let data = read_body(path)?;
        let radius = data.radius().unwrap_or(self.proximity.map_or(0.0, |proximity| proximity.radius));
        let input = Input { path: path.to_owned(), data, radius, filter };
        if self.proximity.is_some() && is_points(&input) && self.margin() == 0.0 {
            let message = "the particles have no radius: add a radius column, or give --radius or --margin";
            return Err(Failure::input(message.into()).in_file(path));
        }
        Ok(input)
    }

    fn note_on(&self, input: &Input) -> Option<&'static str> {
        if self.proximity.is_none() {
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
            None => is_points(input).then_some("has no radius column, so its particles are points"),
        }
    }

    /// An empty scene.
    pub fn scene(&self, engine: &Engine) -> tangency::Result<Scene> {
        let mut scene = engine.scene();
        scene.set_periodic(self.proximity.and_then(|proximity| proximity.periodic))?;
        scene.set_update_policy(self.policy);
        scene.set_skin(self.skin)?;
        Ok(scene)
    }

    pub fn sampler(&self) -> Option<Sampler> {
        self.proximity.and_then(Proximity::sampler)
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
        let Some(proximity) = self.proximity else {
            let query = CrossingQuery::new().geometry(geometry);
            return scene.crossings(&limit.into_iter().fold(query, CrossingQuery::max_crossings));
        };
        let query = ContactQuery::new().margin(proximity.margin).merged(proximity.merge).geometry(geometry);
        let query = limit.into_iter().fold(query, ContactQuery::max_contacts);
        match sampler {
            Some(sampler) => scene.sample(&query, sampler),
            None => scene.contacts(&query),
        }
    }

    /// The outcome of `--fail-on-contact`.
    pub fn check_clear(&self, found: usize) -> Result<(), Failure> {
        if self.shared.fail_on_contact && found > 0 {
            return Err(Failure::check(format!("--fail-on-contact, and there are {}: {found}", self.rows())));
        }
        Ok(())
    }
}

fn is_points(input: &Input) -> bool {
    input.data.kind() == BodyKind::Particles && input.data.radii().is_none() && input.radius == 0.0
}
