//! Draws a scene with its contacts marked, in software.

mod canvas;

use std::io::{self, Write};

use glam::{DMat3, DVec3, Vec3};

use super::error::push;
use crate::geometry::real::widen;
use crate::query::contacts::Contacts;
use crate::scene::Scene;
use crate::types::FeatureKind;
use canvas::Canvas;

/// Each pixel is the mean of this many samples along each side.
const SUPERSAMPLING: usize = 2;
const MAX_SIDE: u32 = 4096;
/// The bodies take these in turn. None is near the marks' red.
const COLOURS: [[f32; 3]; 5] =
    [[0.35, 0.58, 0.86], [0.72, 0.72, 0.70], [0.42, 0.72, 0.52], [0.90, 0.78, 0.40], [0.62, 0.52, 0.80]];
const MARK: [f32; 3] = [0.92, 0.12, 0.10];

/// A view of a scene, to [write as a PNG](super::OutputFile::write_picture). It needs no display and no GPU.
///
/// Each body has its own colour. Marks are red, and fainter where they lie behind something.
#[derive(Clone, Debug)]
#[must_use]
#[doc(alias("render", "screenshot", "png"))]
pub struct Picture<'a> {
    scene: &'a Scene,
    marks: Vec<DVec3>,
    /// Set if memory ran out for the marks, which writing then reports.
    lacks_marks: bool,
    /// Kept from `render` until anything changes.
    pixels: Option<Vec<u8>>,
    size: [u32; 2],
    towards_eye: DVec3,
    up: DVec3,
}

impl<'a> Picture<'a> {
    /// The whole scene as the host last gave it, from the front, right and above with +y up, in 1024 by 768 pixels.
    pub fn new(scene: &'a Scene) -> Self {
        Self {
            scene,
            marks: Vec::new(),
            lacks_marks: false,
            pixels: None,
            size: [1024, 768],
            towards_eye: DVec3::new(0.6, 0.55, 1.0),
            up: DVec3::Y,
        }
    }

    /// Marks the scene's contacts, crossings or impacts.
    pub fn contacts(self, contacts: &Contacts) -> Self {
        let scene = self.scene;
        self.mark(contacts.iter().filter_map(|contact| scene.place_of(&contact)))
    }

    /// Marks any points, such as those of hits.
    pub fn points(self, points: impl IntoIterator<Item = [f32; 3]>) -> Self {
        self.mark(points.into_iter().map(widen).filter(|point| point.is_finite()))
    }

    /// In pixels. Each side is cut to the range from 1 to 4,096.
    pub fn size(self, width: u32, height: u32) -> Self {
        Self { size: [width, height].map(|side| side.clamp(1, MAX_SIDE)), pixels: None, ..self }
    }

    /// The direction from the scene to the eye, and the one that is up. The projection is orthographic.
    pub fn view(self, towards_eye: [f32; 3], up: [f32; 3]) -> Self {
        Self { towards_eye: widen(towards_eye), up: widen(up), pixels: None, ..self }
    }

    /// Draws it now, which may take long, so that writing it is quick. Writing reports any failure.
    #[doc(hidden)]
    pub fn render(self) -> Self {
        Self { pixels: self.draw().and_then(|canvas| canvas.downsampled(SUPERSAMPLING)).ok(), ..self }
    }

    pub(super) fn write(&self, out: impl Write) -> io::Result<()> {
        if self.lacks_marks {
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        // The canvas is freed first, which leaves the encoder room.
        let pixels = match &self.pixels {
            Some(pixels) => pixels,
            None => &self.draw()?.downsampled(SUPERSAMPLING)?,
        };
        let mut encoder = png::Encoder::new(out, self.size[0], self.size[1]);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(pixels)?;
        Ok(writer.finish()?)
    }

    fn mark(mut self, mut points: impl Iterator<Item = DVec3>) -> Self {
        self.pixels = None;
        self.lacks_marks |= points.try_for_each(|point| push(&mut self.marks, point)).is_err();
        self
    }

    fn draw(&self) -> io::Result<Canvas> {
        let [width, height] = self.size.map(|side| side as usize * SUPERSAMPLING);
        let (mut canvas, (rotation, [lower, upper])) = (Canvas::new(width, height)?, self.view_transform());
        let middle = DVec3::new(width as f64, height as f64, 0.0) / 2.0;
        let scale = 1.88 * (middle / (upper - lower).max(DVec3::splat(1e-30))).truncate().min_element();
        let project = |point: DVec3| ((rotation * point - (lower + upper) / 2.0) * scale + middle).as_vec3();
        let min_radius = SUPERSAMPLING as f32 * 0.75;
        for (body, kind, corners) in self.scene.elements() {
            let (colour, radius) =
                (Vec3::from(COLOURS[body % COLOURS.len()]), (f64::from(corners[0][3]) * scale) as f32);
            let [a, b, c] = corners.map(|[x, y, z, _]| project(widen([x, y, z])));
            match kind {
                FeatureKind::Face => canvas.triangle([a, b, c], colour),
                _ => canvas.capsule([a, b], radius.max(min_radius), colour),
            }
        }
        // Many marks get small, so that they do not hide the scene.
        let radius = (0.12 * ((width * height) as f32 / self.marks.len() as f32).sqrt())
            .clamp(1.0, 3.5 * SUPERSAMPLING as f32);
        canvas.mark(self.marks.iter().map(|&mark| project(mark)), radius, MARK.into())?;
        Ok(canvas)
    }

    /// Rotates the scene so that x goes right, y down and z away, and gives its bounds there.
    fn view_transform(&self) -> (DMat3, [DVec3; 2]) {
        let away = -self.towards_eye.normalize_or(DVec3::Z);
        let right = away.cross(self.up).normalize_or(away.any_orthonormal_vector());
        let rotation = DMat3::from_cols(right, away.cross(right), away).transpose();
        let spheres = self
            .scene
            .elements()
            .flat_map(|(.., corners)| corners)
            .map(|[x, y, z, radius]| (widen([x, y, z]), f64::from(radius)));
        let spheres = spheres
            .chain(self.marks.iter().map(|&mark| (mark, 0.0)))
            .map(|(centre, radius)| (rotation * centre, radius));
        let bounds = spheres
            .map(|(centre, radius)| [centre - radius, centre + radius])
            .reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        (rotation, bounds.unwrap_or_default())
    }
}
