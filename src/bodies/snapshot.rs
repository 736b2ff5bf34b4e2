//! What a job is told of the bodies.

use std::sync::Arc;

use super::images::Reach;
use super::sets::{LayoutChange, Rules, SetLayout};
use super::store::BodyStore;
use super::tables::OptionalTables;
use crate::geometry::distance::sphere::Sphere;
use crate::job::{Changes, FIXED_SETS, Input, MAX_SETS, PrimitiveClass, PrimitiveSet, Shape, Traversal};
use crate::types::{BodyKind, FeatureKind, Result, Revision};

/// What follows from when each body moved. It is kept, so that a query of an unchanged scene costs nothing for each body.
#[derive(Default)]
pub(super) struct Movements {
    /// The layout's tables, the last move, and the last copy of the vertices.
    as_of: [Revision; 3],
    sets: [Revision; MAX_SETS],
    changes: Arc<Changes>,
}

impl BodyStore {
    /// Brings the layout up to date. The other methods here describe it as this left it.
    pub fn lay_out(&mut self) -> Result<&SetLayout> {
        if let Some(change) = self.layout_change {
            let has_walls =
                self.numbering.bodies().iter().any(|body| body.topology.kind != BodyKind::Particles);
            let optional = OptionalTables {
                neighbours: self.lists_neighbours,
                incidence: self.lists_incidence,
                owners: self.is_periodic() && has_walls,
                excluded_pairs: &self.excluded.numbered(&self.numbering)?,
            };
            self.layout = SetLayout::new(&self.numbering, &self.states, optional, &self.layout, change)?;
            self.layout_change = None;
        }
        Ok(&self.layout)
    }

    pub(super) fn outdate_layout(&mut self, change: LayoutChange) {
        (self.layout_change, self.edited) = (self.layout_change.max(Some(change)), Revision::next());
    }

    /// Has a store that is yet to be laid out keep the BVHs of the sets that `earlier` had too.
    pub fn inherit_layout(&mut self, earlier: Self) {
        self.layout = earlier.layout;
    }

    pub fn layout(&self) -> &SetLayout {
        &self.layout
    }

    /// Has all later layouts list each feature's neighbours.
    pub fn list_neighbours(&mut self) {
        if !std::mem::replace(&mut self.lists_neighbours, true) {
            self.outdate_layout(LayoutChange::Bodies);
        }
    }

    /// Has all later layouts list the edges and faces at each vertex.
    pub fn list_incidence(&mut self) {
        if !std::mem::replace(&mut self.lists_incidence, true) {
            self.outdate_layout(LayoutChange::Bodies);
        }
    }

    /// Makes the backends build every BVH anew.
    pub fn forget_bvhs(&mut self) {
        self.layout.forget_bvhs();
        self.forget_solid_bvhs();
    }

    /// For a query that gives every feature an AABB. `what` names them in the error.
    pub fn check_aabbs_fit(&self, what: &'static str) -> Result<()> {
        self.limits.check(Shape::Aabb, what, self.numbering.counts().iter().sum())
    }

    pub fn sets(&mut self) -> Vec<PrimitiveSet> {
        let moved = self.movements().sets;
        let mut sets = self.layout.sets(moved);
        // Their BVHs hold wrapped positions.
        for set in sets.iter_mut().filter(|set| set.class == PrimitiveClass::Particles) {
            set.moved = set.moved.max(self.cells.changed);
        }
        sets
    }

    pub fn traversals(&self, rules: &Rules) -> Vec<Traversal> {
        self.layout.traversals(rules)
    }

    /// The sets that casts and probes look in.
    pub fn cast_targets(&self) -> Vec<usize> {
        self.layout.cast_targets()
    }

    /// Whether all that casts can meet are triangles of no thickness.
    pub fn has_only_thin_faces(&self) -> bool {
        self.cast_targets().iter().all(|&set| set % FIXED_SETS == PrimitiveClass::Faces as usize)
            && self.states.iter().all(|state| state.radius == 0.0)
    }

    /// Fails if a periodic cell needs too many images.
    pub fn input(&mut self, reach: Reach) -> Result<Input> {
        let periodic = self.images(reach)?;
        let copy =
            periodic.as_ref().map_or(Ok(None), |periodic| self.with_far_particles_wrapped(periodic))?;
        self.image_cache.note_copy(copy.is_some());
        Ok(Input {
            framed: Arc::default(),
            vertices: copy.unwrap_or_else(|| Arc::clone(&self.vertices)),
            obbs: Arc::clone(&self.obbs),
            obbs_moved: self.obbs_moved,
            tables: Arc::clone(&self.layout.tables),
            layout: self.layout.revisions,
            changes: Arc::clone(&self.movements().changes),
            periodic: periodic.map(Arc::new),
            ..Input::default()
        })
    }

    fn movements(&mut self) -> &Movements {
        let as_of = [self.layout.tables.made, self.moved, self.image_cache.copied];
        if self.movements.as_of != as_of {
            let runs = self.numbering.bodies().iter().zip(&self.states).map(|(body, state)| {
                let numbers = body.numbers(FeatureKind::Vertex);
                let bytes = numbers.start * size_of::<Sphere>()..numbers.end * size_of::<Sphere>();
                (bytes, state.moved.max(self.image_cache.copied))
            });
            let changes = Arc::new(Changes::new(runs.collect()));
            self.movements = Movements { as_of, sets: self.layout.last_moves(&self.states), changes };
        }
        &self.movements
    }
}
