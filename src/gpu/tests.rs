use std::sync::LazyLock;

use bytemuck::{Pod, pod_collect_to_vec};

use super::broadphase::Search;
use super::broadphase::capacity::Capacity;
use super::broadphase::estimator::OptionalSteps;
use super::broadphase::pages::Page;
use super::bvh::{BvhSet, BvhSpec};
use super::kernels::constants::LEAF_SIZE;
use super::layout::{BvhHeader, PAIRS, Status};
use super::pipeline::{Pipeline, Query};
use super::runtime::adapter;
use super::runtime::buffer::GrowableBuffer;
use super::runtime::device::Device;
use super::runtime::recorder::{Recorder, RecorderState};
use super::runtime::staging::Staging;
use super::runtime::timestamps::Timing;
use crate::bvh_tests::{Built, job_of, spheres};
use crate::job::bvh::node_count;
use crate::job::{Job, MAX_SETS};
use crate::types::Stats;

static DEVICE: LazyLock<Device> = LazyLock::new(open);

fn open() -> Device {
    let adapter = adapter::choose().expect("GPU tests need an adapter; scripts/test installs one");
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default())).unwrap();
    Device::new(device, queue).unwrap()
}

/// A job's input on the device, and commands that build its BVHs and have not been submitted.
struct Fixture {
    pipeline: Pipeline,
    bvhs: BvhSet,
    specs: Vec<BvhSpec>,
    encoder: wgpu::CommandEncoder,
}

impl Fixture {
    fn with_bvhs(job: &Job, leaf_size: usize) -> Self {
        let (mut pipeline, mut bvhs, mut encoder) = (uploaded(job), BvhSet::default(), DEVICE.encoder());
        let specs = record(&mut encoder, &mut RecorderState::shared(), |recorder| {
            let specs =
                bvhs.plan_with(recorder, job, &job.sets.iter().map(|set| set.count).collect::<Vec<_>>());
            pipeline.clear_status(recorder);
            pipeline.builder(job, &bvhs, leaf_size).record(recorder, &specs);
            specs
        });
        Self { pipeline, bvhs, specs, encoder }
    }

    /// Records the job's first traversal into buffers of its own.
    fn search(&mut self, job: &Job, pairs: u32, state: &mut RecorderState) -> Pipeline {
        let (mut pipeline, page, capacity) =
            (uploaded(job), &Page::whole(0..1), Capacity { pairs, work: 16, queue: 16 });
        let search = Search {
            page,
            capacity,
            slices: &[1],
            steps: OptionalSteps::ALL,
            stop_above: u32::MAX,
            counts_only: false,
            unpacks_images: false,
        };
        record(&mut self.encoder, state, |recorder| {
            pipeline.clear_status(recorder);
            pipeline.record_query(recorder, job, &self.bvhs, &self.specs, &Query::Search(search));
        });
        pipeline
    }
}

fn uploaded(job: &Job) -> Pipeline {
    let mut pipeline = Pipeline::default();
    pipeline.uploaded.update(&DEVICE, &job.input, &mut Stats::default()).unwrap();
    pipeline
}

