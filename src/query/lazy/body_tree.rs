//! A body's lazy tree, and its nodes' AABBs in the scene.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock, Weak};

use glam::Vec3A;

use super::bounds::Bounds;
use super::hybrid::HybridBounds;
use super::modal::{Displacement, Frame, ModalBounds};
use super::tree::{LEAF_SIZE, Tree};
use crate::bodies::{BodyStore, BodyView, Elements, Posed, RestShape, Topology};
use crate::types::{BodyId, Result};

/// The pipeline's AABBs exceed their features by less than this share of their radii and coordinates.
pub(super) const SLACK: f32 = 32.0 * f32::EPSILON;
/// It covers all that is lost to underflow.
const MIN_PADDING: f32 = 1e-25;

/// What a node passes on to its children, for the start and any end of the motion.
pub(super) type Inherited = [Displacement; 2];
pub(super) const NO_ANCESTOR: Inherited = [Displacement::ANY; 2];

/// A tree lasts as long as its body's topology and any rest shape.
#[derive(Default)]
pub(crate) struct BodyTrees(HashMap<BodyId, BodyTree>);

struct BodyTree {
    topology: Weak<Topology>,
    tree: Tree,
    fit: Fit,
    /// Of the triangles under each node.
    areas: OnceLock<Vec<f32>>,
}

enum Fit {
    Modal(Weak<RestShape>, ModalBounds),
    Hybrid(HybridBounds),
}

/// A tree as one query sees it.
pub(crate) struct PlacedTree<'a> {
    pub(super) place: usize,
    own: &'a BodyTree,
    body: BodyView<'a>,
    /// For a posed body, with its start and any end.
    shape: Option<&'a RestShape>,
    frames: Vec<Frame>,
    is_swept: bool,
    padding: f32,
}

fn lazily_posed(bodies: &BodyStore, place: usize) -> Option<&Posed> {
    bodies.states()[place].posed.as_ref().filter(|posed| posed.can_be_lazy())
}

impl BodyTrees {
    pub(super) fn has(&self, bodies: &BodyStore, place: usize) -> bool {
        let body = &bodies.numbering().bodies()[place];
        self.0.get(&body.id).is_some_and(|own| {
            let shape = if let Fit::Modal(shape, _) = &own.fit { Some(shape.as_ptr()) } else { None };
            own.topology.as_ptr() == Arc::as_ptr(&body.topology)
                && shape == lazily_posed(bodies, place).map(|posed| Arc::as_ptr(&posed.shape))
        })
    }

    pub(super) fn drop_outdated(&mut self, bodies: &BodyStore) {
        let is_current = |&id: &BodyId| bodies.place_of(id).is_ok_and(|place| self.has(bodies, place));
        for id in self.0.keys().copied().filter(|id| !is_current(id)).collect::<Vec<_>>() {
            self.0.remove(&id);
        }
    }

    /// Those of the bodies that deform freely, which may have left the shape that they were built for.
    pub(super) fn drop_hybrids(&mut self) {
        self.0.retain(|_, own| matches!(own.fit, Fit::Modal(..)));
    }

    /// Builds the trees that are missing. The bodies have vertices, and `reach` is how far from a body's surface a query looks.
    pub fn place<'a>(
        &'a mut self,
        bodies: &'a BodyStore,
        places: &[usize],
        is_swept: bool,
        reach: impl Fn(usize) -> f32,
    ) -> Result<Vec<PlacedTree<'a>>> {
        for &place in places {
            let body = BodyView::new(bodies, place);
            if !self.has(bodies, place) {
                self.0.remove(&body.id());
                self.0.insert(body.id(), BodyTree::new(bodies, place)?);
            }
            if let Some(BodyTree { tree, fit: Fit::Hybrid(bounds), areas, .. }) = self.0.get_mut(&body.id())
                && bounds.refit(tree, body, bodies.states()[place].moved, is_swept && body.is_moving())
            {
                areas.take();
            }
        }
        let placed = |&place: &usize| {
            let (body, posed) = (BodyView::new(bodies, place), lazily_posed(bodies, place));
            let frames = posed.into_iter().flat_map(Posed::configurations).take(1 + usize::from(is_swept));
            let (own, frames) = (&self.0[&body.id()], frames.map(Frame::new).collect());
            let (shape, is_swept) = (posed.map(|posed| &*posed.shape), is_swept && body.is_moving());
            let bare = PlacedTree { place, own, body, shape, frames, is_swept, padding: 0.0 };
            let rounding = posed.map_or(0.0, ModalBounds::rounding) as f32 + SLACK * bare.node(0).magnitude();
            let reach = bodies.states()[place].max_radius + reach(place);
            PlacedTree { padding: reach * (1.0 + SLACK) + rounding + MIN_PADDING, ..bare }
        };
        Ok(places.iter().map(placed).collect())
    }
}

