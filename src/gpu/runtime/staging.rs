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
const COPY_BLOCK: usize = 1 << 19;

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

impl Staging {
    /// As [`fetch`](Self::fetch), into arrays.
    pub async fn deliver(
        &mut self,
        device: &Device,
        readbacks: Vec<Readback<'_>>,
        stats: &mut Stats,
    ) -> Result<()> {
        self.deliver_pairs(device, readbacks, stats, |_| Ok(Vec::new())).await
    }

    /// As [`deliver`](Self::deliver), less the pairs that `reject` finds in the first readback's bytes.
    pub async fn deliver_pairs(
        &mut self,
        device: &Device,
        mut readbacks: Vec<Readback<'_>>,
        stats: &mut Stats,
        reject: impl FnOnce(&[u8]) -> Result<Vec<u32>>,
    ) -> Result<()> {
        let sources: Vec<_> = readbacks.iter().map(|readback| readback.source).collect();
        let read = |bytes: &[&[u8]]| {
            let rejected = reject(bytes[0])?;
            readbacks
                .iter_mut()
                .zip(bytes)
                .try_for_each(|(readback, bytes)| (readback.unpack)(bytes, &rejected))
        };
        self.fetch(device, device.guarded(|| device.encoder())?, &sources, stats, read).await?
    }

    /// Runs `encoder`, and passes the first bytes of each source to `read`. It costs one wait.
    /// A source of no bytes need not exist.
    pub async fn fetch<T>(
        &mut self,
        device: &Device,
        mut encoder: wgpu::CommandEncoder,
        sources: &[(&GrowableBuffer, usize)],
        stats: &mut Stats,
        read: impl FnOnce(&[&[u8]]) -> T,
    ) -> Result<T> {
        if self.0.len() < sources.len() {
            self.0.resize_with(sources.len(), GrowableBuffer::default);
        }
        let submission = device.guarded(|| {
            for (staging, &(source, size)) in
                self.0.iter_mut().zip(sources).filter(|(_, source)| source.1 > 0)
            {
                staging.fit(device, stats, size as u64, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
                encoder.copy_buffer_to_buffer(source.get(), 0, staging.get(), 0, size as u64);
                stats.bytes_read_back += size as u64;
            }
            device.queue.submit([encoder.finish()])
        })?;
        let submission = submission.ok_or_else(|| lost("it accepts no more work"))?;

        let slices: Vec<_> = self
            .0
            .iter()
            .zip(sources)
            .filter(|(_, source)| source.1 > 0)
            .map(|(staging, &(_, size))| staging.get().slice(..size as u64))
            .collect();
        let maps: Vec<_> = device.guarded(|| {
            let map = |slice: &wgpu::BufferSlice<'_>| {
                let (sender, receiver) = oneshot_channel();
                slice.map_async(wgpu::MapMode::Read, move |result| drop(sender.send(result)));
                receiver
            };
            slices.iter().map(map).collect()
        })?;
        stats.device_waits += 1;
        device.poller.finished(submission).await?;
        for map in maps {
            map.receive().await.ok_or_else(|| lost("a readback was abandoned"))?.map_err(lost)?;
        }

        let views: Vec<_> =
            slices.iter().map(wgpu::BufferSlice::get_mapped_range).collect::<Result<_, _>>().map_err(lost)?;
        let mut filled = views.iter().map(|view| &**view);
        let bytes = sources.iter().map(|&(_, size)| if size > 0 { filled.next() } else { None });
        let result = read(&bytes.map(Option::unwrap_or_default).collect::<Vec<_>>());
        drop(views);
        device.guarded(|| slices.iter().for_each(|slice| slice.buffer().unmap()))?;
        Ok(result)
    }
}
