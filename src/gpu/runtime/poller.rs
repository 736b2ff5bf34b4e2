//! A thread that waits for the device, so that futures finish without the caller polling it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;
use std::thread::{self, JoinHandle};

use futures_intrusive::channel::shared::{OneshotSender, oneshot_channel};

use crate::types::{Error, Result};

type Request = (wgpu::SubmissionIndex, OneshotSender<Result<()>>);

/// Dropping it joins the thread. One that still held the device as the process exited would race the
/// driver's unloading, and crash.
pub(crate) struct Poller {
    /// `None` ends the thread.
    requests: mpsc::Sender<Option<Request>>,
    thread: Option<JoinHandle<()>>,
}

impl Poller {
    pub fn start(device: wgpu::Device) -> Result<Self> {
        let (requests, received) = mpsc::channel::<Option<Request>>();
        let serve = move || {
            while let Ok(Some((submission, reply))) = received.recv() {
                // Nobody listens if the query was dropped.
                drop(reply.send(wait_for(&device, submission)));
            }
        };
        match thread::Builder::new().name("tangency-poller".into()).spawn(serve) {
            Ok(thread) => Ok(Self { requests, thread: Some(thread) }),
            Err(error) => Err(Error::Device { reason: format!("cannot start a thread: {error}") }),
        }
    }

    /// Resolves once a submission has run and the maps that waited for it have been made.
    pub async fn finished(&self, submission: wgpu::SubmissionIndex) -> Result<()> {
        let (reply, answer) = oneshot_channel();
        // If the thread is gone, `reply` is dropped with the request and the answer is `None`.
        drop(self.requests.send(Some((submission, reply))));
        answer.receive().await.unwrap_or_else(|| Err(lost("nothing polls it any more")))
    }
}

impl Drop for Poller {
    fn drop(&mut self) {
        drop(self.requests.send(None));
        // A waker or a callback that owned the last engine drops it on that very thread.
        if let Some(thread) = self.thread.take().filter(|own| own.thread().id() != thread::current().id()) {
            drop(thread.join());
        }
    }
}

fn wait_for(device: &wgpu::Device, submission: wgpu::SubmissionIndex) -> Result<()> {
    let wait = wgpu::PollType::Wait { submission_index: Some(submission), timeout: None };
    // wgpu panics here when the driver reports a failure.
    match catch_unwind(AssertUnwindSafe(|| device.poll(wait))) {
        Ok(Ok(_)) => Ok(()),
        Ok(Err(error)) => Err(lost(error)),
        Err(panic) => {
            Err(lost(panic.downcast_ref::<String>().map_or("waiting for it failed", String::as_str)))
        }
    }
}

pub(crate) fn lost(reason: impl std::fmt::Display) -> Error {
    Error::DeviceLost { reason: reason.to_string() }
}
