//! A body as its owner knows it, and the random edits that it passes on to a scene.

use fastrand::Rng;
use tangency::glam::Vec3;
use tangency::{Body, BodyId, BodyKind, Feature, FeatureKind, Filter, Mesh, Particles, Scene, Strands};

use crate::props::vector;

/// Of a primitive, in a scene of size 1.
pub const SIZE: f32 = 0.1;

#[derive(Clone)]
pub struct Model {
    pub id: BodyId,
    kind: BodyKind,
    filter: Filter,
    from: Vec<[f32; 3]>,
    to: Vec<[f32; 3]>,
    /// Each particle's, or one for all.
    radii: Vec<f32>,
    pub enabled: Vec<bool>,
    segments: Vec<[u32; 2]>,
    triangles: Vec<[u32; 3]>,
    /// Triangles that it once had.
    torn: Vec<[u32; 3]>,
}

impl Model {
    /// It spends an id first, for [`add_to`](Self::add_to) to count up to.
    pub fn new(scene: &mut Scene, random: &mut Rng, kind: BodyKind, filter: Filter) -> Self {
        let id = scene.add(Particles::new(&[])).unwrap();
        scene.remove(id).unwrap();
        let radii = if kind == BodyKind::Particles { Vec::new() } else { vec![0.05 * SIZE] };
        let (from, to, enabled, segments, triangles, torn) = Default::default();
        let mut model = Self { id, kind, filter, from, to, radii, enabled, segments, triangles, torn };
        // Some start with nothing, so that all their features come later.
        let is_empty = random.u8(..4) == 0;
        if !is_empty {
            model.grow(random, 150);
            model.join(random, 80);
        }
        model.id = model.add_body(scene);
        if is_empty {
            model.append(scene, random, 150);
        }
        model
    }

    /// Its disabled vertices are joined to nothing, and its disabled particles have no radius.
    pub fn remains(&self) -> Self {
        let is_enabled = |vertices: &[u32]| vertices.iter().all(|&vertex| self.enabled[vertex as usize]);
        let mut remains = self.clone();
        remains.segments.retain(|segment| is_enabled(segment));
        remains.triangles.retain(|triangle| is_enabled(triangle));
        if self.kind == BodyKind::Particles {
            remains
                .radii
                .iter_mut()
                .zip(&self.enabled)
                .for_each(|(radius, &enabled)| *radius *= f32::from(enabled));
        }
        remains
    }

    /// With every vertex enabled, and with the id that it has in its own scene.
    pub fn add_to(&self, scene: &mut Scene) {
        loop {
            let spare = scene.add(Particles::new(&[])).unwrap();
            scene.remove(spare).unwrap();
            if spare.index() + 1 == self.id.index() {
                break;
            }
        }
        self.add_body(scene);
    }

