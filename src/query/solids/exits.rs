//! The shortest way out of a solid mesh.

use std::sync::{Arc, OnceLock};

use glam::DVec3;
use rayon::prelude::*;

use super::{Inclusion, Solids};
use crate::geometry::distance::exact::pair_in_f64;
use crate::geometry::distance::features::{self, LocalFrame};
use crate::geometry::real::widen;
use crate::job::Work;
use crate::job::cast::{CastBatch, HitMode, PackedHit, rank_hits};
use crate::query::cast::{Probe, batch};
use crate::runner::no_host_step;
use crate::types::{ContactKind, FeatureKind, Result, memory};

/// In a frame's units. A shorter offset is mostly rounding, so the triangle gives the direction.
const NO_DEPTH: f64 = 1e-12;

/// The point of a mesh's triangles that is nearest to one inside it.
#[derive(Clone, Copy)]
pub(crate) struct Exit {
    pub face: u32,
    pub barycentric: [f32; 2],
    /// Without the mesh's radius.
    pub depth: f64,
    pub radius: f64,
    pub outwards: DVec3,
}

impl Solids {
    /// One for each.
    pub async fn exits(&mut self, inside: &[Inclusion]) -> Result<Vec<Exit>> {
        let (mut query_shapes, meshes) = (Vec::new(), &self.snapshot.meshes);
        let probe = |index: usize| {
            Probe::point(inside[index].position).world(inside[index].solid).query_shape(f32::INFINITY)
        };
        batch::load(
            &mut query_shapes,
            inside.len(),
            probe,
            false,
            &(0..meshes.len() as u32).collect::<Vec<_>>(),
        )?;
        let sets = (0..self.snapshot.sets.len()).filter(|&set| self.snapshot.sets[set].count > 0).collect();
        let batch = CastBatch::of_probes(Arc::new(query_shapes), sets, HitMode::Nearest);
        let job = self.job(Work::Cast(batch));
        let mut found = self.runners.meshes.launch(self.launch, Ok(job), no_host_step).await?;
        self.stats.add(&found.stats);
        rank_hits(&mut found.hits, 1);
        let orientations: Vec<_> = self.snapshot.meshes.iter().map(|_| OnceLock::new()).collect();
        let exit = |hit: &PackedHit| {
            let Inclusion { position, solid, .. } = inside[hit.query as usize];
            self.exit(position, hit.feature().1, || {
                *orientations[solid as usize].get_or_init(|| self.orientation(solid))
            })
        };
        memory::collect(found.hits.par_iter().with_min_len(1024).map(exit))
    }

    fn exit(&self, [x, y, z]: [f32; 3], face: u32, orientation: impl FnOnce() -> f64) -> Exit {
        let input = &self.snapshot.input;
        let [a, b, c] =
            input.tables.vertices(FeatureKind::Face, face).map(|vertex| input.vertices[vertex as usize]);
        let frame = LocalFrame::new(&pair_in_f64([[x, y, z, 0.0], [x, y, z, 0.0], a, b, c]), 0.0);
        let closest = frame.closest(ContactKind::VertexFace);
        let (offset, [b0, b1, b2]) = (DVec3::from(features::direction(&closest)), frame.b.map(DVec3::from));
        let outwards =
            if offset.length() > NO_DEPTH { offset } else { (b1 - b0).cross(b2 - b0) * orientation() };
        Exit {
            face,
            barycentric: closest.barycentric.map(|weight| weight as f32),
            depth: offset.length() * frame.unit,
            radius: a[3].into(),
            outwards: outwards.normalize_or(DVec3::X),
        }
    }

    /// 1 if a mesh's triangles face outwards, and -1 if inwards: the sign of its volume.
    fn orientation(&self, solid: u32) -> f64 {
        let (body, input) = (&self.snapshot.bodies[solid as usize], &self.snapshot.input);
        let centre = widen(body.bounds[0]).midpoint(widen(body.bounds[1]));
        let volume = |face| {
            let [a, b, c] = input
                .tables
                .vertices(FeatureKind::Face, face)
                .map(|vertex| widen(input.position(vertex)) - centre);
            a.dot(b.cross(c))
        };
        body.faces
            .clone()
            .filter(|&face| input.tables.is_enabled(FeatureKind::Face, face))
            .map(volume)
            .sum::<f64>()
            .signum()
    }
}
