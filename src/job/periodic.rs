//! A job's periodic cells, and the images that its keys carry.
//!
//! Only particles move in a periodic scene, so every pair's `a` is one. While a backend works, a key's `b` also
//! names the image: it is `b × images + the image's number`, with `b` counted from `a` between particles. Keys thus stay
//! distinct, and sort by kind, `a`, `b` and shift. `shaders/shared/space/periodic.wgsl` is the twin of this file.

use std::ops::Range;

use glam::{DVec3, IVec3};
use rayon::prelude::*;

use super::found::Found;
use super::input::Input;
use crate::geometry::distance::sphere::Sphere;
use crate::geometry::periodic::Stencil;
use crate::geometry::real::widen;
use crate::types::{ContactKey, ContactKind, FeatureKind, Result, memory};

/// Keys to a task.
const BLOCK: usize = 1 << 12;

#[derive(Clone, Debug, Default)]
pub(crate) struct Periodic {
    /// For each world.
    pub stencils: Vec<Stencil>,
    /// For each body, a bit for each cell vector along which it has images.
    pub repeats: Vec<u32>,
    /// The particles of each body that may have some outside its cell, and its world.
    pub outside: Vec<(Range<usize>, u32)>,
    pub max_images: u32,
    /// A bound on the `b` of keys between particles.
    pub max_particle_targets: u32,
    /// How much the margin could grow before keys between particles must name their image. Not above 0 if some do.
    pub max_skin: f32,
    /// Of the cells that have particles, between two opposite faces.
    pub min_width: f32,
    /// Whether some keys name their image, and whether the caller gets shifts.
    pub packs_images: bool,
    pub has_shifts: bool,
}

/// A pair as the caller knows it.
#[derive(Clone, Copy)]
pub(crate) struct Placement {
    pub key: ContactKey,
    /// What its shift adds to `b`. `None` in open space.
    pub translation: Option<DVec3>,
}

/// Makes the keys of one kind of contact with one image.
#[derive(Clone, Copy)]
pub(crate) struct ImageKeys {
    kind: ContactKind,
    /// How many images there are, and this one's number. `None` if keys do not name it.
    image: Option<[u32; 2]>,
}

impl ImageKeys {
    pub fn open(kind: ContactKind) -> Self {
        Self { kind, image: None }
    }

    pub fn new(kind: ContactKind, stencil: &Stencil, image: IVec3) -> Self {
        Self {
            kind,
            image: names_image(kind, stencil).then(|| [stencil.image_count(), stencil.number_of(image)]),
        }
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn key(self, a: u32, b: u32) -> ContactKey {
        match self.image {
            None => ContactKey::of(self.kind, a, b),
            Some([count, number]) if self.kind == ContactKind::VertexVertex => {
                // Seen from the other particle, the image is the opposite one.
                let number = if b < a { count - 1 - number } else { number };
                ContactKey::new(self.kind, a.min(b), a.abs_diff(b) * count + number)
            }
            Some([count, number]) => ContactKey::new(self.kind, a, b * count + number),
        }
    }
}

#[inline]
fn names_image(kind: ContactKind, stencil: &Stencil) -> bool {
    kind != ContactKind::VertexVertex || stencil.numbers_images == 1
}

impl Periodic {
    /// As they follow the tables on a GPU.
    pub fn words(&self) -> Vec<u32> {
        [&self.repeats, bytemuck::cast_slice(&self.stencils)].concat()
    }

    /// Whether a key names the same image in both. `None` is open space.
    pub fn number_images_alike(cells: [Option<&Self>; 2]) -> bool {
        let [Some(first), Some(second)] = cells else { return false };
        let numbering = |stencil: &Stencil| (stencil.range, stencil.numbers_images);
        first.stencils.iter().map(numbering).eq(second.stencils.iter().map(numbering))
    }

    pub fn word_count(&self) -> usize {
        self.repeats.len() + size_of_val(&self.stencils[..]) / size_of::<u32>()
    }

    /// For particles whose positions the host does not know. If it does not know their radii either, any two may be the largest.
    pub fn allow_unseen_particles(&mut self, has_any_radii: bool) {
        self.has_shifts |= has_any_radii && self.packs_images;
        self.stencils.iter_mut().for_each(|stencil| stencil.may_wrap = 1);
    }
}

impl Input {
    /// That of a particle's world, in a periodic scene.
    #[inline]
    pub fn stencil(&self, particle: u32) -> Option<&Stencil> {
        let stencils = &self.periodic.as_ref()?.stencils;
        let world =
            if stencils.len() > 1 { self.tables.label(FeatureKind::Vertex, particle).world } else { 0 };
        Some(&stencils[world as usize])
    }

