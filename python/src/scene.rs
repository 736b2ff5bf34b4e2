//! Adding, moving and changing bodies.

use std::sync::{Arc, Mutex};

use numpy::{PyReadonlyArray1, PyReadonlyArray3};
use pyo3::prelude::*;
use tangency::{
    Body, BodyId, Boxes, Mesh, OrientedBox, Particles, PeriodicBox, Pose, RigidMotion, Strands, UpdatePolicy,
};

use crate::arrays::{Floats, Indices, Points, Words, copied, rows};
use crate::error::{Result, bad_input};
use crate::options::FilterOptions;
use crate::runtime::{Engine, OnDevice, lock};

/// A position and a quaternion.
type Placement = ([f64; 3], [f64; 4]);
/// Its vectors, its origin, and which vectors are periodic.
type Cell = ([[f32; 3]; 3], [f32; 3], [bool; 3]);

#[pyclass(frozen, module = "tangency._core")]
pub struct Scene {
    pub scene: OnDevice<tangency::Scene>,
    /// By their numbers.
    ids: Mutex<Vec<BodyId>>,
    /// The last result that Python dropped, whose memory the next query reuses.
    pub spare: Arc<Mutex<Option<tangency::Contacts>>>,
}

fn pose((position, rotation): Placement) -> Pose {
    Pose::at(position).rotation(rotation)
}

/// A centre, half extents and a quaternion.
fn oriented_box([x, y, z, hx, hy, hz, rotation @ ..]: [f32; 10]) -> OrientedBox {
    OrientedBox::new([x, y, z], [hx, hy, hz]).rotation(rotation)
}

fn oriented_boxes(boxes: &Points<'_>) -> Result<Vec<OrientedBox>> {
    Ok(rows(boxes)?.iter().copied().map(oriented_box).collect())
}

impl Scene {
    pub fn id(&self, body: usize) -> Result<BodyId> {
        lock(&self.ids)
            .get(body)
            .copied()
            .ok_or_else(|| bad_input(format!("body {body} is not in this scene")))
    }

    fn add<'a>(&self, py: Python<'_>, body: impl Into<Body<'a>>, filter: &FilterOptions) -> Result<usize> {
        let body = body.into().filter(filter.filter());
        self.scene.work(py, |scene| {
            let id = scene.add(body)?;
            lock(&self.ids).push(id);
            Ok(id.index())
        })
    }

    fn with_body<T: Send>(
        &self,
        py: Python<'_>,
        body: usize,
        change: impl FnOnce(&mut tangency::Scene, BodyId) -> tangency::Result<T> + Send,
    ) -> Result<T> {
        let body = self.id(body)?;
        self.scene.work(py, |scene| Ok(change(scene, body)?))
    }
}

#[pymethods]
impl Scene {
    #[new]
    fn new(py: Python<'_>, engine: &Engine) -> Result<Self> {
        let scene = engine.0.work(py, |engine| Ok(OnDevice::new(engine, engine.scene())))?;
        Ok(Self { scene, ids: Mutex::default(), spare: Arc::default() })
    }

    fn add_particles(
        &self,
        py: Python<'_>,
        centres: Points<'_>,
        radii: Floats<'_>,
        filter: FilterOptions,
    ) -> Result<usize> {
        let particles = Particles::new(rows(&centres)?);
        let particles = match radii.as_slice()? {
            &[radius] => particles.radius(radius),
            radii => particles.radii(radii),
        };
        self.add(py, particles, &filter)
    }

    fn add_strands(
        &self,
        py: Python<'_>,
        vertices: Points<'_>,
        segments: Indices<'_>,
        radius: f32,
        filter: FilterOptions,
    ) -> Result<usize> {
        self.add(py, Strands::new(rows(&vertices)?, rows(&segments)?).radius(radius), &filter)
    }

