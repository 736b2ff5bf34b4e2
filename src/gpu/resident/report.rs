//! Reads back what the last recording left: its status and, on request, its pairs.

use std::convert::identity;
use std::sync::Arc;

use bytemuck::{pod_collect_to_vec, pod_read_unaligned};

use super::{Recorded, Resident, Results, Stages};
use crate::geometry::distance::sphere::Sphere;
use crate::geometry::obb::Obb;
use crate::gpu::layout::{BAD_QUERY, BvhHeader, Published, Status};
use crate::gpu::runtime::staging::{append, rejected_keys};
use crate::job::{Found, Job};
use crate::types::{ContactGeometry, ContactKey, Error, Impact, Pending, Result, Stats};

/// What a recording left of itself.
#[derive(Clone)]
pub(crate) struct Report {
    pub published: Published,
    /// The status and the BVHs of the recording, those of its pair cache's fill, and those of its solid meshes.
    pub(super) traversals: (Status, Vec<BvhHeader>),
    pub(super) fill: Option<(Status, Vec<BvhHeader>)>,
    pub(super) solids: Option<(Status, Vec<BvhHeader>)>,
    pub(super) recorded: Arc<Recorded>,
}

impl Report {
    pub fn bad_vertex(&self) -> Option<u32> {
        Some(!self.traversals.0.bad_vertex).filter(|vertex| vertex & BAD_QUERY == 0)
    }

    pub fn bad_query(&self) -> Option<u32> {
        Some(!self.traversals.0.bad_vertex)
            .filter(|&query| query & BAD_QUERY != 0 && query != u32::MAX)
            .map(|query| query & !BAD_QUERY)
    }

    /// The work that the recording took.
    pub fn stats(&self) -> Stats {
        let (Self { traversals: (status, _), fill, solids, recorded, .. }, mut stats) =
            (self, Stats::default());
        for Status { nodes_visited, pair_tests, .. } in
            fill.iter().chain(solids).map(|(status, _)| status).chain([status])
        {
            stats.nodes_visited += nodes_visited;
            stats.pair_tests += pair_tests;
        }
        (stats.borderline_pairs, stats.pairs_reused) = (status.borderline.into(), status.pairs_reused.into());
        let all =
            fill.iter().chain(solids).fold(status.predicates, |all, (status, _)| all | status.predicates);
        (stats.dispatches, stats.dispatches_skipped) =
            (recorded.dispatches, recorded.predicated.skipped(all));
        stats
    }
}

impl Resident {
    /// Copies the last recording's status. With `settle`, its pairs come too: less those that fail the exact test, and then passed
    /// to that function with their job, which has the positions that the device had.
    pub fn start_reading(
        &self,
        settle: Option<fn(&Job, &mut Found) -> Result<()>>,
    ) -> Pending<(Report, Found)> {
        let Some(recorded) = self.last.clone() else {
            return Pending::ready(Err(Error::Unsupported {
                what: "reading resident results before any are recorded",
            }));
        };
        if settle.is_some() && recorded.solids.is_some() {
            return Pending::ready(Err(Error::Unsupported {
                what: "reading back resident contacts with a solid mesh",
            }));
        }
        // Their number is not known yet, and the next frame may follow at once.
        let [rows, input_rows] = [recorded.sizes.search.capacity.pairs as usize, recorded.input_rows]
            .map(|rows| rows * usize::from(settle.is_some() && !recorded.job.is_empty()));
        let Stages { outputs, pipeline, bvhs, pair_cache, solids, .. } = &self.stages;
        let is_sampled = matches!(outputs.results, Results::Sample(_));
        let last_column = if is_sampled {
            size_of::<f32>()
        } else {
            size_of::<Impact>() * usize::from(recorded.job.has_impacts())
        };
        let searches = [
            (&pipeline.status, bvhs, Some(&recorded.job)),
            (
                &pair_cache.cache.fill_status,
                &pair_cache.cache.bvhs,
                recorded.sizes.fill.as_ref().map(|_| &recorded.job),
            ),
            (&solids.status, &solids.bvhs, recorded.solids.as_ref()),
        ];
        let searches = searches.into_iter().flat_map(|(status, bvhs, job)| {
            let sets = job.map_or(0, Job::sets_in_use);
            [(status, job.map_or(0, |_| size_of::<Status>())), (&bvhs.headers, sets * size_of::<BvhHeader>())]
        });
        let others = [
            (&outputs.published, size_of::<Published>()),
            recorded.timer.source(),
            (&recorded.output[0], rows * size_of::<ContactKey>()),
            (&recorded.output[1], rows * size_of::<ContactGeometry>() * usize::from(outputs.output.geometry)),
            (&recorded.output[2], rows * size_of::<[i32; 3]>() * usize::from(recorded.sizes.unpacks_images)),
            (&recorded.output[3], rows * last_column),
            (&pipeline.uploaded.input, input_rows * size_of::<Sphere>()),
        ];
        let sources: Vec<_> = searches.chain(others).map(|(buffer, size)| (buffer.clone(), size)).collect();
        let (device, pool) = (Arc::clone(&self.device), self.staging.clone());
        Pending::start(async move {
            let (mut staging, mut stats) = (pool.take(), Stats::default());
            let read = |bytes: &[&[u8]]| {
                let (searches, &[published, ticks, keys, geometry, shifts, last, input]) =
                    bytes.split_last_chunk().expect("they were listed");
                let [traversals, fill, solids] = [0, 2, 4].map(|at| {
                    (!searches[at].is_empty())
                        .then(|| (pod_read_unaligned(searches[at]), pod_collect_to_vec(searches[at + 1])))
                });
                let (published, traversals) = (pod_read_unaligned(published), traversals.unwrap_or_default());
                let report = Report { published, traversals, fill, solids, recorded };
                if report.published.recordings != report.recorded.number {
                    return Err(Error::Unsupported {
                        what: "reading resident results before every recording is submitted",
                    });
                }
                let (job, mut found) = (with_positions(&report.recorded.job, input)?, Found::default());
                if let Some(settle) = settle {
                    found = pairs(&job, &report.published, [keys, geometry, shifts, last], is_sampled)?;
                    settle(&job, &mut found)?;
                }
                Ok((report, found, ticks.to_vec()))
            };
            let sources: Vec<_> = sources.iter().map(|(buffer, size)| (buffer, *size)).collect();
            let encoder = device.guarded(|| device.encoder())?;
            let (report, found, ticks) =
                staging.fetch(&device, encoder, &sources, &mut stats, read).await??;
            pool.put(staging);
            stats.add(&report.stats());
            report.recorded.timer.report(&ticks, device.queue.get_timestamp_period(), &mut stats);
            Ok((report, Found { stats, ..found }))
        })
    }
}