    pub fn needs_wrapping(&self) -> bool {
        self.periodic.as_ref().is_some_and(|periodic| !periodic.outside.is_empty())
    }

    /// A vertex's start or end, moved by the cell vectors that take its start into its cell.
    #[inline]
    pub fn wrapped(&self, vertex: usize, [x, y, z, w]: Sphere) -> Sphere {
        let cell = self.periodic.as_ref().and_then(|periodic| {
            let run = periodic.outside.partition_point(|(run, _)| run.end <= vertex);
            let &(_, world) = periodic.outside.get(run).filter(|(run, _)| run.contains(&vertex))?;
            Some(&periodic.stencils[world as usize].cell)
        });
        let [start @ .., _] = self.vertices[vertex];
        cell.map_or([x, y, z, w], |cell| {
            (widen([x, y, z]) - cell.translation(cell.wraps(start))).as_vec3().extend(w).into()
        })
    }

    /// A backend's key without its image, and the image if it names one.
    #[inline]
    pub fn split_image(&self, key: ContactKey) -> (ContactKey, Option<IVec3>) {
        let (kind, a) = (key.kind(), key.a());
        let Some(stencil) = self.stencil(a).filter(|stencil| names_image(kind, stencil)) else {
            return (key.without_flags(), None);
        };
        let (first, count) = (if kind == ContactKind::VertexVertex { a } else { 0 }, stencil.image_count());
        (ContactKey::new(kind, a, first + key.b() / count), Some(stencil.image(key.b() % count)))
    }

    /// What a backend's key stands for.
    #[inline]
    pub fn placement(&self, key: ContactKey) -> Placement {
        let (key, shift) = self.split_shift(key);
        self.placement_at(key, shift)
    }

    /// `key` names no image.
    #[inline]
    pub fn placement_at(&self, key: ContactKey, shift: IVec3) -> Placement {
        Placement { key, translation: self.stencil(key.a()).map(|stencil| stencil.cell.translation(shift)) }
    }

    #[inline]
    fn split_shift(&self, key: ContactKey) -> (ContactKey, IVec3) {
        let (Some(stencil), (key, image)) = (self.stencil(key.a()), self.split_image(key)) else {
            return (key.without_flags(), IVec3::ZERO);
        };
        let position =
            |particle: u32| *self.vertices[particle as usize].first_chunk().expect("three coordinates");
        let a = position(key.a());
        let shift = match image {
            None => stencil.cell.nearest_shift(a, position(key.b())),
            Some(image) if key.kind() == ContactKind::VertexVertex => {
                image + stencil.wraps(a) - stencil.wraps(position(key.b()))
            }
            Some(image) => image + stencil.wraps(a),
        };
        (key, shift)
    }

    /// Whether a candidate in a periodic scene may be tested. A wall has images only along the vectors that it repeats along.
    pub fn admits_image(&self, key: ContactKey) -> bool {
        let (kind, (key, image)) = (key.kind(), self.split_image(key));
        if self.tables.at.has_exclusions != 0
            && self.tables.excludes(self.tables.corners(kind, key.a(), key.b()))
        {
            return false;
        }
        let Some((periodic, image)) =
            self.periodic.as_ref().zip(image).filter(|_| kind != ContactKind::VertexVertex)
        else {
            return true;
        };
        let repeats = periodic.repeats[self.tables.body(kind.features()[1], key.b()) as usize];
        image.cmpne(IVec3::ZERO).bitmask() & !repeats == 0
            && (kind != ContactKind::VertexEdge || self.tables.is_segment(key.b()))
    }

    /// Turns a backend's keys into the caller's keys and shifts.
    pub fn unpack_images(&self, found: &mut Found) -> Result<()> {
        let Some(periodic) = &self.periodic else {
            return Ok(());
        };
        let keys = found.keys.par_iter_mut().with_min_len(BLOCK);
        if periodic.has_shifts {
            found.shifts = Some(memory::collect(keys.map(|key| {
                let (plain, shift) = self.split_shift(*key);
                *key = plain;
                shift.to_array()
            }))?);
        } else if periodic.packs_images {
            keys.for_each(|key| *key = self.split_image(*key).0);
        }
        Ok(())
    }
}
