//! Works out which periodic images a query must visit.

use std::ops::Range;
use std::sync::Arc;

use glam::{BVec3, DVec3};
use rayon::prelude::*;

use super::extent::Extent;
use super::store::BodyStore;
use super::walls;
use crate::geometry::distance::sphere::{ABSOLUTE_ERROR_BOUND, Sphere};
use crate::geometry::periodic::{
    Cell, FractionalBounds, MAX_IMAGES, MAX_IMAGES_ALONG, MAX_WIDTHS_AWAY, Stencil, WRAP_ERROR_BOUND,
};
use crate::geometry::real::widen;
use crate::job::Periodic;
use crate::types::{BodyKind, Element, Error, FeatureKind, MAX_FEATURES, Result, Revision, memory};

const _: () = assert!(
    MAX_IMAGES == 100_000 && MAX_IMAGES_ALONG == 1001 && MAX_WIDTHS_AWAY == 1e4,
    "the messages give these"
);

/// Up to this share of the cell's width, `f32` finds a contact's image by rounding its offset.
const NEAREST_IMAGE: f64 = 0.4;
/// Beyond this share, rounding could let two images of one particle touch another.
const SINGLE_IMAGE: f64 = 0.5 / 1.00001;

/// What of a query bears on its images.
#[derive(Clone, Copy)]
pub(crate) struct Reach {
    pub margin: f32,
    pub is_swept: bool,
    pub wants_shifts: bool,
}

/// What one query leaves for the next.
#[derive(Default)]
pub(super) struct ImageCache {
    /// For each body, as of when.
    extents: Vec<(Revision, Extent)>,
    /// When jobs last got a copy of the vertices, or stopped getting one.
    pub copied: Revision,
    is_copy: bool,
}

impl ImageCache {
    pub fn note_copy(&mut self, is_copy: bool) {
        if std::mem::replace(&mut self.is_copy, is_copy) || is_copy {
            self.copied = Revision::next();
        }
    }
}

/// The bodies of one world.
#[derive(Clone)]
struct World {
    cell: Cell,
    particles: Extent,
    /// From its first particle to its last.
    numbers: Option<Range<usize>>,
    /// With their radii and motion, along the vectors that they repeat along.
    walls: Option<FractionalBounds>,
    /// A bound on the numbers of its walls' features.
    wall_features: usize,
}

impl BodyStore {
    /// `None` in open space. The layout must be up to date.
    pub(super) fn images(&mut self, reach: Reach) -> Result<Option<Periodic>> {
        if !self.is_periodic() {
            return Ok(None);
        }
        self.measure_bodies()?;
        let (has_shifts, [max_skin, min_width]) = (reach.wants_shifts || reach.is_swept, [f32::INFINITY; 2]);
        let mut periodic = Periodic { has_shifts, max_skin, min_width, ..Periodic::default() };
        for (world, &number) in self.gather_worlds(reach, &mut periodic)?.iter().zip(&self.layout.worlds) {
            world.add_to(&mut periodic, reach, number)?;
        }
        Ok(Some(periodic))
    }

    /// The vertices, if any particles are too far from their cell. Those are wrapped where that loses nothing: in a box, and
    /// with no shifts to give.
    pub(super) fn with_far_particles_wrapped(&self, periodic: &Periodic) -> Result<Option<Arc<Vec<Sphere>>>> {
        let mut copy = None;
        for (place, body) in self.numbering.bodies().iter().enumerate() {
            if body.topology.kind != BodyKind::Particles || !self.image_cache.extents[place].1.is_far {
                continue;
            }
            let (cell, numbers) = (self.cell_of(place), body.numbers(FeatureKind::Vertex));
            let [lower, upper] = cell.valid_positions();
            let is_far =
                |particle: &Sphere| (0..3).any(|axis| !(lower[axis]..=upper[axis]).contains(&particle[axis]));
            if periodic.has_shifts || !cell.is_box() {
                let mut particles = self.vertices[numbers].iter().enumerate();
                let index = particles.position(|(index, particle)| {
                    is_far(particle) && !self.states[place].disabled.has(index)
                });
                let index = index.expect("its extent is far");
                return Err(Error::TooFarFromCell { element: Element::Particle { body: body.id, index } });
            }
            let vertices = match &mut copy {
                Some(vertices) => vertices,
                None => copy.insert(memory::copy(&self.vertices)?),
            };
            for particle in vertices[numbers].iter_mut().filter(|particle| is_far(particle)) {
                let [x, y, z] = cell.wrapped_into_box([particle[0], particle[1], particle[2]]);
                *particle = [x, y, z, particle[3]];
            }
        }
        Ok(copy.map(Arc::new))
    }

