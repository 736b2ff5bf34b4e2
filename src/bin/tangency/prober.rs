//! A scene that a file's rays or points are run against, and the times of each run.

use std::path::Path;
use std::time::Instant;

use tangency::{BodyId, Element, Engine, Hits, Scene, UpdatePolicy};

use crate::failure::Failure;
use crate::input::Input;
use crate::timing::Times;

pub struct Prober<'a> {
    pub scene: Scene,
    inputs: &'a [Input],
    ids: Vec<BodyId>,
}

impl<'a> Prober<'a> {
    /// `warm_up` is a small query of the kind that will be run.
    pub fn new(
        engine: &Engine,
        inputs: &'a [Input],
        warm_up: impl FnMut(&mut Scene) -> tangency::Result<Hits>,
    ) -> Result<Self, Failure> {
        let mut scene = engine.scene();
        scene.set_update_policy(UpdatePolicy::Rebuild);
        let ids = inputs.iter().map(|input| input.add_to(&mut scene)).collect::<Result<_, _>>()?;
        // Compiling the kernels is start-up, and not to be timed.
        scene.warm_up(warm_up)?;
        Ok(Self { scene, inputs, ids })
    }

    /// An error calls a row of the `file` by the `noun`.
    pub fn run(
        &mut self,
        file: &Path,
        noun: &str,
        query: impl FnOnce(&mut Scene) -> tangency::Result<Hits>,
    ) -> Result<(Hits, Times), Failure> {
        let start = Instant::now();
        for (&id, input) in self.ids.iter().zip(self.inputs) {
            self.scene.set_positions(id, input.data.positions())?;
        }
        let loading = start.elapsed();
        let hits = query(&mut self.scene).map_err(|error| match error.element() {
            Some(Element::Query { .. }) => {
                Failure::input(error.to_string().replacen("query", noun, 1)).in_file(file)
            }
            _ => error.into(),
        })?;
        let times = Times::new(hits.stats(), loading, start.elapsed());
        Ok((hits, times))
    }
}
