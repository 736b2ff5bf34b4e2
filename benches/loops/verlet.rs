//! The Verlet list that a simulator would write for itself: a cell list to rebuild it, and all threads throughout.

use rayon::prelude::*;
use tangency::glam::{IVec3, Vec3, Vec4, Vec4Swizzles};

const BLOCK: usize = 1 << 12;

type Pair = [u32; 2];

pub struct VerletList {
    skin: f32,
    /// Centres and radii, now and at the last rebuild.
    spheres: Vec<Vec4>,
    built: Vec<Vec4>,
    /// For each block of particles, its pairs with higher ones, in order.
    candidates: Vec<Vec<Pair>>,
    touching: Vec<Vec<Pair>>,
    pairs: Vec<Pair>,
}

impl VerletList {
    pub fn new(radii: &[f32], skin: f32) -> Self {
        let spheres = radii.iter().map(|&radius| Vec3::ZERO.extend(radius)).collect();
        let blocks = vec![Vec::new(); radii.len().div_ceil(BLOCK)];
        let built = vec![Vec4::INFINITY; radii.len()];
        Self { skin, spheres, built, candidates: blocks.clone(), touching: blocks, pairs: Vec::new() }
    }

    pub fn pairs(&self) -> &[Pair] {
        &self.pairs
    }

    pub fn step(&mut self, positions: &[[f32; 3]]) {
        let blocks =
            (self.spheres.par_chunks_mut(BLOCK), self.built.par_chunks(BLOCK), positions.par_chunks(BLOCK));
        let limit = (0.499 * self.skin).powi(2);
        let is_stale = blocks.into_par_iter().map(|(spheres, built, positions)| {
            spheres.iter_mut().zip(built).zip(positions).fold(
                false,
                |is_stale, ((sphere, built), &position)| {
                    *sphere = Vec3::from(position).extend(sphere.w);
                    is_stale | ((*sphere - *built).length_squared() > limit)
                },
            )
        });
        if is_stale.reduce(|| false, |a, b| a | b) {
            self.rebuild();
        }
        let spheres = &self.spheres[..];
        self.touching.par_iter_mut().zip(&self.candidates).for_each(|(touching, candidates)| {
            touching.resize(candidates.len(), [0; 2]);
            let mut kept = 0;
            for &[a, b] in candidates {
                touching[kept] = [a, b];
                kept += usize::from(touch(spheres[a as usize], spheres[b as usize]));
            }
            touching.truncate(kept);
        });
        self.pairs.resize(self.touching.iter().map(Vec::len).sum(), [0; 2]);
        let mut rest = &mut self.pairs[..];
        let places: Vec<_> =
            self.touching.iter().filter_map(|block| rest.split_off_mut(..block.len())).collect();
        places.into_par_iter().zip(&self.touching).for_each(|(place, block)| place.copy_from_slice(block));
    }

    fn rebuild(&mut self) {
        self.built.copy_from_slice(&self.spheres);
        let (spheres, skin) = (&self.spheres, self.skin);
        let (lo, hi) = spheres.iter().fold((Vec4::MAX, Vec4::MIN), |(lo, hi), &at| (lo.min(at), hi.max(at)));
        // A layer of empty cells surrounds the rest.
        let cell_at = |at: Vec4| ((at - lo).xyz() / (2.0 * hi.w + skin)).as_ivec3() + 1;
        let sides = cell_at(hi) + 2;
        let strides = IVec3::new(1, sides.x, sides.x * sides.y);
        let cells: Vec<_> = spheres.par_iter().map(|&at| cell_at(at).dot(strides) as usize).collect();

        let mut starts = vec![0u32; sides.element_product() as usize + 1];
        cells.iter().for_each(|&cell| starts[cell] += 1);
        (1..starts.len()).for_each(|cell| starts[cell] += starts[cell - 1]);
        let (mut sorted, mut ids) = (vec![Vec4::ZERO; cells.len()], vec![0; cells.len()]);
        for (id, &cell) in cells.iter().enumerate() {
            starts[cell] -= 1;
            (sorted[starts[cell] as usize], ids[starts[cell] as usize]) = (spheres[id], id as u32);
        }

        // In the order of the cells, with a half stencil: each pair comes once, and memory is read in turn.
        let rows =
            [strides.y, strides.z - strides.y, strides.z, strides.z + strides.y].map(|step| step as usize);
        let block_count = self.candidates.len();
        let found = (0..sorted.len()).into_par_iter().with_min_len(8 * BLOCK).fold(
            || vec![Vec::new(); block_count],
            |mut found, place| {
                let (own, id) = (sorted[place], ids[place]);
                let cell = cell_at(own).dot(strides) as usize;
                let ahead = rows.map(|row| starts[cell + row - 1] as usize..starts[cell + row + 2] as usize);
                for run in std::iter::once(place + 1..starts[cell + 2] as usize).chain(ahead) {
                    for (other, &other_id) in sorted[run.clone()].iter().zip(&ids[run]) {
                        if (*other - own).xyz().length_squared() <= (own.w + other.w + skin).powi(2) {
                            found[id.min(other_id) as usize / BLOCK]
                                .push([id.min(other_id), id.max(other_id)]);
                        }
                    }
                }
                found
            },
        );
        let found: Vec<_> = found.collect();
        self.candidates.par_iter_mut().enumerate().for_each(|(block, candidates)| {
            candidates.clear();
            found.iter().for_each(|found| candidates.extend_from_slice(&found[block]));
            candidates.sort_unstable_by_key(|&[a, b]| u64::from(a) << 32 | u64::from(b));
        });
    }
}

/// Near ties are settled in `f64`, so that the pairs are exactly the library's.
fn touch(a: Vec4, b: Vec4) -> bool {
    let (distance, reach) = ((b - a).xyz().length_squared(), (a.w + b.w).powi(2));
    if (distance - reach).abs() > 1e-5 * reach {
        return distance <= reach;
    }
    let (a, b) = (a.as_dvec4(), b.as_dvec4());
    (b - a).xyz().length_squared() <= (a.w + b.w).powi(2)
}
