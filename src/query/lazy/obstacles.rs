//! What a lazy tree's elements may be near: other bodies, or casts and probes.

use std::ops::Range;

use glam::DVec3;

use super::body_tree::{PlacedTree, SLACK, vertex_bounds};
use super::bounds::Bounds;
use super::search::Search;
use crate::bodies::boxes::CORNERS;
use crate::bodies::{BodyStore, BodyView, Elements};
use crate::geometry::real::widen;
use crate::job::cast::QueryShape;
use crate::types::{BodyKind, Result, memory};

#[derive(Clone, Copy)]
pub(super) struct Obstacle {
    pub bounds: Bounds,
    pub source: Source,
}

#[derive(Clone, Copy)]
pub(super) enum Source {
    /// A probe, or a part of a body with no lazy tree.
    Plain,
    /// The same, as all that is within this squared distance of its AABB.
    Rounded(f32),
    Cast(u32),
    Node {
        tree: u32,
        node: u32,
    },
    Element {
        tree: u32,
        element: u32,
    },
}

impl Obstacle {
    fn plain(bounds: Bounds) -> Self {
        Self { bounds: bounds.grown(SLACK * bounds.sides().max_element()), source: Source::Plain }
    }

    /// A sphere that only grazes a surface meets far less of it than its AABB does.
    fn rounded(core: Bounds, radius: f32) -> Self {
        let source = Source::Rounded((radius * (1.0 + SLACK)).powi(2) + f32::MIN_POSITIVE);
        Self { source, ..Self::plain(core) }
    }
}

/// The space that a cast's AABB passes through.
pub(super) struct CastPath {
    centre: DVec3,
    half: DVec3,
    inverse_direction: DVec3,
    reach: f64,
}

impl CastPath {
    /// Stands for the inverse of zero, which no reach overcomes.
    const STEEP: f64 = 1e60;

    fn new(cast: &QueryShape) -> Self {
        let [lo, hi] = cast.bounds().map(|corner| corner.as_dvec3());
        Self {
            centre: lo.midpoint(hi),
            half: (hi - lo) / 2.0 + f64::from(SLACK) * lo.abs().max(hi.abs()).max_element(),
            inverse_direction: widen(cast.direction())
                .normalize()
                .recip()
                .map(|steep| steep.clamp(-Self::STEEP, Self::STEEP)),
            reach: cast.reach.into(),
        }
    }

    #[inline]
    pub fn meets(&self, bounds: &Bounds) -> bool {
        let [lo, hi] = [bounds.lo, bounds.hi].map(|corner| corner.as_dvec3() - self.centre);
        // A hit is rounded in proportion to its distance.
        let half = self.half + f64::from(SLACK) * (-lo).max(hi).max_element();
        let [a, b] = [lo - half, hi + half].map(|side| side * self.inverse_direction);
        a.min(b).max_element().max(0.0) <= a.max(b).min_element().min(self.reach)
    }
}

#[derive(Default)]
pub(super) struct Obstacles {
    plain: Vec<Obstacle>,
    /// Each body's place, AABB and run of those. There are none for casts and probes.
    bodies: Option<Vec<(usize, Bounds, Range<usize>)>>,
    pub casts: Vec<CastPath>,
}

impl Obstacles {
    /// Invalid ones are for the query itself to refuse.
    pub fn of_query_shapes(query_shapes: impl Iterator<Item = QueryShape>, is_cast: bool) -> Self {
        let mut all = Self::default();
        for query_shape in query_shapes {
            all.plain.push(if is_cast {
                all.casts.push(CastPath::new(&query_shape));
                Obstacle { bounds: Bounds::ALL, source: Source::Cast(all.casts.len() as u32 - 1) }
            } else {
                let [lo, hi] = query_shape.bounds();
                Obstacle::plain(Bounds { lo, hi }.grown(query_shape.reach))
            });
        }
        all
    }

    /// The elements of the bodies at these places, each grown by its radius and the search's reach.
    pub fn of_bodies(
        bodies: &BodyStore,
        places: impl Iterator<Item = usize>,
        search: &Search<'_>,
    ) -> Result<Self> {
        let (mut plain, mut runs) = (Vec::new(), Vec::new());
        let (is_swept, is_by_distance, reach) =
            (search.is_swept(), search.is_by_distance(), search.reach(bodies));
        for place in places {
            let (body, reach, first) = (BodyView::new(bodies, place), reach(place), plain.len());
            let mut all = Bounds::EMPTY;
            let mut around = |vertices: &[u32]| {
                let bare =
                    vertices.iter().map(|&vertex| vertex_bounds(body, vertex, is_swept && body.is_moving()));
                let (core, radius) = (Bounds::around(bare), body.radius(vertices[0] as usize) + reach);
                let grown = Obstacle::plain(core.grown(radius));
                all = all.union(grown.bounds);
                if is_by_distance { Obstacle::rounded(core, radius) } else { grown }
            };
            if body.kind() == BodyKind::Boxes {
                let corners =
                    |first: u32| std::array::from_fn::<_, CORNERS, _>(|corner| first + corner as u32);
                let firsts = (0..body.vertex_count() as u32).step_by(CORNERS);
                memory::extend(&mut plain, firsts.map(|first| around(&corners(first))))?;
            } else {
                let elements = Elements::new(&bodies.numbering().bodies()[place].topology)?;
                let each = (0..elements.len() as u32).map(|element| around(&elements.vertices(element)));
                memory::extend(&mut plain, each)?;
            }
            runs.push((place, all, first..plain.len()));
        }
        Ok(Self { plain, bodies: Some(runs), casts: Vec::new() })
    }

    /// Those that one of the `trees` is held against. Two trees are paired once, by the first of them.
    pub fn of_tree(
        &self,
        bodies: &BodyStore,
        trees: &[(PlacedTree<'_>, Bounds)],
        number: usize,
    ) -> Vec<Obstacle> {
        let Some(runs) = &self.bodies else {
            return self.plain.clone();
        };
        let (state, root) = (&bodies.states()[trees[number].0.place], trees[number].1);
        let is_near =
            |place: usize, bounds: &Bounds| root.overlaps(bounds) && state.may_meet(&bodies.states()[place]);
        let runs = runs.iter().filter(|(place, bounds, _)| is_near(*place, bounds));
        let later =
            (0..).zip(trees).skip(number + 1).filter(|(_, (tree, bounds))| is_near(tree.place, bounds));
        let roots =
            later.map(|(tree, &(_, bounds))| Obstacle { bounds, source: Source::Node { tree, node: 0 } });
        runs.flat_map(|(.., run)| &self.plain[run.clone()]).copied().chain(roots).collect()
    }
}