    /// The largest radius in the body at this place, if the last job's periodic images allow for no larger.
    pub fn max_radius(&self, place: usize) -> Option<f32> {
        self.image_cache.extents.get(place).filter(|_| self.is_periodic()).map(|(_, extent)| extent.radii[0])
    }

    /// That of the body at this place.
    pub fn cell_of(&self, place: usize) -> Cell {
        self.cells.of_world(self.states[place].filter.world)
    }

    fn measure_bodies(&mut self) -> Result<()> {
        let shared = self.cells.changed.max(self.layout.tables.made);
        let mut extents = std::mem::take(&mut self.image_cache.extents);
        let missing = self.states.len().saturating_sub(extents.len());
        memory::extend(&mut extents, std::iter::repeat_n((Revision::default(), Extent::EMPTY), missing))?;
        extents.truncate(self.states.len());
        extents.par_iter_mut().enumerate().with_min_len(64).try_for_each(|(place, (then, extent))| {
            let as_of = self.states[place].moved.max(shared);
            if *then != as_of {
                (*then, *extent) = (as_of, self.extent_of(place)?);
            }
            Ok(())
        })?;
        self.image_cache.extents = extents;
        Ok(())
    }

    /// Of its enabled vertices.
    fn extent_of(&self, place: usize) -> Result<Extent> {
        let (cell, (starts, ends), disabled) =
            (&self.cell_of(place), self.motion(place), &self.states[place].disabled);
        if disabled.is_empty() {
            return Ok(Extent::new(cell, starts, ends));
        }
        let ends = ends.map(|ends| disabled.without(ends)).transpose()?;
        Ok(Extent::new(cell, &disabled.without(starts)?, ends.as_deref()))
    }

    /// Also fills in what `periodic` holds for each body.
    fn gather_worlds(&self, reach: Reach, periodic: &mut Periodic) -> Result<Vec<World>> {
        let empty = |&world: &u32| World {
            cell: self.cells.of_world(world),
            particles: Extent::EMPTY,
            numbers: None,
            walls: None,
            wall_features: 0,
        };
        let mut worlds: Vec<_> = self.layout.worlds.iter().map(empty).collect();
        periodic.repeats = vec![BVec3::TRUE.bitmask(); self.states.len()];
        // Particles come first, since how far they reach decides whether a wall repeats.
        let is_wall = |&place: &usize| self.numbering.bodies()[place].topology.kind != BodyKind::Particles;
        let places = 0..self.states.len();
        for place in places.clone().filter(|place| !is_wall(place)).chain(places.filter(is_wall)) {
            let (body, (_, mut extent)) = (&self.numbering.bodies()[place], self.image_cache.extents[place]);
            let rank = self.layout.worlds.partition_point(|&world| world < self.states[place].filter.world);
            let (world, numbers) = (&mut worlds[rank], body.numbers(FeatureKind::Vertex));
            if !reach.is_swept {
                extent.motion = DVec3::ZERO;
            }
            match body.topology.kind {
                _ if numbers.len() == self.states[place].disabled.count() => {}
                BodyKind::Particles => {
                    world.particles = world.particles.union(extent);
                    world.numbers.get_or_insert(numbers.clone()).end = numbers.end;
                    periodic.outside.extend(extent.overhangs().then_some((numbers, rank as u32)));
                }
                BodyKind::Strands | BodyKind::Mesh | BodyKind::Boxes => {
                    let (state, padding) = (&self.states[place], world.padding(&extent));
                    let topology =
                        state.enabled_part(&body.topology)?.map_or(&*body.topology, |part| &part.graph);
                    let repeats = walls::repeats(
                        &world.cell,
                        (topology, &self.vertices[numbers], &state.disabled),
                        extent.bounds,
                        world.touched(reach.margin).grown(padding),
                    )?;
                    periodic.repeats[place] = repeats.bitmask();
                    let FractionalBounds { lower, upper } = extent.bounds.grown(padding);
                    let [lower, upper] =
                        [lower, upper].map(|bound| DVec3::select(repeats, bound, DVec3::ZERO));
                    world.walls = Some(
                        world
                            .walls
                            .unwrap_or(FractionalBounds::EMPTY)
                            .union(FractionalBounds { lower, upper }),
                    );
                    let features = [FeatureKind::Edge, FeatureKind::Face, FeatureKind::Box];
                    world.wall_features =
                        features.iter().map(|&kind| body.numbers(kind).end).fold(0, usize::max);
                }
            }
        }
        Ok(worlds)
    }
}

