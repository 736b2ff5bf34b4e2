//! Scene-wide feature numbers.

use std::ops::Range;
use std::sync::Arc;

use crate::{BodyId, Error, Result};

/// Where each body's vertices lie among the scene's. Cheap to clone, so results keep their own.
#[derive(Clone, Debug, Default)]
pub(crate) struct Numbering {
    ends: Arc<Vec<u32>>,
}

impl Numbering {
    pub fn next_body(&self) -> BodyId {
        BodyId(self.ends.len())
    }

    pub fn push_body(&mut self, end: usize) {
        Arc::make_mut(&mut self.ends).push(end as u32);
    }

    pub fn vertices(&self, body: BodyId) -> Result<Range<usize>> {
        let end = self.ends.get(body.0).ok_or(Error::UnknownBody { body })?;
        Ok(self.start(body) as usize..*end as usize)
    }

    /// The body that holds a vertex, and the vertex's place in it.
    pub fn locate(&self, vertex: u32) -> (BodyId, u32) {
        let body = BodyId(self.ends.partition_point(|&end| end <= vertex));
        (body, vertex - self.start(body))
    }

    fn start(&self, body: BodyId) -> u32 {
        body.0.checked_sub(1).map_or(0, |previous| self.ends[previous])
    }
}
