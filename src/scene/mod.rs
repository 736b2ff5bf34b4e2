//! Bodies, the checks on them, and what the backends are told of them.

mod adjacency;
mod arrangement;
mod body;
mod boxes;
mod data;
mod filter;
mod motion;
mod numbering;
mod overlapping;
mod periodic;
mod pose;
mod probing;
mod queries;
mod resident;
mod rigid;
mod rings;
mod sampling;
mod seekers;
mod sketch;
mod tabulate;
mod topology;
mod turning;
mod updates;
pub(crate) mod validate;

use std::fmt;
use std::sync::Arc;

use rayon::prelude::*;

use arrangement::Arrangement;
#[cfg(test)]
pub(crate) use arrangement::PROXIMITY;
use body::Radii;
pub use body::{Body, BodyId, BodyKind, Boxes, Mesh, Particles, Strands};
pub use boxes::OrientedBox;
pub use data::BodyData;
pub use filter::{Detection, Filter};
use motion::Ends;
use numbering::Numbered;
pub(crate) use numbering::Numbering;
pub use periodic::PeriodicBox;
use periodic::Wrapping;
pub use pose::{Pose, RigidMotion};
pub use resident::{CONTACTS_WGSL, PositionBuffer, ResidentContacts, ResidentStatus};
use rigid::RestShape;
use rings::Rings;
use topology::Topology;
use turning::Pieces;

use crate::geometry::solid::{SOLID_ROWS, Solid};
use crate::geometry::sphere::Sphere;
use crate::job::probing::Seeker;
use crate::job::{Shape, Stamp, Upkeep};
use crate::runner::{Pool, Runner};
use crate::{Error, FeatureKind, Result, memory};

/// Fewer elements than this are not worth a second thread.
const COPY_BLOCK: usize = 1 << 15;

const PERIODIC_MESH: Error = Error::Unsupported { what: "a mesh, strands or boxes in a periodic box" };

/// Bodies that can touch, and the trees and memory that queries on them reuse.
///
/// Make one with [`Engine::scene`](crate::Engine::scene). A call that fails changes nothing.
pub struct Scene {
    runner: Runner,
    /// Tells it from every other scene.
    made: Stamp,
    /// Shared with queries in flight, and copied if it is changed under one.
    vertices: Arc<Vec<Sphere>>,
    /// Where the vertices go in a sweep. It may stop short of bodies that no sweep has seen.
    ends: Arc<Vec<Sphere>>,
    solids: Arc<Vec<Solid>>,
    solids_moved: Stamp,
    /// When anything that contacts depend on last took another value.
    altered: Stamp,
    numbering: Numbering,
    /// In the order of the numbering's bodies.
    states: Vec<BodyState>,
    next_id: BodyId,
    arrangement: Arrangement,
    /// Cleared when bodies or filters change. The next query arranges them.
    is_arranged: bool,
    /// Set by the first sampled query, from which on the tables list neighbours.
    is_sampled: bool,
    wrapping: Option<Wrapping>,
    upkeep: Upkeep,
    times_kernels: bool,
    /// Of the last cast or probe, for their memory.
    seekers: Arc<Vec<Seeker>>,
    pieces: Pool<Option<Box<Pieces>>>,
}

/// What can change about a body, its vertices aside.
struct BodyState {
    filter: Filter,
    rings: Arc<Rings>,
    /// When its vertices last changed, or moved within the scene's array.
    moved: Stamp,
    ends: Ends,
    /// The code that its ends hold.
    code: Option<f32>,
    /// Only in the pieces of a turn: its share of what its resting pairs are kept apart by.
    clearance: Option<f32>,
    /// Kept from its first pose on, until it is given other positions.
    rest_shape: Option<Arc<RestShape>>,
    /// Its motion, if that is along an arc.
    turn: Option<RigidMotion>,
}

impl BodyState {
    fn new(filter: Filter, rings: Arc<Rings>) -> Self {
        Self {
            filter,
            rings,
            moved: Stamp::now(),
            ends: Ends::at_rest(),
            code: None,
            clearance: None,
            rest_shape: None,
            turn: None,
        }
    }
}

impl Scene {
    pub(crate) fn new(runner: Runner) -> Self {
        Self {
            runner,
            made: Stamp::now(),
            vertices: Arc::default(),
            ends: Arc::default(),
            solids: Arc::default(),
            solids_moved: Stamp::default(),
            altered: Stamp::now(),
            numbering: Numbering::default(),
            states: Vec::new(),
            next_id: BodyId(0),
            arrangement: Arrangement::default(),
            is_arranged: false,
            is_sampled: false,
            wrapping: None,
            upkeep: Upkeep::default(),
            times_kernels: false,
            seekers: Arc::default(),
            pieces: Pool::default(),
        }
    }

