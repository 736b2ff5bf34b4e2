//! Contacts as columns. The packed arrays are lent, and the rest is unpacked on demand.

use std::sync::{Arc, Mutex, Weak};

use pyo3::prelude::*;
use pyo3::types::PyDict;
use tangency::Contact;

use crate::arrays::{Table, copied, lent, padded, tabulated};
use crate::error::Result;
use crate::runtime::{lock, work};
use crate::stats;

type Spare = Mutex<Option<tangency::Contacts>>;

#[pyclass(frozen, module = "tangency._core")]
pub struct Contacts {
    /// `None` only while it is dropped.
    found: Option<tangency::Contacts>,
    spare: Weak<Spare>,
    /// Whether the keys hold the bodies' own indices.
    has_one_body: bool,
}

impl Contacts {
    pub fn new(found: tangency::Contacts) -> Self {
        Self { found: Some(found), spare: Weak::new(), has_one_body: false }
    }

    /// It goes to `spare` once Python has dropped it, and all its arrays.
    pub fn recycled(found: tangency::Contacts, spare: &Arc<Spare>, has_one_body: bool) -> Self {
        Self { found: Some(found), spare: Arc::downgrade(spare), has_one_body }
    }

    pub fn found(&self) -> &tangency::Contacts {
        self.found.as_ref().expect("it has not been dropped")
    }

    fn column<'py, T: numpy::Element + bytemuck::Pod, const N: usize>(
        &self,
        py: Python<'py>,
        row: impl Fn(Contact) -> [T; N] + Sync,
    ) -> Result<Bound<'py, PyAny>> {
        let found = self.found();
        tabulated(py, found.len(), |index| row(found.get(index).expect("an index in range")))
    }
}

impl Drop for Contacts {
    fn drop(&mut self) {
        if let Some(spare) = self.spare.upgrade() {
            *lock(&spare) = self.found.take();
        }
    }
}

#[pymethods]
impl Contacts {
    fn __len__(&self) -> usize {
        self.found().len()
    }

    fn keys<'py>(own: &Bound<'py, Self>) -> Result<Option<Table<'py, u64>>> {
        lent(own, |own| Some(own.found().keys()))
    }

    fn geometry<'py>(own: &Bound<'py, Self>) -> Result<Option<Table<'py, f32>>> {
        lent(own, |own| own.found().geometry())
    }

    fn crossing_geometry<'py>(own: &Bound<'py, Self>) -> Result<Option<Table<'py, f32>>> {
        lent(own, |own| own.found().crossing_geometry())
    }

    fn impacts<'py>(own: &Bound<'py, Self>) -> Result<Option<Table<'py, f32>>> {
        lent(own, |own| own.found().impacts())
    }

    fn shifts<'py>(own: &Bound<'py, Self>) -> Result<Option<Table<'py, i32>>> {
        lent(own, |own| own.found().shifts())
    }

    fn sample_weights<'py>(own: &Bound<'py, Self>) -> Result<Option<Table<'py, f32>>> {
        lent(own, |own| own.found().sample_weights())
    }

    fn pairs<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyAny>> {
        let keys = self.found().keys();
        if self.has_one_body {
            return tabulated(py, keys.len(), |index| [keys[index].a(), keys[index].b()].map(i64::from));
        }
        self.column(py, |contact| [contact.a(), contact.b()].map(|feature| i64::from(feature.index())))
    }

    fn bodies<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyAny>> {
        self.column(py, |contact| [contact.a(), contact.b()].map(|feature| feature.body().index() as i64))
    }

    /// Three of `a`, and then three of `b`.
    fn vertices<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyAny>> {
        let row = |contact: Contact| [contact.a(), contact.b()].map(|feature| padded(feature.vertices()));
        self.column(py, |contact| bytemuck::cast::<_, [i64; 6]>(row(contact)))
    }

    fn weights<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyAny>> {
        self.column(py, |contact| bytemuck::cast::<_, [f32; 6]>(contact.weights().unwrap_or_default()))
    }

    fn points<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyAny>> {
        self.column(py, |contact| contact.point().unwrap_or([f32::NAN; 3]))
    }

    fn indices_in<'py>(&self, py: Python<'py>, earlier: &Self) -> Result<Bound<'py, PyAny>> {
        let indices = work(py, || Ok(self.found().indices_in(earlier.found())))?;
        tabulated(py, indices.len(), |index| [indices[index].map_or(-1, |index| index as i64)])
    }

    /// Offsets and indices.
    fn by_vertex<'py>(&self, py: Python<'py>) -> Result<(Bound<'py, PyAny>, Bound<'py, PyAny>)> {
        let table = work(py, || Ok(self.found().by_vertex()?))?;
        Ok((copied(py, table.offsets().as_chunks::<1>().0)?, copied(py, table.indices().as_chunks::<1>().0)?))
    }

    /// The fields of Python's `Estimate`.
    fn estimate(&self) -> Option<(u64, u64, u64, bool, Option<u64>)> {
        let own = self.found().estimate()?;
        Some((own.contacts(), own.low(), own.high(), own.is_exact(), own.found_within_frames()))
    }

    fn stats<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        stats::dictionary(py, self.found().stats())
    }
}
