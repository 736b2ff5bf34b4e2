//! Tests the candidates that a job lists, a page at a time. Every page fits, since no more pairs pass than are tested.

use super::{Driver, Report};
use crate::types::{ContactKey, ContactKind, Result};

impl Driver<'_> {
    /// They are in order, and so the pages are.
    pub(super) async fn test_listed(&mut self, candidates: &[ContactKey]) -> Result<()> {
        let job = self.job;
        // The count of each kind goes up in the same buffer.
        let page_size = self.limit.pairs.min(self.limit.queue) as usize - ContactKind::ALL.len();
        for page in candidates.chunks(page_size) {
            self.found.stats.bytes_uploaded += size_of_val(page) as u64;
            let (encoder, ()) = self.record(|recorder, pipeline, _, bvhs| {
                pipeline.record_input(recorder, job);
                pipeline.record_listed(recorder, job, bvhs, page);
                Ok(())
            })?;
            let rows = self.expected_rows(page.len() as u32);
            let Report { status, .. } = self.submit(encoder, job, rows).await?;
            self.read_page(&status, None).await?;
        }
        Ok(())
    }
}
