//! Seeded scenes of every kind of body, with a brute-force oracle and parry3d's shapes for them.

use fastrand::Rng;
use parry3d::math::{Pose, Rotation, Vector};
use parry3d::shape::SharedShape;
use tangency::glam::{DVec3, Quat, Vec3};
use tangency::{
    BodyId, Boxes, Engine, Feature, FeatureKind, Filter, Mesh, OrientedBox, Particles, Scene, Strands,
};

pub fn vector(random: &mut Rng, most: f32) -> Vec3 {
    Vec3::from([(); 3].map(|()| (2.0 * random.f32() - 1.0) * most))
}

/// The hull of some corners, grown by a radius.
#[derive(Clone, Debug)]
pub struct Prop {
    pub corners: Vec<DVec3>,
    pub radius: f32,
    /// A box's centre, half extents and rotation.
    pub solid: Option<(Vec3, Vec3, Quat)>,
}

impl Prop {
    pub fn simplex(corners: &[Vec3], radius: f32) -> Self {
        Self { corners: corners.iter().map(|corner| corner.as_dvec3()).collect(), radius, solid: None }
    }

    pub fn solid(centre: Vec3, half: Vec3, rotation: Quat, radius: f32) -> Self {
        let corner = |number: u32| {
            let signs = DVec3::from([1, 2, 4].map(|bit| if number & bit == 0 { -1.0 } else { 1.0 }));
            centre.as_dvec3() + rotation.as_dquat().normalize() * (half.as_dvec3() * signs)
        };
        Self { corners: (0..8).map(corner).collect(), radius, solid: Some((centre, half, rotation)) }
    }

    /// Of 1, 2, 3 or 8 corners. Some boxes follow the axes or nearly do, so that their sides are parallel.
    pub fn random(random: &mut Rng, corners: usize, radius: f32) -> Self {
        let centre = vector(random, 2.0);
        if corners < 8 {
            return Self::simplex(
                &(0..corners).map(|_| centre + vector(random, 0.8)).collect::<Vec<_>>(),
                radius,
            );
        }
        let turn = [0.0, 1e-5, 3.0, 3.0][random.usize(..4)];
        Self::solid(
            centre,
            vector(random, 0.8).abs() + 0.02,
            Quat::from_scaled_axis(vector(random, turn)),
            radius,
        )
    }

    pub fn positions(&self) -> Vec<[f32; 3]> {
        self.corners.iter().map(|corner| corner.as_vec3().into()).collect()
    }

    pub fn oriented_box(&self) -> Option<OrientedBox> {
        self.solid.map(|(centre, half, rotation)| {
            OrientedBox::new(centre.into(), half.into()).rotation(rotation.into())
        })
    }

    pub fn add_to(&self, scene: &mut Scene, filter: Filter) -> BodyId {
        let (positions, boxes, radius) = (self.positions(), Vec::from_iter(self.oriented_box()), self.radius);
        match self.corners.len() {
            1 => scene.add(Particles::new(&positions).radius(radius).filter(filter)),
            2 => scene.add(Strands::new(&positions, &[[0, 1]]).radius(radius).filter(filter)),
            3 => scene.add(Mesh::new(&positions, &[[0, 1, 2]]).radius(radius).filter(filter)),
            _ => scene.add(Boxes::new(&boxes).radius(radius).filter(filter)),
        }
        .unwrap()
    }

    /// One of its features.
    pub fn part(&self, feature: Feature) -> Self {
        match feature.kind() {
            FeatureKind::Box => self.clone(),
            _ => self.hull_of(feature.vertices()),
        }
    }

    pub fn hull_of(&self, vertices: &[u32]) -> Self {
        Self {
            corners: vertices.iter().map(|&vertex| self.corners[vertex as usize]).collect(),
            radius: self.radius,
            solid: None,
        }
    }

    pub fn shifted(&self, by: DVec3) -> Self {
        Self { corners: self.corners.iter().map(|corner| corner + by).collect(), ..self.clone() }
    }

