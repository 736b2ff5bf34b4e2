//! Finds the fast primitives: those with a vertex that has moved by more than [its allowance](crate::job::pair_cache::allowance).

use std::sync::Arc;

use fearless_simd::{Level, f32x16, prelude::*};
use glam::{DMat3, DVec3, Vec3};
use rayon::prelude::*;

use super::list::PairList;
use crate::cpu::BLOCK;
use crate::cpu::simd::{LANES, dispatch, row, set_bits, transpose};
use crate::geometry::distance::sphere::Sphere;
use crate::geometry::real::{Vector, widen};
use crate::geometry::shared_motion::SharedMotion;
use crate::job::pair_cache::MotionSample;
use crate::job::pair_cache::allowance::{ALLOWANCE_SAFETY, GRAZE, MIN_ALLOWANCE, RESIDUAL_ERROR_BOUND};
use crate::job::{Input, Job, MAX_SETS, PrimitiveSet};
use crate::types::{FeatureKind, MAX_COORDINATE, Result, memory};

/// The exact tests are off by less than this share of a pair's largest coordinate.
const EXACT_ERROR_BOUND: f32 = 1e-12;

/// A bit for each vertex, in rows of sixteen.
#[derive(Default)]
pub(super) struct VertexBits(Vec<u16>);

impl VertexBits {
    #[cfg_attr(optimized, inline(always))]
    pub fn has(&self, vertex: u32) -> bool {
        self.0[vertex as usize / LANES] >> (vertex as usize % LANES) & 1 == 1
    }

    /// Returns whether any was new.
    pub fn add_all(&mut self, other: &Self) -> Result<bool> {
        let missing = other.0.len().saturating_sub(self.0.len());
        memory::extend(&mut self.0, std::iter::repeat_n(0, missing))?;
        let add = |new, (own, other): (&mut u16, &u16)| new | other & !std::mem::replace(own, *own | other);
        Ok(self.0.iter_mut().zip(&other.0).fold(0, add) != 0)
    }

    /// The first vertex and the bits of each row that has any.
    fn rows(&self) -> impl Iterator<Item = (usize, u32)> {
        (0..).step_by(LANES).zip(self.0.iter().map(|&row| u32::from(row))).filter(|&(_, row)| row != 0)
    }

    fn iter(&self) -> impl Iterator<Item = usize> {
        self.rows().flat_map(|(first, row)| set_bits(row).map(move |lane| first + lane))
    }
}

pub(super) struct FastPrimitives {
    /// For each set.
    pub ids: [Vec<u32>; MAX_SETS],
    /// Of the primitives in the cached sets.
    pub share: f32,
    /// A bound on how much the gap of a cached pair of slow primitives has changed, the rounding of the cached gap included.
    pub gap_change: f32,
    pub vertices: VertexBits,
    /// What the vertices' starts were held against.
    motion: SharedMotion,
    allowance: f32,
}

impl FastPrimitives {
    /// `None` if the list is plainly of no use to the job.
    pub fn find(level: Level, job: &Job, list: &mut PairList, sample: &MotionSample) -> Result<Option<Self>> {
        if job.sweep().is_some() {
            list.measure_edges(&job.input.tables)?;
        }
        let Some(checks) = Check::all(job, list, sample) else {
            return Ok(None);
        };
        let mut masks = Vec::new();
        memory::extend(&mut masks, std::iter::repeat_n(0, list.vertices.len().div_ceil(LANES)))?;
        let blocks = masks.par_chunks_mut(BLOCK / LANES).enumerate().map(|(block, masks)| {
            checks.iter().map(|check| check.mark_at(level, block * BLOCK, masks)).fold(0.0, f32::max)
        });
        let (gap_change, Check { motion, allowance, .. }) = (blocks.reduce(|| 0.0, f32::max), checks[0]);
        let (ids, vertices) = (Default::default(), VertexBits(masks));
        let mut fast = Self { ids, share: 0.0, gap_change, vertices, motion, allowance };
        if fast.vertices.0.iter().fold(0, |all, mask| all | mask) != 0 {
            for set in job.cached_sets() {
                fast.ids[set] = fast.among(&job.input, &job.sets[set])?;
            }
            let count = fast.ids.iter().map(Vec::len).sum::<usize>();
            fast.share = count as f32 / (sample.moving + sample.fixed) as f32;
        }
        Ok(Some(fast))
    }

