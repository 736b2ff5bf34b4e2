//! A body whose vertices follow from a rest shape, modal coordinates and a pose.

use std::sync::Arc;

use super::pose::Pose;
use super::rest_shape::RestShape;
use crate::types::MAX_COORDINATE;

/// All that places a rest shape.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Configuration {
    /// One for each mode.
    pub coordinates: Arc<[f64]>,
    pub pose: Pose,
}

#[derive(Clone, Debug)]
pub(crate) struct Posed {
    pub shape: Arc<RestShape>,
    pub from: Configuration,
    /// Where it ends, if it moves.
    pub to: Option<Configuration>,
    /// Whether the store's arrays are yet to be given its positions.
    pub is_deferred: bool,
}

impl Posed {
    /// At rest, and in its own frame.
    pub fn new(shape: RestShape) -> Self {
        let from = Configuration { coordinates: vec![0.0; shape.mode_count()].into(), pose: Pose::default() };
        Self { shape: Arc::new(shape), from, to: None, is_deferred: false }
    }

    /// The start and any end.
    pub fn configurations(&self) -> impl Iterator<Item = &Configuration> {
        [&self.from].into_iter().chain(&self.to)
    }

    #[inline]
    pub fn position(&self, vertex: usize, Configuration { coordinates, pose }: &Configuration) -> [f32; 3] {
        pose.apply(self.shape.point(vertex, coordinates)).as_vec3().into()
    }

    /// No vertex lies further from the scene's origin.
    pub fn magnitude(&self) -> f64 {
        let bound = |at: &Configuration| self.shape.max_radius(&at.coordinates) + at.pose.position.length();
        self.configurations().map(bound).fold(0.0, f64::max)
    }

    /// Whether the vertices are valid without a look at each.
    pub fn is_surely_in_range(&self) -> bool {
        self.magnitude() <= f64::from(MAX_COORDINATE) / 2.0
    }

    /// Whether a lazy tree can stand in for its vertices.
    pub fn can_be_lazy(&self) -> bool {
        self.shape.is_large() && self.is_surely_in_range()
    }
}
