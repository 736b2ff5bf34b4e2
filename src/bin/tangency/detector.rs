//! Runs a task on one engine, and times it.

use std::time::Instant;

use tangency::{
    Backend, Body, BodyData, BodyId, BodyKind, Contacts, Engine, Mesh, Particles, Sampler, Scene, Strands,
};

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
        if detector.engine.backend() == Backend::Gpu {
            detector.compile_kernels(inputs)?;
        }
        Ok(detector)
    }

    /// Starts afresh with these bodies.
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
                    .map_err(|error| input.blame(error))?,
                None => self.scene.set_positions(id, positions).map_err(|error| input.blame(error))?,
            }
        }
        let loading = start.elapsed();
        let contacts = self.task.query(&mut self.scene, self.sampler.as_mut())?;
        let times = Times::new(contacts.stats(), loading, start.elapsed());
        Ok((contacts, times))
    }

    /// Readies the scene for a frame of the first body that may differ from the `earlier` one in more than its positions.
    pub fn follow(&mut self, earlier: &BodyData, inputs: &[Input]) -> Result<(), Failure> {
        let (input, data) = (&inputs[0], &inputs[0].data);
        let sizing = |data: &BodyData| (data.radii().is_some(), data.radius());
        if !data.has_topology_of(earlier) || sizing(data) != sizing(earlier) {
            return self.load(inputs);
        }
        if let Some(radii) = data.radii().filter(|&radii| Some(radii) != earlier.radii()) {
            self.scene.set_radii(self.ids[0], radii).map_err(|error| input.blame(error))?;
        }
        Ok(self.scene.set_periodic_box(self.task.periodic_box(inputs)?)?)
    }

    /// Makes the next run a first frame again. A budget by time keeps what it has learnt.
    pub fn forget_samples(&mut self) {
        if let Some((fresh, used)) = self.task.sampler().zip(self.sampler.as_mut()) {
            let budget = std::mem::replace(used, fresh).budget();
            used.set_budget(budget);
        }
    }

    pub fn recycle(&mut self, contacts: Contacts) {
        self.scene.recycle(contacts);
    }

    /// Compiling is start-up, and not to be timed. Small bodies of the same kinds reach the same kernels.
    fn compile_kernels(&self, inputs: &[Input]) -> Result<(), Failure> {
        const VERTICES: [[f32; 3]; 60] = [[0.0; 3]; 60];
        let corners: Vec<_> = (0..VERTICES.len() as u32).collect();
        let mut kinds = Vec::new();
        for kind in inputs.iter().map(|input| (input.data.kind(), input.filter)) {
            if kinds.iter().filter(|&&earlier| earlier == kind).count() < 2 {
                kinds.push(kind);
            }
        }
        let mut scene = self.task.scene(&self.engine, inputs)?;
        let add = |(kind, filter)| {
            let body: Body<'_> = match kind {
                BodyKind::Mesh => Mesh::new(&VERTICES, corners.as_chunks().0).into(),
                BodyKind::Strands => Strands::new(&VERTICES, corners.as_chunks().0).into(),
                _ => Particles::new(&VERTICES).into(),
            };
            scene.add(body.filter(filter))
        };
        let ids = kinds.into_iter().map(add).collect::<Result<Vec<_>, _>>()?;
        // The second frame is an update. Whatever fails here fails again in the real query, with its own figures.
        for _ in 0..2 {
            scene.set_positions(ids[0], &VERTICES)?;
            // One budget is too small for these bodies, and the other holds them all.
            for budget in [10, 1 << 20] {
                let mut sampler = self.sampler.as_ref().map(|_| Sampler::new(budget));
                drop(self.task.query_up_to(&mut scene, sampler.as_mut(), None));
            }
        }
        Ok(())
    }
}
