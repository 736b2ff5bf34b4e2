//! The periodic cells of a scene's worlds.

use std::collections::BTreeMap;

use super::filter::Filter;
use super::periodic::PeriodicBox;
use super::sets::LayoutChange;
use super::store::BodyStore;
use crate::geometry::periodic::Cell;
use crate::types::{BodyKind, Error, Result, Revision};

#[derive(Clone, Default)]
pub(super) struct Cells {
    /// By world. That of `None` is for the worlds without their own.
    boxes: BTreeMap<Option<u32>, (PeriodicBox, Cell)>,
    pub changed: Revision,
}

impl Cells {
    fn get(&self, world: u32) -> Option<&(PeriodicBox, Cell)> {
        self.boxes.get(&Some(world)).or_else(|| self.boxes.get(&None))
    }

    pub fn of_world(&self, world: u32) -> Cell {
        self.get(world).map_or_else(Cell::default, |&(_, cell)| cell)
    }
}

/// Refuses what a periodic scene cannot hold. Its meshes, strands and boxes are walls.
pub(super) fn check_body(kind: BodyKind, filter: Filter) -> Result<()> {
    let what = "a mesh, strands or boxes in a periodic box, unless they are fixed,";
    (kind == BodyKind::Particles || filter.fixed).then_some(()).ok_or(Error::Unsupported { what })
}

impl BodyStore {
    /// Whether any world has a cell.
    pub fn is_periodic(&self) -> bool {
        !self.cells.boxes.is_empty()
    }

    pub fn periodic_box(&self, world: u32) -> Option<PeriodicBox> {
        self.cells.get(world).map(|&(periodic, _)| periodic)
    }

    /// With no `world`, for all that have no box of their own.
    pub fn set_periodic_box(&mut self, world: Option<u32>, periodic: Option<PeriodicBox>) -> Result<()> {
        let was_periodic = self.is_periodic();
        if periodic.is_some() && !was_periodic {
            let kind = |place: usize| self.numbering.bodies()[place].topology.kind;
            self.places().try_for_each(|place| check_body(kind(place), self.states[place].filter))?;
        }
        let cell = periodic.as_ref().map(PeriodicBox::cell).transpose()?;
        let earlier = match periodic.zip(cell) {
            Some(both) => self.cells.boxes.insert(world, both),
            None => self.cells.boxes.remove(&world),
        };
        if earlier.map(|(_, cell)| cell) != cell {
            self.cells.changed = Revision::next();
            self.altered = self.cells.changed;
        }
        if self.is_periodic() != was_periodic {
            self.outdate_layout(LayoutChange::Bodies);
        }
        Ok(())
    }
}
