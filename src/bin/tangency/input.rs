//! A body as its file and the flags give it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use tangency::{BodyData, BodyId, BodyKind, Engine, Filter, Particles, Scene};

use crate::failure::Failure;

#[derive(Clone)]
pub struct Input {
    pub path: PathBuf,
    pub data: BodyData,
    /// For all but particles that have their own.
    pub radius: f32,
    pub filter: Filter,
    /// The frame that it moves to in a sweep.
    pub end: Option<BodyData>,
}

impl Input {
    /// `radius` is for a body whose file gives none.
    pub fn new(path: &Path, data: BodyData, radius: f32, filter: Filter) -> Self {
        Self { path: path.to_owned(), radius: data.radius().unwrap_or(radius), data, filter, end: None }
    }

    pub fn add_to(&self, scene: &mut Scene) -> Result<BodyId, Failure> {
        scene.add(self.data.body(self.radius).filter(self.filter)).map_err(|error| self.blame(error))
    }

    /// Whether it is particles of no size.
    pub fn is_points(&self) -> bool {
        self.data.kind() == BodyKind::Particles && self.data.radii().is_none() && self.radius == 0.0
    }

    pub fn move_to(&mut self, end: Self) -> Result<(), Failure> {
        // Checked as a body of its own, so that a fault is laid at its file.
        end.add_to(&mut Engine::cpu().scene())?;
        let end = end.in_order_of(self)?;
        let (ours, theirs) = (&self.data, &end.data);
        let sizes = |data: &BodyData| {
            let (vertices, triangles, segments) =
                (data.positions().len(), data.triangles().len(), data.segments().len());
            format!("{vertices} vertices, {triangles} triangles and {segments} segments")
        };
        let start = self.path.display();
        let fault = if sizes(ours) != sizes(theirs) {
            format!("its topology differs: it has {}, and {start} has {}", sizes(theirs), sizes(ours))
        } else if !ours.has_topology_of(theirs) {
            format!("its topology differs: its vertices are not joined as those of {start} are")
        } else if (ours.radii(), ours.radius()) != (theirs.radii(), theirs.radius()) {
            format!("its radii differ from those of {start}, and a sweep keeps them constant")
        } else {
            self.end = Some(end.data);
            return Ok(());
        };
        Err(Failure::input(fault).in_file(&end.path))
    }

    /// A dump may list its particles in another order in each frame.
    fn in_order_of(self, start: &Self) -> Result<Self, Failure> {
        let Some((ids, wanted)) = self
            .data
            .ids()
            .zip(start.data.ids())
            .filter(|(ids, wanted)| ids != wanted && ids.len() == wanted.len())
        else {
            return Ok(self);
        };
        let mut rows: HashMap<_, _> = ids.iter().zip(0usize..).collect();
        let lacks = |id| {
            Failure::input(format!(
                "its ids differ from those of {}: it has no particle to match {id}",
                start.path.display()
            ))
            .in_file(&self.path)
        };
        let rows = wanted
            .iter()
            .map(|id| rows.remove(id).ok_or_else(|| lacks(id)))
            .collect::<Result<Vec<_>, _>>()?;
        let centres: Vec<_> = rows.iter().map(|&row| self.data.positions()[row]).collect();
        let radii: Option<Vec<_>> =
            self.data.radii().map(|radii| rows.iter().map(|&row| radii[row]).collect());
        let particles = radii.as_deref().into_iter().fold(Particles::new(&centres), Particles::radii);
        Ok(Self { data: BodyData::new(particles)?, ..self })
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
