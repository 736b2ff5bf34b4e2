//! Inside tests and signed distances for a batch of points.

use super::{Inclusion, Solids};
use crate::bodies::solids::SolidBody;
use crate::geometry::real::widen;
use crate::job::Output;
use crate::job::cast::{PackedHit, QueryShape};
use crate::query::cast::{Caster, Hits, Probe, batch, far};
use crate::query::context::QueryContext;
use crate::query::support::{self, Aspect};
use crate::runner::Launch;
use crate::types::{BodyId, FeatureKind, Pending, Result, Stats, memory};

pub(crate) fn inside(
    context: &mut QueryContext,
    launch: Launch,
    probes: &[Probe],
) -> Pending<Vec<Option<BodyId>>> {
    let ready = prepare(context, launch, probes);
    Pending::start(async move {
        let ((query_shapes, solids), mut bodies) = (ready?, Vec::new());
        memory::extend(&mut bodies, std::iter::repeat_n(None, query_shapes.len()))?;
        if let Some(mut solids) = solids {
            for Inclusion { point, solid, .. } in inclusions(&mut solids, &query_shapes).await? {
                let place = solids.snapshot.bodies[solid as usize].place;
                bodies[query_shapes[point as usize].query as usize]
                    .get_or_insert(solids.snapshot.numbering.bodies()[place].id);
            }
            solids.finish(&mut Stats::default());
        }
        Ok(bodies)
    })
}

pub(crate) fn signed_distances(
    caster: &mut Caster,
    context: &mut QueryContext,
    launch: Launch,
    probes: &[Probe],
) -> Pending<Hits> {
    far::probes(context, probes, |context, probes| near_signed_distances(caster, context, launch, probes))
}

/// The scene's own BVHs serve only the points that are inside no mesh. Since those are not known at once, they are searched
/// by a runner that the query holds.
fn near_signed_distances(
    caster: &mut Caster,
    context: &mut QueryContext,
    launch: Launch,
    probes: &[Probe],
) -> Pending<Hits> {
    let (query_shapes, mut solids) = match prepare(context, launch, probes) {
        Ok((query_shapes, Some(solids))) => (query_shapes, solids),
        Ok((_, None)) => {
            return caster.launch(context, launch, |caster, context| caster.nearest_job(context, probes, 1));
        }
        Err(error) => return Pending::ready(Err(error)),
    };
    let outside = caster.nearest_job(context, probes, 1);
    let numbering = context.bodies.numbering().clone();
    Pending::start(async move {
        let (outside, inside) = (outside?, inclusions(&mut solids, &query_shapes).await?);
        let (exits, mut is_inside) = (solids.exits(&inside).await?, vec![false; query_shapes.len()]);
        inside
            .iter()
            .for_each(|inclusion| is_inside[query_shapes[inclusion.point as usize].query as usize] = true);
        let job = outside.without_query_shapes(|query| is_inside[query as usize]);
        let mut found = solids.run_on_scene(job?).await?;
        let hits = inside.iter().zip(exits).map(|(&Inclusion { point, position, .. }, exit)| PackedHit {
            query: query_shapes[point as usize].query,
            feature: PackedHit::name(FeatureKind::Face, exit.face),
            distance: -(exit.depth + exit.radius + f64::from(query_shapes[point as usize].radius)) as f32,
            point: (widen(position) + exit.outwards * (exit.depth + exit.radius)).as_vec3().into(),
            normal: exit.outwards.as_vec3().into(),
            barycentric: exit.barycentric,
        });
        memory::extend(&mut found.hits, hits)?;
        solids.finish(&mut found.stats);
        Ok(Hits::ranked(found, numbering, 1))
    })
}

fn prepare(
    context: &mut QueryContext,
    launch: Launch,
    probes: &[Probe],
) -> Result<(Vec<QueryShape>, Option<Solids>)> {
    support::check(&[Aspect::Cast], &context.bodies, &Output::default())?;
    let query_shapes = batch::sorted_points(probes.len(), |index| probes[index].query_shape(f32::INFINITY))?;
    Ok((query_shapes, Solids::new(context, launch)?))
}

async fn inclusions(solids: &mut Solids, query_shapes: &[QueryShape]) -> Result<Vec<Inclusion>> {
    let point = |number: u32| (query_shapes[number as usize].origin, query_shapes[number as usize].world);
    let admits = |number: u32, body: &SolidBody| query_shapes[number as usize].mask & body.layers[0] != 0;
    let candidates = solids.in_bounds(query_shapes.len() as u32, point, admits).await?;
    solids.keep_inside(candidates).await
}
