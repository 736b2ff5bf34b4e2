//! Vertices that are switched off. They keep their numbers, and no BVH holds them or their edges and faces.

use std::sync::{Arc, OnceLock};

use super::boxes::CORNERS;
use super::enabled_part::EnabledPart;
use super::rings::Rings;
use super::sets::LayoutChange;
use super::store::{BodyState, BodyStore};
use super::topology::Topology;
use crate::types::{BodyId, BodyKind, Element, Error, Result, Revision, memory};

/// Those of one body.
#[derive(Clone, Debug, Default)]
pub(crate) struct Disabled {
    /// It stops short of vertices that were appended after the last change.
    flags: Option<Arc<Vec<bool>>>,
    count: usize,
    /// Of a mesh or strands, once it has been asked for.
    part: OnceLock<Arc<EnabledPart>>,
}

impl Disabled {
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// For when the body's topology or rings change.
    pub(super) fn forget_part(&mut self) {
        self.part.take();
    }

    /// One for each vertex, less the disabled ones'.
    pub(super) fn without<T: Copy>(&self, values: &[T]) -> Result<Vec<T>> {
        let mut kept = Vec::new();
        memory::reserve(&mut kept, values.len() - self.count)?;
        kept.extend((0..values.len()).filter(|&vertex| !self.has(vertex)).map(|vertex| values[vertex]));
        Ok(kept)
    }

    pub fn has(&self, vertex: usize) -> bool {
        self.flags.as_ref().is_some_and(|flags| flags.get(vertex) == Some(&true))
    }
}

impl BodyState {
    /// `None` unless the body is a mesh or strands with a disabled vertex.
    pub(super) fn enabled_part(&self, topology: &Topology) -> Result<Option<&EnabledPart>> {
        let disabled = &self.disabled;
        if disabled.is_empty() || !matches!(topology.kind, BodyKind::Strands | BodyKind::Mesh) {
            return Ok(None);
        }
        if disabled.part.get().is_none() {
            let part = EnabledPart::new(topology, disabled, self.filter.rings)?;
            disabled.part.get_or_init(|| Arc::new(part));
        }
        Ok(disabled.part.get().map(Arc::as_ref))
    }

    /// With no path through a disabled vertex.
    pub(super) fn enabled_rings(&self, topology: &Topology) -> Result<&Rings> {
        Ok(self.enabled_part(topology)?.map_or(&self.rings, |part| &part.rings))
    }

    /// The numbers of the edges that act as strands.
    pub(super) fn enabled_segments<'a>(&'a self, topology: &'a Topology) -> Result<&'a [u32]> {
        Ok(self.enabled_part(topology)?.map_or(&topology.segments, |part| &part.segments))
    }
}

impl BodyStore {
    /// The elements of a body of boxes are its boxes, and those of any other its vertices.
    pub fn set_enabled(&mut self, body: BodyId, elements: &[u32], is_enabled: bool) -> Result<()> {
        let place = self.place_of(body)?;
        let topology = &self.numbering.bodies()[place].topology;
        let (vertices, each) =
            (topology.vertex_count, if topology.kind == BodyKind::Boxes { CORNERS } else { 1 });
        if let Some(index) =
            elements.iter().map(|&index| index as usize).find(|&index| index >= vertices / each)
        {
            let element = match topology.kind {
                BodyKind::Particles => Element::Particle { body, index },
                BodyKind::Strands | BodyKind::Mesh => Element::Vertex { body, index },
                BodyKind::Boxes => Element::Box { body, index },
            };
            return Err(Error::UnknownElement { element, count: vertices / each });
        }
        // Disabling can add pairs: it cuts the paths that rings follow, and frees segments along triangles' sides.
        let BodyState { disabled, filter, .. } = &mut self.states[place];
        let has_seams = topology.given_segments().len() > topology.segments.len();
        let adds_pairs = is_enabled || has_seams || filter.rings > 0 && !topology.edges.is_empty();
        if elements.iter().all(|&index| disabled.has(each * index as usize) != is_enabled) {
            return Ok(());
        }
        let flags = memory::unshare(disabled.flags.get_or_insert_default())?;
        memory::extend(flags, std::iter::repeat_n(false, vertices - flags.len()))?;
        for &index in elements {
            for flag in &mut flags[each * index as usize..][..each] {
                disabled.count = disabled.count + usize::from(!is_enabled) - usize::from(*flag);
                *flag = !is_enabled;
            }
        }
        disabled.forget_part();
        self.altered = Revision::next();
        self.outdate_layout(if adds_pairs { LayoutChange::Features } else { LayoutChange::Disabled });
        Ok(())
    }

    /// Only in the substeps of rotational CCD: whether no BVH holds any of a body.
    pub fn set_left_out(&mut self, place: usize, is_left_out: bool) {
        if std::mem::replace(&mut self.states[place].is_left_out, is_left_out) != is_left_out {
            self.outdate_layout(LayoutChange::Bodies);
        }
    }
}
