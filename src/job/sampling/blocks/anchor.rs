//! The positions from which a sampler's BVHs are built, and so its blocks are formed.
//!
//! Later frames only refit those BVHs. The sampler keeps the positions, so that a backend can build the same BVHs
//! again, and its results do not depend on what else the scene was asked.

use std::sync::Arc;

use rayon::prelude::*;

use crate::geometry::distance::sphere::Sphere;
use crate::geometry::obb::Obb;
use crate::job::{Bounding, Changes, Input, Job, UpdatePolicy, UpdateSettings, Work};
use crate::types::{Result, Revision, memory};

pub(crate) struct Anchor {
    pub id: AnchorId,
    /// Wrapped into any periodic cells, since each device would round that in its own way.
    vertices: Arc<Vec<Sphere>>,
    obbs: Arc<Vec<Obb>>,
}

/// Anchors with equal ids give equal BVHs and blocks.
#[derive(Clone, PartialEq)]
pub(crate) struct AnchorId {
    pub(super) features: Features,
    moved: Vec<Revision>,
    margin: f32,
}

/// What is searched, wherever it lies.
#[derive(Clone, PartialEq)]
pub(super) struct Features {
    formed: Vec<Revision>,
    traversals: Vec<[usize; 2]>,
    counts: [u32; 4],
    is_filtered: bool,
}

impl Features {
    fn of(job: &Job) -> Self {
        Self {
            formed: job.sets.iter().map(|set| set.formed).collect(),
            traversals: job
                .traversals()
                .iter()
                .map(|traversal| [traversal.queries, traversal.targets])
                .collect(),
            counts: job.input.tables.counts,
            is_filtered: job.input.tables.at.filtered == 1,
        }
    }
}

impl Anchor {
    pub fn new(job: &Job) -> Result<Self> {
        let input = &job.input;
        let vertices = if input.needs_wrapping() {
            let wrapped =
                input.vertices.par_iter().enumerate().map(|(vertex, &point)| input.wrapped(vertex, point));
            Arc::new(memory::collect(wrapped)?)
        } else {
            Arc::clone(&input.vertices)
        };
        let moved = job.sets.iter().map(|set| set.moved).collect();
        let id = AnchorId { features: Features::of(job), moved, margin: job.margin };
        Ok(Self { id, vertices, obbs: Arc::clone(&input.obbs) })
    }

    /// Whether the job has the same features.
    pub fn holds_for(&self, job: &Job) -> bool {
        self.id.features == Features::of(job)
    }

    /// Has the job refit the BVHs that are built from these positions.
    pub fn bind(&self, job: &mut Job) {
        for (set, &moved) in job.sets.iter_mut().zip(&self.id.moved) {
            (set.formed, set.bounding) = (set.formed.max(moved), Bounding::Blocks);
        }
        job.settings.updates =
            UpdateSettings { policy: UpdatePolicy::Refit, skin: 0.0, ..UpdateSettings::default() };
    }

    /// The job that builds those BVHs, unless the [bound](Self::bind) `job` can itself.
    pub fn build_job(&self, job: &Job) -> Option<Job> {
        let (vertices, obbs) = (Arc::clone(&self.vertices), Arc::clone(&self.obbs));
        let is_present = Arc::ptr_eq(&vertices, &job.input.vertices) && Arc::ptr_eq(&obbs, &job.input.obbs);
        if is_present && job.input.periodic.is_none() && job.margin == self.id.margin {
            return None;
        }
        let changes = Arc::new(Changes::new(vec![(0..size_of_val(&vertices[..]), Revision::next())]));
        let input = Input { vertices, obbs, changes, periodic: None, ..job.input.clone() };
        let mut build = Job::new(input, job.sets.clone(), Work::Discrete(job.traversals().to_vec()));
        build.sets.iter_mut().zip(&self.id.moved).for_each(|(set, &moved)| set.moved = moved);
        Some(Job { margin: self.id.margin, settings: job.settings, ..build })
    }
}
