//! A body as its file and the flags give it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tangency::io::IdMismatch;
use tangency::{BodyData, BodyId, BodyKind, Engine, Filter, FrameMismatch, FramePair, Scene, Welding};

use crate::failure::Failure;
use crate::notes;

#[derive(Clone)]
pub struct Input {
    pub path: PathBuf,
    pub data: BodyData,
    /// For all but particles that have their own.
    pub radius: f32,
    pub filter: Filter,
    /// The frame that it moves to in a sweep.
    pub end: Option<BodyData>,
    /// Those of the sweep's two frames, whole, that have particles which the other lacks.
    pub unswept: Vec<BodyData>,
    /// With `--weld`: the frame in which this topology came, as it was read, and its welding.
    pub welding: Option<Arc<(BodyData, Welding)>>,
}

impl Input {
    /// `radius` is for a body whose file gives none.
    pub fn new(path: &Path, data: BodyData, radius: f32, filter: Filter) -> Self {
        let radius = data.radius().unwrap_or(radius);
        Self { path: path.to_owned(), radius, data, filter, end: None, unswept: Vec::new(), welding: None }
    }

    /// A frame with the topology of an `earlier` one gets the same welding, whatever its positions.
    pub fn welded(self, distance: Option<f32>, earlier: Option<&Self>) -> Result<Self, Failure> {
        let Some(distance) = distance.filter(|_| self.data.kind() != BodyKind::Particles) else {
            return Ok(self);
        };
        let shared = earlier.and_then(|earlier| earlier.welding.clone());
        let shared = match shared.filter(|shared| shared.0.has_topology_of(&self.data)) {
            Some(shared) => shared,
            None => {
                let welding = Welding::new(&self.data, distance).map_err(|error| self.failure(error))?;
                Arc::new((self.data.clone(), welding))
            }
        };
        let data = shared.1.apply(&self.data).map_err(|error| self.failure(error))?;
        notes::opened_seam(&self.path, shared.1.displacement(&self.data), distance);
        Ok(Self { data, welding: Some(shared), ..self })
    }

    /// A frame with the topology that its file has.
    pub fn unwelded(&self) -> &BodyData {
        self.welding.as_ref().map_or(&self.data, |welding| &welding.0)
    }

    pub fn add_to(&self, scene: &mut Scene) -> Result<BodyId, Failure> {
        scene.add(self.data.body(self.radius).filter(self.filter)).map_err(|error| self.failure(error))
    }

    /// Whether it is particles of no size.
    pub fn is_points(&self) -> bool {
        self.data.kind() == BodyKind::Particles && self.data.radii().is_none() && self.radius == 0.0
    }

    /// Leaves out the particles that are not in both frames.
    pub fn move_to(&mut self, end: &Self) -> Result<(), Failure> {
        // Checked as a body of its own, so that an error names its file.
        end.add_to(&mut Engine::cpu().scene())?;
        let pair = FramePair::new(&self.data, &end.data).map_err(|mismatch| match mismatch {
            IdMismatch::Failed(error) => end.failure(error),
            IdMismatch::Undecodable => Failure::input(mismatch.to_string()).in_file(&end.path),
            _ => Failure::input(format!(
                "its ids differ from those of {}, and {mismatch}",
                self.path.display()
            ))
            .in_file(&end.path),
        })?;
        if pair.ids_ignored() {
            notes::ignored_ids(&end.path);
        }
        let (left, entered, jumps) = (pair.left(), pair.entered(), pair.jumps());
        let [from, to] = pair.into_motion().map_err(|mismatch| self.mismatch(end, mismatch))?;
        notes::motion(self, end, [left, entered], jumps);
        let whole = std::mem::replace(&mut self.data, from);
        self.unswept =
            (left > 0).then_some(whole).into_iter().chain((entered > 0).then(|| end.data.clone())).collect();
        self.end = Some(to);
        Ok(())
    }

    /// Words a mismatch with the names of the two files.
    fn mismatch(&self, end: &Self, mismatch: FrameMismatch) -> Failure {
        let start = self.path.display();
        let message = match mismatch {
            FrameMismatch::Counts { vertices, triangles, segments, .. } => {
                let [before, after] = [0, 1].map(|i| {
                    format!(
                        "{} vertices, {} triangles and {} segments",
                        vertices[i], triangles[i], segments[i]
                    )
                });
                format!("its topology differs: it has {after}, and {start} has {before}")
            }
            FrameMismatch::Topology => {
                format!("its topology differs: its vertices are not joined as those of {start} are")
            }
            FrameMismatch::Radii => {
                format!("its radii differ from those of {start}, and a sweep keeps them constant")
            }
            _ => mismatch.to_string(),
        };
        Failure::input(message).in_file(&end.path)
    }

    /// Its positions at the start and at the end.
    pub fn frames(&self) -> [&[[f32; 3]]; 2] {
        [&self.data, self.end.as_ref().unwrap_or(&self.data)].map(BodyData::positions)
    }

    pub fn radius_of(&self, vertex: usize) -> f32 {
        self.data.radii().map_or(self.radius, |radii| radii[vertex])
    }

    /// Says which file an error is about.
    pub fn failure(&self, error: tangency::Error) -> Failure {
        Failure::from(error).in_file(&self.path)
    }
}
