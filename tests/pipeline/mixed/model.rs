//! A scene on a lattice, and its contacts by brute force, with none of the library's code.

use std::collections::{BTreeSet, HashSet};

use rayon::prelude::*;
use tangency::generate::{Generator, Preset};
use tangency::{BodyKind, ContactKind};

use super::exact::{Approach, Point, approaches};

#[derive(Clone, Copy, Debug)]
pub struct Rules {
    pub layer: u32,
    pub mask: u32,
    pub self_collision: bool,
    pub fixed: bool,
    pub rings: u32,
    pub world: u32,
}

impl Default for Rules {
    fn default() -> Self {
        Self { layer: 1, mask: u32::MAX, self_collision: true, fixed: false, rings: 0, world: 0 }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Piece {
    pub kind: BodyKind,
    pub vertices: Vec<Point>,
    /// One for each vertex, and all equal unless they are particles.
    pub radii: Vec<i64>,
    pub segments: Vec<[u32; 2]>,
    pub triangles: Vec<[u32; 3]>,
    pub rules: Rules,
}

impl Piece {
    /// A generated scene, with 2^16 steps to its side. Particles keep their own radii.
    pub fn generated(preset: Preset, count: usize, frame: u32) -> Self {
        let data = Generator::new(preset, count).frame(frame).unwrap();
        let steps = |value: f32| (value * 65_536.0) as i64;
        Self {
            kind: data.kind(),
            vertices: data.positions().iter().map(|position| position.map(steps)).collect(),
            radii: (0..data.positions().len())
                .map(|vertex| data.radii().map_or(0, |radii| steps(radii[vertex])))
                .collect(),
            triangles: data.triangles().to_vec(),
            ..Self::default()
        }
    }

    fn sides(&self) -> BTreeSet<[u32; 2]> {
        let sides = self.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [a, c]]);
        let real = sides.clone().filter(|[a, b]| a != b);
        let joined: HashSet<_> = real.chain(self.segments.iter().copied()).flatten().collect();
        sides.filter(|[a, b]| a != b || !joined.contains(a)).map(|[a, b]| [a.min(b), a.max(b)]).collect()
    }

    pub fn edges(&self) -> Vec<[u32; 2]> {
        if self.kind != BodyKind::Mesh {
            return self.segments.clone();
        }
        let mut edges = self.sides();
        edges.extend(self.segments.iter().map(|&[a, b]| [a.min(b), a.max(b)]));
        edges.into_iter().collect()
    }

    /// For each vertex, those within its rings, itself included.
    fn neighbourhoods(&self) -> Vec<HashSet<u32>> {
        let mut near: Vec<_> =
            (0..self.vertices.len() as u32).map(|vertex| HashSet::from([vertex])).collect();
        for _ in 0..self.rules.rings {
            let before = near.clone();
            for [a, b] in self.edges().into_iter().map(|edge| edge.map(|vertex| vertex as usize)) {
                near[a].extend(&before[b]);
                near[b].extend(&before[a]);
            }
        }
        near
    }
}

#[derive(Clone, Debug)]
pub struct Model {
    pub pieces: Vec<Piece>,
    /// A step of the lattice: a power of two.
    pub unit: f32,
    /// In steps, and added to every coordinate.
    pub origin: i64,
    /// The sides of a periodic box with a corner at the origin.
    pub period: [Option<i64>; 3],
}

/// A vertex, edge or face.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub piece: usize,
    pub index: u32,
    pub vertices: Vec<u32>,
}

#[derive(Clone, Debug)]
pub struct Expected {
    pub kind: ContactKind,
    pub parts: [Part; 2],
    /// Where `b` is the image nearest to `a`.
    pub corners: [Vec<Point>; 2],
    pub radii: i64,
    pub distance: f64,
    /// The vertices that carry the closest points, as (piece, vertex).
    support: BTreeSet<BTreeSet<(usize, u32)>>,
}

impl Model {
    pub fn new(pieces: impl IntoIterator<Item = Piece>) -> Self {
        Self { pieces: pieces.into_iter().collect(), unit: 1.0 / 65_536.0, origin: 0, period: [None; 3] }
    }

    pub fn contacts(&self, margin: i64) -> Vec<Expected> {
        let kinds = [
            ContactKind::VertexVertex,
            ContactKind::VertexEdge,
            ContactKind::VertexFace,
            ContactKind::EdgeEdge,
        ];
        kinds.into_iter().flat_map(|kind| self.pairs(kind, Some(margin))).collect()
    }

    /// Only for scenes in which each pair has one closest place.
    pub fn merged_contacts(&self, margin: i64) -> Vec<Expected> {
        let mut seen = HashSet::new();
        self.contacts(margin).into_iter().filter(|contact| seen.insert(contact.support.clone())).collect()
    }

    pub fn crossings(&self) -> Vec<Expected> {
        self.pairs(ContactKind::EdgeFace, None)
    }

