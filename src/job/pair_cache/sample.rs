//! A few of a scene's moving primitives, which stand for all when its motion is estimated.

use glam::{DMat3, DVec3};

use crate::geometry::distance::sphere::Sphere;
use crate::geometry::periodic::Cell;
use crate::geometry::real::widen;
use crate::geometry::shared_motion::{Freedom, SharedMotion, quantile};
use crate::job::sets::FIXED_SETS;
use crate::job::{Input, Job, Tables};
use crate::types::{FeatureKind, Random};

const MIN_SAMPLES: usize = 32;
const MAX_SAMPLES: usize = 256;
const PRIMITIVES_PER_SAMPLE: usize = 64;
/// Motion is shared only if so many primitives move for each fixed one, since the fixed ones then count as fast.
const MOVING_PER_FIXED: usize = 16;

/// The periodic cell of each world, at one step.
#[derive(Default)]
pub(crate) struct Cells(Vec<Cell>);

impl Cells {
    pub fn of(input: &Input) -> Self {
        Self(Self::each(input).copied().collect())
    }

    fn each(input: &Input) -> impl Iterator<Item = &Cell> {
        input.periodic.iter().flat_map(|periodic| &periodic.stencils).map(|stencil| &stencil.cell)
    }

    /// The deformation that takes these cells to the input's, if one does for all.
    pub fn strain_to(&self, input: &Input) -> Option<SharedMotion> {
        let gradient = match &self.0[..] {
            cells if Self::each(input).eq(cells) => DMat3::ZERO,
            [only] => only.gradient_to(Self::each(input).next()?)?,
            _ => return None,
        };
        Some(SharedMotion::strain(gradient))
    }
}

#[derive(Default)]
pub(crate) struct MotionSample {
    features: Vec<(FeatureKind, u32)>,
    /// One of each feature's.
    vertices: Vec<u32>,
    /// How many primitives the cached sets have.
    pub moving: usize,
    pub fixed: usize,
    is_periodic: bool,
}

impl MotionSample {
    /// The job [may reuse pairs](Job::may_reuse_pairs), so it has a moving set.
    pub fn new(job: &Job) -> Self {
        let (fixed_sets, moving_sets): (Vec<_>, Vec<_>) =
            job.cached_sets().partition(|&set| set < FIXED_SETS);
        let count = |sets: &[usize]| sets.iter().map(|&set| job.sets[set].count as usize).sum::<usize>();
        let (moving, tables, mut random) = (count(&moving_sets), &job.input.tables, Random::new(0, 0));
        let wanted = (moving / PRIMITIVES_PER_SAMPLE).clamp(MIN_SAMPLES, MAX_SAMPLES);
        let mut features = Vec::new();
        for set in moving_sets.into_iter().map(|set| &job.sets[set]) {
            let draw =
                |_| (set.class.feature(), tables.id(set, (random.bits() % u64::from(set.count)) as u32));
            features.extend((0..(wanted * set.count as usize).div_ceil(moving)).map(draw));
        }
        let vertices = features.iter().map(|&(kind, id)| tables.vertices(kind, id)[0]).collect();
        Self {
            features,
            vertices,
            moving,
            fixed: count(&fixed_sets),
            is_periodic: job.input.periodic.is_some(),
        }
    }

    /// `points` has one for each vertex.
    pub fn positions(&self, points: &[Sphere]) -> Vec<DVec3> {
        self.vertices
            .iter()
            .map(|&vertex| points[vertex as usize])
            .map(|[x, y, z, _]| widen([x, y, z]))
            .collect()
    }

    /// The vertices of `count` of the features, taken evenly from all.
    pub fn corners(&self, tables: &Tables, count: usize) -> impl Iterator<Item = [u32; 3]> {
        let features = (0..count).map(move |index| self.features[index * self.features.len() / count]);
        features.map(|(kind, id)| tables.vertices(kind, id))
    }

    /// The median width of a primitive.
    pub fn typical_size(&self, input: &Input) -> f64 {
        let size = |&(kind, id): &(FeatureKind, u32)| {
            let ([lo, hi], radius) = input.bounds(kind, id, DVec3::ZERO);
            (hi - lo).max_element() + 2.0 * radius
        };
        quantile(self.features.iter().map(size), 0.5)
    }

    /// As [`SharedMotion::fit`], between two lists of [positions](Self::positions).
    pub fn fit(
        &self,
        start: SharedMotion,
        [from, to]: [&[DVec3]; 2],
        may_rotate: bool,
    ) -> (SharedMotion, f64) {
        let paths: Vec<_> = from.iter().zip(to).map(|(&from, &to)| [from, to]).collect();
        start.fit(&paths, self.freedom(may_rotate))
    }

    pub fn freedom(&self, may_rotate: bool) -> Freedom {
        match may_rotate && !self.is_periodic {
            _ if self.fixed * MOVING_PER_FIXED > self.moving => Freedom::None,
            true => Freedom::Rigid,
            false => Freedom::Translation,
        }
    }
}