    /// Does `work` while the list's snapshot has each fast vertex where the shared motion would have brought it from.
    /// `None` if that leaves one fast, as growth or rounding can. The job is no sweep.
    pub fn while_moved_back<T>(
        &self,
        level: Level,
        job: &Job,
        list: &mut PairList,
        work: impl FnOnce(&PairList) -> T,
    ) -> Result<Option<T>> {
        let (&Self { motion, allowance, .. }, input) = (self, &job.input);
        let (inverse, snapshot) =
            ((DMat3::IDENTITY + motion.gradient).inverse(), memory::unshare(&mut list.vertices)?);
        let mut originals = Vec::new();
        memory::reserve(&mut originals, self.vertices.iter().count())?;
        for vertex in self.vertices.iter() {
            let ([x, y, z, radius], [to @ .., _]) = (snapshot[vertex], input.vertices[vertex]);
            originals.push((vertex, snapshot[vertex]));
            let from = widen([x, y, z]);
            let back = (from + inverse * motion.residual([from, widen(to)])).as_vec3();
            snapshot[vertex] =
                back.clamp(Vec3::splat(-MAX_COORDINATE), Vec3::splat(MAX_COORDINATE)).extend(radius).into();
        }

        let check = Check { input, list, points: &input.vertices, motion, allowance, is_swept: false };
        let are_slow = self.vertices.rows().all(|(first, _)| {
            let mut mask = [0];
            check.mark_at(level, first, &mut mask);
            mask == [0]
        });
        let result = are_slow.then(|| work(list));

        let snapshot = Arc::make_mut(&mut list.vertices);
        originals.into_iter().for_each(|(vertex, sphere)| snapshot[vertex] = sphere);
        Ok(result)
    }

    fn among(&self, input: &Input, set: &PrimitiveSet) -> Result<Vec<u32>> {
        let (tables, kind, fast) = (&*input.tables, set.class.feature(), &self.vertices);
        if kind == FeatureKind::Vertex && !set.listed {
            let is_own = |vertex: &u32| (set.first..set.first + set.count).contains(vertex);
            let mut ids = Vec::new();
            memory::reserve(&mut ids, fast.iter().count())?;
            ids.extend(fast.iter().map(|vertex| vertex as u32).filter(is_own));
            return Ok(ids);
        }
        let is_fast = |&id: &u32| {
            let [a, b, c] = tables.vertices(kind, id);
            fast.has(a) || kind != FeatureKind::Vertex && fast.has(b) | fast.has(c)
        };
        let blocks = (0..set.count).into_par_iter().step_by(BLOCK).map(|first| {
            let ids = (first..set.count.min(first + BLOCK as u32)).map(|index| tables.id(set, index));
            ids.filter(is_fast).collect::<Vec<_>>()
        });
        let mut ids = Vec::new();
        memory::collect(blocks)?
            .into_iter()
            .try_for_each(|block| memory::extend(&mut ids, block.into_iter()))?;
        Ok(ids)
    }
}

/// Holds the vertices' starts, or their ends, against the list.
#[derive(Clone, Copy)]
struct Check<'a> {
    input: &'a Input,
    list: &'a PairList,
    points: &'a [Sphere],
    motion: SharedMotion,
    /// By how much a vertex may close a gap.
    allowance: f32,
    is_swept: bool,
}

impl<'a> Check<'a> {
    /// `None` if the sample shows that too many vertices would fail.
    fn all(job: &'a Job, list: &'a PairList, sample: &MotionSample) -> Option<Vec<Self>> {
        let (input, cached, is_swept) = (&job.input, sample.positions(&list.vertices), job.sweep().is_some());
        let mut motion = list.cells.strain_to(input)?;
        let allowance =
            (motion.min_stretch * f64::from(list.margin) - f64::from(job.margin)) * ALLOWANCE_SAFETY / 2.0;
        // The ends keep the starts' rotation, so that the maps between them shrink nothing either.
        let arrays =
            [(&input.vertices, true), (&input.ends, false)].into_iter().take(1 + usize::from(is_swept));
        let check = |(points, may_rotate): (&'a Arc<Vec<Sphere>>, bool)| {
            let spread;
            (motion, spread) = sample.fit(motion, [&cached, &sample.positions(points)], may_rotate);
            // In a periodic cell the sample may only have wrapped.
            let is_near = spread <= allowance || input.periodic.is_some();
            let check = Self { input, list, points, motion, allowance: allowance as f32, is_swept };
            (allowance >= MIN_ALLOWANCE && is_near).then_some(check)
        };
        arrays.map(check).collect()
    }

