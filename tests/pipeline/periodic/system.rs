//! Random periodic systems, and brute force over their images.

use fastrand::Rng;
use tangency::glam::{DMat3, DVec3, IVec3, Quat, Vec3};
use tangency::{BodyId, Contacts, Engine, Filter, Particles, PeriodicBox, Scene};

use crate::oracle::Sphere;
use crate::support::{assert_pairs, centres};

/// `a`, `b` and the shift.
pub type Row = (u32, u32, [i32; 3]);

#[derive(Clone, Debug)]
pub struct System {
    pub origin: [f32; 3],
    /// Independent, even where they are not periodic.
    pub vectors: [[f32; 3]; 3],
    pub axes: [bool; 3],
    pub spheres: Vec<Sphere>,
}

pub fn widen(point: &[f32]) -> DVec3 {
    Vec3::from_slice(point).as_dvec3()
}

impl System {
    /// Square, slanted or turned; wide or thinner than a particle; wrapped or not. Radii are up to 0.5.
    pub fn random(random: &mut Rng, count: usize) -> Self {
        let mut between = |low: f32, high: f32| low + (high - low) * random.f32();
        let (slant, turn) = (between(-0.8, 0.8).max(0.0), between(-3.0, 3.0).max(0.0));
        let rotation =
            Quat::from_axis_angle(Vec3::new(between(0.1, 1.0), between(-1.0, 1.0), 0.5).normalize(), turn);
        let [x, y, z] =
            [0; 3].map(|_| if between(0.0, 1.0) < 0.25 { between(0.3, 2.5) } else { between(3.5, 9.0) });
        let [xy, xz, yz] = [y, z, z].map(|side| side * between(-slant, slant));
        let handedness = between(-0.3, 1.0).signum();
        let vectors = [[x * handedness, 0.0, 0.0], [xy, y, 0.0], [xz, yz, z]]
            .map(|side| (rotation * Vec3::from(side)).into());
        let origin = [0; 3].map(|_| between(-20.0, 20.0));
        let mut system =
            Self { origin, vectors, axes: [0; 3].map(|_| random.u8(..5) > 0), spheres: Vec::new() };
        let wander = [0, 0, 2, 300][random.usize(..4)];
        system.scatter(random, count, wander);
        system
    }

    /// The same shape with all numbers on a lattice of 1/16, so that `f32` holds every image exactly and ties abound.
    pub fn on_lattice(mut self) -> Self {
        let numbers = [self.vectors.as_flattened_mut(), self.spheres.as_flattened_mut(), &mut self.origin];
        numbers.into_iter().flatten().for_each(|number| *number = (*number * 16.0).round() / 16.0);
        self
    }

    /// Particles lie up to `wander` cells outside.
    pub fn scatter(&mut self, random: &mut Rng, count: usize, wander: i32) {
        let sphere = |_| {
            let place = self
                .axes
                .map(|periodic| random.f64() + f64::from(random.i32(-wander..=wander) * i32::from(periodic)));
            (widen(&self.origin) + self.matrix() * DVec3::from(place))
                .as_vec3()
                .extend(random.f32() * 0.5)
                .into()
        };
        self.spheres = (0..count).map(sphere).collect();
    }

    pub fn matrix(&self) -> DMat3 {
        DMat3::from_cols_array_2d(&self.vectors.map(|vector| vector.map(f64::from)))
    }

    pub fn periodic_box(&self) -> PeriodicBox {
        PeriodicBox::from_vectors(self.origin, self.vectors).axes(self.axes)
    }

    pub fn add_to(&self, scene: &mut Scene, filter: Filter) -> BodyId {
        let radii: Vec<_> = self.spheres.iter().map(|sphere| sphere[3]).collect();
        scene.add(Particles::new(&centres(&self.spheres)).radii(&radii).filter(filter)).unwrap()
    }

    pub fn scene(&self, engine: &Engine) -> (Scene, BodyId) {
        let mut scene = engine.scene();
        scene.set_periodic_box(Some(self.periodic_box())).unwrap();
        let body = self.add_to(&mut scene, Filter::new());
        (scene, body)
    }

    /// In order, every shift that could bring `offset` within `distance`.
    pub fn shifts_near(&self, offset: DVec3, distance: f64) -> impl Iterator<Item = [i32; 3]> + use<> {
        let inverse = self.matrix().inverse();
        let [x, y, z] = [0, 1, 2].map(|index| {
            let (centre, half) =
                (-inverse.row(index).dot(offset), inverse.row(index).length() * distance + 1e-6);
            if self.axes[index] {
                (centre - half).ceil() as i32..=(centre + half).floor() as i32
            } else {
                0..=0
            }
        });
        x.flat_map(move |x| {
            y.clone().zip(std::iter::repeat(z.clone())).flat_map(move |(y, z)| z.map(move |z| [x, y, z]))
        })
    }

    pub fn translation(&self, shift: [i32; 3]) -> DVec3 {
        self.matrix() * IVec3::from(shift).as_dvec3()
    }

    pub fn offset(&self, (a, b, shift): Row) -> DVec3 {
        widen(&self.spheres[b as usize]) - widen(&self.spheres[a as usize]) + self.translation(shift)
    }

    fn radii(&self, (a, b, _): Row) -> f64 {
        f64::from(self.spheres[a as usize][3]) + f64::from(self.spheres[b as usize][3])
    }

    pub fn brute_force(&self, margin: f32) -> Vec<Row> {
        let (count, mut rows) = (self.spheres.len() as u32, Vec::new());
        for (a, b) in (0..count).flat_map(|a| (a..count).map(move |b| (a, b))) {
            let reach = self.radii((a, b, [0; 3])) + f64::from(margin);
            let images = self.shifts_near(self.offset((a, b, [0; 3])), reach).map(|shift| (a, b, shift));
            rows.extend(images.filter(|&row| {
                (a < b || row.2 > [0; 3]) && self.offset(row).length_squared() <= reach * reach
            }));
        }
        rows
    }

    /// Holds the pairs, their order and any shifts to `expected`, and the geometry to the tolerance of open space.
    #[track_caller]
    pub fn check(&self, engine: &Engine, contacts: &Contacts, margin: f32, expected: &[Row]) {
        let without_shift = |&(a, b, shift): &Row| (a, b, contacts.shifts().map_or([0; 3], |_| shift));
        assert_pairs(engine, &rows(contacts), &expected.iter().map(without_shift).collect::<Vec<_>>());
        for (geometry, &row) in contacts.geometry().unwrap().iter().zip(expected) {
            let (offset, radii) = (self.offset(row), self.radii(row));
            let error = f64::from(geometry.gap()) - (offset.length() - radii);
            assert!(
                error.abs() <= 2e-6 * (radii + f64::from(margin)) + 2e-30,
                "{engine:?} {row:?}: gap off by {error:e}"
            );
            let normal = offset.try_normalize().unwrap_or(DVec3::X);
            assert!(widen(&geometry.normal()).abs_diff_eq(normal, 2e-6), "{engine:?} {row:?} {geometry:?}");
        }
    }
}

pub fn rows(contacts: &Contacts) -> Vec<Row> {
    let shift = |place: usize| contacts.shifts().map_or([0; 3], |shifts| shifts[place]);
    contacts.keys().iter().enumerate().map(|(place, key)| (key.a(), key.b(), shift(place))).collect()
}
