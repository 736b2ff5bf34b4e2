//! The solid meshes, laid out a second time with each in a world of its own. A traversal can then keep to one of them.

use std::ops::Range;
use std::sync::Arc;

use glam::Vec4;
use rayon::prelude::*;

use super::boundary::boundary_of;
use super::filter::Filter;
use super::images::Reach;
use super::sets::{LayoutChange, SetLayout, set_number};
use super::store::{BodyState, BodyStore};
use super::tables::OptionalTables;
use super::{COPY_BLOCK, Numbering};
use crate::geometry::aabb::Aabb;
use crate::job::winding::SolidMesh;
use crate::job::{Input, NO_FEATURE, PrimitiveClass, PrimitiveSet, SceneLayout};
use crate::types::{BodyKind, FeatureKind, Result, Revision, memory};

/// A solid mesh among the scene's bodies.
#[derive(Clone, Debug)]
pub(crate) struct SolidBody {
    pub place: usize,
    pub filter: Filter,
    /// The bits that any of its vertices has in its layer, and in its mask.
    pub layers: [u32; 2],
    pub faces: Range<u32>,
    /// Of its vertices, without the radius.
    pub bounds: Aabb,
    moved: Revision,
}

#[derive(Default)]
pub(super) struct SolidLayout {
    /// Of the scene's own layout, which this follows.
    source: (Revision, SceneLayout),
    layout: SetLayout,
    bodies: Arc<Vec<SolidBody>>,
    meshes: Arc<Vec<SolidMesh>>,
    /// When any body had last moved, as of the bounds.
    bounded: Revision,
}

/// What a query knows of the solid meshes. They are numbered in the order of the bodies.
pub(crate) struct SolidSnapshot {
    pub bodies: Arc<Vec<SolidBody>>,
    pub meshes: Arc<Vec<SolidMesh>>,
    /// For the second layout, whose features have the same numbers.
    pub input: Input,
    pub sets: Vec<PrimitiveSet>,
    /// For the scene's own.
    pub scene: Input,
    pub numbering: Numbering,
}

impl BodyStore {
    pub fn has_solids(&self) -> bool {
        (0..self.states.len()).any(|place| self.is_solid(place))
    }

    pub fn is_solid(&self, place: usize) -> bool {
        let topology = &self.numbering.bodies()[place].topology;
        self.states[place].filter.solid && topology.kind == BodyKind::Mesh && !topology.faces.is_empty()
    }

    /// `None` if there are none. The scene must not be periodic.
    pub fn solids(&mut self) -> Result<Option<SolidSnapshot>> {
        if !self.lay_out()?.has_solids {
            self.solids = SolidLayout::default();
            return Ok(None);
        }
        let source = (self.layout.tables.made, self.layout.revisions);
        if self.solids.source != source {
            self.solids = self.lay_out_solids(source)?;
        }
        if std::mem::replace(&mut self.solids.bounded, self.moved) != self.moved {
            for body in Arc::make_mut(&mut self.solids.bodies) {
                if std::mem::replace(&mut body.moved, self.states[body.place].moved) != body.moved {
                    body.bounds = bounds(
                        &self.vertices[self.numbering.bodies()[body.place].numbers(FeatureKind::Vertex)],
                    );
                }
            }
        }
        let scene = self.input(Reach { margin: 0.0, is_swept: false, wants_shifts: false })?;
        let SolidLayout { layout, bodies, meshes, .. } = &self.solids;
        let mut sets = layout.sets(layout.last_moves(&self.states));
        sets.iter_mut().filter(|set| set.class != PrimitiveClass::Faces).for_each(|set| set.count = 0);
        let input = Input { tables: Arc::clone(&layout.tables), layout: layout.revisions, ..scene.clone() };
        let (bodies, meshes, numbering) = (Arc::clone(bodies), Arc::clone(meshes), self.numbering.clone());
        Ok((!bodies.is_empty()).then_some(SolidSnapshot { bodies, meshes, input, sets, scene, numbering }))
    }

    fn lay_out_solids(&self, source: (Revision, SceneLayout)) -> Result<SolidLayout> {
        let (mut bodies, mut meshes, mut states) = (Vec::new(), Vec::new(), Vec::new());
        for (place, (body, state)) in self.numbering.bodies().iter().zip(&self.states).enumerate() {
            let enabled = || {
                body.topology
                    .faces
                    .iter()
                    .copied()
                    .filter(|face| !face.iter().any(|&vertex| state.disabled.has(vertex as usize)))
            };
            let is_solid = self.is_solid(place) && enabled().next().is_some();
            let filter =
                Filter::new().fixed(state.filter.fixed).world(if is_solid { bodies.len() as u32 } else { 0 });
            states.push(BodyState {
                disabled: state.disabled.clone(),
                is_left_out: !is_solid,
                ..BodyState::new(filter, Arc::default())
            });
            if !is_solid {
                continue;
            }
            let boundary = if state.disabled.is_empty() {
                body.topology.boundary()?
            } else {
                Arc::new(boundary_of(enabled())?)
            };
            let ([vertices, faces], set) = (
                [FeatureKind::Vertex, FeatureKind::Face].map(|kind| body.numbers(kind)),
                set_number(PrimitiveClass::Faces, filter.fixed),
            );
            meshes.push(SolidMesh { boundary, first_vertex: vertices.start as u32, set });
            bodies.push(SolidBody {
                place,
                filter: state.filter,
                layers: state.layer_unions(vertices.len()),
                faces: faces.start as u32..faces.end as u32,
                bounds: bounds(&self.vertices[vertices]),
                moved: state.moved,
            });
        }
        let layout = SetLayout::new(
            &self.numbering,
            &states,
            OptionalTables::default(),
            &self.solids.layout,
            LayoutChange::Bodies,
        )?;
        Ok(SolidLayout {
            source,
            layout,
            bodies: Arc::new(bodies),
            meshes: Arc::new(meshes),
            bounded: self.moved,
        })
    }

    pub(super) fn forget_solid_bvhs(&mut self) {
        self.solids.layout.forget_bvhs();
    }

    /// For each vertex, the lowest of its connected component. A particle is one by itself, and any other vertex
    /// that has no edge gets [`NO_FEATURE`].
    pub fn components(&self) -> Result<Vec<u32>> {
        let mut lowest = Vec::new();
        for (body, state) in self.numbering.bodies().iter().zip(&self.states) {
            let (numbers, are_particles) =
                (body.numbers(FeatureKind::Vertex), body.topology.kind == BodyKind::Particles);
            memory::extend(
                &mut lowest,
                numbers.clone().map(|vertex| if are_particles { vertex as u32 } else { NO_FEATURE }),
            )?;
            let graph = state.enabled_part(&body.topology)?.map_or(&*body.topology, |part| &part.graph);
            for members in graph.components()?.iter() {
                let first = numbers.start as u32 + members.clone().next().expect("a component has a vertex");
                members.for_each(|vertex| lowest[numbers.start + vertex as usize] = first);
            }
        }
        Ok(lowest)
    }
}

fn bounds(vertices: &[[f32; 4]]) -> Aabb {
    let join = |a: [Vec4; 2], b: [Vec4; 2]| [a[0].min(b[0]), a[1].max(b[1])];
    let empty = [Vec4::MAX, Vec4::MIN];
    let blocks = vertices
        .par_chunks(COPY_BLOCK)
        .map(|block| block.iter().map(|&vertex| [vertex.into(); 2]).fold(empty, join));
    blocks.reduce(|| empty, join).map(|corner| corner.truncate().into())
}