    /// Sets the bits of the fast vertices, from `first` on. Returns the [gap change](FastPrimitives::gap_change) of the rest.
    fn mark_at(&self, level: Level, first: usize, masks: &mut [u16]) -> f32 {
        dispatch!(level, simd => self.mark(simd, first, masks))
    }

    #[cfg_attr(optimized, inline(always))]
    fn mark<V: Simd>(&self, simd: V, first: usize, masks: &mut [u16]) -> f32 {
        let SharedMotion { centre, translation, gradient, min_stretch } = self.motion;
        let (gradient, strain) = (gradient.as_mat3(), (1.0 - min_stretch) as f32);
        let gradient_size = gradient.abs().to_cols_array().iter().sum::<f32>();
        let (translation_size, scale) = (translation.abs().element_sum(), self.allowance.recip());
        let (centre, translation) = (splat(simd, centre.into()), splat(simd, translation.into()));
        let [x_rate, y_rate, z_rate] = gradient.to_cols_array_2d();
        let [x_rate, y_rate, z_rate] = [splat(simd, x_rate), splat(simd, y_rate), splat(simd, z_rate)];

        let mut largest_change = f32x16::splat(simd, 0.0);
        for (mask, first) in masks.iter_mut().zip((first..).step_by(LANES)) {
            let (from, old_radius) = transpose(simd, &row(&self.list.vertices, first));
            let (to, mut radius) = transpose(simd, &row(self.points, first));
            let mut tolerance = from.extent() * EXACT_ERROR_BOUND;
            if self.is_swept {
                radius = transpose(simd, &row(&self.input.vertices, first)).1;
                // The vertex's part of the size of a pair that comes near the margin.
                let edges = f32x16::load_array_ref(simd, &row(&self.list.edge_lengths, first));
                tolerance += (edges * 2.0 + radius + 3.0 * self.list.margin) * GRAZE;
            }
            let local = from - centre;
            let residual = to - from - (translation + x_rate * local.x + y_rate * local.y + z_rate * local.z);
            let rounding = (local.extent() * gradient_size + translation_size + radius + old_radius)
                * RESIDUAL_ERROR_BOUND;
            // In units of the allowance, so that no square overflows or vanishes where it matters.
            let one = f32x16::splat(simd, 1.0);
            let (growth, errors) = (radius - old_radius, old_radius * strain + rounding + tolerance);
            let room = (one - (growth + errors) * scale).min(one);
            let mut own = (residual * f32x16::splat(simd, scale)).squared().sqrt();
            let occupied = (1 << LANES.min(self.points.len() - first)) - 1;
            let beyond = !own.simd_le(room).to_bitmask() as u32 & occupied;
            if beyond != 0 && self.input.periodic.is_some() {
                own = f32x16::load_array_ref(simd, &self.wrap_residuals(first, beyond, own.into()));
            }
            let is_slow = own.simd_le(room);
            *mask |= (!is_slow.to_bitmask() as u32 & occupied) as u16;
            let change = own * self.allowance + growth.abs() + errors;
            largest_change = is_slow.select(largest_change.max(change), largest_change);
        }
        (2.0 * largest_change.reduce_max() + self.list.margin * (strain + RESIDUAL_ERROR_BOUND))
            / ALLOWANCE_SAFETY as f32
    }

    /// Replaces the residuals in these lanes, which are in allowances, by those of the particles' nearest images.
    #[inline(never)]
    fn wrap_residuals(&self, first: usize, lanes: u32, mut residuals: [f32; LANES]) -> [f32; LANES] {
        for lane in set_bits(lanes) {
            let (vertex, position) = (first + lane, |[x, y, z, _]: Sphere| widen([x, y, z]));
            let residual =
                self.motion.residual([self.list.vertices[vertex], self.points[vertex]].map(position));
            let cell = &self.input.stencil(vertex as u32).expect("the scene is periodic").cell;
            let wraps: DVec3 = (cell.inverse_matrix() * residual).round();
            residuals[lane] =
                ((residual - cell.vectors() * wraps).length() / f64::from(self.allowance)) as f32;
        }
        residuals
    }
}

#[cfg_attr(optimized, inline(always))]
fn splat<V: Simd>(simd: V, [x, y, z]: [f32; 3]) -> Vector<f32x16<V>> {
    Vector::new(f32x16::splat(simd, x), f32x16::splat(simd, y), f32x16::splat(simd, z))
}
