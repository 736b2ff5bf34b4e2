use std::sync::{Arc, LazyLock};

use bytemuck::{Pod, pod_collect_to_vec};

use super::buffer::{Growing, STORAGE};
use super::capacity::Capacity;
use super::kernels::LEAF_SIZE;
use super::layout::{Status, Tree};
use super::pages::Page;
use super::readback::Staging;
use super::recorder::{Recorder, Slot};
use super::search::{Search, SearchSpec};
use super::tree::{Forest, TreeSpec};
use super::{Device, adapter};
use crate::Stats;
use crate::query::Elements;
use crate::structure::node_count;
use crate::structure_tests::Built;

static DEVICE: LazyLock<Device> = LazyLock::new(|| {
    let adapter = adapter::choose().expect("GPU tests need an adapter; scripts/test installs one");
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default())).unwrap();
    Device::new(device, queue).unwrap()
});

/// Elements on the device, and commands that have not been submitted yet.
struct Bench<'a> {
    elements: &'a Elements,
    buffer: Growing,
    forest: Forest,
    specs: [TreeSpec; 1],
    encoder: wgpu::CommandEncoder,
}

impl<'a> Bench<'a> {
    fn with_tree(elements: &'a Elements, leaf_size: usize) -> Self {
        let mut buffer = Growing::default();
        buffer.fit(&DEVICE, &mut Stats::default(), elements.bytes().len() as u64, STORAGE);
        DEVICE.queue.write_buffer(buffer.get(), 0, elements.bytes());
        let count = elements.bytes().len() / elements.shape().element_size() as usize;
        let specs = [TreeSpec { elements: 0..count, leaf_size, leaf_capacity: count as u32 }];
        let mut bench =
            Self { elements, buffer, forest: Forest::default(), specs, encoder: DEVICE.encoder() };
        bench.record(|recorder, forest, buffer, specs| {
            forest.build(recorder, buffer, elements.shape(), specs)
        });
        bench
    }

    fn record(&mut self, record: impl FnOnce(&mut Recorder<'_>, &mut Forest, &Growing, &[TreeSpec])) {
        let pipelines = DEVICE.pipelines(self.elements.shape()).unwrap();
        let (mut slot, mut stats) = (Slot::default(), Stats::default());
        Recorder::record(&DEVICE, &pipelines, &mut self.encoder, &mut slot, &mut stats, |recorder| {
            record(recorder, &mut self.forest, &self.buffer, &self.specs);
        });
    }
}

fn fetch<T: Pod>(encoder: wgpu::CommandEncoder, buffer: &Growing, count: usize) -> Vec<T> {
    let (mut staging, mut stats) = (Staging::default(), Stats::default());
    let sources = [(buffer, count * size_of::<T>())];
    pollster::block_on(
        staging.fetch(&DEVICE, encoder, &sources, &mut stats, |bytes| pod_collect_to_vec(bytes[0])),
    )
    .unwrap()
}

pub(crate) fn build(elements: &Elements, leaf_size: usize) -> Built {
    let Bench { forest, specs, encoder, .. } = Bench::with_tree(elements, leaf_size);
    let count = specs[0].elements.len();
    let tree: Tree = fetch(encoder, &forest.trees, 1)[0];
    let keys = fetch(DEVICE.encoder(), &forest.scratch.items[1], count);
    let ids = fetch(DEVICE.encoder(), &forest.ids, count);
    let nodes = fetch(DEVICE.encoder(), &forest.nodes, node_count(tree.leaf_count as usize));
    Built { grid: tree.grid, sorted: keys.into_iter().zip(ids).collect(), nodes }
}

#[test]
fn recordings_that_share_a_submit_keep_their_own_parameters_and_report_the_room_they_need() {
    let row = Elements::Spheres(Arc::new((0..1000).map(|i| [i as f32, 0.0, 0.0, 0.25]).collect()));
    let mut bench = Bench::with_tree(&row, LEAF_SIZE);
    let searches = [0.75, 1.75, 2.75].map(|margin| {
        let mut search = Search::default();
        bench.record(|recorder, forest, elements, trees| {
            let capacity = Capacity { pairs: 2000, work: 16 };
            let spec = SearchSpec {
                trees,
                page: &Page::WHOLE,
                capacity,
                margin,
                stop_above: u32::MAX,
                ordered: true,
                geometry: true,
            };
            search.record(recorder, forest, elements, &spec);
        });
        search
    });
    DEVICE.queue.submit([bench.encoder.finish()]);
    let pairs = searches.map(|search| fetch::<Status>(DEVICE.encoder(), &search.status, 1)[0].pairs);
    assert_eq!(pairs, [999, 999 + 998, 999 + 998 + 997]);
}
