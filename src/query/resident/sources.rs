//! Which bodies take what from the caller's buffers.

use std::sync::Arc;

use super::buffers::Layout;
use crate::bodies::{BodyStore, Reach};
use crate::gpu::resident::BodySource;
use crate::job::Job;
use crate::types::{BodyId, BodyKind, Error, FeatureKind, MAX_COORDINATE, Result, Revision};

/// In the order of a [`BodySource`]'s.
#[derive(Clone, Copy)]
pub(super) enum Field {
    Starts,
    Ends,
    Radii,
    Enabled,
}

#[derive(Default)]
pub(super) struct Sources(Vec<(BodyId, [Option<Layout>; 4])>);

impl Sources {
    pub fn set(&mut self, body: BodyId, field: Field, layout: Option<Layout>) {
        let place = self.0.iter().position(|(other, _)| *other == body).unwrap_or_else(|| {
            self.0.push((body, Default::default()));
            self.0.len() - 1
        });
        self.0[place].1[field as usize] = layout;
    }

    /// Whether a body takes anything from a buffer.
    pub fn has(&self, body: BodyId) -> bool {
        self.0.iter().any(|(other, _)| *other == body)
    }

    /// Checks the buffers, and has the job allow for whatever they hold. The bodies must be laid out.
    pub fn apply(
        &mut self,
        bodies: &mut BodyStore,
        job: &mut Job,
        is_swept: bool,
    ) -> Result<Vec<BodySource<'_>>> {
        self.0.retain(|&(body, _)| !bodies.was_removed(body));
        // Where nothing can meet, values are still checked and vertices still have results.
        if job.is_empty() {
            let ends = if is_swept { bodies.swept_ends()? } else { Arc::default() };
            job.input = bodies.input(Reach { margin: 0.0, is_swept, wants_shifts: false })?;
            job.input.ends = ends;
        }
        let mut sources = Vec::new();
        for (body, layouts) in &self.0 {
            let place = bodies.numbering().place(*body)?;
            let Some(source) = source_of(bodies, place, layouts)? else { continue };
            for (set, _) in job.sets.iter_mut().zip(bodies.layout().holds(place)).filter(|&(_, holds)| holds)
            {
                set.moved = Revision::next();
            }
            if let Some(periodic) = &mut job.input.periodic {
                Arc::make_mut(periodic)
                    .allow_unseen_particles(source.fields[Field::Radii as usize].is_some());
            }
            sources.push(source);
        }
        Ok(sources)
    }
}

/// `None` if the body has no vertices.
fn source_of<'a>(
    bodies: &BodyStore,
    place: usize,
    layouts: &'a [Option<Layout>; 4],
) -> Result<Option<BodySource<'a>>> {
    let numbered = &bodies.numbering().bodies()[place];
    let (body, kind, vertices) = (numbered.id, numbered.topology.kind, numbered.numbers(FeatureKind::Vertex));
    if kind != BodyKind::Particles && layouts[Field::Radii as usize..].iter().any(Option::is_some) {
        return Err(Error::Unsupported {
            what: "taking radii or on/off flags from a buffer, for any body but particles,",
        });
    }
    if kind == BodyKind::Boxes || bodies.is_periodic() && kind != BodyKind::Particles {
        return Err(Error::Unsupported {
            what: "taking positions from a buffer for boxes, or for walls in a periodic box,",
        });
    }
    if vertices.is_empty() {
        return Ok(None);
    }
    let mut fields = [None; 4];
    for (field, layout) in fields.iter_mut().zip(layouts) {
        let checked = layout.as_ref().map(|layout| layout.checked(vertices.len())).transpose();
        *field = checked.map_err(|reason| Error::InvalidBuffer { body, reason })?;
    }
    let (valid, max_radius) =
        (bodies.cell_of(place).valid_positions(), bodies.max_radius(place).unwrap_or(MAX_COORDINATE));
    Ok(Some(BodySource { fields, vertices, valid, max_radius }))
}
