//! Submits commands and brings buffers back to the host.

use bytemuck::{Pod, pod_read_unaligned};
use futures_intrusive::channel::shared::oneshot_channel;
use rayon::prelude::*;
use wgpu::BufferUsages;

use super::buffer::GrowableBuffer;
use super::device::Device;
use super::poller::lost;
use crate::types::{ContactKey, Result, Stats, memory};

/// Takes a buffer's bytes, and the places of the values to leave out.
type Unpack<'a> = Box<dyn FnMut(&[u8], &[u32]) -> Result<()> + Send + 'a>;

/// Fewer bytes than this are not worth a second thread.
pub(super) const COPY_BLOCK: usize = 1 << 19;

/// The first values of a buffer, and the array that they are to be appended to.
pub(crate) struct Readback<'a> {
    source: (&'a GrowableBuffer, usize),
    unpack: Unpack<'a>,
}

impl<'a> Readback<'a> {
    pub fn new<T: Pod + Send>(buffer: &'a GrowableBuffer, count: u32, values: &'a mut Vec<T>) -> Self {
        let unpack = |bytes: &[u8], _: &[u32]| append(values, bytes, &[], |value| value);
        Self { source: (buffer, count as usize * size_of::<T>()), unpack: Box::new(unpack) }
    }

    /// A value for each pair, or none. Those of rejected pairs are left out, and the rest go through `map`.
    pub fn of_pairs<T: Pod + Send>(
        buffer: &'a GrowableBuffer,
        count: u32,
        values: &'a mut Vec<T>,
        map: impl Fn(T) -> T + Copy + Send + Sync + 'a,
    ) -> Self {
        let unpack = move |bytes: &[u8], rejected: &[u32]| append(values, bytes, rejected, map);
        Self { source: (buffer, count as usize * size_of::<T>()), unpack: Box::new(unpack) }
    }
}

/// Copies the runs between the rejected places, which are in order, so that no value moves twice.
pub(crate) fn append<T: Pod + Send>(
    values: &mut Vec<T>,
    bytes: &[u8],
    rejected: &[u32],
    map: impl Fn(T) -> T + Sync,
) -> Result<()> {
    let (size, mut start) = (size_of::<T>(), 0);
    memory::reserve(values, bytes.len() / size)?;
    let ends = rejected.iter().map(|&place| place as usize * size).take_while(|&end| end < bytes.len());
    for end in ends.chain([bytes.len()]) {
        let (run, read) = (&bytes[start..end], |bytes: &[u8]| map(pod_read_unaligned(bytes)));
        if run.len() < 2 * COPY_BLOCK {
            values.extend(run.chunks_exact(size).map(read));
        } else {
            values.par_extend(run.par_chunks_exact(size).with_min_len(COPY_BLOCK / size).map(read));
        }
        start = end + size;
    }
    Ok(())
}

/// The places of the keys that are not accepted, in order. `accepts` is given each with its place.
pub(crate) fn rejected_keys(
    bytes: &[u8],
    accepts: impl Fn(usize, ContactKey) -> bool + Sync,
) -> Result<Vec<u32>> {
    const SIZE: usize = size_of::<ContactKey>();
    let in_block = |(block, bytes): (usize, &[u8])| {
        let (keys, mut rejected) = (bytes.as_chunks::<SIZE>().0, Vec::new());
        for (key, index) in keys.iter().zip((block * COPY_BLOCK / SIZE) as u32..) {
            if !accepts(index as usize, pod_read_unaligned(key)) {
                memory::extend(&mut rejected, [index].into_iter())?;
            }
        }
        Ok(rejected)
    };
    let blocks: Vec<_> = bytes.par_chunks(COPY_BLOCK).enumerate().map(in_block).collect::<Result<_>>()?;
    let mut rejected = Vec::new();
    blocks.into_iter().try_for_each(|block| memory::extend(&mut rejected, block.into_iter()))?;
    Ok(rejected)
}

/// Buffers that the host can map, one for each that is fetched at a time.
#[derive(Default)]
pub(crate) struct Staging(Vec<GrowableBuffer>);

/// Copies in a [`Staging`], which can be read once [`submit`] has run them. It must be dropped before the next are made.
pub(crate) struct Staged<'a> {
    device: &'a Device,
    /// Each source's copy and its size, unless it has no bytes.
    copies: Vec<Option<(wgpu::Buffer, u64)>>,
    is_mapped: bool,
}

impl Staging {
    /// The bytes of the source at this place that need no new buffer.
    pub fn capacity(&self, place: usize) -> usize {
        self.0
            .get(place)
            .filter(|buffer| buffer.is_allocated())
            .map_or(0, |buffer| buffer.get().size() as usize)
    }

