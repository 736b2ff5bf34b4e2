//! What a query of a scene works with.

use super::cast::far::Ball;
use super::solids::SolidCache;
use crate::bodies::sets::Rules;
use crate::bodies::{BodyStore, Reach, validate};
use crate::job::{Job, Output, Settings, Traversal, Work};
use crate::runner::Runner;
use crate::types::{Result, Revision};

pub(crate) struct QueryContext {
    pub bodies: BodyStore,
    pub runner: Runner,
    pub settings: Settings,
    pub solids: SolidCache,
    /// Around all vertices, and when it was made.
    pub ball: Option<(Ball, Revision)>,
}

impl QueryContext {
    /// With no bodies.
    pub fn new(runner: Runner) -> Self {
        Self::of(BodyStore::new(runner.limits()), runner)
    }

    pub fn of(bodies: BodyStore, runner: Runner) -> Self {
        Self { bodies, runner, settings: Settings::default(), solids: SolidCache::default(), ball: None }
    }

    /// Without the bodies that have been removed and with the others in place, as all but a lazy query need it.
    pub fn compacted(&mut self) -> &mut Self {
        self.bodies.compact();
        self.bodies.place_deferred();
        self
    }

    /// The overlap traversals that the rules call for among the present bodies.
    pub fn traversals(&mut self, rules: &Rules, margin: f32) -> Result<Vec<Traversal>> {
        validate::margin(margin)?;
        self.bodies.lay_out()?;
        Ok(self.bodies.traversals(rules))
    }

    /// `work` must be for the bodies' present layout.
    pub fn job(&mut self, work: Work, margin: f32, output: Output) -> Result<Job> {
        if work.is_empty() {
            return Ok(Job::empty());
        }
        let reach = Reach { margin, is_swept: matches!(work, Work::Swept(..)), wants_shifts: output.shifts };
        let job = Job::new(self.bodies.input(reach)?, self.bodies.sets(), work);
        Ok(Job { margin, output, settings: self.settings, ..job })
    }

    pub fn discrete_job(&mut self, rules: &Rules, margin: f32, output: Output) -> Result<Job> {
        let traversals = self.traversals(rules, margin)?;
        self.job(Work::Discrete(traversals), margin, output)
    }
}
