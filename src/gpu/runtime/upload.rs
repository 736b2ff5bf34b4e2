//! Keeps a copy of a job's input on the device, sending only what has changed.

use bytemuck::cast_slice;
use rayon::prelude::*;

use super::buffer::{GrowableBuffer, STORAGE};
use super::device::Device;
use super::limits::max_table_words;
use super::recorder::Recorder;
use super::staging::COPY_BLOCK;
use crate::job::Input;
use crate::types::{Error, Result, Revision, Stats};

#[derive(Default)]
pub(crate) struct Uploaded {
    /// Vertices, OBBs, a sweep's ends and any framed vertices. Or the caller's AABBs.
    pub input: GrowableBuffer,
    pub tables: GrowableBuffer,
    input_as_of: Revision,
    ends_as_of: Revision,
    obbs_as_of: Revision,
    /// Where the OBBs and the ends were put.
    starts: [usize; 2],
    tables_as_of: Revision,
    /// A periodic job's [words](crate::job::Periodic::words), and the buffer that recordings copy them from.
    cells: (Vec<u32>, GrowableBuffer),
}

impl Uploaded {
    /// Jobs must come in the order in which they were made.
    pub fn update(&mut self, device: &Device, input: &Input, stats: &mut Stats) -> Result<()> {
        let (bytes, words) = (input.bytes(), &input.tables.words);
        let cell_words = input.periodic.as_ref().map_or(0, |periodic| periodic.word_count());
        let (needed, limit) = ((words.len() + cell_words) as u64, max_table_words(&device.limits));
        if needed > limit {
            return Err(Error::TooLarge { what: "words of topology", needed, limit });
        }
        let (ends, obbs): (&[u8], &[u8]) = (cast_slice(&input.ends), cast_slice(&input.obbs));
        let starts = [bytes.len(), bytes.len() + obbs.len()];
        if std::mem::replace(&mut self.starts, starts) != starts {
            (self.obbs_as_of, self.ends_as_of) = Default::default();
        }
        device.guarded(|| {
            let (framed, framed_at): (&[u8], _) = (cast_slice(&input.framed), starts[1] + ends.len());
            if self.input.fit(device, stats, (framed_at + framed.len()) as u64, STORAGE) {
                (self.input_as_of, self.obbs_as_of, self.ends_as_of) = Default::default();
            }
            if !framed.is_empty() {
                stats.bytes_uploaded += framed.len() as u64;
                write(device, &self.input, framed_at as u64, framed);
                // In a job with no ends they lie where those did.
                self.ends_as_of = if ends.is_empty() { Revision::default() } else { self.ends_as_of };
            }
            let halves = [(bytes, 0, &mut self.input_as_of), (ends, starts[1], &mut self.ends_as_of)];
            for (bytes, start, as_of) in halves.into_iter().filter(|(bytes, ..)| !bytes.is_empty()) {
                for run in input.changes.since(*as_of) {
                    stats.bytes_uploaded += run.len() as u64;
                    write(device, &self.input, (start + run.start) as u64, &bytes[run]);
                }
                *as_of = input.changes.latest.max(*as_of);
            }
            if std::mem::replace(&mut self.obbs_as_of, input.obbs_moved) != input.obbs_moved {
                stats.bytes_uploaded += obbs.len() as u64;
                device.queue.write_buffer(self.input.get(), starts[0] as u64, obbs);
            }
            let grew = self.tables.fit(device, stats, needed * size_of::<u32>() as u64, STORAGE);
            if grew || self.tables_as_of != input.tables.made {
                stats.bytes_uploaded += size_of_val(&words[..]) as u64;
                device.queue.write_buffer(self.tables.get(), 0, cast_slice(words));
            }
        })?;
        self.tables_as_of = input.tables.made;
        Ok(())
    }

    /// As [`update`](Self::update), but an edit goes into new buffers: an unsubmitted recording needs the old numbering.
    pub fn update_shared(&mut self, device: &Device, input: &Input, stats: &mut Stats) -> Result<()> {
        if self.tables_as_of == input.tables.made {
            return self.update(device, input, stats);
        }
        let mut edited = Self::default();
        edited.update(device, input, stats).map(|()| *self = edited)
    }

    /// The same input, with other tables.
    pub fn with_tables(&self, tables: &GrowableBuffer) -> Self {
        Self { input: self.input.clone(), tables: tables.clone(), ..Self::default() }
    }

    /// Puts any periodic cells after the tables. It goes through the encoder, so that recordings which share a submit
    /// can each have their own.
    pub fn record_cells(&mut self, recorder: &mut Recorder<'_>, input: &Input) {
        let (Some(periodic), (held, source)) = (&input.periodic, &mut self.cells) else {
            return;
        };
        let words = periodic.words();
        if *held != words {
            recorder.stage_bytes(source, cast_slice(&words));
            *held = words;
        }
        let [offset, size] = [&input.tables.words, &*held].map(|words| size_of_val(&words[..]) as u64);
        recorder.copy(source, (&self.tables, offset), size);
    }
}

/// As [`wgpu::Queue::write_buffer`], on all threads: one cannot keep up with the bus.
pub(crate) fn write(device: &Device, buffer: &GrowableBuffer, offset: u64, bytes: &[u8]) {
    let Some(size) = wgpu::BufferSize::new(bytes.len() as u64).filter(|_| bytes.len() >= 2 * COPY_BLOCK)
    else {
        return device.queue.write_buffer(buffer.get(), offset, bytes);
    };
    // The error scope learns why there is no view.
    if let Some(mut view) = device.queue.write_buffer_with(buffer.get(), offset, size) {
        let mut rest = view.slice(..);
        let blocks =
            bytes.chunks(COPY_BLOCK).filter_map(|block| Some((rest.split_off(..block.len())?, block)));
        blocks.collect::<Vec<_>>().into_par_iter().for_each(|(mut to, from)| to.copy_from_slice(from));
    }
}
