//! Reads back what the last recording left: its status and, on request, its contacts.

use std::convert::identity;
use std::sync::Arc;

use bytemuck::{pod_collect_to_vec, pod_read_unaligned};

use super::{Recorded, Resident};
use crate::geometry::distance::sphere::Sphere;
use crate::gpu::layout::{BvhHeader, Published, Status};
use crate::gpu::runtime::staging::{append, rejected_keys};
use crate::job::{ExactTests, Found, Input, Job};
use crate::types::{ContactGeometry, ContactKey, Error, Pending, Result, Stats};

/// What a recording left of itself.
#[derive(Clone)]
pub(crate) struct Report {
    pub published: Published,
    /// The status and the BVHs of the recording, and those of its pair cache's fill.
    pub(super) traversals: (Status, Vec<BvhHeader>),
    pub(super) fill: Option<(Status, Vec<BvhHeader>)>,
    pub(super) recorded: Arc<Recorded>,
}

impl Report {
    pub fn bad_vertex(&self) -> Option<u32> {
        let Status { bad_vertex, .. } = self.traversals.0;
        (bad_vertex != 0).then_some(!bad_vertex)
    }

    /// The work that the recording took.
    pub fn stats(&self) -> Stats {
        let (Self { traversals: (status, _), fill, recorded, .. }, mut stats) = (self, Stats::default());
        for Status { nodes_visited, pair_tests, .. } in fill.iter().map(|(status, _)| status).chain([status])
        {
            stats.nodes_visited += nodes_visited;
            stats.pair_tests += pair_tests;
        }
        (stats.borderline_pairs, stats.pairs_reused) = (status.borderline.into(), status.pairs_reused.into());
        (stats.dispatches, stats.dispatches_skipped) =
            (recorded.dispatches, recorded.predicated.skipped(status.predicates));
        stats
    }
}

impl Resident {
    /// Copies what the last recording left. With `whole`, that includes its contacts, less those that fail the exact test.
    pub fn start_reading(&self, whole: bool) -> Pending<(Report, Found)> {
        let Some(recorded) = self.last.clone() else {
            return Pending::ready(Err(Error::Unsupported {
                what: "reading resident contacts before any are recorded",
            }));
        };
        // Their number is not known yet, and the next frame may follow at once.
        let rows = if whole && !recorded.job.is_empty() {
            [recorded.sizes.capacity.pairs as usize, recorded.vertices]
        } else {
            [0; 2]
        };
        let (cache, fills) = (&self.pair_cache.cache, usize::from(recorded.fill_sizes.is_some()));
        let sources = [
            (&self.published, size_of::<Published>()),
            (&self.pipeline.status, size_of::<Status>()),
            (&self.bvhs.headers, recorded.job.sets_in_use() * size_of::<BvhHeader>()),
            (&recorded.output[0], rows[0] * size_of::<ContactKey>()),
            (&recorded.output[1], rows[0] * size_of::<ContactGeometry>() * usize::from(self.output.geometry)),
            (&self.pipeline.uploaded.input, rows[1] * size_of::<Sphere>()),
            recorded.timer.source(),
            (&recorded.output[2], rows[0] * size_of::<[i32; 3]>() * usize::from(recorded.unpacks_images)),
            (&cache.fill_status, fills * size_of::<Status>()),
            (&cache.bvhs.headers, fills * recorded.job.sets_in_use() * size_of::<BvhHeader>()),
        ];
        let (device, pool, sources) = (
            Arc::clone(&self.device),
            self.staging.clone(),
            sources.map(|(buffer, size)| (buffer.clone(), size)),
        );
        Pending::start(async move {
            let (mut staging, mut stats) = (pool.take(), Stats::default());
            let read = |bytes: &[&[u8]]| {
                let search =
                    |first: usize| (pod_read_unaligned(bytes[first]), pod_collect_to_vec(bytes[first + 1]));
                let (published, fill) = (pod_read_unaligned(bytes[0]), (fills > 0).then(|| search(8)));
                let report = Report { published, traversals: search(1), fill, recorded };
                if report.published.recordings != report.recorded.number {
                    return Err(Error::Unsupported {
                        what: "reading resident contacts before every recording is submitted",
                    });
                }
                contacts(&report, [bytes[3], bytes[4], bytes[7], bytes[5]])
                    .map(|found| (report, found, bytes[6].to_vec()))
            };
            let (encoder, sources) = (
                device.guarded(|| device.encoder())?,
                sources.each_ref().map(|(buffer, size)| (buffer, *size)),
            );
            let (report, found, ticks) =
                staging.fetch(&device, encoder, &sources, &mut stats, read).await??;
            pool.put(staging);
            stats.add(&report.stats());
            report.recorded.timer.report(&ticks, device.queue.get_timestamp_period(), &mut stats);
            Ok((report, Found { stats, ..found }))
        })
    }
}

fn contacts(
    Report { published, traversals: (status, _), recorded, .. }: &Report,
    [keys, geometry, shifts, vertices]: [&[u8]; 4],
) -> Result<Found> {
    let filled = |size: usize, bytes: &[u8]| bytes.len().min(published.count as usize * size);
    let keys = &keys[..filled(size_of::<ContactKey>(), keys)];
    let geometry = &geometry[..filled(size_of::<ContactGeometry>(), geometry)];
    let shifts = &shifts[..filled(size_of::<[i32; 3]>(), shifts)];
    let mut rejected = Vec::new();
    if status.borderline > 0 {
        let (Job { input, margin, output, .. }, mut positions) = (&recorded.job, Vec::new());
        append(&mut positions, vertices, &[], identity)?;
        let input = Input { vertices: Arc::new(positions), ..input.clone() };
        let exact = ExactTests::new(&input, *margin, output);
        let (shifts, _) = shifts.as_chunks::<{ size_of::<[i32; 3]>() }>();
        rejected = rejected_keys(keys, |place, key| match shifts.get(place) {
            Some(shift) if key.is_borderline() => {
                exact.is_contact_at(&input.placement_at(key, pod_read_unaligned::<[i32; 3]>(shift).into()))
            }
            Some(_) => true,
            None => exact.accepts(key),
        })?;
    }
    let mut found = Found::default();
    append(&mut found.keys, keys, &rejected, ContactKey::without_flags)?;
    append(&mut found.geometry, geometry, &rejected, identity)?;
    if recorded.job.input.periodic.as_ref().is_some_and(|periodic| periodic.has_shifts) {
        append(found.shifts.insert(Vec::new()), shifts, &rejected, identity)?;
    }
    Ok(found)
}
