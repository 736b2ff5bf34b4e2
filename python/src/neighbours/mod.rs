//! Neighbour lists of `f64` points. The search is in `f32` and a little wide, and each pair that it finds is then decided on the
//! caller's own numbers.

mod found;
mod system;

use std::sync::Mutex;

use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use rayon::prelude::*;
use tangency::glam::{DMat3, DVec3};
use tangency::{BodyId, ContactQuery, Contacts, Particles, PeriodicBox, UpdatePolicy};

use crate::arrays::{rows, zeros};
use crate::error::{Result, bad_input};
use crate::runtime::{Engine, OnDevice, lock};
use found::{Found, Pair};
use system::System;

/// Up to this share of the cutoff, the largest rounding widens the search for all.
const MAX_SHARED_ROUNDING: f64 = 1e-3;

/// The rows of [`System::vectors`]' transpose, and those of [`System::duals`].
#[derive(FromPyObject)]
struct Cell([[f64; 3]; 3], [[f64; 3]; 3]);

struct Search {
    scene: tangency::Scene,
    /// With its number of particles, and whether they have radii.
    body: Option<(BodyId, usize, bool)>,
    centres: Vec<[f32; 3]>,
}

#[pyclass(frozen, module = "tangency._core")]
pub struct Neighbours {
    search: OnDevice<Search>,
    spare: Mutex<Option<Contacts>>,
}

impl Search {
    fn find(&mut self, system: &System<'_>) -> Result<Found> {
        let (Self { scene, body, centres }, centre) = (self, system.centre());
        let (rounding, is_wrapped) = system.narrow(centre, centres)?;
        let wraps = system.indices().take(if is_wrapped { usize::MAX } else { 0 });
        let wraps = wraps.map(|index| system.wrap(index).as_ivec3()).collect();

        // A few distant points are grown by their own rounding, so that they widen no other's search.
        let has_radii = system.radii.is_some() || rounding > MAX_SHARED_ROUNDING * system.cutoff;
        let id = match *body {
            Some((id, count, had_radii)) if (count, had_radii) == (centres.len(), has_radii) => {
                scene.set_positions(id, centres).map(|()| id)?
            }
            _ => {
                body.take().map_or(Ok(()), |(id, ..)| scene.remove(id))?;
                body.insert((scene.add(Particles::new(centres))?, centres.len(), has_radii)).0
            }
        };
        if has_radii {
            let radius = |index| {
                let own = system.radii.map_or(0.0, |radii| radii[index]);
                ((own + system.placed(index, centre).1) as f32).next_up()
            };
            scene.set_radii(id, &system.indices().map(radius).collect::<Vec<_>>())?;
        }
        let is_periodic = system.periodic.contains(&true);
        let margin = system.margin() + if has_radii { 0.0 } else { 2.0 * rounding };
        let origin = (system.vectors * DVec3::splat(-0.5)).as_vec3().into();
        let cell = PeriodicBox::from_vectors(origin, system.vectors.as_mat3().to_cols_array_2d());
        scene.set_periodic_box(is_periodic.then_some(cell.axes(system.periodic)))?;
        let query = ContactQuery::new().margin((margin as f32).next_up()).geometry(false);
        Ok(Found::new(system, scene.contacts(&query.max_contacts(u64::MAX))?, wraps))
    }
}

#[pymethods]
impl Neighbours {
    /// A `skin` of zero keeps nothing between calls, and a negative one leaves it to the library.
    #[new]
    fn new(py: Python<'_>, engine: &Engine, skin: f32) -> Result<Self> {
        let search = engine.0.work(py, |engine| {
            let mut scene = engine.scene();
            scene.set_update_policy(if skin == 0.0 { UpdatePolicy::Rebuild } else { UpdatePolicy::Auto });
            scene.set_skin(if skin < 0.0 { 0.0 } else { skin })?;
            Ok(OnDevice::new(engine, Search { scene, body: None, centres: Vec::new() }))
        })?;
        Ok(Self { search, spare: Default::default() })
    }

    /// An array for each of the `quantities`, which are among `ijPSdD`.
    #[expect(clippy::too_many_arguments, reason = "each is one of the caller's")]
    fn compute<'py>(
        &self,
        py: Python<'py>,
        points: PyReadonlyArray2<'_, f64>,
        radii: Option<PyReadonlyArray1<'_, f64>>,
        cutoff: f64,
        cell: Cell,
        is_full: bool,
        quantities: &str,
    ) -> Result<Vec<Bound<'py, PyAny>>> {
        let system = System {
            points: rows(&points)?,
            radii: radii.as_ref().map(PyReadonlyArray1::as_slice).transpose()?,
            cutoff,
            vectors: DMat3::from_cols_array_2d(&cell.0),
            duals: DMat3::from_cols_array_2d(&cell.1).transpose(),
            periodic: cell.0.map(|vector| vector != [0.0; 3]),
        };
        let spare = lock(&self.spare).take();
        let found = self.search.work(py, |search| {
            spare.into_iter().for_each(|spare| search.scene.recycle(spare));
            search.find(&system)
        })?;
        let vector = |pair: Pair| found.vector(&system, pair);
        let count = (1 + usize::from(is_full)) * found.len();
        let column = |quantity| match quantity {
            'S' if !system.periodic.contains(&true) => zeros::<i32>(py, [count, 3]).map(Bound::into_any),
            'i' => found.column(py, is_full, |pair| [i64::from(pair.points[0])]),
            'j' => found.column(py, is_full, |pair| [i64::from(pair.points[1])]),
            'P' => found.column(py, is_full, |pair| pair.points.map(i64::from)),
            'S' => found.column(py, is_full, |pair| pair.shift.to_array()),
            'd' => found.column(py, is_full, |pair| [vector(pair).length()]),
            'D' => found.column(py, is_full, |pair| vector(pair).to_array()),
            _ => Err(bad_input(format!("there is no quantity {quantity:?}"))),
        };
        let columns = quantities.chars().map(column).collect();
        *lock(&self.spare) = Some(found.contacts);
        columns
    }
}
