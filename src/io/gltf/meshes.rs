//! Adds a copy of a mesh to the body.

use std::collections::HashMap;
use std::ops::Range;

use glam::{DMat3, DMat4, DVec3};

use super::accessors::Accessors;
use super::schema::{Mesh, Primitive, item, unsupported};
use crate::bodies::BodyData;
use crate::io::columns::NAMES;
use crate::io::error::{Fault, filled, push};
use crate::io::faces::{strip_triangles, vertex};
use crate::io::origin::Origin;

/// What a primitive, an attribute or a morph target counts for against the limit on expansion, even if it is empty.
const ITEM_COST: usize = 64;
const TRIANGLES: u32 = 4;

/// Where a copy goes, and in what shape.
pub(super) struct Pose<'a> {
    pub transform: DMat4,
    pub morph_weights: &'a [f64],
    /// A skin's joints place the vertices, and the node's own transform then does not.
    pub joints: Option<&'a [DMat4]>,
}

pub(super) struct Builder<'a> {
    pub origin: &'a Origin,
    pub accessors: Accessors<'a>,
    pub body: BodyData,
}

impl Builder<'_> {
    pub fn add(&mut self, mesh: &Mesh, pose: &Pose<'_>) -> Result<(), Fault> {
        // Primitives that differ only in their material share vertices, and must stay joined.
        let mut added = HashMap::new();
        for primitive in &mesh.primitives {
            let Primitive { attributes, targets, .. } = primitive;
            let items = 1 + attributes.len() + targets.iter().map(|target| 1 + target.len()).sum::<usize>();
            self.accessors.buffers.spend(items * ITEM_COST)?;
            let Some(&positions) = attributes.get("POSITION") else {
                continue;
            };
            let morphs: Vec<_> = targets.iter().map(|target| target.get("POSITION")).collect();
            let key = (positions, morphs, attributes.get("JOINTS_0"));
            let vertices = match added.get(&key) {
                Some(vertices) => Range::clone(vertices),
                None => self.add_vertices(positions, primitive, pose)?,
            };
            added.insert(key, vertices.clone());
            self.add_elements(primitive, vertices, pose)?;
        }
        Ok(())
    }

    fn add_vertices(
        &mut self,
        accessor: usize,
        primitive: &Primitive,
        pose: &Pose<'_>,
    ) -> Result<Range<u32>, Fault> {
        let described = item(&self.accessors.root.accessors, accessor, "accessor")?;
        if described.buffer_view.is_none() && described.sparse.is_none() {
            return Err(match primitive.extensions.draco {
                Some(_) => unsupported("KHR_draco_mesh_compression"),
                None => Fault::new(format!("accessor {accessor} gives positions, and has no data")),
            });
        }
        let mut positions = self.accessors.read::<3>(accessor)?;
        for (target, &weight) in primitive.targets.iter().zip(pose.morph_weights) {
            if let Some(&shifts) = target.get("POSITION").filter(|_| weight != 0.0) {
                let shifts = self.for_each_vertex::<3>(shifts, positions.len())?;
                let coordinates = positions.as_flattened_mut().iter_mut();
                coordinates.zip(shifts.as_flattened()).for_each(|(value, shift)| *value += weight * shift);
            }
        }
        let transform = match pose.joints.filter(|_| primitive.attributes.contains_key("JOINTS_0")) {
            Some(joints) => self.skin(&mut positions, primitive, joints).map(|()| DMat4::IDENTITY)?,
            None => pose.transform,
        };
        let first = self.body.positions.len();
        for position in positions {
            let position = transform.transform_point3(position.into());
            let on = |axis: usize| self.origin.number(position[axis], NAMES[axis], Some(axis));
            push(&mut self.body.positions, [on(0)?, on(1)?, on(2)?])?;
        }
        let end = u32::try_from(self.body.positions.len());
        Ok(first as u32..end.map_err(|_| Fault::new("the scene has more than the limit of 2^32 vertices"))?)
    }

    /// Linear blend skinning.
    fn skin(
        &mut self,
        positions: &mut [[f64; 3]],
        primitive: &Primitive,
        joints: &[DMat4],
    ) -> Result<(), Fault> {
        let mut sums = filled((DVec3::ZERO, 0.0), positions.len())?;
        let accessor = |name: &str, set: u32| primitive.attributes.get(&format!("{name}_{set}")).copied();
        for (indices, weights) in (0..).map_while(|set| accessor("JOINTS", set).zip(accessor("WEIGHTS", set)))
        {
            let indices = self.for_each_vertex::<4>(indices, positions.len())?;
            let weights = self.for_each_vertex::<4>(weights, positions.len())?;
            for (vertex, (sum, total)) in sums.iter_mut().enumerate() {
                for (joint, weight) in
                    indices[vertex].into_iter().zip(weights[vertex]).filter(|pair| pair.1 != 0.0)
                {
                    *sum += weight
                        * item(joints, joint as usize, "joint")?.transform_point3(positions[vertex].into());
                    *total += weight;
                }
            }
        }
        for (position, (sum, total)) in positions.iter_mut().zip(sums).filter(|(_, (_, total))| *total != 0.0)
        {
            *position = (sum / total).into();
        }
        Ok(())
    }

    fn for_each_vertex<const N: usize>(
        &mut self,
        accessor: usize,
        count: usize,
    ) -> Result<Vec<[f64; N]>, Fault> {
        match self.accessors.read(accessor)? {
            elements if elements.len() == count => Ok(elements),
            elements => Err(Fault::new(format!(
                "accessor {accessor} has {} elements for {count} vertices",
                elements.len()
            ))),
        }
    }

    fn add_elements(
        &mut self,
        primitive: &Primitive,
        vertices: Range<u32>,
        pose: &Pose<'_>,
    ) -> Result<(), Fault> {
        let mut indices = Vec::new();
        match primitive.indices {
            Some(accessor) => self.accessors.read(accessor)?.into_iter().try_for_each(|[index]| {
                push(&mut indices, vertices.start + vertex(index, vertices.len() as u64)?)
            })?,
            None => {
                self.accessors.buffers.spend(vertices.len() * size_of::<u32>())?;
                vertices.into_iter().try_for_each(|index| push(&mut indices, index))?;
            }
        }
        // A transform that mirrors turns faces inside out.
        let transform = pose.joints.and_then(<[_]>::first).unwrap_or(&pose.transform);
        let is_mirrored = DMat3::from_mat4(*transform).determinant() < 0.0;
        let BodyData { segments, triangles, .. } = &mut self.body;
        let mut triangle =
            |[a, b, c]: [u32; 3]| push(triangles, if is_mirrored { [a, c, b] } else { [a, b, c] });
        let (mode, count) = (primitive.mode.unwrap_or(TRIANGLES), indices.len());
        // Points, lines, a line loop, a line strip, triangles, a triangle strip and a triangle fan.
        match mode {
            0 => Ok(()),
            1 if count % 2 == 0 => indices.as_chunks().0.iter().try_for_each(|&ends| push(segments, ends)),
            2 | 3 => {
                if mode == 2 && count > 2 {
                    let first = indices[0];
                    push(&mut indices, first)?;
                }
                indices.windows(2).try_for_each(|ends| push(segments, [ends[0], ends[1]]))
            }
            TRIANGLES if count % 3 == 0 => indices.as_chunks().0.iter().copied().try_for_each(triangle),
            5 => strip_triangles(&indices).try_for_each(triangle),
            6 => indices.windows(2).skip(1).try_for_each(|side| triangle([indices[0], side[0], side[1]])),
            _ => Err(Fault::new(format!("{count} indices make no primitive of mode {mode}"))),
        }
    }
}
