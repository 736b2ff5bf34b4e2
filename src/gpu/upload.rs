//! Keeps a copy of a job's input on the device, sending only what has changed.

use std::ops::Range;

use super::Device;
use super::buffer::{Growing, STORAGE};
use super::capacity::max_table_words;
use crate::job::{Input, Stamp};
use crate::{Error, Result, Stats};

#[derive(Default)]
pub(super) struct Uploaded {
    /// Vertices, or the caller's boxes.
    pub input: Growing,
    pub tables: Growing,
    input_as_of: Stamp,
    tables_as_of: Stamp,
}

impl Uploaded {
    /// Jobs must come in the order in which they were made.
    pub fn update(&mut self, device: &Device, input: &Input, stats: &mut Stats) -> Result<()> {
        let (bytes, words) = (input.bytes(), &input.tables.words);
        let (needed, limit) = (words.len() as u64, max_table_words(&device.limits));
        if needed > limit {
            return Err(Error::TooLarge { what: "words of topology", needed, limit });
        }
        device.guarded(|| {
            if self.input.fit(device, stats, bytes.len() as u64, STORAGE) {
                self.input_as_of = Stamp::default();
            }
            for run in self.changed_runs(input) {
                device.queue.write_buffer(self.input.get(), run.start as u64, &bytes[run]);
            }
            self.tables.fit(device, stats, size_of_val(&words[..]) as u64, STORAGE);
            if self.tables_as_of != input.tables.made {
                device.queue.write_buffer(self.tables.get(), 0, bytemuck::cast_slice(words));
            }
        })?;
        self.input_as_of = input.changes.iter().map(|&(_, changed)| changed).fold(self.input_as_of, Ord::max);
        self.tables_as_of = input.tables.made;
        Ok(())
    }

    /// Neighbouring runs are joined, so that thousands of small bodies take one write.
    fn changed_runs(&self, input: &Input) -> Vec<Range<usize>> {
        let mut runs: Vec<Range<usize>> = Vec::new();
        for (run, _) in input.changes.iter().filter(|(_, changed)| *changed > self.input_as_of) {
            match runs.last_mut() {
                Some(last) if last.end == run.start => last.end = run.end,
                _ => runs.push(run.clone()),
            }
        }
        runs
    }
}
