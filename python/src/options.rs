//! Dictionaries of options as the library's builders. Python has checked the names of the choices.

use pyo3::prelude::*;
use tangency::{ContactQuery, CrossingQuery, Detection, Filter, SpeculativeQuery, SweepQuery};

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct FilterOptions {
    layer: u32,
    mask: u32,
    self_collision: bool,
    fixed: bool,
    solid: bool,
    rings: u32,
    world: u32,
    detection: String,
}

impl FilterOptions {
    pub fn filter(&self) -> Filter {
        let detection = match &*self.detection {
            "discrete" => Detection::Discrete,
            "swept_against_fixed" => Detection::SweptAgainstFixed,
            "speculative" => Detection::Speculative,
            _ => Detection::Swept,
        };
        let filter = Filter::new().layer(self.layer).mask(self.mask).self_collision(self.self_collision);
        filter.fixed(self.fixed).solid(self.solid).rings(self.rings).world(self.world).detection(detection)
    }
}

/// Those of every query for pairs. One that is `None` has the library's default.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct QueryOptions {
    margin: Option<f32>,
    geometry: Option<bool>,
    ordered: Option<bool>,
    shifts: Option<bool>,
    max_contacts: Option<u64>,
    merged: Option<bool>,
    surface: Option<bool>,
    crease_angle: Option<f32>,
    bounds_only: Option<bool>,
    region: Option<[[f32; 3]; 2]>,
    adjacent: Option<bool>,
    max_crossings: Option<u64>,
    resting_fraction: Option<f32>,
    max_steps: Option<u32>,
    max_turn: Option<f32>,
    drop_ghosts: Option<bool>,
}

/// Calls the builder's method of each option's name, if that is given.
macro_rules! built {
    ($options:expr, $query:ty: $($name:ident),*) => {{
        let query = <$query>::new();
        $(let query = $options.$name.into_iter().fold(query, <$query>::$name);)*
        query
    }};
}

impl QueryOptions {
    pub fn contacts(&self) -> ContactQuery {
        let query = built!(self, ContactQuery: margin, geometry, ordered, shifts, max_contacts, merged, surface, crease_angle, bounds_only);
        self.region.into_iter().fold(query, |query, [lower, upper]| query.region(lower, upper))
    }

    pub fn crossings(&self) -> CrossingQuery {
        built!(self, CrossingQuery: geometry, ordered, adjacent, max_crossings)
    }

    pub fn sweep(&self) -> SweepQuery {
        built!(self, SweepQuery: margin, geometry, ordered, shifts, max_contacts, resting_fraction, max_steps, max_turn)
    }

    pub fn speculative(&self) -> SpeculativeQuery {
        built!(self, SpeculativeQuery: margin, geometry, ordered, shifts, max_contacts, max_turn, drop_ghosts)
    }
}