    fn add_mesh(
        &self,
        py: Python<'_>,
        vertices: Points<'_>,
        triangles: Indices<'_>,
        segments: Indices<'_>,
        radius: f32,
        filter: FilterOptions,
    ) -> Result<usize> {
        let mesh = Mesh::new(rows(&vertices)?, rows(&triangles)?).segments(rows(&segments)?);
        self.add(py, mesh.radius(radius), &filter)
    }

    fn add_boxes(
        &self,
        py: Python<'_>,
        boxes: Points<'_>,
        radius: f32,
        filter: FilterOptions,
    ) -> Result<usize> {
        self.add(py, Boxes::new(&oriented_boxes(&boxes)?).radius(radius), &filter)
    }

    fn remove(&self, py: Python<'_>, body: usize) -> Result<()> {
        self.with_body(py, body, tangency::Scene::remove)
    }

    fn set_motion(
        &self,
        py: Python<'_>,
        body: usize,
        start: Points<'_>,
        end: Option<Points<'_>>,
    ) -> Result<()> {
        let (start, end) = (rows(&start)?, end.as_ref().map(rows).transpose()?);
        self.with_body(py, body, |scene, body| match end {
            Some(end) => scene.set_motion(body, start, end),
            None => scene.set_positions(body, start),
        })
    }

    fn set_pose(&self, py: Python<'_>, body: usize, at: Placement) -> Result<()> {
        self.with_body(py, body, |scene, body| scene.set_pose(body, pose(at)))
    }

    fn set_rigid_motion(
        &self,
        py: Python<'_>,
        body: usize,
        at: Placement,
        shift: [f64; 3],
        spin: [f64; 3],
    ) -> Result<()> {
        self.with_body(py, body, |scene, body| {
            scene.set_rigid_motion(body, RigidMotion::new(pose(at), shift, spin))
        })
    }

    fn set_modes(&self, py: Python<'_>, body: usize, modes: PyReadonlyArray3<'_, f32>) -> Result<()> {
        let (all, (count, vertices, _)) = (rows(&modes)?, modes.as_array().dim());
        let modes: Vec<_> = (0..count).map(|mode| &all[mode * vertices..][..vertices]).collect();
        self.with_body(py, body, |scene, body| scene.set_modes(body, &modes))
    }

    fn set_modal_motion(
        &self,
        py: Python<'_>,
        body: usize,
        start: (Vec<f64>, Placement),
        end: Option<(Vec<f64>, Placement)>,
    ) -> Result<()> {
        self.with_body(py, body, |scene, body| match end {
            Some(end) => scene.set_modal_motion(body, (&start.0, pose(start.1)), (&end.0, pose(end.1))),
            None => scene.set_modal_pose(body, &start.0, pose(start.1)),
        })
    }

    fn set_boxes(&self, py: Python<'_>, body: usize, boxes: Points<'_>) -> Result<()> {
        let boxes = oriented_boxes(&boxes)?;
        self.with_body(py, body, |scene, body| scene.set_boxes(body, &boxes))
    }

    fn set_radii(&self, py: Python<'_>, body: usize, radii: Floats<'_>) -> Result<()> {
        let radii = radii.as_slice()?;
        self.with_body(py, body, |scene, body| scene.set_radii(body, radii))
    }

    fn set_radius(&self, py: Python<'_>, body: usize, radius: f32) -> Result<()> {
        self.with_body(py, body, |scene, body| scene.set_radius(body, radius))
    }

    fn set_filter(&self, py: Python<'_>, body: usize, filter: FilterOptions) -> Result<()> {
        self.with_body(py, body, |scene, body| scene.set_filter(body, filter.filter()))
    }

    /// Gives the first new index. Only particles have `radii`.
    fn append(
        &self,
        py: Python<'_>,
        body: usize,
        positions: Points<'_>,
        radii: Option<Floats<'_>>,
    ) -> Result<u32> {
        let (positions, radii) =
            (rows(&positions)?, radii.as_ref().map(PyReadonlyArray1::as_slice).transpose()?);
        let appended = self.with_body(py, body, |scene, body| match radii {
            Some(radii) => scene.append_particles(body, positions, radii),
            None => scene.append_vertices(body, positions),
        });
        Ok(appended?.start)
    }

