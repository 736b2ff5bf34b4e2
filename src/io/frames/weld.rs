//! Joins the vertices that a file has doubled.

use std::collections::HashMap;

use glam::DVec3;

use crate::bodies::BodyData;
use crate::bodies::validate::{self, AXES};
use crate::geometry::real::widen;
use crate::types::{BodyId, BodyKind, Element, Error, MAX_COORDINATE, Result, memory};

/// Which vertices of a mesh or of strands are one. Find it on one frame and [apply](Self::apply) it to each,
/// so that they all keep one topology.
///
/// ```
/// use tangency::{BodyData, Mesh, Welding};
///
/// let [a, b, c, d] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]];
/// let split = BodyData::new(Mesh::new(&[a, b, c, a, c, d], &[[0, 1, 2], [3, 4, 5]]))?;
/// let joined = Welding::new(&split, 0.0)?.apply(&split)?;
/// assert_eq!(joined.triangles(), [[0, 1, 2], [0, 2, 3]]);
/// assert_eq!(joined.source_indices().map(|indices| indices[3]), Some(5));
/// # Ok::<(), tangency::Error>(())
/// ```
#[derive(Clone, Debug)]
#[doc(alias("merge_vertices", "merge by distance", "deduplicate"))]
pub struct Welding {
    /// The vertices that stay, in rising order.
    kept: Vec<u32>,
    /// For each vertex, the index in `kept` of the one that it joins.
    targets: Vec<u32>,
}

impl Welding {
    /// Each vertex in turn joins the nearest earlier one that was kept and lies within `distance`, or else is
    /// kept. So none moves further than that, and 0 joins equal ones. Particles are never joined.
    ///
    /// # Errors
    /// If the distance or a coordinate is not finite or is out of range, or memory runs out.
    pub fn new(body: &BodyData, distance: f32) -> Result<Self> {
        if !(0.0..=MAX_COORDINATE).contains(&distance) {
            let (option, range) = ("welding distance", "from 0 to 1e18");
            return Err(Error::InvalidOption { option, value: distance, range });
        }
        check_positions(body)?;
        let (mut kept, mut targets) = (Vec::new(), Vec::new());
        memory::reserve(&mut kept, body.positions.len())?;
        memory::reserve(&mut targets, body.positions.len())?;
        if body.kind() == BodyKind::Particles {
            kept.extend(0..body.positions.len() as u32);
            targets.extend(&kept);
            return Ok(Self { kept, targets });
        }
        let mut grid = Grid::new(distance.into(), body.positions.len())?;
        for (vertex, &position) in (0..).zip(&body.positions) {
            targets.push(grid.nearest(widen(position)).unwrap_or_else(|| {
                kept.push(vertex);
                grid.insert(widen(position))
            }));
        }
        Ok(Self { kept, targets })
    }

    /// How many vertices it removes.
    pub fn joined(&self) -> usize {
        self.targets.len() - self.kept.len()
    }

    /// The furthest that it would move a vertex of this frame, which shows a seam that has opened.
    pub fn displacement(&self, frame: &BodyData) -> f32 {
        let moves = frame.positions.iter().zip(&self.targets).map(|(&position, &target)| {
            widen(position).distance(widen(frame.positions[self.kept[target as usize] as usize]))
        });
        moves.fold(0.0, f64::max) as f32
    }

    /// The frame with only the kept vertices, in their order. Triangles and segments keep their numbers, even
    /// those that collapse. [`BodyData::source_indices`] gives the vertices' former ones.
    ///
    /// # Errors
    /// If the frame has another number of vertices, a coordinate is not finite or is out of range, or memory runs out.
    pub fn apply(&self, frame: &BodyData) -> Result<BodyData> {
        let (expected, found) = (self.targets.len(), frame.positions.len());
        if found != expected {
            return Err(Error::LengthMismatch { body: BodyId(0), quantity: "positions", expected, found });
        }
        check_positions(frame)?;
        let mut welded = frame.select(&self.kept)?;
        if let Some((radii, given)) = welded.radii.as_mut().zip(frame.radii.as_ref()) {
            for (&target, &radius) in self.targets.iter().zip(given) {
                let own = &mut radii[target as usize];
                *own = std::cmp::max_by(*own, radius, |a, b| a.abs().total_cmp(&b.abs()));
            }
        }
        (welded.segments, welded.triangles) =
            (memory::copy(&frame.segments)?, memory::copy(&frame.triangles)?);
        if let Some((corners, ends)) = &frame.polygons {
            welded.polygons = Some((memory::copy(corners)?, memory::copy(ends)?));
        }
        let corners = welded.polygons.iter_mut().flat_map(|(corners, _)| corners);
        for vertex in
            corners.chain(welded.segments.as_flattened_mut()).chain(welded.triangles.as_flattened_mut())
        {
            *vertex = self.targets[*vertex as usize];
        }
        Ok(welded)
    }
}

/// A bad vertex must not vanish into a good one.
fn check_positions(body: &BodyData) -> Result<()> {
    let check =
        |(index, &position)| validate::point(Element::Vertex { body: BodyId(0), index }, AXES, position);
    body.positions.iter().enumerate().try_for_each(check)
}

/// A spatial hash of the kept vertices. They lie over `distance` apart, so a cell holds a bounded number.
struct Grid {
    distance: f64,
    /// The latest vertex in each cell.
    cells: HashMap<[u64; 3], u32>,
    /// Each vertex, and the one before it in its cell.
    vertices: Vec<(DVec3, Option<u32>)>,
}

impl Grid {
    fn new(distance: f64, capacity: usize) -> Result<Self> {
        let mut grid = Self { distance, cells: HashMap::new(), vertices: Vec::new() };
        grid.cells.try_reserve(capacity).map_err(|_| Error::OutOfMemory { memory: "host" })?;
        memory::reserve(&mut grid.vertices, capacity)?;
        Ok(grid)
    }

    /// Cells are wide enough that a search meets at most two along each axis.
    fn cell(&self, point: DVec3) -> [u64; 3] {
        let cell = if self.distance == 0.0 { point } else { (point / (4.0 * self.distance)).floor() };
        // Adding zero gives both zeros the same bits.
        (cell + 0.0).to_array().map(f64::to_bits)
    }

    fn insert(&mut self, point: DVec3) -> u32 {
        let number = self.vertices.len() as u32;
        self.vertices.push((point, self.cells.insert(self.cell(point), number)));
        number
    }

    fn nearest(&self, point: DVec3) -> Option<u32> {
        let ends = [self.cell(point - self.distance), self.cell(point + self.distance)];
        let corners = (0..8usize).map(|corner| [0, 1, 2].map(|axis| corner >> axis & 1));
        corners
            .filter(|sides| (0..3).all(|axis| sides[axis] == 0 || ends[0][axis] != ends[1][axis]))
            .map(|sides| self.cells.get(&[0, 1, 2].map(|axis| ends[sides[axis]][axis])).copied())
            .flat_map(|latest| std::iter::successors(latest, |&vertex| self.vertices[vertex as usize].1))
            .map(|vertex| (self.vertices[vertex as usize].0.distance(point), vertex))
            .filter(|&(distance, _)| distance <= self.distance)
            .min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)))
            .map(|(_, vertex)| vertex)
    }
}
