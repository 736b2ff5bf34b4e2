use std::sync::LazyLock;

use bytemuck::{Pod, pod_collect_to_vec};

use super::buffer::Growing;
use super::build::{Builder, Scratch};
use super::capacity::Capacity;
use super::forest::{Forest, TreeSpec};
use super::kernels::LEAF_SIZE;
use super::layout::{PAIRS, Status, Tree};
use super::pages::Page;
use super::readback::Staging;
use super::recorder::{Recorder, Slot};
use super::search::{Search, SearchSpec};
use super::timestamps::Timing;
use super::upload::Uploaded;
use super::{Device, adapter};
use crate::Stats;
use crate::job::{Job, MAX_SETS};
use crate::structure::node_count;
use crate::structure_tests::{Built, job_of, spheres};

static DEVICE: LazyLock<Device> = LazyLock::new(open);

fn open() -> Device {
    let adapter = adapter::choose().expect("GPU tests need an adapter; scripts/test installs one");
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default())).unwrap();
    Device::new(device, queue).unwrap()
}

/// A job's input on the device, and commands that build one of its trees and have not been submitted.
struct Bench {
    uploaded: Uploaded,
    forest: Forest,
    scratch: Scratch,
    specs: Vec<TreeSpec>,
    encoder: wgpu::CommandEncoder,
}

impl Bench {
    fn with_tree(job: &Job, set: usize, leaf_size: usize) -> Self {
        let (mut uploaded, mut forest, mut scratch) = <(Uploaded, Forest, Scratch)>::default();
        let (mut encoder, mut search) = (DEVICE.encoder(), Search::default());
        uploaded.update(&DEVICE, &job.input, &mut Stats::default()).unwrap();
        let specs = record(&mut encoder, |recorder| {
            let specs =
                forest.plan_with(recorder, job, &job.sets.iter().map(|set| set.count).collect::<Vec<_>>());
            search.clear_status(recorder);
            let (uploaded, forest, status, scratch) = (&uploaded, &forest, &search.status, &mut scratch);
            Builder { job, uploaded, forest, status, scratch, leaf_size }.record(recorder, &specs[set..=set]);
            specs
        });
        Self { uploaded, forest, scratch, specs, encoder }
    }
}

fn record<T>(encoder: &mut wgpu::CommandEncoder, record: impl FnOnce(&mut Recorder<'_>) -> T) -> T {
    let (mut slot, mut stats) = (Slot::default(), Stats::default());
    Recorder::record(&DEVICE, encoder, &mut slot, Timing::Nothing, &mut stats, |recorder| {
        Ok(record(recorder))
    })
    .unwrap()
}

fn fetch<T: Pod>(buffer: &Growing, first: u32, count: usize) -> Vec<T> {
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
    let Bench { forest, scratch, specs, encoder, .. } = Bench::with_tree(job, set, leaf_size);
    DEVICE.queue.submit([encoder.finish()]);
    let (base, count) = (specs[set].base, job.sets[set].count as usize);
    let tree = fetch::<Tree>(&forest.trees, 0, MAX_SETS)[set];
    let (keys, ids) = (fetch(&scratch.items[1], 0, count), fetch(&forest.ids, base.ids, count));
    let nodes = fetch(&forest.nodes, base.nodes, node_count(tree.leaf_count as usize));
    Built { grid: tree.grid, sorted: keys.into_iter().zip(ids).collect(), nodes }
}

#[test]
fn recordings_that_share_a_submit_keep_their_own_parameters_and_report_the_room_they_need() {
    let mut job = spheres((0..1000).map(|i| [i as f32, 0.0, 0.0, 0.25]).collect());
    let Bench { uploaded, forest, specs, mut encoder, .. } =
        Bench::with_tree(&job, job.walks[0].queries, LEAF_SIZE);
    let searches = [0.75, 1.75, 2.75].map(|margin| {
        job.margin = margin;
        let mut search = Search::default();
        let spec = SearchSpec {
            job: &job,
            uploaded: &uploaded,
            forest: &forest,
            trees: &specs,
            page: &Page::whole(0..1),
            capacity: Capacity { pairs: 2000, work: 16, queue: 16 },
            slices: &[1],
            stop_above: u32::MAX,
            is_tally: false,
        };
        record(&mut encoder, |recorder| {
            search.clear_status(recorder);
            search.record(recorder, &spec);
        });
        search
    });
    DEVICE.queue.submit([encoder.finish()]);
    let pairs = searches.map(|search| fetch::<Status>(&search.status, 0, 1)[0].appended[PAIRS]);
    assert_eq!(pairs, [999, 999 + 998, 999 + 998 + 997]);
}

#[test]
fn a_long_walk_is_cut_into_submits_that_find_each_pair_once() {
    let count = 300_000;
    let job = spheres((0..count).map(|i| [i as f32, 0.0, 0.0, 0.75]).collect());
    // Leaves of one, so that there are many.
    let Bench { uploaded, forest, specs, encoder, .. } = Bench::with_tree(&job, job.walks[0].queries, 1);
    DEVICE.queue.submit([encoder.finish()]);
    let spec = SearchSpec {
        job: &job,
        uploaded: &uploaded,
        forest: &forest,
        trees: &specs,
        page: &Page::whole(0..1),
        capacity: Capacity { pairs: count, work: 16, queue: 16 },
        slices: &[1],
        stop_above: u32::MAX,
        is_tally: false,
    };
    let (mut encoder, mut slot, mut search) = (DEVICE.encoder(), Slot::exclusive(), Search::default());
    Recorder::record(&DEVICE, &mut encoder, &mut slot, Timing::Nothing, &mut Stats::default(), |recorder| {
        search.clear_status(recorder);
        search.record(recorder, &spec);
        Ok(())
    })
    .unwrap();
    let earlier = slot.take_earlier();
    assert_eq!(earlier.len(), 2);
    DEVICE.queue.submit(earlier.into_iter().chain([encoder.finish()]));
    let keys = fetch::<crate::ContactKey>(&search.pairs, 0, count as usize - 1);
    assert!(keys.iter().map(|key| [key.a(), key.b()]).eq((1..count).map(|b| [b - 1, b])));
}

#[test]
fn however_many_lanes_share_a_walk_the_pairs_and_the_work_are_the_same() {
    use crate::generate::{Generator, Preset};

    // The one large sphere's walks are split into work items.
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
