//! Each query that can stay on the GPU, against the same query read back.

mod contacts;
mod hits;
mod limits;
mod particles;
mod sampling;
mod solids;
mod sweeps;

use tangency::{BodyId, PositionBuffer, ResidentContacts, ResidentStatus, Scene};

use crate::caller::{buffer, download, frame, whole_frame};
use crate::shapes::Shape;
use crate::support::gpu;

/// A key as a kernel sees it.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Key {
    /// The kind, `a` and `b`.
    pair: [u32; 3],
    is_borderline: bool,
    is_duplicate: bool,
}

fn keys(contacts: &ResidentContacts, status: &ResidentStatus) -> Vec<Key> {
    let decode = |[low, high]: [u32; 2]| Key {
        pair: [high >> 29, high & 0x1fff_ffff, low >> 3],
        is_borderline: low & 1 != 0,
        is_duplicate: low & 2 != 0,
    };
    download(contacts.keys()).into_iter().take(status.needed() as usize).map(decode).collect()
}

/// Holds the keys to the pairs of a readback, in its order. Others must be borderline, and few.
#[track_caller]
fn assert_keys(keys: &[Key], expected: &[[u32; 3]]) {
    let mut rest = expected.iter().peekable();
    for key in keys {
        assert!(rest.next_if_eq(&&key.pair).is_some() || key.is_borderline, "{key:?} is not in the readback");
    }
    assert_eq!(rest.next(), None, "a pair is missing");
    let borderline = keys.iter().filter(|key| key.is_borderline).count();
    assert!(!expected.is_empty() && borderline <= keys.len() / 4, "{borderline} of {}", keys.len());
}

fn positions(points: &[[f32; 3]]) -> PositionBuffer {
    PositionBuffer::new(&buffer(points)).stride(12)
}

/// The host has the mesh elsewhere, so a result can come only from a buffer.
fn scene_with(shape: &Shape, radius: f32) -> (Scene, BodyId) {
    let mut scene = gpu().scene();
    let body = scene.add(shape.map(|at| at * 1.5 + 0.25).mesh().radius(radius)).unwrap();
    (scene, body)
}

/// Records until the buffers have settled, and then a frame that may neither wait nor allocate.
#[track_caller]
fn steady_frame(scene: &mut Scene, contacts: &mut ResidentContacts) -> ResidentStatus {
    whole_frame(scene, contacts);
    whole_frame(scene, contacts);
    let (stats, status) = frame(scene, contacts);
    assert_eq!((stats.device_waits(), stats.buffers_allocated(), stats.bytes_read_back()), (0, 0, 0));
    assert!(status.is_complete(), "{status:?}");
    status
}
