//! Submits commands and brings buffers back to the host.

use bytemuck::{Pod, pod_read_unaligned};
use futures_intrusive::channel::shared::oneshot_channel;
use wgpu::BufferUsages;

use super::Device;
use super::buffer::Growing;
use super::poller::lost;
use crate::{Result, Stats, memory};

type Unpack<'a> = Box<dyn FnMut(&[u8]) -> Result<()> + Send + 'a>;

/// The first values of a buffer, and the array that they are to be appended to.
pub(super) struct Parcel<'a> {
    source: (&'a Growing, usize),
    unpack: Unpack<'a>,
}

impl<'a> Parcel<'a> {
    pub fn new<T: Pod + Send>(buffer: &'a Growing, count: u32, values: &'a mut Vec<T>) -> Self {
        let unpack =
            |bytes: &[u8]| memory::extend(values, bytes.chunks_exact(size_of::<T>()).map(pod_read_unaligned));
        Self { source: (buffer, count as usize * size_of::<T>()), unpack: Box::new(unpack) }
    }
}

/// Buffers that the host can map, one for each that is fetched at a time.
#[derive(Default)]
pub(super) struct Staging(Vec<Growing>);

impl Staging {
    /// As [`fetch`](Self::fetch), into arrays.
    pub async fn deliver(
        &mut self,
        device: &Device,
        mut parcels: Vec<Parcel<'_>>,
        stats: &mut Stats,
    ) -> Result<()> {
        let sources: Vec<_> = parcels.iter().map(|parcel| parcel.source).collect();
        let read = |bytes: &[&[u8]]| {
            parcels.iter_mut().zip(bytes).try_for_each(|(parcel, bytes)| (parcel.unpack)(bytes))
        };
        self.fetch(device, device.guarded(|| device.encoder())?, &sources, stats, read).await?
    }

    /// Runs `encoder`, and passes the first bytes of each source to `read`. It costs one wait.
    /// A source of no bytes need not exist.
    pub async fn fetch<T>(
        &mut self,
        device: &Device,
        mut encoder: wgpu::CommandEncoder,
        sources: &[(&Growing, usize)],
        stats: &mut Stats,
        read: impl FnOnce(&[&[u8]]) -> T,
    ) -> Result<T> {
        if self.0.len() < sources.len() {
            self.0.resize_with(sources.len(), Growing::default);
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