    fn set_enabled(&self, py: Python<'_>, body: usize, indices: Words<'_>, enabled: bool) -> Result<()> {
        let indices = indices.as_slice()?;
        self.with_body(py, body, |scene, body| scene.set_enabled(body, indices, enabled))
    }

    fn set_triangles(&self, py: Python<'_>, body: usize, triangles: Indices<'_>) -> Result<()> {
        let triangles = rows(&triangles)?;
        self.with_body(py, body, |scene, body| scene.set_triangles(body, triangles))
    }

    fn set_segments(&self, py: Python<'_>, body: usize, segments: Indices<'_>) -> Result<()> {
        let segments = rows(&segments)?;
        self.with_body(py, body, |scene, body| scene.set_segments(body, segments))
    }

    fn set_vertex_layers(
        &self,
        py: Python<'_>,
        body: usize,
        layers: Words<'_>,
        masks: Words<'_>,
    ) -> Result<()> {
        let (layers, masks) = (layers.as_slice()?, masks.as_slice()?);
        self.with_body(py, body, |scene, body| scene.set_vertex_layers(body, layers, masks))
    }

    fn set_excluded_pairs(&self, py: Python<'_>, a: usize, b: usize, pairs: Indices<'_>) -> Result<()> {
        let (b, pairs) = (self.id(b)?, rows(&pairs)?);
        self.with_body(py, a, |scene, a| scene.set_excluded_pairs(a, b, pairs))
    }

    fn set_periodic_box(&self, py: Python<'_>, world: Option<u32>, cell: Option<Cell>) -> Result<()> {
        let cell = cell.map(|(vectors, origin, axes)| PeriodicBox::from_vectors(origin, vectors).axes(axes));
        self.scene.work(py, |scene| match world {
            Some(world) => Ok(scene.set_world_periodic_box(world, cell)?),
            None => Ok(scene.set_periodic_box(cell)?),
        })
    }

    fn set_updates(&self, py: Python<'_>, policy: &str, skin: f32) -> Result<()> {
        let policy = match policy {
            "rebuild" => UpdatePolicy::Rebuild,
            "refit" => UpdatePolicy::Refit,
            _ => UpdatePolicy::Auto,
        };
        self.scene.work(py, |scene| {
            scene.set_skin(skin)?;
            scene.set_update_policy(policy);
            Ok(())
        })
    }

    fn rebuild(&self, py: Python<'_>) -> Result<()> {
        self.scene.work(py, |scene| {
            scene.rebuild();
            Ok(())
        })
    }

    fn positions<'py>(&self, py: Python<'py>, body: usize) -> Result<Bound<'py, PyAny>> {
        copied(
            py,
            &self.with_body(py, body, |scene, body| Ok(Vec::from_iter(scene.body(body)?.positions())))?,
        )
    }

    fn radii<'py>(&self, py: Python<'py>, body: usize) -> Result<Bound<'py, PyAny>> {
        let radii = self.with_body(py, body, |scene, body| Ok(Vec::from_iter(scene.body(body)?.radii())))?;
        copied(py, radii.as_chunks::<1>().0)
    }

    fn enabled<'py>(&self, py: Python<'py>, body: usize) -> Result<Bound<'py, PyAny>> {
        let bytes = |scene: &mut tangency::Scene, body| {
            Ok(scene.body(body)?.enabled().map(|on| [u8::from(on)]).collect::<Vec<_>>())
        };
        copied(py, &self.with_body(py, body, bytes)?)
    }

    fn edges<'py>(&self, py: Python<'py>, body: usize) -> Result<Bound<'py, PyAny>> {
        copied(py, &self.with_body(py, body, |scene, body| Ok(scene.edges(body)?.to_vec()))?)
    }

    /// Of vertices and of triangles.
    fn counts(&self, py: Python<'_>) -> Result<(usize, usize)> {
        self.scene.work(py, |scene| Ok((scene.vertex_count(), scene.triangle_count())))
    }
}
