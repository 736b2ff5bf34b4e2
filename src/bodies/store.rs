//! The store of a scene's bodies, and adding them.

use std::sync::Arc;

use rayon::prelude::*;

use super::body::{Body, Radii};
use super::cells::{self, Cells};
use super::disabled::Disabled;
use super::exclusions::ExcludedPairs;
use super::filter::Filter;
use super::images::ImageCache;
use super::motion::Ends;
use super::numbering::{NumberedBody, Numbering};
use super::pose::{Pose, RigidMotion};
use super::posed::Posed;
use super::removal::Removals;
use super::rest_shape::RestShape;
use super::rings::Rings;
use super::sets::{LayoutChange, SetLayout};
use super::snapshot::Movements;
use super::solids::SolidLayout;
use super::topology::Topology;
use super::updates::largest;
use super::{COPY_BLOCK, boxes, validate};
use crate::geometry::distance::sphere::Sphere;
use crate::geometry::obb::{OBB_ROWS, Obb};
use crate::job::{Limits, Shape};
use crate::types::{BodyId, BodyKind, Result, Revision, memory};

/// Validated bodies, in the arrays that jobs take. A call that fails changes nothing.
pub(crate) struct BodyStore {
    pub limits: Limits,
    /// Shared with queries in flight, and copied if it is changed under one.
    pub(super) vertices: Arc<Vec<Sphere>>,
    /// Where the vertices go in a sweep. It may stop short of bodies that no sweep has seen.
    pub(super) ends: Arc<Vec<Sphere>>,
    pub(super) obbs: Arc<Vec<Obb>>,
    pub(super) obbs_moved: Revision,
    /// When any body last [moved](BodyState::moved).
    pub(super) moved: Revision,
    pub(super) movements: Movements,
    /// Whether any body may be [deferred](Posed::is_deferred).
    pub(super) has_deferred: bool,
    /// When anything that contacts depend on last took another value.
    pub(super) altered: Revision,
    /// When bodies, their features or their filters last changed.
    pub(super) edited: Revision,
    pub(super) numbering: Numbering,
    /// In the order of the numbering's bodies.
    pub(super) states: Vec<BodyState>,
    pub(super) excluded: ExcludedPairs,
    pub(super) removals: Removals,
    next_id: BodyId,
    pub(super) layout: SetLayout,
    /// The greatest since the layout was made. The next query makes a new one.
    pub(super) layout_change: Option<LayoutChange>,
    /// Whether the tables hold each feature's neighbours, which only sampling needs.
    pub(super) lists_neighbours: bool,
    /// Whether they hold the edges and faces at each vertex, which only surface contacts need.
    pub(super) lists_incidence: bool,
    pub(super) solids: SolidLayout,
    pub(super) cells: Cells,
    pub(super) image_cache: ImageCache,
}

/// What can change about a body, its vertices aside.
pub(crate) struct BodyState {
    pub filter: Filter,
    pub(super) rings: Arc<Rings>,
    /// The layers and the masks of single vertices, which take the place of the filter's.
    pub(super) vertex_layers: [Option<Arc<Vec<u32>>>; 2],
    /// The last that the whole body was given, for the vertices that a mesh or strands gain.
    pub(super) radius: f32,
    /// No vertex has a larger one.
    pub max_radius: f32,
    pub disabled: Disabled,
    pub(super) is_left_out: bool,
    /// When its vertices last changed, or moved within the store's array.
    pub moved: Revision,
    /// When its radii, its topology or what it may touch last changed.
    pub revised: Revision,
    pub(super) ends: Ends,
    /// The code that its ends hold.
    pub(super) code: Option<f32>,
    /// Only in the substeps of rotational CCD: its share of what its resting pairs are kept apart by.
    pub(super) clearance: Option<f32>,
    /// Kept from its first pose on, until it is given other positions.
    pub posed: Option<Posed>,
    /// Whether it has ever lost a rest shape in that way.
    pub(super) was_reshaped: bool,
    /// Its motion, if that has a rotation.
    pub rigid_motion: Option<RigidMotion>,
    pub(super) is_removed: bool,
}

impl BodyState {
    pub(super) fn new(filter: Filter, rings: Arc<Rings>) -> Self {
        Self {
            filter,
            rings,
            vertex_layers: Default::default(),
            radius: 0.0,
            max_radius: 0.0,
            disabled: Disabled::default(),
            is_left_out: false,
            moved: Revision::next(),
            revised: Revision::default(),
            ends: Ends::at_rest(),
            code: None,
            clearance: None,
            posed: None,
            was_reshaped: false,
            rigid_motion: None,
            is_removed: false,
        }
    }
}

impl BodyStore {
    pub fn new(limits: Limits) -> Self {
        Self {
            limits,
            vertices: Arc::default(),
            ends: Arc::default(),
            obbs: Arc::default(),
            obbs_moved: Revision::default(),
            moved: Revision::default(),
            movements: Movements::default(),
            has_deferred: false,
            altered: Revision::next(),
            edited: Revision::next(),
            numbering: Numbering::default(),
            states: Vec::new(),
            excluded: ExcludedPairs::default(),
            removals: Removals::default(),
            next_id: BodyId(0),
            layout: SetLayout::default(),
            layout_change: Some(LayoutChange::Bodies),
            lists_neighbours: false,
            lists_incidence: false,
            solids: SolidLayout::default(),
            cells: Cells::default(),
            image_cache: ImageCache::default(),
        }
    }

