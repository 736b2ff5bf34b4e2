//! Decides whether a scene's body can take another frame, or has to be loaded anew.

use crate::bodies::BodyData;
use crate::scene::Scene;
use crate::types::{BodyId, Result};

/// What [`update_body`] leaves to its caller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum BodyUpdate {
    /// The body and its BVHs are kept. Give it the frame's positions, or a motion from them.
    Kept,
    /// The frame has other topology, or other radii than the body can be given. Nothing was changed: add the frame
    /// in the body's place.
    NeedsReload,
}

/// Readies a body that holds the `earlier` frame for another, by giving its particles any new radii.
///
/// # Errors
/// As for [`Scene::set_radii`].
#[doc(alias = "reload")]
pub fn update_body(
    scene: &mut Scene,
    body: BodyId,
    earlier: &BodyData,
    frame: &BodyData,
) -> Result<BodyUpdate> {
    // A frame with no radii of its own takes one from the caller, which is not known here.
    let radius_source = |data: &BodyData| (data.radii().is_some(), data.radius());
    if !frame.has_topology_of(earlier) || radius_source(frame) != radius_source(earlier) {
        return Ok(BodyUpdate::NeedsReload);
    }
    if let Some(radii) = frame.radii().filter(|&radii| Some(radii) != earlier.radii()) {
        scene.set_radii(body, radii)?;
    }
    Ok(BodyUpdate::Kept)
}
