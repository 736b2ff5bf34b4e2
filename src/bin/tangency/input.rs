//! A body as its file and the flags give it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tangency::{BodyData, BodyId, BodyKind, Engine, Filter, FramePair, IdMismatch, Scene, Welding};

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
                let welding = Welding::new(&self.data, distance).map_err(|error| self.blame(error))?;
                Arc::new((self.data.clone(), welding))
            }
        };
        let data = shared.1.apply(&self.data).map_err(|error| self.blame(error))?;
        notes::opened_seam(&self.path, shared.1.displacement(&self.data), distance);
        Ok(Self { data, welding: Some(shared), ..self })
    }

    /// A frame with the topology that its file has.
    pub fn unwelded(&self) -> &BodyData {
        self.welding.as_ref().map_or(&self.data, |welding| &welding.0)
    }

    pub fn add_to(&self, scene: &mut Scene) -> Result<BodyId, Failure> {
        scene.add(self.data.body(self.radius).filter(self.filter)).map_err(|error| self.blame(error))
    }

    /// Whether it is particles of no size.
    pub fn is_points(&self) -> bool {
        self.data.kind() == BodyKind::Particles && self.data.radii().is_none() && self.radius == 0.0
    }

    /// Leaves out the particles that are not in both frames.
    pub fn move_to(&mut self, end: &Self) -> Result<(), Failure> {
        // Checked as a body of its own, so that a fault is laid at its file.
        end.add_to(&mut Engine::cpu().scene())?;
        let pair = FramePair::new(&self.data, &end.data).map_err(|mismatch| match mismatch {
            IdMismatch::Failed(error) => end.blame(error),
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
        let [ours, theirs] = pair.into_frames();
        let sizes = |data: &BodyData| {
            let (vertices, triangles, segments) =
                (data.positions().len(), data.triangles().len(), data.segments().len());
            format!("{vertices} vertices, {triangles} triangles and {segments} segments")
        };
        let start = self.path.display();
        let fault = if sizes(&ours) != sizes(&theirs) {
            format!("its topology differs: it has {}, and {start} has {}", sizes(&theirs), sizes(&ours))
        } else if !ours.has_topology_of(&theirs) {
            format!("its topology differs: its vertices are not joined as those of {start} are")
        } else if (ours.radii(), ours.radius()) != (theirs.radii(), theirs.radius()) {
            format!("its radii differ from those of {start}, and a sweep keeps them constant")
        } else {
            notes::motion(self, end, [left, entered], jumps);
            let whole = std::mem::replace(&mut self.data, ours);
            self.unswept = (left > 0)
                .then_some(whole)
                .into_iter()
                .chain((entered > 0).then(|| end.data.clone()))
                .collect();
            self.end = Some(theirs);
            return Ok(());
        };
        Err(Failure::input(fault).in_file(&end.path))
    }

    /// Its positions at the start and at the end.
    pub fn frames(&self) -> [&[[f32; 3]]; 2] {
        [&self.data, self.end.as_ref().unwrap_or(&self.data)].map(BodyData::positions)
    }

    /// A vertex's start, its end and its radius.
    pub fn vertex(&self, vertex: u32) -> ([[f32; 3]; 2], f32) {
        let radius = self.data.radii().map_or(self.radius, |radii| radii[vertex as usize]);
        (self.frames().map(|frame| frame[vertex as usize]), radius)
    }

    /// Says which file an error is about.
    pub fn blame(&self, error: tangency::Error) -> Failure {
        Failure::from(error).in_file(&self.path)
    }
}