/// `input` is as it lies on the device, or empty.
fn with_positions(job: &Job, mut input: &[u8]) -> Result<Job> {
    let (mut job, mut rows) = (job.with_work(job.work.clone()), [Vec::new(), Vec::new()]);
    if let Some(starts) = input.split_off(..job.input.tables.counts[0] as usize * size_of::<Sphere>()) {
        append(&mut rows[0], starts, &[], identity)?;
        append(
            &mut rows[1],
            input.get(job.input.obbs.len() * size_of::<Obb>()..).unwrap_or_default(),
            &[],
            identity,
        )?;
    }
    [job.input.vertices, job.input.ends] = rows.map(Arc::new);
    Ok(job)
}

/// The `last` column has the weights if it `is_sampled`, and otherwise any impacts.
fn pairs(
    job: &Job,
    published: &Published,
    [keys, geometry, shifts, last]: [&[u8]; 4],
    is_sampled: bool,
) -> Result<Found> {
    let filled = |size: usize, bytes: &[u8]| bytes.len().min(published.count as usize * size);
    let keys = &keys[..filled(size_of::<ContactKey>(), keys)];
    let geometry = &geometry[..filled(size_of::<ContactGeometry>(), geometry)];
    let shifts = &shifts[..filled(size_of::<[i32; 3]>(), shifts)];
    let mut rejected = Vec::new();
    if job.limits_motion() {
        rejected = rejected_keys(keys, |_, key| key.is_unsaved())?;
    } else if published.borderline > 0 && job.sweep().is_none() {
        let (exact, (shifts, _)) = (job.exact(), shifts.as_chunks::<{ size_of::<[i32; 3]>() }>());
        rejected = rejected_keys(keys, |place, key| match shifts.get(place) {
            Some(shift) if key.is_borderline() => exact
                .is_contact_at(&job.input.placement_at(key, pod_read_unaligned::<[i32; 3]>(shift).into())),
            Some(_) => true,
            None => exact.accepts(key),
        })?;
    }
    let mut found = Found::default();
    append(&mut found.keys, keys, &rejected, ContactKey::without_flags)?;
    append(&mut found.geometry, geometry, &rejected, identity)?;
    if job.has_shifts() {
        append(found.shifts.insert(Vec::new()), shifts, &rejected, identity)?;
    }
    if is_sampled {
        append(
            found.weights.insert(Vec::new()),
            &last[..filled(size_of::<f32>(), last)],
            &rejected,
            identity,
        )?;
    } else {
        append(&mut found.impacts, &last[..filled(size_of::<Impact>(), last)], &rejected, identity)?;
    }
    Ok(found)
}
