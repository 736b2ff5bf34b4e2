//! Neighbour lists of `f64` points. The search is in `f32` and a little wide, and each pair that it finds is then decided on the
//! caller's own numbers.

use std::sync::Mutex;

use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use rayon::prelude::*;
use tangency::glam::{DMat3, DVec3, IVec3};
use tangency::{BodyId, ContactQuery, Contacts, Particles, PeriodicBox, UpdatePolicy};

use crate::arrays::{BLOCK, filled, rows};
use crate::error::{InputError, Result, bad_input};
use crate::runtime::{Engine, OnDevice, lock};

/// Rounding to `f32` moves a vector by less than this share of its length. The same holds in `f64` for a few sums.
const NARROWING: f64 = f32::EPSILON as f64;
const SUMMING: f64 = 8.0 * f64::EPSILON;
/// So that the difference of two fits a shift.
const MAX_WRAP: f64 = 1e9;

/// The rows of `vectors` that are not periodic are zero. Those of `duals` give a point's place along each, in cells.
#[derive(FromPyObject)]
struct Cell(Vectors, Vectors);
type Vectors = [[f64; 3]; 3];

/// One call's input.
struct System<'a> {
    points: &'a [[f64; 3]],
    /// Two points are neighbours if they are nearer than the cutoff plus their radii.
    radii: Option<&'a [f64]>,
    cutoff: f64,
    vectors: DMat3,
    duals: DMat3,
    periodic: [bool; 3],
}

#[derive(Clone, Copy)]
struct Pair {
    points: [u32; 2],
    shift: IVec3,
}

/// What a search has found.
struct Found {
    contacts: Contacts,
    /// How many cells each point lies from the first. It is empty if all are within it.
    wraps: Vec<IVec3>,
    /// For each block of the contacts, the places in it of those that are no neighbours.
    rejected: Vec<Vec<usize>>,
}

struct Search {
    scene: tangency::Scene,
    body: Option<(BodyId, usize)>,
    spheres: (Vec<[f32; 3]>, Vec<f32>),
}

#[pyclass(frozen, module = "tangency._core")]
pub struct Neighbours {
    search: OnDevice<Search>,
    spare: Mutex<Option<Contacts>>,
}

impl System<'_> {
    fn point(&self, index: usize) -> DVec3 {
        self.points[index].into()
    }

    fn wrap(&self, index: usize) -> DVec3 {
        (self.duals * self.point(index)).floor()
    }

    /// The middle of the cell or, across it, the median of a sample: `f32` is finest there.
    fn centre(&self) -> DVec3 {
        let sample = (0..self.points.len())
            .step_by(self.points.len().div_ceil(63).max(1))
            .map(|index| self.point(index));
        let mut across: Vec<_> = sample.map(|point| point - self.vectors * (self.duals * point)).collect();
        let median = |axis: usize| {
            across.sort_by(|a, b| a[axis].total_cmp(&b[axis]));
            across.get(across.len() / 2).map_or(0.0, |point| point[axis])
        };
        DVec3::from([0, 1, 2].map(median)) + self.vectors * DVec3::splat(0.5)
    }

    /// It covers the rounding of the cutoff, and that of the cell's vectors in the furthest image in reach.
    fn margin(&self) -> f64 {
        let reach = self.cutoff + 2.0 * self.radii.unwrap_or_default().iter().copied().fold(0.0, f64::max);
        let along = |axis| (reach * self.duals.row(axis).length() + 2.0) * self.vectors.col(axis).length();
        self.cutoff + NARROWING * (self.cutoff + (0..3).map(along).sum::<f64>())
    }

    fn check(&self) -> Result<()> {
        let is_bad = |&index: &usize| {
            let point = self.point(index);
            !(point.abs().cmple(DVec3::splat(tangency::MAX_COORDINATE.into()) / 4.0).all()
                && self.wrap(index).abs().max_element() <= MAX_WRAP)
        };
        let bad = (0..self.points.len()).into_par_iter().with_min_len(BLOCK).find_first(is_bad);
        bad.map_or(Ok(()), |index| {
            let message =
                format!("point {index} is {:?}, which is not finite or is too far away", self.points[index]);
            Err(InputError::new_err((message, None::<&str>, index)).into())
        })
    }
}