impl BodyTree {
    fn new(bodies: &BodyStore, place: usize) -> Result<Self> {
        let (topology, body) = (&bodies.numbering().bodies()[place].topology, BodyView::new(bodies, place));
        let elements = Elements::new(topology)?;
        let (tree, fit);
        if let Some(Posed { shape, .. }) = lazily_posed(bodies, place) {
            tree = Tree::new(elements, |vertex| shape.rest(vertex as usize).into())?;
            fit = Fit::Modal(Arc::downgrade(shape), ModalBounds::new(&tree, shape)?);
        } else {
            tree = Tree::new(elements, |vertex| start(body, vertex))?;
            fit = Fit::Hybrid(HybridBounds::new(&tree)?);
        }
        Ok(Self { topology: Arc::downgrade(topology), tree, fit, areas: OnceLock::new() })
    }
}

#[inline]
fn start(body: BodyView<'_>, vertex: u32) -> Vec3A {
    Vec3A::from_vec4(body.start(vertex as usize).into())
}

/// Around a vertex or, if it `is_swept`, around its path.
#[inline]
pub(super) fn vertex_bounds(body: BodyView<'_>, vertex: u32, is_swept: bool) -> Bounds {
    let start = Bounds::point(start(body, vertex));
    if is_swept { start.union(Bounds::point(body.end(vertex as usize))) } else { start }
}

impl PlacedTree<'_> {
    /// It holds the AABB of each feature under the node, grown by the reach.
    #[inline]
    pub fn node(&self, node: u32) -> Bounds {
        self.node_under(node, &mut { NO_ANCESTOR })
    }

    /// The same with less work, from what this left for the node's parent.
    #[inline]
    pub(super) fn node_under(&self, node: u32, inherited: &mut Inherited) -> Bounds {
        let bare = match &self.own.fit {
            Fit::Modal(_, bounds) => {
                let ends = self.frames.iter().zip(inherited);
                Bounds::around(ends.map(|(frame, displacement)| bounds.node(node, frame, displacement)))
            }
            Fit::Hybrid(bounds) => bounds.node(&self.own.tree, node, self.body),
        };
        bare.grown(self.padding)
    }

    #[inline]
    pub fn children(&self, node: u32) -> Option<[u32; 2]> {
        self.own.tree.children(node)
    }

    /// How many elements are under a node.
    pub fn size(&self, node: u32) -> u32 {
        self.own.tree.size(node)
    }

    /// Places a leaf's vertices, and gives each of its elements with an AABB like a node's.
    #[inline]
    pub(super) fn for_each_element(
        &self,
        leaf: u32,
        inherited: &Inherited,
        mut visit: impl FnMut(u32, Bounds),
    ) {
        let (tree, mut corners) = (&self.own.tree, [Bounds::EMPTY; 3 * LEAF_SIZE]);
        if let (Fit::Modal(_, bounds), Some(shape)) = (&self.own.fit, self.shape) {
            for (frame, &displacement) in self.frames.iter().zip(inherited) {
                let placed = bounds.vertices((tree, shape), leaf, frame, displacement);
                corners.iter_mut().zip(placed).for_each(|(corner, placed)| *corner = corner.union(placed));
            }
        } else {
            for (corner, &vertex) in corners.iter_mut().zip(tree.vertices(leaf)) {
                *corner = vertex_bounds(self.body, vertex, self.is_swept);
            }
        }
        for own in tree.elements(leaf) {
            let [a, b, c] = own.corners.map(|corner| corners[usize::from(corner)]);
            visit(own.element, a.union(b).union(c).grown(self.padding));
        }
    }

    /// Reads a word from each cache line that these leaves' elements will need.
    pub(super) fn prefetch(&self, leaves: impl Iterator<Item = u32>) {
        let (tree, mut sum) = (&self.own.tree, 0);
        for leaf in leaves {
            let elements = tree.elements(leaf);
            sum ^= elements[0].element ^ elements[elements.len() - 1].element;
            sum ^= match &self.own.fit {
                Fit::Modal(_, bounds) => {
                    let points = bounds.points(tree, leaf);
                    [0, points.len() / 2, points.len() - 1]
                        .iter()
                        .fold(0, |sum, &at| sum ^ points[at][0].to_bits())
                }
                Fit::Hybrid(_) => tree.vertices(leaf)[0],
            };
        }
        std::hint::black_box(sum);
    }

    /// How many terms a node's bounds or a vertex take.
    pub(super) fn terms(&self) -> usize {
        self.frames.iter().map(Frame::terms).sum::<usize>().max(1)
    }

    /// The area of the triangles under a node. A posed body's are those of its rest shape.
    pub fn area(&self, node: u32) -> f32 {
        self.own.areas.get_or_init(|| self.areas())[node as usize]
    }

    fn areas(&self) -> Vec<f32> {
        let tree = &self.own.tree;
        let mut areas = vec![0.0; tree.node_count() as usize];
        for node in (0..tree.node_count()).rev() {
            let of_triangle = |corners: [u8; 3]| {
                let [a, b, c] =
                    corners.map(|corner| tree.vertices(node)[usize::from(corner)]).map(|vertex| {
                        self.shape.map_or_else(
                            || start(self.body, vertex),
                            |shape| shape.rest(vertex as usize).into(),
                        )
                    });
                (b - a).as_dvec3().cross((c - a).as_dvec3()).length() as f32 / 2.0
            };
            areas[node as usize] = match tree.children(node) {
                Some(children) => children.map(|child| areas[child as usize]).iter().sum(),
                None => tree.elements(node).iter().map(|own| of_triangle(own.corners)).sum(),
            };
        }
        areas
    }
}
