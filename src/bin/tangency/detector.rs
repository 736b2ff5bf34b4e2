//! Runs a task on one engine, and times it.

use std::time::Instant;

use tangency::io::{BodyUpdate, update_body};
use tangency::{BodyData, BodyId, Contacts, Engine, Sampler, Scene};

use crate::failure::Failure;
use crate::input::Input;
use crate::task::Task;
use crate::timing::Times;

pub struct Detector<'a> {
    pub engine: Engine,
    task: Task<'a>,
    pub scene: Scene,
    ids: Vec<BodyId>,
    sampler: Option<Sampler>,
}

impl<'a> Detector<'a> {
    pub fn new(engine: Engine, task: Task<'a>, inputs: &[Input]) -> Result<Self, Failure> {
        let mut detector =
            Self { scene: engine.scene(), engine, task, ids: Vec::new(), sampler: task.sampler() };
        detector.load(inputs)?;
        task.warm_up(&detector.scene)?;
        Ok(detector)
    }

    /// Replaces the scene with one of these bodies.
    pub fn load(&mut self, inputs: &[Input]) -> Result<(), Failure> {
        self.scene = self.task.scene(&self.engine, inputs)?;
        self.ids = inputs.iter().map(|input| input.add_to(&mut self.scene)).collect::<Result<_, _>>()?;
        Ok(())
    }

    /// Gives the first bodies their positions from `moved`, and runs the query.
    pub fn run(&mut self, moved: &[Input]) -> Result<(Contacts, Times), Failure> {
        let start = Instant::now();
        for (&id, input) in self.ids.iter().zip(moved) {
            let positions = input.data.positions();
            match &input.end {
                Some(end) => self
                    .scene
                    .set_motion(id, positions, end.positions())
                    .map_err(|error| input.failure(error))?,
                None => self.scene.set_positions(id, positions).map_err(|error| input.failure(error))?,
            }
        }
        let loading = start.elapsed();
        let contacts = self.task.query(&mut self.scene, self.sampler.as_mut())?;
        let times = Times::new(contacts.stats(), loading, start.elapsed());
        Ok((contacts, times))
    }

    /// Readies the scene for a frame of the first body that may differ from the `earlier` one in more than its positions.
    pub fn update(&mut self, earlier: &BodyData, inputs: &[Input]) -> Result<(), Failure> {
        let (body, input) = (self.moving_body(), &inputs[0]);
        match update_body(&mut self.scene, body, earlier, &input.data)
            .map_err(|error| input.failure(error))?
        {
            BodyUpdate::Kept => Ok(self.scene.set_periodic_box(self.task.periodic_box(inputs)?)?),
            // Rows number the bodies from 0 and a scene never reuses an id, so all of them are added anew.
            BodyUpdate::NeedsReload => self.load(inputs),
        }
    }

    /// The one that has frames in a batch.
    pub fn moving_body(&self) -> BodyId {
        self.ids[0]
    }

    /// Makes the next run a first frame again. A budget by time keeps what it has learnt.
    pub fn reset_sampler(&mut self) {
        if let Some((fresh, used)) = self.task.sampler().zip(self.sampler.as_mut()) {
            let budget = std::mem::replace(used, fresh).budget();
            used.set_budget(budget);
        }
    }

    pub fn recycle(&mut self, contacts: Contacts) {
        self.scene.recycle(contacts);
    }
}