    /// Copies a body into the scene.
    ///
    /// # Errors
    /// If a number is not finite or is out of range, a radius is negative, the radii do not match
    /// the centres in number, an index names no vertex, the scene would be too large for the device,
    /// or it is periodic and the body is not particles.
    pub fn add<'a>(&mut self, body: impl Into<Body<'a>>) -> Result<BodyId> {
        let (body, id) = (body.into(), self.next_id);
        if body.kind != BodyKind::Boxes {
            return self.add_with(&body, None);
        }
        validate::oriented_boxes(id, body.boxes)?;
        let (shape, mut triangles) = (RestShape::Boxes(memory::copy(body.boxes)?), Vec::new());
        memory::extend(&mut triangles, boxes::triangles(body.boxes.len()))?;
        let vertices = &shape.positions(&Pose::default())?;
        self.add_with(&Body { vertices, triangles: &triangles, ..body }, Some(shape))
    }

    fn add_with(&mut self, body: &Body<'_>, shape: Option<RestShape>) -> Result<BodyId> {
        let id = self.next_id;
        if self.wrapping.is_some() && body.kind != BodyKind::Particles {
            return Err(PERIODIC_MESH);
        }
        let [vertices, edges, faces, solids] = self.numbering.counts();
        let what = if body.kind == BodyKind::Particles { "particles" } else { "vertices" };
        let solids = solids + body.boxes.len();
        self.runner.check_fits(Shape::Spheres, what, vertices + body.vertices.len() + SOLID_ROWS * solids)?;
        validate::body(id, body)?;
        let topology = Topology::new(body)?;
        let simplices = solids + edges + faces + topology.edges.len() + topology.faces.len();
        self.runner.check_fits(Shape::Boxes, "edges and triangles", simplices)?;
        let rings = Rings::new(&topology, body.filter.rings, self.runner.max_table_words())?;

        let vertices = memory::unshare(&mut self.vertices)?;
        memory::reserve(vertices, body.vertices.len())?;
        if let Some(shape) = &shape {
            memory::extend(memory::unshare(&mut self.solids)?, shape.solids(&Pose::default())?.into_iter())?;
            self.solids_moved = Stamp::now();
        }
        let positions = body.vertices.par_iter().with_min_len(COPY_BLOCK).enumerate();
        vertices.par_extend(positions.map(|(index, &[x, y, z])| match body.radii {
            Radii::Shared(radius) => [x, y, z, radius],
            Radii::Each(radii) => [x, y, z, radii[index]],
        }));
        self.numbering.push(id, topology);
        self.states
            .push(BodyState { rest_shape: shape.map(Arc::new), ..BodyState::new(body.filter, rings.into()) });
        (self.next_id, self.is_arranged, self.altered) = (BodyId(id.0 + 1), false, Stamp::now());
        Ok(id)
    }

    /// Takes a body out. The others keep their ids, but later ones get lower scene-wide feature numbers.
    ///
    /// # Errors
    /// If the body is unknown.
    pub fn remove(&mut self, body: BodyId) -> Result<()> {
        let place = self.numbering.place(body)?;
        let numbers = self.numbering.bodies()[place].numbers(FeatureKind::Vertex);
        let solids = memory::unshare(&mut self.solids)?;
        for vertices in [memory::unshare(&mut self.vertices)?, memory::unshare(&mut self.ends)?] {
            vertices.drain(numbers.start.min(vertices.len())..numbers.end.min(vertices.len()));
        }
        solids.drain(self.numbering.bodies()[place].numbers(FeatureKind::Box));
        self.solids_moved = Stamp::now();
        self.numbering.remove(place);
        self.states.remove(place);
        self.touch_from(place);
        self.is_arranged = false;
        Ok(())
    }

    /// How many vertices all the bodies have together.
    pub fn vertex_count(&self) -> usize {
        self.vertices.len()
    }

    /// How many triangles all the bodies have together.
    pub fn triangle_count(&self) -> usize {
        self.numbering.counts()[FeatureKind::Face as usize]
    }

    /// A body's edges, in the order in which contacts number them: a mesh's by (lower vertex, higher
    /// vertex), and strands' as they were given.
    ///
    /// # Errors
    /// If the body is unknown.
    pub fn edges(&self, body: BodyId) -> Result<&[[u32; 2]]> {
        Ok(&self.numbered(body)?.topology.edges)
    }

    /// The scene-wide number, as in a [`ContactKey`](crate::ContactKey), at which a body's features of a kind start.
    ///
    /// # Errors
    /// If the body is unknown.
    pub fn first_feature(&self, body: BodyId, kind: FeatureKind) -> Result<u32> {
        Ok(self.numbered(body)?.numbers(kind).start as u32)
    }

    fn numbered(&self, body: BodyId) -> Result<&Numbered> {
        Ok(&self.numbering.bodies()[self.numbering.place(body)?])
    }

    /// Marks the bodies from this place on as moved.
    fn touch_from(&mut self, place: usize) {
        let now = Stamp::now();
        self.states[place..].iter_mut().for_each(|state| state.moved = now);
        self.altered = now;
    }
}

impl fmt::Debug for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scene")
            .field("bodies", &self.states.len())
            .field("vertices", &self.vertex_count())
            .finish_non_exhaustive()
    }
}