impl World {
    /// How far a body reaches beyond its vertices' starts, in fractional coordinates.
    fn padding(&self, extent: &Extent) -> DVec3 {
        (self.cell.inverse_widths() * f64::from(extent.radii[0]) + extent.motion) * (1.0 + 1e-6)
    }

    /// All that its particles can touch, once wrapped.
    fn touched(&self, margin: f32) -> FractionalBounds {
        FractionalBounds::WRAPPED
            .grown(self.padding(&self.particles) + self.cell.inverse_widths() * f64::from(margin))
    }

    fn add_to(
        &self,
        periodic: &mut Periodic,
        Reach { margin, is_swept, .. }: Reach,
        world: u32,
    ) -> Result<()> {
        let Some(numbers) = &self.numbers else {
            periodic.stencils.push(Stencil::default());
            return Ok(());
        };
        let (cell, inverse_widths) = (self.cell, self.cell.inverse_widths());
        let particles = FractionalBounds::WRAPPED.grown(self.padding(&self.particles));
        let targets = self.walls.map_or(particles, |walls| particles.union(walls));
        let stencil = Stencil::new(cell, self.touched(margin), targets)
            .map_err(|images| Error::TooManyImages { world, images })?;

        let ([first, second], margin) = (self.particles.radii.map(f64::from), f64::from(margin));
        // Rounding grows with the cell's distance from the origin. Where squares underflow, `f32` rules out no image.
        let coordinates = widen(cell.origin).abs() + cell.vectors().abs() * DVec3::splat(2.0);
        let rounding =
            coordinates.element_sum() * f64::from(WRAP_ERROR_BOUND) + f64::from(ABSOLUTE_ERROR_BOUND).sqrt();
        let share = |distance: f64| inverse_widths.max_element() * distance;
        let numbers_images = is_swept || share(2.0 * first + margin + rounding) > NEAREST_IMAGE;

        let images = stencil.image_count();
        let targets =
            if numbers_images { numbers.len() as u64 * u64::from(images) } else { numbers.end as u64 };
        let needed = targets.max(self.wall_features as u64 * u64::from(images));
        if needed > MAX_FEATURES {
            return Err(Error::TooLarge {
                what: "features times periodic images",
                needed,
                limit: MAX_FEATURES,
            });
        }
        let (may_wrap, has_walls) = (self.particles.overhangs().into(), self.walls.is_some());
        periodic.stencils.push(Stencil { may_wrap, numbers_images: numbers_images.into(), ..stencil });
        let width = inverse_widths.max_element().recip();
        let max_skin =
            if numbers_images { 0.0 } else { NEAREST_IMAGE * width - (2.0 * first + margin + rounding) };
        periodic.max_skin = periodic.max_skin.min(max_skin as f32);
        periodic.min_width = periodic.min_width.min(width as f32);
        periodic.max_images = periodic.max_images.max(images);
        periodic.max_particle_targets = periodic.max_particle_targets.max(targets as u32);
        periodic.packs_images |= numbers_images || has_walls;
        periodic.has_shifts |= has_walls || share(first + second + margin) >= SINGLE_IMAGE;
        Ok(())
    }
}
