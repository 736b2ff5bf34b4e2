//! Exhausted memory is an error. A software adapter's memory is the process's, so a limit on the
//! address space exhausts it; the test has a process to itself for that reason.
#![cfg(target_os = "linux")]

use std::collections::BTreeSet;

use rlimit::Resource;
use tangency::generate::{Generator, Preset};
use tangency::{ContactQuery, Engine, Error};

fn address_space_in_use() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find(|line| line.starts_with("VmSize:")).unwrap();
    1024 * line.split_whitespace().nth(1).unwrap().parse::<u64>().unwrap()
}

#[test]
fn running_out_of_memory_is_an_error_that_leaves_the_scene_usable() {
    let body = Generator::new(Preset::Uniform, 20_000).frame(0).unwrap();
    let (soft, hard) = Resource::AS.get().unwrap();
    for engine in [Engine::gpu().unwrap(), Engine::cpu()] {
        let mut scene = engine.scene();
        scene.add(body.body(0.0)).unwrap();
        let before = scene.contacts(&ContactQuery::new()).unwrap();
        scene.contacts(&ContactQuery::new().margin(0.1)).unwrap();

        // All 200 million pairs touch.
        Resource::AS.set(address_space_in_use() + (100 << 20), hard).unwrap();
        let result = scene.contacts(&ContactQuery::new().margin(2.0).max_contacts(u64::MAX));
        Resource::AS.set(soft, hard).unwrap();

        // The device's pages shrink until it is the result itself that does not fit.
        let result = result.map(|contacts| contacts.len());
        assert!(matches!(result, Err(Error::OutOfMemory { .. })), "{engine:?}: {result:?}");
        assert_eq!(scene.contacts(&ContactQuery::new()).unwrap().keys(), before.keys());
    }

    // The device finds 4.5 million pairs, which are one page of over 300 MB. The host keeps the few in the region.
    let body = Generator::new(Preset::Uniform, 3000).frame(0).unwrap();
    let query = ContactQuery::new().ordered(false).region([-1.0; 3], [0.05, 2.0, 2.0]);
    let [on_cpu, on_gpu] = [Engine::cpu(), Engine::gpu().unwrap()].map(|engine| {
        let mut scene = engine.scene();
        scene.add(body.body(0.0)).unwrap();
        scene.contacts(&query).unwrap();
        Resource::AS.set(address_space_in_use() + (200 << 20), hard).unwrap();
        let result = scene.contacts(&query.clone().margin(2.0));
        Resource::AS.set(soft, hard).unwrap();
        let contacts = result.unwrap();
        (contacts.keys().iter().copied().collect::<BTreeSet<_>>(), contacts.stats().pages())
    });
    assert!(on_gpu.0 == on_cpu.0 && on_cpu.0.len() > 10_000 && on_gpu.1 > 1, "{} pages", on_gpu.1);

    let table = tempfile::Builder::new().suffix(".csv").tempfile().unwrap();
    std::fs::write(&table, "1,2,3\n".repeat(8 << 20)).unwrap();
    Resource::AS.set(address_space_in_use() + (60 << 20), hard).unwrap();
    let result = tangency::io::read_body(&table);
    Resource::AS.set(soft, hard).unwrap();
    assert!(result.is_err_and(|error| error.is_out_of_memory()));
}