    /// The same vertices and topology at rest, with other filters that keep the exclusions. Boxes are only meshes in it.
    pub fn refiltered(&self, filter: impl Fn(&BodyState) -> Filter) -> Self {
        let state = |state: &BodyState| BodyState {
            disabled: state.disabled.clone(),
            vertex_layers: state.vertex_layers.clone(),
            ..BodyState::new(filter(state), Arc::clone(&state.rings))
        };
        Self {
            vertices: Arc::clone(&self.vertices),
            numbering: self.numbering.clone(),
            states: self.states.iter().map(state).collect(),
            excluded: self.excluded.clone(),
            ..Self::new(self.limits)
        }
    }

    pub fn add(&mut self, body: Body<'_>) -> Result<BodyId> {
        // Bodies that come and go without a query must not pile up.
        if self.vertices.len() + self.states.len() > 2 * (self.counts()[0] + self.places().len()) {
            self.compact();
        }
        let id = self.next_id;
        if body.kind != BodyKind::Boxes {
            return self.add_with(&body, None);
        }
        validate::oriented_boxes(id, body.boxes)?;
        let (shape, mut triangles) = (RestShape::of_boxes(body.boxes)?, Vec::new());
        memory::extend(&mut triangles, boxes::triangles(body.boxes.len()))?;
        let vertices = &shape.positions(&[], &Pose::default())?;
        self.add_with(&Body { vertices, triangles: &triangles, ..body }, Some(shape))
    }

    fn add_with(&mut self, body: &Body<'_>, shape: Option<RestShape>) -> Result<BodyId> {
        let id = self.next_id;
        if self.is_periodic() {
            cells::check_body(body.kind, body.filter)?;
        }
        let [vertices, edges, faces, obbs] = self.counts();
        let what = if body.kind == BodyKind::Particles { "particles" } else { "vertices" };
        let obbs = obbs + body.boxes.len();
        self.limits.check(Shape::Sphere, what, vertices + body.vertices.len() + OBB_ROWS * obbs)?;
        validate::body(id, body)?;
        let topology = Topology::new(body)?;
        let simplices = obbs + edges + faces + topology.edges.len() + topology.faces.len();
        self.limits.check(Shape::Aabb, "edges and triangles", simplices)?;
        let rings = Rings::new(&topology, body.filter.rings, self.limits.table_words)?;

        let vertices = memory::unshare(&mut self.vertices)?;
        memory::reserve(vertices, body.vertices.len())?;
        if let Some(shape) = &shape {
            memory::extend(memory::unshare(&mut self.obbs)?, shape.obbs(&Pose::default())?.into_iter())?;
            self.obbs_moved = Revision::next();
        }
        let positions = body.vertices.par_iter().with_min_len(COPY_BLOCK).enumerate();
        vertices.par_extend(positions.map(|(index, &[x, y, z])| match body.radii {
            Radii::Shared(radius) => [x, y, z, radius],
            Radii::Each(radii) => [x, y, z, radii[index]],
        }));
        let topology = Arc::new(topology);
        for numbering in self.removals.renumbered.get_mut().into_iter().chain([&mut self.numbering]) {
            numbering.push(id, Arc::clone(&topology));
        }
        let (radius, max_radius) = match body.radii {
            Radii::Shared(radius) => (radius, radius),
            Radii::Each(radii) => (0.0, largest(radii)),
        };
        let posed = shape.map(Posed::new);
        self.states.push(BodyState {
            posed,
            radius,
            max_radius,
            ..BodyState::new(body.filter, rings.into())
        });
        (self.next_id, self.altered) = (BodyId(id.0 + 1), Revision::next());
        self.outdate_layout(LayoutChange::Bodies);
        Ok(id)
    }

    /// A [deferred](Posed::is_deferred) body has only its radii here.
    pub fn vertices(&self) -> &[Sphere] {
        &self.vertices
    }

    pub fn shared_vertices(&self) -> Arc<Vec<Sphere>> {
        Arc::clone(&self.vertices)
    }

    pub fn obbs(&self) -> &Arc<Vec<Obb>> {
        &self.obbs
    }

    pub fn numbering(&self) -> &Numbering {
        &self.numbering
    }

    pub fn states(&self) -> &[BodyState] {
        &self.states
    }

    pub fn altered(&self) -> Revision {
        self.altered
    }

    pub fn edited(&self) -> Revision {
        self.edited
    }

    pub fn moved(&self) -> Revision {
        self.moved
    }

    /// Whether a body of this kind has any vertices.
    pub fn has(&self, kind: BodyKind) -> bool {
        self.numbering
            .bodies()
            .iter()
            .any(|body| body.topology.kind == kind && body.topology.vertex_count > 0)
    }

    pub fn was_removed(&self, body: BodyId) -> bool {
        body.index() < self.next_id.index() && self.place_of(body).is_err()
    }

    pub fn numbered(&self, body: BodyId) -> Result<&NumberedBody> {
        Ok(&self.numbering.bodies()[self.place_of(body)?])
    }
}