impl Search {
    fn find(&mut self, system: &System<'_>) -> Result<Found> {
        system.check()?;
        let (centre, all) =
            (system.centre(), || (0..system.points.len()).into_par_iter().with_min_len(BLOCK));
        let is_periodic = system.periodic.contains(&true);
        let is_wrapped = is_periodic && all().any(|index| system.wrap(index) != DVec3::ZERO);
        let wraps: Vec<_> = all()
            .take(if is_wrapped { usize::MAX } else { 0 })
            .map(|index| system.wrap(index).as_ivec3())
            .collect();
        let sphere = |index| {
            let (point, wrap) = (system.point(index), wraps.get(index).copied().unwrap_or_default());
            let near = point - system.vectors * wrap.as_dvec3() - centre;
            let radius = system.radii.map_or(0.0, |radii| radii[index]);
            let rounding =
                NARROWING * (near.abs().element_sum() + radius) + SUMMING * point.abs().element_sum();
            (near.as_vec3().to_array(), (radius + rounding) as f32)
        };
        let (scene, (centres, radii)) = (&mut self.scene, &mut self.spheres);
        all().map(sphere).unzip_into_vecs(centres, radii);

        match self.body {
            Some((body, count)) if count == centres.len() => {
                scene.set_positions(body, centres)?;
                scene.set_radii(body, radii)?;
            }
            _ => {
                self.body.take().map_or(Ok(()), |(body, _)| scene.remove(body))?;
                self.body = Some((scene.add(Particles::new(centres).radii(radii))?, centres.len()));
            }
        }
        let origin = (system.vectors * DVec3::splat(-0.5)).as_vec3().into();
        let cell = PeriodicBox::from_vectors(origin, system.vectors.as_mat3().to_cols_array_2d());
        scene.set_periodic_box(is_periodic.then_some(cell.axes(system.periodic)))?;
        let query = ContactQuery::new().margin((system.margin() as f32).next_up()).geometry(false);
        let contacts = scene.contacts(&query.shifts(is_periodic).max_contacts(u64::MAX))?;

        let mut found = Found { contacts, wraps, rejected: Vec::new() };
        let blocks = (0..found.contacts.len().div_ceil(BLOCK)).into_par_iter();
        let rejected =
            |block| found.block(block).enumerate().filter(|&(_, pair)| !found.are_neighbours(system, pair));
        found.rejected = blocks.map(|block| rejected(block).map(|(place, _)| place).collect()).collect();
        Ok(found)
    }
}

impl Pair {
    fn reversed(self) -> Self {
        Self { points: [self.points[1], self.points[0]], shift: -self.shift }
    }
}

impl Found {
    fn wrap(&self, point: u32) -> IVec3 {
        self.wraps.get(point as usize).copied().unwrap_or_default()
    }

    /// Each point is wrapped first, so that ties round as vesin's do.
    fn vector(&self, system: &System<'_>, Pair { points: [i, j], shift }: Pair) -> DVec3 {
        let cells = |counts: IVec3| system.vectors * counts.as_dvec3();
        let wrapped = |point: u32| system.point(point as usize) - cells(self.wrap(point));
        wrapped(j) - wrapped(i) + cells(shift + self.wrap(j) - self.wrap(i))
    }

    fn are_neighbours(&self, system: &System<'_>, pair: Pair) -> bool {
        let radii =
            system.radii.map_or(0.0, |radii| pair.points.map(|index| radii[index as usize]).iter().sum());
        self.vector(system, pair).length_squared() < (system.cutoff + radii).powi(2)
    }

    fn block(&self, block: usize) -> impl ExactSizeIterator<Item = Pair> {
        let (keys, shifts) = (self.contacts.keys(), self.contacts.shifts());
        (block * BLOCK..keys.len().min((block + 1) * BLOCK)).map(move |index| {
            let points @ [i, j] = [keys[index].a(), keys[index].b()];
            let shift =
                shifts.map_or(IVec3::ZERO, |shifts| IVec3::from(shifts[index]) + self.wrap(i) - self.wrap(j));
            Pair { points, shift }
        })
    }

    /// A full list has each pair reversed, after them all.
    fn column<'py, T: numpy::Element + bytemuck::Pod, const N: usize>(
        &self,
        py: Python<'py>,
        is_full: bool,
        row: impl Fn(Pair) -> [T; N] + Sync,
    ) -> Result<Bound<'py, PyAny>> {
        let lengths = self
            .rejected
            .iter()
            .enumerate()
            .map(|(block, rejected)| self.block(block).len() - rejected.len());
        let (halves, count) = (1 + usize::from(is_full), lengths.clone().sum::<usize>());
        let fill = |mut rows: &mut [[T; N]]| {
            let runs = (0..halves).flat_map(|half| lengths.clone().enumerate().map(move |run| (half, run)));
            let runs = runs.map(|(half, (block, length))| {
                (half, block, rows.split_off_mut(..length).expect("it was counted"))
            });
            runs.collect::<Vec<_>>().into_par_iter().for_each(|(half, block, rows)| {
                let mut rejected = self.rejected[block].iter().peekable();
                let kept =
                    self.block(block).enumerate().filter(|(place, _)| rejected.next_if_eq(&place).is_none());
                for (own, (_, pair)) in rows.iter_mut().zip(kept) {
                    *own = row(if half == 0 { pair } else { pair.reversed() });
                }
            });
        };
        filled(py, halves * count, fill).map(Bound::into_any)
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
            Ok(OnDevice::new(engine, Search { scene, body: None, spheres: Default::default() }))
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
        let column = |quantity| match quantity {
            'i' => found.column(py, is_full, |pair| [i64::from(pair.points[0])]),
            'j' => found.column(py, is_full, |pair| [i64::from(pair.points[1])]),
            'P' => found.column(py, is_full, |pair| pair.points.map(i64::from)),
            'S' => found.column(py, is_full, |pair| pair.shift.to_array()),
            'd' => found.column(py, is_full, |pair| [found.vector(&system, pair).length()]),
            'D' => found.column(py, is_full, |pair| found.vector(&system, pair).to_array()),
            _ => Err(bad_input(format!("there is no quantity {quantity:?}"))),
        };
        let columns = quantities.chars().map(column).collect();
        *lock(&self.spare) = Some(found.contacts);
        columns
    }
}