fn record<T>(
    encoder: &mut wgpu::CommandEncoder,
    state: &mut RecorderState,
    record: impl FnOnce(&mut Recorder<'_>) -> T,
) -> T {
    let stages = |recorder: &mut Recorder<'_>| Ok(record(recorder));
    Recorder::record(&DEVICE, encoder, state, Timing::Nothing, &mut Stats::default(), stages).unwrap()
}

fn fetch<T: Pod>(buffer: &GrowableBuffer, first: u32, count: usize) -> Vec<T> {
    let (mut staging, mut stats) = (Staging::default(), Stats::default());
    let (skipped, size) = (first as usize * size_of::<T>(), count * size_of::<T>());
    let read = |bytes: &[&[u8]]| pod_collect_to_vec(&bytes[0][skipped..]);
    pollster::block_on(staging.fetch(
        &DEVICE,
        DEVICE.encoder(),
        &[(buffer, skipped + size)],
        &mut stats,
        read,
    ))
    .unwrap()
}

pub(crate) fn build(job: &Job, set: usize, leaf_size: usize) -> Built {
    let Fixture { pipeline, bvhs, specs, encoder } = Fixture::with_bvhs(job, leaf_size);
    DEVICE.queue.submit([encoder.finish()]);
    let (base, count) = (specs[set].base, job.sets[set].count as usize);
    let header = fetch::<BvhHeader>(&bvhs.headers, 0, MAX_SETS)[set];
    let ids = fetch(&bvhs.ids, base.ids, count);
    let nodes = fetch(&bvhs.nodes, base.nodes, node_count(header.leaf_count as usize));

    // The sorted keys are scratch, so only a BVH that is built alone is sure to leave them.
    let (mut encoder, mut pipeline) = (DEVICE.encoder(), pipeline);
    record(&mut encoder, &mut RecorderState::shared(), |recorder| {
        pipeline.builder(job, &bvhs, leaf_size).record(recorder, &specs[set..=set]);
    });
    DEVICE.queue.submit([encoder.finish()]);
    let keys = fetch(&pipeline.scratch.items[1], 0, count);
    Built { grid: header.grid, sorted: keys.into_iter().zip(ids).collect(), nodes }
}

#[test]
fn recordings_that_share_a_submit_keep_their_own_parameters_and_report_the_capacity_they_need() {
    let mut job = spheres((0..1000).map(|i| [i as f32, 0.0, 0.0, 0.25]).collect());
    let mut fixture = Fixture::with_bvhs(&job, LEAF_SIZE);
    let searches = [0.75, 1.75, 2.75].map(|margin| {
        job.margin = margin;
        fixture.search(&job, 2000, &mut RecorderState::shared())
    });
    DEVICE.queue.submit([fixture.encoder.finish()]);
    let pairs = searches.map(|search| fetch::<Status>(&search.status, 0, 1)[0].appended[PAIRS]);
    assert_eq!(pairs, [999, 999 + 998, 999 + 998 + 997]);
}

#[test]
fn a_long_traversal_is_cut_into_submits_that_find_each_pair_once() {
    let count = 300_000;
    let job = spheres((0..count).map(|i| [i as f32, 0.0, 0.0, 0.75]).collect());
    // Leaves of one, so that there are many.
    let mut fixture = Fixture::with_bvhs(&job, 1);
    DEVICE.queue.submit([std::mem::replace(&mut fixture.encoder, DEVICE.encoder()).finish()]);
    let mut state = RecorderState::default();
    let pipeline = fixture.search(&job, count, &mut state);
    let earlier = state.take_earlier();
    assert_eq!(earlier.len(), 2);
    DEVICE.queue.submit(earlier.into_iter().chain([fixture.encoder.finish()]));
    let keys = fetch::<crate::ContactKey>(&pipeline.pairs.keys, 0, count as usize - 1);
    assert!(keys.iter().map(|key| [key.a(), key.b()]).eq((1..count).map(|b| [b - 1, b])));
}

#[test]
fn however_many_lanes_share_a_traversal_the_pairs_and_the_work_are_the_same() {
    use crate::generate::{Generator, Preset};

    // The one large sphere's traversals are split into work items.
    let bodies = [(Preset::Mixed, 6000), (Preset::Fold, 4000)]
        .map(|(preset, count)| Generator::new(preset, count).frame(0).unwrap());
    let large = crate::Particles::new(&[[0.5; 3]]).radius(0.6).into();
    let job = job_of(bodies.iter().map(|body| body.body(0.01)).chain([large]), 1e-3);
    let expected = crate::cpu::run(&mut Default::default(), None, &job, Default::default()).unwrap();
    let mut device = open();
    let counts = [1, 1 << 12, 1 << 17].map(|width| {
        device.width = width;
        let found =
            pollster::block_on(super::run(&device, &mut Default::default(), &job, Default::default()));
        let found = found.unwrap();
        assert!(found.keys == expected.keys, "{width}");
        (found.stats.nodes_visited, found.stats.pair_tests)
    });
    assert_eq!(counts, [counts[0]; 3]);
}

#[test]
fn a_card_that_runs_out_of_memory_gets_smaller_pages_with_the_same_pairs() {
    let job = spheres((0..30_000).map(|i| [i as f32, 0.0, 0.0, 1.25]).collect());
    let (mut device, mut workspace) = (open(), super::Workspace::default());
    let [on_device, on_host] = ["GPU", "host"].map(|memory| crate::Error::OutOfMemory { memory });
    device.is_software = true;
    assert!(!workspace.shrink_pages(&device, &on_device));
    device.is_software = false;
    assert!(!workspace.shrink_pages(&device, &on_host));

    let whole = pollster::block_on(super::run(&device, &mut workspace, &job, Default::default())).unwrap();
    assert_eq!((0..20).take_while(|_| workspace.shrink_pages(&device, &on_device)).count(), 9);
    let paged = pollster::block_on(super::run(&device, &mut workspace, &job, Default::default())).unwrap();
    assert!(whole.keys.len() == 59_997 && paged.keys == whole.keys);
    assert!(whole.stats.pages == 1 && paged.stats.pages >= 4);
}

#[test]
fn a_steady_frame_makes_no_bind_group() {
    let mut workspace = super::Workspace::default();
    // Each job is of a new scene, and so is built anew.
    let made = [(); 5].map(|()| {
        let job = spheres((0..30_000).map(|i| [i as f32, 0.0, 0.0, 1.25]).collect());
        let found =
            pollster::block_on(super::run(&DEVICE, &mut workspace, &job, Default::default())).unwrap();
        assert_eq!(found.stats.features_rebuilt, 30_000);
        workspace.recorder.bind_groups.made
    });
    assert!(made[0] > 0 && made[2] == made[4], "{made:?}");
}
