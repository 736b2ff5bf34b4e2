//! The thread on which a scene's started CPU queries run, one after another.
//!
//! Each query already uses every thread of the rayon pool, so running several at once would only multiply
//! their memory. It is not a rayon task: a caller who waited from the pool's only thread would wait for ever.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::thread::{self, JoinHandle};

use futures_intrusive::channel::shared::oneshot_channel;

use crate::job::Cancellation;
use crate::types::{Error, Result};

/// Its future owns it until it starts, so dropping that frees the query's input at once.
type Task = Mutex<Option<Box<dyn FnOnce() + Send>>>;

/// The thread runs only while there is work. Futures share the worker, and the last owner joins the thread.
#[derive(Default)]
pub(crate) struct Worker(Arc<Mutex<Queue>>);

#[derive(Default)]
struct Queue {
    tasks: VecDeque<Weak<Task>>,
    is_served: bool,
    thread: Option<JoinHandle<()>>,
}

impl Worker {
    /// Dropping the future cancels the work.
    pub async fn run<T: Send + 'static>(
        self: Arc<Self>,
        work: impl FnOnce(Cancellation) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (sender, receiver) = oneshot_channel();
        let (_guard, cancellation) = Cancellation::guarded();
        let task: Arc<Task> =
            Arc::new(Mutex::new(Some(Box::new(move || drop(sender.send(work(cancellation)))))));
        self.enqueue(Arc::downgrade(&task))?;
        let result = receiver.receive().await;
        result.unwrap_or_else(|| Err(Error::Device { reason: "the query's thread panicked".into() }))
    }

    fn enqueue(&self, task: Weak<Task>) -> Result<()> {
        let mut queue = lock(&self.0);
        if !queue.is_served {
            // The last thread has found the queue empty, and has only to return.
            drop(queue.thread.take().map(JoinHandle::join));
            let shared = Arc::clone(&self.0);
            let spawned = thread::Builder::new().name("tangency-query".into()).spawn(move || serve(&shared));
            let thread = spawned
                .map_err(|error| Error::Device { reason: format!("cannot start a thread: {error}") })?;
            (queue.thread, queue.is_served) = (Some(thread), true);
        }
        queue.tasks.push_back(task);
        Ok(())
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // A waker may drop the last future on the thread itself, which then ends by itself.
        let is_another = |thread: &JoinHandle<()>| thread.thread().id() != thread::current().id();
        let Some(thread) = lock(&self.0).thread.take().filter(is_another) else {
            return;
        };
        // A cancelled query still needs the rayon pool to wind up, so a thread of the pool must not block.
        while !thread.is_finished() && rayon::yield_now().is_some() {
            thread::yield_now();
        }
        drop(thread.join());
    }
}

fn serve(queue: &Mutex<Queue>) {
    let next = || {
        let mut queue = lock(queue);
        queue.is_served = !queue.tasks.is_empty();
        queue.tasks.pop_front()
    };
    for work in std::iter::from_fn(next).filter_map(|task| lock(&*task.upgrade()?).take()) {
        // The future learns of a panic by the closed channel.
        drop(catch_unwind(AssertUnwindSafe(work)));
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;
    use std::sync::mpsc;

    use super::*;
    use crate::types::Pending;

    /// Returns once the work is running. It then runs until it is cancelled, and its thread holds `held` to its end.
    fn start_endless(worker: &Arc<Worker>, held: Arc<()>) -> Pending<()> {
        thread_local!(static HELD: Cell<Option<Arc<()>>> = const { Cell::new(None) });
        let (started, has_started) = mpsc::channel();
        let pending = Pending::start(Arc::clone(worker).run(move |cancellation| {
            HELD.set(Some(held));
            started.send(()).unwrap();
            loop {
                cancellation.check()?;
                thread::yield_now();
            }
        }));
        has_started.recv().unwrap();
        pending
    }

    #[test]
    fn dropped_queries_stop_or_never_start_and_free_their_input() {
        let (worker, input, (runs, have_run)) = (Arc::default(), Arc::new(()), mpsc::channel());
        let running = start_endless(&worker, Arc::default());
        let start = |number: u32| {
            let (input, runs) = (Arc::clone(&input), runs.clone());
            Pending::start(Arc::clone(&worker).run(move |_| Ok((runs.send(number), input))))
        };
        let mut waiting: Vec<_> = (0..40).map(start).collect();
        let last = waiting.pop().unwrap();
        drop(waiting);
        assert_eq!(Arc::strong_count(&input), 2);
        drop(running);
        assert!(last.wait().is_ok());
        assert_eq!(have_run.try_iter().collect::<Vec<_>>(), [39]);
    }

    #[test]
    fn the_thread_has_ended_once_its_last_owner_is_dropped() {
        let (worker, held) = (Arc::default(), Arc::new(()));
        let running = start_endless(&worker, Arc::clone(&held));
        drop(worker);
        assert_eq!(Arc::strong_count(&held), 2);
        drop(running);
        assert_eq!(Arc::strong_count(&held), 1);
    }

    #[test]
    fn a_panic_fails_its_own_query_and_no_other() {
        let worker = Arc::<Worker>::default();
        let failed = Pending::<()>::start(Arc::clone(&worker).run(|_| panic!("on purpose")));
        let next = Pending::start(worker.run(|_| Ok(7)));
        assert!(matches!((failed.wait(), next.wait()), (Err(Error::Device { .. }), Ok(7))));
    }
}