    /// Without a margin, radii do not count.
    fn pairs(&self, kind: ContactKind, margin: Option<i64>) -> Vec<Expected> {
        let is_particles = |piece: &Piece| piece.kind == BodyKind::Particles;
        let vertices = |piece: &Piece| (0..piece.vertices.len() as u32).map(|vertex| vec![vertex]).collect();
        let particles = self.parts(|piece| if is_particles(piece) { vertices(piece) } else { Vec::new() });
        let mut edges = self.parts(|piece| piece.edges().into_iter().map(Vec::from).collect());
        let faces = self.parts(|piece| piece.triangles.iter().map(Vec::from).collect());
        let (firsts, seconds) = match kind {
            ContactKind::VertexVertex => (particles.clone(), particles),
            ContactKind::VertexEdge => {
                let sides: Vec<_> = self.pieces.iter().map(Piece::sides).collect();
                edges.retain(|edge| !sides[edge.piece].contains(&edge.vertices[..]));
                (particles, edges)
            }
            ContactKind::VertexFace => (self.parts(vertices), faces),
            ContactKind::EdgeEdge => (edges.clone(), edges),
            _ => (edges, faces),
        };
        let near: Vec<_> = self.pieces.iter().map(Piece::neighbourhoods).collect();
        let bounds: Vec<_> = seconds.iter().map(|part| self.bounds(part, 0)).collect();
        let row = |(place, a): (usize, &Part)| {
            let alike = matches!(kind, ContactKind::VertexVertex | ContactKind::EdgeEdge);
            let own = self.bounds(a, margin.unwrap_or(0));
            let reaches = |other: &[[i64; 2]; 3]| {
                (0..3).all(|axis| {
                    self.period[axis].is_some()
                        || own[axis][0] <= other[axis][1] && other[axis][0] <= own[axis][1]
                })
            };
            let others = seconds.iter().zip(&bounds).skip(if alike { place + 1 } else { 0 });
            let others = others.filter(|(b, bounds)| reaches(bounds) && self.may_meet(a, b, &near));
            others.filter_map(|(b, _)| self.test(kind, [a, b], margin)).collect::<Vec<_>>()
        };
        firsts.par_iter().enumerate().flat_map_iter(row).collect()
    }

    fn parts(&self, list: impl Fn(&Piece) -> Vec<Vec<u32>>) -> Vec<Part> {
        let of_piece = |(piece, body)| {
            (0..).zip(list(body)).map(move |(index, vertices)| Part { piece, index, vertices })
        };
        self.pieces.iter().enumerate().flat_map(of_piece).collect()
    }

    fn corners(&self, part: &Part) -> Vec<Point> {
        part.vertices.iter().map(|&vertex| self.pieces[part.piece].vertices[vertex as usize]).collect()
    }

    fn radius(&self, part: &Part) -> i64 {
        self.pieces[part.piece].radii[part.vertices[0] as usize]
    }

    /// The least and the most on each axis.
    fn bounds(&self, part: &Part, margin: i64) -> [[i64; 2]; 3] {
        let (corners, reach) = (self.corners(part), self.radius(part) + margin);
        let values = |axis: usize| corners.iter().map(move |corner| corner[axis]);
        [0, 1, 2].map(|axis| [values(axis).min().unwrap() - reach, values(axis).max().unwrap() + reach])
    }

    fn may_meet(&self, a: &Part, b: &Part, near: &[Vec<HashSet<u32>>]) -> bool {
        let [ours, theirs] = [a, b].map(|part| self.pieces[part.piece].rules);
        let is_near =
            |&vertex: &u32| b.vertices.iter().any(|other| near[a.piece][vertex as usize].contains(other));
        ours.world == theirs.world
            && !(ours.fixed && theirs.fixed)
            && ours.layer & theirs.mask != 0
            && theirs.layer & ours.mask != 0
            && (a.piece != b.piece || ours.self_collision && !a.vertices.iter().any(is_near))
    }

    fn test(&self, kind: ContactKind, parts: [&Part; 2], margin: Option<i64>) -> Option<Expected> {
        let mut corners = parts.map(|part| self.corners(part));
        for (axis, side) in self.period.iter().enumerate().filter_map(|(axis, side)| Some((axis, (*side)?))) {
            let offset = corners[1][0][axis] - corners[0][0][axis];
            corners[1][0][axis] = corners[0][0][axis] + (offset + side / 2).rem_euclid(side) - side / 2;
        }
        let radii = margin.map_or(0, |_| self.radius(parts[0]) + self.radius(parts[1]));
        let within = approaches(&corners[0], &corners[1])
            .into_iter()
            .filter(|place| place.is_within(radii + margin.unwrap_or(0)));
        let nearest: Approach = within.min_by(|a, b| a.distance().total_cmp(&b.distance()))?;
        let support = [0, 1].map(|side| {
            let vertices = parts[side]
                .vertices
                .iter()
                .enumerate()
                .filter(|(place, _)| nearest.parts[side] >> place & 1 == 1);
            vertices.map(|(_, &vertex)| (parts[side].piece, vertex)).collect()
        });
        Some(Expected {
            kind,
            parts: parts.map(Part::clone),
            corners,
            radii,
            distance: nearest.distance(),
            support: support.into(),
        })
    }
}