    fn add_body(&self, scene: &mut Scene) -> BodyId {
        let body: Body<'_> = match self.kind {
            BodyKind::Particles => Particles::new(&self.from).radii(&self.radii).into(),
            BodyKind::Strands => Strands::new(&self.from, &self.segments).radius(self.radii[0]).into(),
            _ => Mesh::new(&self.from, &self.triangles).segments(&self.segments).radius(self.radii[0]).into(),
        };
        let id = scene.add(body.filter(self.filter)).unwrap();
        scene.set_motion(id, &self.from, &self.to).unwrap();
        id
    }

    pub fn advance(&mut self, scene: &mut Scene, random: &mut Rng) {
        self.from.clone_from(&self.to);
        self.to.iter_mut().for_each(|to| *to = (Vec3::from(*to) + vector(random, 0.005 * SIZE)).into());
        scene.set_motion(self.id, &self.from, &self.to).unwrap();
    }

    pub fn edit(&mut self, scene: &mut Scene, random: &mut Rng) {
        let count = self.from.len() as u32;
        match random.u8(..12) {
            0 | 1 => {
                let count = random.usize(..20);
                self.append(scene, random, count);
            }
            choice @ 2..8 => {
                let indices: Vec<_> = (0..random.usize(..12)).map(|_| random.u32(..count)).collect();
                self.set_enabled(scene, &indices, choice == 2);
            }
            8 => self.set_enabled(scene, &Vec::from_iter(0..count), random.u8(..3) > 0),
            9 if self.kind != BodyKind::Particles => {
                self.radii = vec![0.1 * SIZE * random.f32()];
                scene.set_radius(self.id, self.radii[0]).unwrap();
            }
            _ => self.remesh(scene, random),
        }
    }

    fn set_enabled(&mut self, scene: &mut Scene, indices: &[u32], enabled: bool) {
        indices.iter().for_each(|&index| self.enabled[index as usize] = enabled);
        scene.set_enabled(self.id, indices, enabled).unwrap();
    }

    fn append(&mut self, scene: &mut Scene, random: &mut Rng, count: usize) {
        let first = self.from.len();
        self.grow(random, count);
        let appended = match self.kind {
            BodyKind::Particles => scene.append_particles(self.id, &self.from[first..], &self.radii[first..]),
            _ => scene.append_vertices(self.id, &self.from[first..]),
        };
        assert_eq!(appended.unwrap(), first as u32..(first + count) as u32);
        self.join(random, count / 2);
        self.set_topology(scene);
    }

    fn remesh(&mut self, scene: &mut Scene, random: &mut Rng) {
        self.segments.retain(|_| random.u8(..8) > 0);
        let kept = self.triangles.split_off(self.triangles.len() / 8);
        let mended = std::mem::replace(&mut self.torn, std::mem::replace(&mut self.triangles, kept));
        self.triangles.extend(mended);
        self.join(random, 8);
        random.shuffle(&mut self.segments);
        random.shuffle(&mut self.triangles);
        self.segments.iter_mut().for_each(|segment| random.shuffle(segment));
        self.triangles.iter_mut().for_each(|triangle| random.shuffle(triangle));
        self.set_topology(scene);
    }

    fn set_topology(&self, scene: &mut Scene) {
        if self.kind != BodyKind::Particles {
            scene.set_segments(self.id, &self.segments).unwrap();
        }
        if self.kind == BodyKind::Mesh {
            scene.set_triangles(self.id, &self.triangles).unwrap();
        }
    }

    /// Vertices that are near in number lie near each other.
    fn grow(&mut self, random: &mut Rng, count: usize) {
        for _ in 0..count {
            let last = self.from.last().map_or(Vec3::splat(0.5), |&last| last.into());
            let position = (last + vector(random, SIZE)).clamp(Vec3::splat(0.2), Vec3::splat(0.8))
                + vector(random, 0.01);
            self.from.push(position.into());
            self.to.push(position.into());
            self.enabled.push(true);
            self.radii.extend((self.kind == BodyKind::Particles).then(|| 0.4 * SIZE * random.f32()));
        }
    }

    /// Some of the new features are degenerate, repeat others, or lie along a triangle's side.
    fn join(&mut self, random: &mut Rng, count: usize) {
        for _ in 0..count {
            let first = random.u32(..self.from.len() as u32 - 3);
            let [a, b, c] = [0, 1, 2].map(|corner| first + corner + u32::from(random.u8(..8) == 0));
            if self.kind == BodyKind::Strands || self.kind == BodyKind::Mesh && random.u8(..4) == 0 {
                self.segments.push([a, b]);
            } else if self.kind == BodyKind::Mesh {
                self.triangles.push([a, b, c]);
            }
        }
    }

    pub fn is_enabled(&self, feature: Feature) -> bool {
        feature.vertices().iter().all(|&vertex| self.enabled[vertex as usize])
    }

    /// A feature's vertices in order, and how many features before it have the same.
    pub fn name(&self, feature: Feature) -> (Vec<u32>, usize) {
        let sorted = |vertices: &[u32]| {
            let mut vertices = vertices.to_vec();
            vertices.sort_unstable();
            vertices
        };
        let (own, index) = (sorted(feature.vertices()), feature.index() as usize);
        let copies = match (feature.kind(), self.kind) {
            (FeatureKind::Face, _) => {
                self.triangles[..index].iter().filter(|other| sorted(*other) == own).count()
            }
            (FeatureKind::Edge, BodyKind::Strands) => {
                self.segments[..index].iter().filter(|other| sorted(*other) == own).count()
            }
            _ => 0,
        };
        (own, copies)
    }
}
