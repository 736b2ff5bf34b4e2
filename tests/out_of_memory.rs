//! Exhausted memory is an error. A software adapter's memory is the process's, so a limit on the
//! address space exhausts it; the test has a process to itself for that reason.
#![cfg(target_os = "linux")]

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

        let on_device = engine.adapter().is_some_and(|adapter| adapter.is_software());
        match result {
            Err(Error::OutOfMemory { memory, .. }) => assert!(!on_device || memory == "GPU"),
            other => panic!("{engine:?}: {:?}", other.map(|contacts| contacts.len())),
        }
        assert_eq!(scene.contacts(&ContactQuery::new()).unwrap().keys(), before.keys());
    }

    let table = tempfile::Builder::new().suffix(".csv").tempfile().unwrap();
    std::fs::write(&table, "1,2,3\n".repeat(8 << 20)).unwrap();
    Resource::AS.set(address_space_in_use() + (60 << 20), hard).unwrap();
    let result = tangency::io::read_body(&table);
    Resource::AS.set(soft, hard).unwrap();
    assert!(result.is_err_and(|error| error.is_out_of_memory()));
}
