//! Ends a run on Ctrl-C or a request to terminate, without leaving a file half written.

use std::sync::{Mutex, MutexGuard, PoisonError};

type Cleanup = Option<Box<dyn FnOnce() + Send>>;

/// Held while a file is being written. It holds what must be done before the process ends.
static WRITING: Mutex<Cleanup> = Mutex::new(None);

/// A signal that comes during `write` takes effect after it.
pub fn deferred<T>(write: impl FnOnce() -> T) -> T {
    #[cfg(unix)]
    watch();
    let _writing = lock();
    write()
}

/// Has `cleanup` run before a signal ends the process.
pub fn on_signal(cleanup: impl FnOnce() + Send + 'static) {
    *lock() = Some(Box::new(cleanup));
}

fn lock() -> MutexGuard<'static, Cleanup> {
    WRITING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A thread does the waiting, so that a long query does not delay the end. It starts with the first write, since
/// the allocator reserves address space for each thread, which a query may need.
#[cfg(unix)]
fn watch() {
    use signal_hook::consts::SIGXFSZ;

    static STARTED: std::sync::Once = std::sync::Once::new();
    STARTED.call_once(|| {
        let (ready, wait) = std::sync::mpsc::channel::<()>();
        // If there is no thread to be had, the signals keep their usual effect.
        let _ = std::thread::Builder::new().stack_size(256 << 10).spawn(move || {
            let mut signals = signal_hook::iterator::Signals::new(watched()).ok()?;
            drop(ready);
            // Once SIGXFSZ is caught, a write beyond the size limit fails like any other.
            let signal = signals.forever().find(|&signal| signal != SIGXFSZ)?;
            let mut writing = lock();
            writing.take().into_iter().for_each(|cleanup| cleanup());
            signal_hook::low_level::emulate_default_handler(signal).ok()
        });
        let _ = wait.recv();
    });
}

/// Those that are ignored, as under `nohup` or in a script's background job, must stay so. Only Linux tells which
/// without unsafe code, so elsewhere a hang-up is left alone.
#[cfg(unix)]
fn watched() -> impl Iterator<Item = i32> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};

    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask =
        status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    let ignored = mask.unwrap_or(1 << (SIGHUP - 1));
    [SIGHUP, SIGINT, SIGTERM, SIGXFSZ].into_iter().filter(move |signal| ignored >> (signal - 1) & 1 == 0)
}
