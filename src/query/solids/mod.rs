//! Solid meshes: which points lie inside which, and the way out. The queries that have a use for that are in the other files.

mod candidates;
pub(crate) mod contacts;
pub(crate) mod crossings;
mod exits;
pub(crate) mod points;

use std::sync::Arc;
use std::time::Instant;

use super::context::QueryContext;
use crate::bodies::Numbering;
use crate::bodies::solids::{SolidBody, SolidSnapshot};
use crate::job::winding::{Location, WindingBatch, WindingPoint};
use crate::job::{Found, Job, Settings, Work};
use crate::runner::{Launch, Runner, no_host_step};
use crate::types::{FeatureKind, Pool, Result, Stage, Stats, memory};

/// Keeps the solid meshes' own BVHs from query to query.
#[derive(Clone, Default)]
pub(crate) struct SolidCache(Pool<Option<Box<Runners>>>);

struct Runners {
    meshes: Runner,
    /// For all the bodies.
    scene: Runner,
    /// For their bounds.
    broadphase: Runner,
    /// Settles the points that a GPU cannot decide, in exact arithmetic or `f64`.
    exact: Runner,
}

/// A point, and a solid mesh by its number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Inclusion {
    pub point: u32,
    pub solid: u32,
    pub position: [f32; 3],
}

/// One query's work on the solid meshes.
pub(crate) struct Solids {
    snapshot: SolidSnapshot,
    /// For each body, whether it is fixed, and its world.
    bodies: Vec<(bool, u32)>,
    runners: Box<Runners>,
    cache: SolidCache,
    launch: Launch,
    settings: Settings,
    stats: Stats,
}

impl Solids {
    /// `None` if the scene has no solid mesh. It must not be periodic.
    pub fn new(context: &mut QueryContext, launch: Launch) -> Result<Option<Self>> {
        let Some(snapshot) = context.bodies.solids()? else {
            return Ok(None);
        };
        let QueryContext { bodies, runner, settings, solids: cache, .. } = &*context;
        let new = || Runners {
            meshes: runner.sibling(),
            scene: runner.sibling(),
            broadphase: runner.sibling(),
            exact: Runner::new(None, None),
        };
        Ok(Some(Self {
            snapshot,
            bodies: bodies.states().iter().map(|state| (state.filter.fixed, state.filter.world)).collect(),
            runners: cache.0.take().unwrap_or_else(|| Box::new(new())),
            cache: cache.clone(),
            launch,
            settings: *settings,
            stats: Stats::default(),
        }))
    }

    /// Adds its work to `stats`, and keeps its BVHs for the next query.
    pub fn finish(self, stats: &mut Stats) {
        stats.add(&self.stats);
        self.cache.0.put(Some(self.runners));
    }

    pub fn numbering(&self) -> &Numbering {
        &self.snapshot.numbering
    }

    /// Runs a job on all of the scene's bodies, at a time when the scene's own runner may be in use.
    pub async fn run_on_scene(&mut self, job: Job) -> Result<Found> {
        let mut found = self.runners.scene.launch(self.launch, Ok(job), no_host_step).await?;
        self.stats.add(&std::mem::take(&mut found.stats));
        Ok(found)
    }

    /// The number of the solid mesh that a feature is part of, if it is of one.
    pub fn solid_of(&self, kind: FeatureKind, number: u32) -> Option<u32> {
        let place = self.snapshot.numbering.owner(kind, number);
        self.snapshot.bodies.binary_search_by_key(&place, |body| body.place).ok().map(|solid| solid as u32)
    }

    /// The scene's enabled vertices that are inside another body, which their filters let them meet. They are in order.
    pub async fn vertices_inside(&mut self) -> Result<Vec<Inclusion>> {
        let (scene, numbering, bodies) =
            (self.snapshot.scene.clone(), self.snapshot.numbering.clone(), self.bodies.clone());
        let owner = |vertex: u32| numbering.owner(FeatureKind::Vertex, vertex);
        let point = |vertex: u32| (scene.position(vertex), bodies[owner(vertex)].1);
        let admits = |vertex: u32, solid: &SolidBody| {
            let (tables, [layers, masks]) = (&scene.tables, solid.layers);
            let label = (tables.at.filtered == 1).then(|| tables.label(FeatureKind::Vertex, vertex));
            owner(vertex) != solid.place
                && !(solid.filter.fixed && bodies[owner(vertex)].0)
                && tables.is_enabled(FeatureKind::Vertex, vertex)
                && label.is_none_or(|label| label.layer & masks != 0 && label.mask & layers != 0)
        };
        let candidates = self.in_bounds(scene.vertices.len() as u32, point, admits).await?;
        self.keep_inside(candidates).await
    }

    /// Keeps those whose point is inside its mesh, or on it.
    pub async fn keep_inside(&mut self, mut candidates: Vec<Inclusion>) -> Result<Vec<Inclusion>> {
        let job = self.winding_job(candidates.iter());
        let Found { mut locations, stats, .. } =
            self.runners.meshes.launch(self.launch, job, no_host_step).await?;
        self.stats.add(&stats);
        let borderline: Vec<_> =
            (0..locations.len()).filter(|&place| locations[place] == Location::Borderline).collect();
        let job = self.winding_job(borderline.iter().map(|&place| &candidates[place]));
        let start = Instant::now();
        let settled = self.runners.exact.launch(self.launch, job, no_host_step).await?.locations;
        if !borderline.is_empty() {
            self.stats.add_time(Stage::Referee, start.elapsed());
        }
        self.stats.borderline_pairs += borderline.len() as u64;
        borderline.into_iter().zip(settled).for_each(|(place, location)| locations[place] = location);
        let mut locations = locations.into_iter();
        candidates.retain(|_| locations.next() == Some(Location::Inside));
        Ok(candidates)
    }

    fn winding_job<'a>(&self, candidates: impl ExactSizeIterator<Item = &'a Inclusion>) -> Result<Job> {
        let (mut points, meshes) = (Vec::new(), Arc::clone(&self.snapshot.meshes));
        let point = |&Inclusion { position, solid, .. }: &Inclusion| {
            WindingPoint::new(position, solid, meshes[solid as usize].boundary.rule)
        };
        memory::extend(&mut points, candidates.map(point))?;
        Ok(self.job(Work::Winding(WindingBatch { points, meshes })))
    }

    fn job(&self, work: Work) -> Job {
        if work.is_empty() {
            return Job::empty();
        }
        Job {
            settings: self.settings,
            ..Job::new(self.snapshot.input.clone(), self.snapshot.sets.clone(), work)
        }
    }
}
