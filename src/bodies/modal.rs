//! Bodies that deform by a basis of modes.

use super::pose::Pose;
use super::posed::{Configuration, Posed};
use super::store::BodyStore;
use super::validate;
use crate::types::{BodyId, BodyKind, Error, Result};

impl BodyStore {
    pub fn set_modes(&mut self, body: BodyId, modes: &[&[[f32; 3]]]) -> Result<()> {
        let topology = &self.numbered(body)?.topology;
        if topology.kind == BodyKind::Boxes {
            return Err(Error::Unsupported { what: "giving modes to boxes" });
        }
        validate::modes(body, topology.vertex_count, modes)?;
        let earlier = self.posed(body)?;
        let mut posed = Posed::new(earlier.shape.with_modes(modes)?);
        posed.from.pose = earlier.from.pose;
        self.place(body, posed, None)
    }

    pub fn set_modal_motion(
        &mut self,
        body: BodyId,
        from: (&[f64], Pose),
        to: Option<(&[f64], Pose)>,
    ) -> Result<()> {
        let posed = self.posed(body)?;
        let configuration = |(coordinates, pose): (&[f64], Pose)| {
            validate::modal_coordinates(body, posed.shape.mode_count(), coordinates)?;
            Ok(Configuration { coordinates: coordinates.into(), pose })
        };
        let (from, to) = (configuration(from)?, to.map(configuration).transpose()?);
        self.place(body, Posed { from, to, ..posed }, None)
    }
}