    fn directions(&self) -> Vec<DVec3> {
        let ends: &[[usize; 2]] = match self.corners.len() {
            1 => &[],
            2 => &[[0, 1]],
            3 => &[[0, 1], [0, 2], [1, 2]],
            _ => &[[0, 1], [0, 2], [0, 4]],
        };
        ends.iter().map(|&[from, to]| self.corners[to] - self.corners[from]).collect()
    }

    /// How far `other`'s surface lies beyond this one's along a unit direction.
    pub fn gap_along(&self, other: &Self, axis: DVec3) -> f64 {
        let front = |prop: &Self, axis: DVec3| {
            prop.corners.iter().map(|corner| corner.dot(axis)).fold(f64::MIN, f64::max)
        };
        -front(other, -axis) - front(self, axis) - f64::from(self.radius) - f64::from(other.radius)
    }

    /// The signed gap is the widest along any direction, and that is one of a few.
    pub fn gap(&self, other: &Self) -> f64 {
        let directions = [self.directions(), other.directions()].concat();
        let mut axes = vec![DVec3::X];
        axes.extend(directions.iter().flat_map(|u| directions.iter().map(|v| u.cross(*v))));
        for between in self.corners.iter().flat_map(|a| other.corners.iter().map(move |b| b - a)) {
            axes.extend(directions.iter().map(|u| between.reject_from(*u)).chain([between]));
        }
        axes.into_iter()
            .filter_map(DVec3::try_normalize)
            .map(|axis| self.gap_along(other, axis))
            .fold(f64::MIN, f64::max)
    }

    pub fn gap_to_point(&self, point: [f32; 3]) -> f64 {
        self.gap(&Self::simplex(&[point.into()], 0.0))
    }

    /// How far it goes until its gap to `other` is down to `level`, if within `reach`.
    pub fn first_touch(&self, direction: DVec3, other: &Self, level: f64, reach: f64) -> Option<f64> {
        let gap = |way: f64| self.shifted(direction * way).gap(other) - level;
        // The gap is convex, so a secant from behind never passes its first zero.
        let (mut behind, mut way) = ((-1.0, gap(-1.0)), 0.0);
        while way <= reach {
            let (now, slope) = (gap(way), |now: f64| (behind.1 - now) / (way - behind.0));
            if now <= 1e-11 {
                return Some(way);
            }
            if slope(now) <= 0.0 {
                break;
            }
            (behind, way) = ((way, now), way + now / slope(now));
        }
        None
    }

    pub fn parry(&self) -> (Pose, SharedShape) {
        let corners: Vec<_> = self.positions().into_iter().map(Vector::from).collect();
        let shape = match (self.solid, &corners[..]) {
            (Some((centre, half, rotation)), _) => {
                let pose =
                    Pose::from_parts(centre.to_array().into(), Rotation::from_array(rotation.to_array()));
                return (pose, SharedShape::cuboid(half.x, half.y, half.z));
            }
            (_, &[a, b, c]) => SharedShape::triangle(a, b, c),
            (_, &[a, b]) => SharedShape::capsule(a, b, self.radius),
            _ => return (Pose::from_translation(corners[0]), SharedShape::ball(self.radius)),
        };
        (Pose::IDENTITY, shape)
    }
}

/// Boxes and triangles are rounded only if asked.
pub fn random_props(random: &mut Rng, count: usize, are_rounded: bool) -> Vec<Prop> {
    let prop = |number: usize| {
        let corners = [8, 1, 3, 8, 2][number % 5];
        let radius = if corners < 3 || are_rounded { 0.02 + 0.2 * random.f32() } else { 0.0 };
        Prop::random(random, corners, radius)
    };
    (0..count).map(prop).collect()
}

/// Each is a body.
pub fn scene_of_props(engine: &Engine, props: &[Prop], filter: impl Fn(usize) -> Filter) -> Scene {
    let mut scene = engine.scene();
    for (number, prop) in props.iter().enumerate() {
        prop.add_to(&mut scene, filter(number));
    }
    scene
}

pub fn wide(vector: [f32; 3]) -> DVec3 {
    Vec3::from(vector).as_dvec3()
}

#[track_caller]
pub fn assert_near(found: [f32; 3], expected: [f32; 3], tolerance: f32) {
    assert!(Vec3::from(found).distance(expected.into()) <= tolerance, "{found:?}, expected {expected:?}");
}
