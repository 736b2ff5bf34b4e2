//! Reading and making bodies, and writing results and pictures.

use std::path::PathBuf;
use std::sync::Mutex;

use pyo3::prelude::*;
use tangency::generate::{Generator, Preset};
use tangency::io::{self, InputFormat, OutputFile, Picture, Reader};
use tangency::{BodyKind, Mesh, Particles, Strands, Welding};

use crate::arrays::{Floats, Indices, Points, copied, rows};
use crate::contacts::Contacts;
use crate::error::{Result, bad_input};
use crate::hits::Hits;
use crate::runtime::{lock, work};
use crate::scene::Scene;

#[pyclass(frozen, module = "tangency._core")]
pub struct BodyData(tangency::BodyData);

#[pymethods]
impl BodyData {
    /// Particles have `radii`, a mesh has `triangles`, and strands have neither.
    #[new]
    fn new(
        py: Python<'_>,
        positions: Points<'_>,
        radii: Option<Floats<'_>>,
        segments: Option<Indices<'_>>,
        triangles: Option<Indices<'_>>,
    ) -> Result<Self> {
        let (positions, segments) = (rows(&positions)?, segments.as_ref().map(rows).transpose()?);
        let body: tangency::Body<'_> = match (&triangles, segments, &radii) {
            (Some(triangles), ..) => {
                Mesh::new(positions, rows(triangles)?).segments(segments.unwrap_or_default()).into()
            }
            (None, Some(segments), _) => Strands::new(positions, segments).into(),
            (None, None, Some(radii)) => Particles::new(positions).radii(radii.as_slice()?).into(),
            (None, None, None) => Particles::new(positions).into(),
        };
        work(py, || Ok(Self(tangency::BodyData::new(body)?)))
    }

    /// An array by its name, or `None` if the body has no such thing.
    fn array<'py>(&self, py: Python<'py>, name: &str) -> Result<Option<Bound<'py, PyAny>>> {
        let (data, kind) = (&self.0, self.0.kind());
        let has_segments = kind == BodyKind::Strands || !data.segments().is_empty();
        match name {
            "positions" => Some(copied(py, data.positions())),
            "radii" => data.radii().map(|radii| copied(py, radii.as_chunks::<1>().0)),
            "ids" => data.ids().map(|ids| copied(py, ids.as_chunks::<1>().0)),
            "source_indices" => data.source_indices().map(|indices| copied(py, indices.as_chunks::<1>().0)),
            "segments" => has_segments.then(|| copied(py, data.segments())),
            "triangles" => (kind == BodyKind::Mesh).then(|| copied(py, data.triangles())),
            _ => None,
        }
        .transpose()
    }

    fn radius(&self) -> Option<f32> {
        self.0.radius()
    }

    /// Its origin, and each vector that is periodic.
    #[expect(clippy::type_complexity, reason = "it is a plain tuple in Python")]
    fn periodic_box(&self) -> Option<([f32; 3], [Option<[f64; 3]>; 3])> {
        self.0.periodic_box().map(|cell| (cell.origin(), cell.vectors()))
    }

    fn write(&self, py: Python<'_>, path: PathBuf) -> Result<()> {
        work(py, || Ok(OutputFile::new(path)?.write_body(&self.0)?))
    }
}

/// The format's name, the origin, and whether to ignore a cell.
#[derive(FromPyObject)]
struct ReadOptions(Option<String>, [f64; 3], bool);

impl ReadOptions {
    fn reader(self) -> Result<Reader> {
        let Self(format, origin, ignores_cell) = self;
        let named = |name: String| {
            InputFormat::from_name(&name)
                .ok_or_else(|| bad_input(format!("there is no format named {name:?}")))
        };
        Ok(Reader::new()
            .input_format(format.map(named).transpose()?)
            .origin(origin)
            .ignore_cell(ignores_cell))
    }
}

#[pyclass(frozen, module = "tangency._core")]
pub struct Frames(Mutex<io::Frames>);

#[pymethods]
impl Frames {
    #[new]
    fn new(py: Python<'_>, path: PathBuf, options: ReadOptions) -> Result<Self> {
        work(py, || Ok(Self(Mutex::new(options.reader()?.frames(path)?))))
    }

    /// The only frame of a file.
    #[staticmethod]
    fn only(py: Python<'_>, path: PathBuf, options: ReadOptions, weld: Option<f32>) -> Result<BodyData> {
        work(py, || {
            let body = options.reader()?.body(path)?;
            Ok(BodyData(match weld {
                Some(distance) => Welding::new(&body, distance)?.apply(&body)?,
                None => body,
            }))
        })
    }

    /// Only one Python generator holds it, so the lock is never contended.
    fn next(&self, py: Python<'_>) -> Result<Option<BodyData>> {
        work(py, || Ok(lock(&self.0).next().transpose()?.map(BodyData)))
    }
}

#[pyfunction]
pub fn generate(py: Python<'_>, name: &str, count: usize, frame: u32, seed: u64) -> Result<BodyData> {
    let preset = Preset::all().find(|preset| preset.name() == name);
    let preset = preset.ok_or_else(|| bad_input(format!("there is no scene named {name:?}")))?;
    work(py, || Ok(BodyData(Generator::new(preset, count).seed(seed).frame(frame)?)))
}

#[pymethods]
impl Hits {
    fn write(&self, py: Python<'_>, path: PathBuf, as_distances: bool) -> Result<()> {
        let write = if as_distances { OutputFile::write_distances } else { OutputFile::write_hits };
        work(py, || Ok(write(OutputFile::new(path)?, &self.0)?))
    }
}

#[pymethods]
impl Scene {
    fn write_contacts(&self, py: Python<'_>, path: PathBuf, contacts: &Contacts) -> Result<()> {
        self.scene
            .work(py, |scene| Ok(OutputFile::for_contacts(path)?.write_contacts(scene, contacts.found())?))
    }

    /// The `view` is the direction to the eye, and the one that is up.
    fn write_picture(
        &self,
        py: Python<'_>,
        path: PathBuf,
        contacts: Option<&Contacts>,
        points: Points<'_>,
        size: [u32; 2],
        view: [[f32; 3]; 2],
    ) -> Result<()> {
        let points = rows(&points)?;
        self.scene.work(py, |scene| {
            let picture = Picture::new(scene).size(size[0], size[1]).view(view[0], view[1]);
            let picture = contacts.map(Contacts::found).into_iter().fold(picture, Picture::contacts);
            let picture = if points.is_empty() { picture } else { picture.points(points.iter().copied()) };
            Ok(OutputFile::for_picture(path)?.write_picture(&picture)?)
        })
    }
}
