//! Casts and probes. Their arrays have been broadcast to one length, and may have any strides.

use numpy::ndarray::{ArrayView1, ArrayView2};
use pyo3::prelude::*;
use rayon::prelude::*;
use tangency::{Cast, HitQuery, OrientedBox, Probe};

use crate::arrays::{BLOCK, Floats, Points, Words, tabulated};
use crate::error::Result;
use crate::hits::Hits;
use crate::scene::Scene;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Shapes<'py> {
    points: Points<'py>,
    /// `None` for rays and points.
    radius: Option<Floats<'py>>,
    /// For capsules.
    ends: Option<Points<'py>>,
    /// For boxes, their half extents and quaternions.
    boxes: Option<(Points<'py>, Points<'py>)>,
    reach: Option<Floats<'py>>,
    mask: Words<'py>,
    world: Words<'py>,
}

/// The same, for use without the GIL.
struct Views<'a> {
    points: ArrayView2<'a, f32>,
    radius: Option<ArrayView1<'a, f32>>,
    ends: Option<ArrayView2<'a, f32>>,
    boxes: Option<(ArrayView2<'a, f32>, ArrayView2<'a, f32>)>,
    reach: Option<ArrayView1<'a, f32>>,
    mask: ArrayView1<'a, u32>,
    world: ArrayView1<'a, u32>,
}

fn row<const N: usize>(array: &ArrayView2<'_, f32>, index: usize) -> [f32; N] {
    std::array::from_fn(|column| array[[index, column]])
}

impl Shapes<'_> {
    fn views(&self) -> Views<'_> {
        Views {
            points: self.points.as_array(),
            radius: self.radius.as_ref().map(Floats::as_array),
            ends: self.ends.as_ref().map(Points::as_array),
            boxes: self.boxes.as_ref().map(|(halves, rotations)| (halves.as_array(), rotations.as_array())),
            reach: self.reach.as_ref().map(Floats::as_array),
            mask: self.mask.as_array(),
            world: self.world.as_array(),
        }
    }
}

impl Views<'_> {
    fn each<T: Send>(&self, make: impl Fn(usize, [f32; 3], Option<f32>) -> T + Sync) -> Vec<T> {
        let all = (0..self.points.nrows()).into_par_iter().with_min_len(BLOCK);
        all.map(|index| make(index, row(&self.points, index), self.radius.map(|radii| radii[index])))
            .collect()
    }

    fn casts(&self, directions: &ArrayView2<'_, f32>) -> Vec<Cast> {
        self.each(|index, origin, radius| {
            let direction = row(directions, index);
            let cast = match (&self.ends, radius) {
                (Some(ends), _) => {
                    Cast::capsule([origin, row(ends, index)], radius.unwrap_or(0.0), direction)
                }
                (None, Some(radius)) => Cast::sphere(origin, radius, direction),
                (None, None) => Cast::ray(origin, direction),
            };
            let cast = cast.mask(self.mask[index]).world(self.world[index]);
            self.reach.map_or(cast, |reach| cast.reach(reach[index]))
        })
    }

    fn probes(&self) -> Vec<Probe> {
        self.each(|index, point, radius| {
            let probe = match (&self.boxes, &self.ends, radius) {
                (Some((halves, rotations)), ..) => Probe::oriented_box(
                    OrientedBox::new(point, row(halves, index)).rotation(row(rotations, index)),
                ),
                (None, Some(ends), _) => Probe::capsule([point, row(ends, index)], radius.unwrap_or(0.0)),
                (None, None, Some(radius)) => Probe::sphere(point, radius),
                (None, None, None) => Probe::point(point),
            };
            let probe = probe.mask(self.mask[index]).world(self.world[index]);
            self.reach.map_or(probe, |reach| probe.reach(reach[index]))
        })
    }
}

fn hit_query(hits: &str, max_hits: Option<u64>) -> HitQuery {
    let query = match hits {
        "any" => HitQuery::any(),
        "all" => HitQuery::all(),
        _ => HitQuery::first(),
    };
    max_hits.into_iter().fold(query, HitQuery::max_hits)
}

impl Scene {
    fn probe<T: Send>(
        &self,
        py: Python<'_>,
        shapes: &Shapes<'_>,
        query: impl FnOnce(&mut tangency::Scene, &[Probe]) -> tangency::Result<T> + Send,
    ) -> Result<T> {
        let views = shapes.views();
        self.scene.work(py, |scene| Ok(query(scene, &views.probes())?))
    }
}

#[pymethods]
impl Scene {
    fn cast(
        &self,
        py: Python<'_>,
        shapes: Shapes<'_>,
        directions: Points<'_>,
        hits: &str,
        max_hits: Option<u64>,
    ) -> Result<Hits> {
        let (views, directions) = (shapes.views(), directions.as_array());
        self.scene
            .work(py, |scene| Ok(Hits(scene.cast(&views.casts(&directions), &hit_query(hits, max_hits))?)))
    }

    fn overlaps(
        &self,
        py: Python<'_>,
        shapes: Shapes<'_>,
        hits: &str,
        max_hits: Option<u64>,
    ) -> Result<Hits> {
        self.probe(py, &shapes, |scene, probes| scene.overlaps(probes, &hit_query(hits, max_hits))).map(Hits)
    }

    fn closest_points(&self, py: Python<'_>, shapes: Shapes<'_>) -> Result<Hits> {
        self.probe(py, &shapes, tangency::Scene::closest_points).map(Hits)
    }

    fn nearest_features(&self, py: Python<'_>, shapes: Shapes<'_>, count: u32) -> Result<Hits> {
        self.probe(py, &shapes, |scene, probes| scene.nearest_features(probes, count)).map(Hits)
    }

    fn signed_distances(&self, py: Python<'_>, shapes: Shapes<'_>) -> Result<Hits> {
        self.probe(py, &shapes, tangency::Scene::signed_distances).map(Hits)
    }

    fn inside<'py>(&self, py: Python<'py>, shapes: Shapes<'_>) -> Result<Bound<'py, PyAny>> {
        let bodies = self.probe(py, &shapes, tangency::Scene::inside)?;
        tabulated(py, bodies.len(), |index| [bodies[index].map_or(-1, |body| body.index() as i64)])
    }
}