    /// Has `encoder` copy the first bytes of each source. A source of no bytes need not exist.
    pub fn stage<'a>(
        &mut self,
        device: &'a Device,
        encoder: &mut wgpu::CommandEncoder,
        sources: &[(&GrowableBuffer, usize)],
        stats: &mut Stats,
    ) -> Result<Staged<'a>> {
        if self.0.len() < sources.len() {
            self.0.resize_with(sources.len(), GrowableBuffer::default);
        }
        let copy = |(staging, &(source, size)): (&mut GrowableBuffer, &(&GrowableBuffer, usize))| {
            let size = Some(size as u64).filter(|&size| size > 0)?;
            staging.fit(device, stats, size, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
            encoder.copy_buffer_to_buffer(source.get(), 0, staging.get(), 0, size);
            stats.bytes_read_back += size;
            Some((staging.get().clone(), size))
        };
        let copies = device.guarded(|| self.0.iter_mut().zip(sources).map(copy).collect())?;
        Ok(Staged { device, copies, is_mapped: false })
    }

    /// Runs `encoder`, and passes the first bytes of each source to `read`. It costs one wait.
    pub async fn fetch<T>(
        &mut self,
        device: &Device,
        mut encoder: wgpu::CommandEncoder,
        sources: &[(&GrowableBuffer, usize)],
        stats: &mut Stats,
        read: impl FnOnce(&[&[u8]]) -> T,
    ) -> Result<T> {
        let mut staged = self.stage(device, &mut encoder, sources, stats)?;
        submit(device, encoder, &mut [&mut staged], stats).await?;
        staged.read(read)
    }

    /// As [`fetch`](Self::fetch), into arrays, and less the pairs that `reject` finds in the first readback's bytes.
    /// Nothing is fetched if `ahead` has all the bytes.
    pub async fn deliver(
        &mut self,
        device: &Device,
        ahead: Option<Staged<'_>>,
        mut readbacks: Vec<Readback<'_>>,
        stats: &mut Stats,
        reject: impl FnOnce(&[u8]) -> Result<Vec<u32>>,
    ) -> Result<()> {
        let sources: Vec<_> = readbacks.iter().map(|readback| readback.source).collect();
        let read = |bytes: &[&[u8]]| {
            let rejected = reject(&bytes[0][..sources[0].1])?;
            let unpack = |(Readback { source, unpack }, bytes): (&mut Readback<'_>, &&[u8])| {
                unpack(&bytes[..source.1], &rejected)
            };
            readbacks.iter_mut().zip(bytes).try_for_each(unpack)
        };
        match ahead.filter(|ahead| ahead.holds(&sources)) {
            Some(ahead) => ahead.read(read)?,
            None => self.fetch(device, device.guarded(|| device.encoder())?, &sources, stats, read).await?,
        }
    }
}

impl Staged<'_> {
    fn slices(&self) -> impl Iterator<Item = Option<wgpu::BufferSlice<'_>>> {
        self.copies.iter().map(|copy| copy.as_ref().map(|(buffer, size)| buffer.slice(..size)))
    }

    fn holds(&self, sources: &[(&GrowableBuffer, usize)]) -> bool {
        let sizes = self.copies.iter().map(|copy| copy.as_ref().map_or(0, |&(_, size)| size as usize));
        sources.len() == self.copies.len() && sizes.zip(sources).all(|(size, source)| source.1 <= size)
    }

    pub fn read<T>(self, read: impl FnOnce(&[&[u8]]) -> T) -> Result<T> {
        let views = self.slices().map(|slice| slice.map(|slice| slice.get_mapped_range()).transpose());
        let views: Vec<_> = views.collect::<Result<_, _>>().map_err(lost)?;
        Ok(read(&views.iter().map(|view| view.as_deref().unwrap_or_default()).collect::<Vec<_>>()))
    }
}

impl Drop for Staged<'_> {
    fn drop(&mut self) {
        if self.is_mapped {
            // Only a lost device fails here, and its next use says so.
            drop(self.device.guarded(|| self.copies.iter().flatten().for_each(|(buffer, _)| buffer.unmap())));
        }
    }
}

/// Runs `encoder`, which has the copies, and maps them. It costs one wait.
pub(crate) async fn submit(
    device: &Device,
    encoder: wgpu::CommandEncoder,
    staged: &mut [&mut Staged<'_>],
    stats: &mut Stats,
) -> Result<()> {
    let submission = device.guarded(|| device.queue.submit([encoder.finish()]))?;
    let submission = submission.ok_or_else(|| lost("it accepts no more work"))?;
    let maps: Vec<_> = device.guarded(|| {
        let map = |slice: wgpu::BufferSlice<'_>| {
            let (sender, receiver) = oneshot_channel();
            slice.map_async(wgpu::MapMode::Read, move |result| drop(sender.send(result)));
            receiver
        };
        staged.iter().flat_map(|staged| staged.slices().flatten()).map(map).collect()
    })?;
    stats.device_waits += 1;
    device.poller.finished(submission).await?;
    for map in maps {
        map.receive().await.ok_or_else(|| lost("a readback was abandoned"))?.map_err(lost)?;
    }
    staged.iter_mut().for_each(|staged| staged.is_mapped = true);
    Ok(())
}
