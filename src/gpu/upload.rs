//! Keeps a copy of a job's input on the device, sending only what has changed.

use std::ops::Range;

use bytemuck::cast_slice;

use super::Device;
use super::buffer::{Growing, STORAGE};
use super::capacity::max_table_words;
use crate::job::{Input, Stamp};
use crate::{Error, Result, Stats};

#[derive(Default)]
pub(super) struct Uploaded {
    /// Vertices, solids and, for a sweep, the vertices' ends. Or the caller's boxes.
    pub input: Growing,
    pub tables: Growing,
    input_as_of: Stamp,
    ends_as_of: Stamp,
    solids_as_of: Stamp,
    /// Where the solids and the ends were put.
    starts: [usize; 2],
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
        let (ends, solids): (&[u8], &[u8]) = (cast_slice(&input.ends), cast_slice(&input.solids));
        let starts = [bytes.len(), bytes.len() + solids.len()];
        if std::mem::replace(&mut self.starts, starts) != starts {
            (self.solids_as_of, self.ends_as_of) = Default::default();
        }
        let latest = input.changes.iter().map(|&(_, changed)| changed).max().unwrap_or_default();
        device.guarded(|| {
            if self.input.fit(device, stats, (starts[1] + ends.len()) as u64, STORAGE) {
                (self.input_as_of, self.solids_as_of, self.ends_as_of) = Default::default();
            }
            let halves = [(bytes, 0, &mut self.input_as_of), (ends, starts[1], &mut self.ends_as_of)];
            for (bytes, start, as_of) in halves.into_iter().filter(|(bytes, ..)| !bytes.is_empty()) {
                for run in changed_runs(input, *as_of) {
                    device.queue.write_buffer(self.input.get(), (start + run.start) as u64, &bytes[run]);
                }
                *as_of = latest.max(*as_of);
            }
            if std::mem::replace(&mut self.solids_as_of, input.solids_moved) != input.solids_moved {
                device.queue.write_buffer(self.input.get(), starts[0] as u64, solids);
            }
            self.tables.fit(device, stats, size_of_val(&words[..]) as u64, STORAGE);
            if self.tables_as_of != input.tables.made {
                device.queue.write_buffer(self.tables.get(), 0, cast_slice(words));
            }
        })?;
        self.tables_as_of = input.tables.made;
        Ok(())
    }
}

/// Neighbouring runs are joined, so that thousands of small bodies take one write.
fn changed_runs(input: &Input, since: Stamp) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for (run, _) in input.changes.iter().filter(|(_, changed)| *changed > since) {
        match runs.last_mut() {
            Some(last) if last.end == run.start => last.end = run.end,
            _ => runs.push(run.clone()),
        }
    }
    runs
}
