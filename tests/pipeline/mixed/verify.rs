//! Gives a model to an engine, and holds the results against the model's own.

use tangency::glam::{DVec3, I64Vec3, Vec3};
use tangency::{
    Body, BodyId, BodyKind, Contact, ContactQuery, Contacts, CrossingQuery, Engine, Filter, Mesh, Particles,
    PeriodicBox, Scene, Strands,
};

use super::model::{Expected, Model, Part, Piece, Rules};
use crate::support::{assert_pairs, engines};

/// The tolerance of docs/library.md, as a share of a pair's size.
const TOLERANCE: f64 = 1e-5;

impl From<Rules> for Filter {
    fn from(Rules { layer, mask, self_collision, fixed, rings, world }: Rules) -> Self {
        Self::new()
            .layer(layer)
            .mask(mask)
            .self_collision(self_collision)
            .fixed(fixed)
            .rings(rings)
            .world(world)
    }
}

impl Model {
    pub fn length(&self, steps: i64) -> f32 {
        steps as f32 * self.unit
    }

    pub fn positions(&self, piece: &Piece) -> Vec<[f32; 3]> {
        piece.vertices.iter().map(|vertex| vertex.map(|steps| self.length(self.origin + steps))).collect()
    }

    pub fn periodic_box(&self) -> Option<PeriodicBox> {
        let upper = self.period.map(|side| self.length(self.origin + side.unwrap_or(0)));
        let periodic = PeriodicBox::new([self.length(self.origin); 3], upper)
            .axes(self.period.map(|side| side.is_some()));
        (self.period != [None; 3]).then_some(periodic)
    }
}

/// A scene that holds a model's pieces.
pub struct Mirror {
    engine: Engine,
    pub scene: Scene,
    pub ids: Vec<BodyId>,
}

impl Mirror {
    pub fn new(engine: &Engine, model: &Model) -> Self {
        let mut mirror = Self { engine: engine.clone(), scene: engine.scene(), ids: Vec::new() };
        mirror.scene.set_periodic_box(model.periodic_box()).unwrap();
        model.pieces.iter().for_each(|piece| mirror.add(model, piece));
        mirror
    }

    pub fn add(&mut self, model: &Model, piece: &Piece) {
        let (positions, radii) = (
            model.positions(piece),
            piece.radii.iter().map(|&radius| model.length(radius)).collect::<Vec<_>>(),
        );
        let radius = radii.first().copied().unwrap_or(0.0);
        let body: Body<'_> = match piece.kind {
            BodyKind::Particles => Particles::new(&positions).radii(&radii).into(),
            BodyKind::Strands => Strands::new(&positions, &piece.segments).radius(radius).into(),
            _ => Mesh::new(&positions, &piece.triangles).segments(&piece.segments).radius(radius).into(),
        };
        let id = self.scene.add(body.filter(piece.rules.into())).unwrap();
        assert_eq!(self.scene.edges(id).unwrap(), piece.edges());
        self.ids.push(id);
    }

    pub fn set_positions(&mut self, model: &Model, piece: usize) {
        self.scene.set_positions(self.ids[piece], &model.positions(&model.pieces[piece])).unwrap();
    }

    #[track_caller]
    pub fn check_contacts(&mut self, model: &Model, margin: i64, expected: &[Expected]) -> Contacts {
        let contacts = self.scene.contacts(&ContactQuery::new().margin(model.length(margin))).unwrap();
        self.compare(model, &contacts, margin, expected);
        contacts
    }

    #[track_caller]
    pub fn check_crossings(&mut self, model: &Model, expected: &[Expected]) -> Contacts {
        let crossings = self.scene.crossings(&CrossingQuery::new()).unwrap();
        self.compare(model, &crossings, 0, expected);
        crossings
    }

    /// Checks the pairs, their order and their geometry.
    #[track_caller]
    pub fn compare(&self, model: &Model, contacts: &Contacts, margin: i64, expected: &[Expected]) {
        let parts = |contact: Contact| {
            [contact.a(), contact.b()].map(|feature| Part {
                piece: self.ids.binary_search(&feature.body()).unwrap(),
                index: feature.index(),
                vertices: feature.vertices().to_vec(),
            })
        };
        let found: Vec<_> = contacts.iter().map(|contact| (contact.kind(), parts(contact))).collect();
        assert_pairs(
            &self.engine,
            &found,
            &expected.iter().map(|pair| (pair.kind, pair.parts.clone())).collect::<Vec<_>>(),
        );
        for (contact, expected) in contacts.iter().zip(expected) {
            let error = relative_error(model, &contact, margin, expected);
            assert!(
                error <= TOLERANCE,
                "{:?}: off by {error:e} of its size: {contact:?} {expected:?}",
                self.engine
            );
        }
    }
}

fn relative_error(model: &Model, contact: &Contact, margin: i64, expected: &Expected) -> f64 {
    let (unit, origin) = (f64::from(model.unit), I64Vec3::from(expected.corners[0][0]));
    let corners = expected
        .corners
        .each_ref()
        .map(|corners| corners.iter().map(|&corner| (I64Vec3::from(corner) - origin).as_dvec3()));
    let size = corners.clone().into_iter().flatten().map(DVec3::length).fold(0.0, f64::max)
        + (expected.radii + margin) as f64;
    let weights = contact.weights().unwrap();
    for (side, weights) in weights.iter().enumerate() {
        let (own, spare) = weights.split_at(expected.corners[side].len());
        assert!(
            own.iter().all(|weight| (0.0..=1.0).contains(weight))
                && spare.iter().all(|&weight| weight == 0.0),
            "{contact:?}"
        );
        assert!((own.iter().sum::<f32>() - 1.0).abs() <= 1e-6, "{contact:?}");
    }
    let [a, b]: [DVec3; 2] = [0, 1].map(|side| {
        corners[side].clone().zip(weights[side]).map(|(corner, weight)| corner * f64::from(weight)).sum()
    });

    let error = if let Some(point) = contact.point() {
        let point = Vec3::from(point).as_dvec3() / unit;
        let rounding = point.length() * f64::from(f32::EPSILON);
        a.distance(b).max((point - (origin + model.origin).as_dvec3()).distance(a) - rounding)
    } else {
        let (gap, normal) = (contact.gap().unwrap(), Vec3::from(contact.normal().unwrap()).as_dvec3());
        assert!(gap <= model.length(margin) && (normal.length() - 1.0).abs() <= 2e-6, "{contact:?}");
        let distance = f64::from(gap) / unit + expected.radii as f64;
        (distance - expected.distance).abs().max((b - a).distance(normal * distance))
    };
    (error - 2e-30 / unit) / size.max(f64::MIN_POSITIVE)
}

/// Checks contacts and crossings on the CPU and then the GPU, and returns the contacts.
#[track_caller]
pub fn check(model: &Model, margin: i64) -> [Contacts; 2] {
    check_on(engines(), model, margin)
}

#[track_caller]
pub fn check_on<const N: usize>(engines: [Engine; N], model: &Model, margin: i64) -> [Contacts; N] {
    let (contacts, crossings) = (model.contacts(margin), model.crossings());
    engines.map(|engine| {
        let mut mirror = Mirror::new(&engine, model);
        let found = mirror.check_contacts(model, margin, &contacts);
        mirror.check_crossings(model, &crossings);
        found
    })
}
