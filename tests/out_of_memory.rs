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

        // The device's pages shrink until it is the result itself that does not fit.
        let result = result.map(|contacts| contacts.len());
        assert!(matches!(result, Err(Error::OutOfMemory { .. })), "{engine:?}: {result:?}");
        assert_eq!(scene.contacts(&ContactQuery::new()).unwrap().keys(), before.keys());
    }

    // Its 20 million pairs would take 700 MB of the device in one page.
    let query = ContactQuery::new().margin(0.29).geometry(false).ordered(false);
    let [on_cpu, on_gpu] = [Engine::cpu(), Engine::gpu().unwrap()].map(|engine| {
        let mut scene = engine.scene();
        scene.add(body.body(0.0)).unwrap();
        scene.contacts(&ContactQuery::new().geometry(false).ordered(false)).unwrap();
        let room = if engine.adapter().is_some() { address_space_in_use() + (450 << 20) } else { soft };
        Resource::AS.set(room, hard).unwrap();
        let result = scene.contacts(&query);
        Resource::AS.set(soft, hard).unwrap();
        result.map(|contacts| (contacts.len(), contacts.stats().pages())).unwrap()
    });
    assert!(on_gpu.0 == on_cpu.0 && on_gpu.1 > 2, "{on_gpu:?}, {on_cpu:?}");

    let table = tempfile::Builder::new().suffix(".csv").tempfile().unwrap();
    std::fs::write(&table, "1,2,3\n".repeat(8 << 20)).unwrap();
    Resource::AS.set(address_space_in_use() + (60 << 20), hard).unwrap();
    let result = tangency::io::read_body(&table);
    Resource::AS.set(soft, hard).unwrap();
    assert!(result.is_err_and(|error| error.is_out_of_memory()));
}
