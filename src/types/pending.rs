//! A result that is still being worked on.

use std::fmt;
use std::future::Future;
use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use super::error::Result;

type Work<T> = Pin<Box<dyn Future<Output = Result<T>> + Send>>;

/// A query that has been started. [`wait`](Self::wait) for it, or `.await` it on any executor.
///
/// It sees the scene as it was when the query was made, and needs nobody to poll the device.
/// Dropping it cancels the query: the CPU backend stops and frees its memory, and a GPU is given no more of it.
///
/// On the CPU, one scene's started queries run in turn on one thread, beside the `rayon` pool. That thread
/// has ended once the scene and its pending queries have been dropped.
#[must_use = "the result is lost unless it is waited for"]
pub struct Pending<T>(Work<T>);

impl<T: Send + 'static> Pending<T> {
    /// Runs `work` up to its first wait, so that the device is busy when this returns.
    pub(crate) fn start(work: impl Future<Output = Result<T>> + Send + 'static) -> Self {
        let mut work: Work<T> = Box::pin(work);
        match work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(result) => Self::ready(result),
            Poll::Pending => Self(work),
        }
    }

    pub(crate) fn ready(result: Result<T>) -> Self {
        Self(Box::pin(std::future::ready(result)))
    }

    pub(crate) fn and_then<U>(self, finish: impl FnOnce(T) -> Result<U> + Send + 'static) -> Pending<U> {
        Pending(Box::pin(async move { self.await.and_then(finish) }))
    }

    pub(crate) fn map<U>(self, finish: impl FnOnce(T) -> U + Send + 'static) -> Pending<U> {
        self.and_then(|value| Ok(finish(value)))
    }
}

impl<T> Pending<T> {
    /// Blocks until the result is there.
    ///
    /// # Errors
    /// Those of the query's blocking form.
    pub fn wait(self) -> Result<T> {
        pollster::block_on(self)
    }
}

impl<T> Future for Pending<T> {
    type Output = Result<T>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<T>> {
        self.0.as_mut().poll(context)
    }
}

impl<T> fmt::Debug for Pending<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pending").finish_non_exhaustive()
    }
}
