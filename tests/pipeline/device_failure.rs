//! A lost device is an error. `tests/out_of_memory.rs` exhausts one.

use std::sync::{Arc, mpsc};

use tangency::generate::Preset;
use tangency::{ContactQuery, Engine, Error, PairQuery, wgpu};

use crate::support::*;

fn own_engine() -> (wgpu::Device, Engine) {
    let (device, queue) = open_device(wgpu::Limits::default(), wgpu::Features::TIMESTAMP_QUERY);
    (device.clone(), Engine::from_wgpu(device, queue).unwrap())
}

#[track_caller]
fn assert_lost<T: std::fmt::Debug>(result: tangency::Result<T>) {
    let error = result.unwrap_err();
    assert!(matches!(error, Error::DeviceLost { .. }) && error.is_device_failure(), "{error}");
}

#[test]
fn a_device_lost_before_the_first_query() {
    let (device, engine) = own_engine();
    device.destroy();
    assert_lost(scene_of(&engine, &generated(Preset::Uniform, 100)).0.contacts(&ContactQuery::new()));
    assert_lost(engine.broadphase().pairs(&[[[0.0; 3]; 2]; 2], &PairQuery::new()));
}

#[test]
fn a_device_lost_under_a_query_tells_the_callers_handler_and_fails_every_later_one() {
    let (device, queue) = open_device(wgpu::Limits::default(), wgpu::Features::empty());
    let (lost, was_lost) = mpsc::channel();
    let (uncaptured, was_uncaptured) = mpsc::channel();
    device.set_device_lost_callback(move |reason, _| lost.send(reason).unwrap_or(()));
    device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| drop(uncaptured.send(error.to_string()))));
    let engine = Engine::from_wgpu(device.clone(), queue).unwrap();
    let (mut scene, _) = scene_of(&engine, &generated(Preset::Uniform, 5000));
    scene.contacts(&ContactQuery::new()).unwrap();

    // The caller's error handler still hears of the caller's own mistakes.
    let usage = wgpu::BufferUsages::empty();
    drop(device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 4,
        usage,
        mapped_at_creation: false,
    }));
    assert!(was_uncaptured.try_recv().is_ok());

    let pending = scene.start_contacts(&ContactQuery::new());
    device.destroy();
    assert_lost(pending.wait());
    assert_lost(scene.contacts(&ContactQuery::new()));
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    assert_eq!(was_lost.recv(), Ok(wgpu::DeviceLostReason::Destroyed));
    assert_eq!(was_uncaptured.try_recv().ok(), None);
}

/// A thread that still held the device as the process exited would race the driver's unloading.
#[test]
fn dropping_the_last_user_of_an_engine_releases_its_device_at_once() {
    let (device, queue) = open_device(wgpu::Limits::default(), wgpu::Features::TIMESTAMP_QUERY);
    let held = Arc::new(());
    let witness = Arc::clone(&held);
    device.on_uncaptured_error(Arc::new(move |_| drop(Arc::clone(&witness))));
    let (mut scene, _) =
        scene_of(&Engine::from_wgpu(device, queue).unwrap(), &generated(Preset::Uniform, 5000));
    let abandoned = scene.start_contacts(&ContactQuery::new());
    drop(scene);
    assert_eq!(Arc::strong_count(&held), 2);
    drop(abandoned);
    assert_eq!(Arc::strong_count(&held), 1);
}
