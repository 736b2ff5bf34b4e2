//! The buffers that the caller binds, and their sizes.

use wgpu::BufferUsages;

use super::by_vertex::{ByVertex, MAX_ENTRIES_EACH};
use super::history::{self, History};
use super::limit::Limiter;
use super::sampling::ResidentSampler;
use crate::gpu::broadphase::capacity::{Capacity, PairFormat};
use crate::gpu::cast::Rounds;
use crate::gpu::layout::Published;
use crate::gpu::pipeline::Pipeline;
use crate::gpu::runtime::buffer::{GrowableBuffer, STORAGE};
use crate::gpu::runtime::device::Device;
use crate::gpu::runtime::limits::{MAX_ITEMS, binding_limit};
use crate::job::Output;
use crate::job::cast::PackedHit;
use crate::types::{ContactGeometry, ContactKey, Error, Impact, Result, Stats};

const SHIFT_SIZE: usize = size_of::<[i32; 3]>();

/// What a recording leaves beside its status, with the state that only this kind has.
pub(crate) enum Results {
    Pairs,
    /// Pairs with their times of impact.
    Impacts,
    Limit(Limiter),
    Sample(ResidentSampler),
    /// No pairs, but a hit for each ray or point.
    Hits(Rounds),
}

/// What can be added to any results that are pairs.
#[derive(Clone, Copy)]
pub(crate) enum Extra {
    PreviousIndices,
    ByVertex,
    DisplacementBounds,
}

pub(crate) struct Outputs {
    /// In pairs, or in hits.
    pub capacity: u32,
    pub output: Output,
    pub results: Results,
    pub published: GrowableBuffer,
    pub history: Option<History>,
    pub by_vertex: Option<ByVertex>,
    pub bounds: Option<GrowableBuffer>,
    /// How many the scene had when it was last seen.
    pub vertices: usize,
}

pub(super) fn check_shifts_fit(limits: &wgpu::Limits, needed: u64) -> Result<u64> {
    check_fits("shifts left on the GPU", needed, binding_limit(limits) / SHIFT_SIZE as u64)
}

fn check_fits(what: &'static str, needed: u64, limit: u64) -> Result<u64> {
    (needed <= limit).then_some(limit).ok_or(Error::TooLarge { what, needed, limit })
}

impl Outputs {
    /// With no buffers until it is [fitted](Self::fit).
    pub fn new(output: Output, results: Results, vertices: usize) -> Self {
        let (capacity, published, history, by_vertex, bounds) = Default::default();
        Self { capacity, output, results, published, history, by_vertex, bounds, vertices }
    }

    pub(super) fn limit(&self, limits: &wgpu::Limits) -> Capacity {
        let impacts = matches!(self.results, Results::Impacts);
        Capacity::limit(limits, PairFormat { geometry: self.output.geometry, impacts })
    }

    /// Returns whether it was on.
    pub(super) fn switch(&mut self, extra: Extra, is_on: bool) -> bool {
        fn switch<T: Default>(extra: &mut Option<T>, is_on: bool) -> bool {
            let was_on = extra.is_some();
            *extra = is_on.then(|| extra.take().unwrap_or_default());
            was_on
        }
        match extra {
            Extra::PreviousIndices => switch(&mut self.history, is_on),
            Extra::ByVertex => switch(&mut self.by_vertex, is_on),
            Extra::DisplacementBounds => switch(&mut self.bounds, is_on),
        }
    }

    /// The most pairs that all the buffers can hold, if that is enough.
    fn max_capacity(&self, limits: &wgpu::Limits, needed: u64) -> Result<u64> {
        let mut limit = check_fits("contacts left on the GPU", needed, self.limit(limits).pairs.into())?;
        if self.output.shifts {
            limit = limit.min(check_shifts_fit(limits, needed)?);
        }
        if self.history.is_some() {
            limit = limit.min(history::check_fits(limits, &self.output, self.output.shifts, needed)?);
        }
        if self.by_vertex.is_some() {
            let entries = (binding_limit(limits) / size_of::<ContactKey>() as u64).min(MAX_ITEMS);
            limit = limit.min(check_fits("contacts listed by vertex", needed, entries / MAX_ENTRIES_EACH)?);
        }
        Ok(limit)
    }

    /// Gives the buffers the capacity that is `wanted`, or at least that which is `needed`.
    pub(super) fn fit(
        &mut self,
        device: &Device,
        Pipeline { pairs, casts, .. }: &mut Pipeline,
        [needed, wanted]: [u64; 2],
        stats: &mut Stats,
    ) -> Result<()> {
        let (capacity, hits) = match &mut self.results {
            Results::Hits(rounds) => (needed, rounds.hit_capacity(&device.limits, needed)?),
            _ => (wanted.min(self.output.limit).clamp(1, self.max_capacity(&device.limits, needed)?), 0),
        };
        let vertices = self.vertices as u64;
        let Self { output, results, published, history, by_vertex, bounds, .. } = self;
        device.guarded(|| {
            let usage = STORAGE | BufferUsages::INDIRECT | BufferUsages::UNIFORM;
            published.fit(device, stats, size_of::<Published>() as u64, usage);
            let mut fit = |buffer: &mut GrowableBuffer, count: u64, size: usize| {
                buffer.fit(device, stats, count * size as u64, STORAGE);
            };
            match results {
                Results::Pairs => {}
                Results::Impacts => fit(&mut pairs.impacts, capacity, size_of::<Impact>()),
                Results::Limit(limiter) => fit(&mut limiter.limited, vertices, size_of::<[f32; 4]>()),
                Results::Sample(sampler) => fit(&mut sampler.weights, capacity, size_of::<f32>()),
                Results::Hits(_) => return fit(&mut casts.hits, hits, size_of::<PackedHit>()),
            }
            fit(&mut pairs.keys, capacity, size_of::<ContactKey>());
            fit(&mut pairs.geometry, capacity * u64::from(output.geometry), size_of::<ContactGeometry>());
            if output.shifts {
                fit(&mut pairs.shifts, capacity, SHIFT_SIZE);
            }
            if let Some(history) = history {
                fit(&mut history.previous, capacity, size_of::<u32>());
            }
            if let Some(by_vertex) = by_vertex {
                fit(&mut by_vertex.lists, vertices + 1 + MAX_ENTRIES_EACH * capacity, size_of::<u32>());
            }
            if let Some(bounds) = bounds {
                fit(bounds, vertices, size_of::<f32>());
            }
        })?;
        self.capacity = capacity as u32;
        Ok(())
    }
}
