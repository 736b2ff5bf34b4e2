//! Consecutive query leaves that traverse together, and the periodic images that they visit.

use std::ops::Range;

use fearless_simd::{f32x16, prelude::*};
use glam::IVec3;

use crate::cpu::bvh::Bvh;
use crate::cpu::bvh::shapes::{LaneAabbs, load};
use crate::cpu::simd::LANES;
use crate::geometry::aabb::{self, Aabb};
use crate::geometry::periodic::{Stencil, WRAP_ERROR_BOUND};
use crate::job::bvh::leaf_node;
use crate::job::{ImageKeys, Job};
use crate::types::ContactKind;

/// For each corner and axis, a number for each leaf.
type Columns = [[[f32; LANES]; 3]; 2];

const NOWHERE: Aabb = [[f32::INFINITY; 3], [f32::NEG_INFINITY; 3]];

pub(crate) struct Packet {
    pub first: usize,
    /// Grown by the margin, and moved against the image's translation.
    aabbs: Columns,
    pub occupied: [u32; LANES],
    pub keys: ImageKeys,
    /// `None` in open space.
    pub image: Option<Image>,
}

/// The periodic image of the targets that a packet is visiting.
pub(crate) struct Image {
    pub translation: [f32; 3],
    /// For each axis and leaf, how far an offset to a target may be off.
    pub errors: [[f32; LANES]; 3],
    /// Of two opposite images, a particle meets itself in only one.
    pub meets_self: bool,
}

/// The block of images that a packet must visit.
pub(crate) struct Images<'a> {
    stencil: &'a Stencil,
    kind: ContactKind,
    aabbs: Columns,
    /// The largest absolute coordinates.
    sizes: [[f32; LANES]; 3],
    block: [IVec3; 2],
    next: Option<IVec3>,
}

impl Packet {
    /// `stencil` is that of the leaves' world, in a periodic scene.
    #[cfg_attr(optimized, inline(always))]
    pub fn new<const Q: usize>(
        job: &Job,
        kind: ContactKind,
        queries: &Bvh<Q>,
        leaves: Range<usize>,
        stencil: Option<&Stencil>,
    ) -> Self {
        let (mut aabbs, mut occupied, region) = ([NOWHERE; LANES], [0; LANES], job.output.finite_region());
        for (lane, leaf) in leaves.clone().enumerate() {
            let node = &queries.nodes[leaf_node(leaf)];
            let grown = aabb::grow([node.lo, node.hi], job.aabb_margin());
            if aabb::overlap(grown, region)
                || stencil.is_some_and(|stencil| may_wrap_into(stencil, grown, region))
            {
                aabbs[lane] = grown;
            }
            occupied[lane] = queries.occupied_lanes(leaf);
        }
        let aabbs = [0, 1].map(|corner| [0, 1, 2].map(|axis| aabbs.map(|aabb| aabb[corner][axis])));
        Self { first: leaves.start, aabbs, occupied, keys: ImageKeys::open(kind), image: None }
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn aabbs<V: Simd>(&self, simd: V) -> LaneAabbs<V> {
        [load(simd, &self.aabbs[0]), load(simd, &self.aabbs[1])]
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn aabb(&self, lane: usize) -> Aabb {
        let [lo, hi] = &self.aabbs;
        [[lo[0][lane], lo[1][lane], lo[2][lane]], [hi[0][lane], hi[1][lane], hi[2][lane]]]
    }
}

/// Whether the exact wrapping could put a leaf in the region. The BVH's differs from it by rounding, and at the cell's faces.
fn may_wrap_into(stencil: &Stencil, leaf: Aabb, region: Aabb) -> bool {
    let largest = leaf.as_flattened().iter().fold(0.0, |largest, at| at.abs().max(largest));
    stencil.images_reaching(leaf) != [IVec3::ZERO; 2]
        || aabb::overlap(aabb::grow(leaf, largest * WRAP_ERROR_BOUND), region)
}

impl<'a> Images<'a> {
    pub fn new(stencil: &'a Stencil, kind: ContactKind, &Packet { aabbs, .. }: &Packet) -> Self {
        let [lo, hi] = aabbs;
        let whole = [
            lo.map(|lanes| lanes.into_iter().fold(f32::MAX, f32::min)),
            hi.map(|lanes| lanes.into_iter().fold(f32::MIN, f32::max)),
        ];
        let size = |axis: usize, lane: usize| (-lo[axis][lane]).max(hi[axis][lane]).max(0.0);
        let sizes = [0, 1, 2].map(|axis| std::array::from_fn(|lane| size(axis, lane)));
        let block = stencil.images_reaching(whole);
        Self { stencil, kind, aabbs, sizes, block, next: (whole[0][0] <= whole[1][0]).then_some(block[0]) }
    }

    /// Takes the packet to the next image. Returns whether there is one.
    #[cfg_attr(optimized, inline(always))]
    pub fn advance<V: Simd>(&mut self, simd: V, packet: &mut Packet) -> bool {
        let (Some(image), [first, last]) = (self.next, self.block) else {
            return false;
        };
        self.next = match <[bool; 3]>::from(image.cmplt(last)) {
            [_, _, true] => Some(image + IVec3::Z),
            [_, true, _] => Some(IVec3::new(image.x, image.y + 1, first.z)),
            [true, _, _] => Some(first.with_x(image.x + 1)),
            _ => None,
        };
        let translation: [f32; 3] = self.stencil.cell.translation(image).as_vec3().into();
        let ((terms, is_rounded), mut errors) = (self.stencil.rounding(image), [[0.0; LANES]; 3]);
        for axis in 0..3 {
            let [sizes, lo, hi] = load(simd, &[self.sizes[axis], self.aabbs[0][axis], self.aabbs[1][axis]]);
            let error: f32x16<V> =
                (sizes + terms[axis]) * if is_rounded[axis] { WRAP_ERROR_BOUND } else { 0.0 };
            packet.aabbs[0][axis] = (lo - translation[axis] - error).into();
            packet.aabbs[1][axis] = (hi - translation[axis] + error).into();
            errors[axis] = error.into();
        }
        packet.keys = ImageKeys::new(self.kind, self.stencil, image);
        packet.image = Some(Image { translation, errors, meets_self: image.to_array() > [0; 3] });
        true
    }
}
