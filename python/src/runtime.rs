//! Threads and devices, neither of which a forked process inherits.

use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use tangency::Backend;

use crate::error::{DeviceError, Result};

const FORKED: &str = "a forked process cannot use a GPU once its parent has: start it with the method \"spawn\", \
                      or make its scenes with backend=\"cpu\"";

/// With the process that made it. It is only locked under the GIL, and so never at a fork.
static POOL: Mutex<Option<(u32, &ThreadPool)>> = Mutex::new(None);
/// The process that loaded a GPU's driver, or zero.
static DRIVER_OWNER: AtomicU32 = AtomicU32::new(0);

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// This process's threads. Rayon's global pool would wait for ever in a forked one.
fn pool(_: Python<'_>) -> Result<&'static ThreadPool> {
    let mut slot = lock(&POOL);
    if let Some((_, pool)) = slot.filter(|&(process, _)| process == std::process::id()) {
        return Ok(pool);
    }
    let pool = ThreadPoolBuilder::new()
        .build()
        .map_err(|error| DeviceError::new_err(format!("cannot start the threads: {error}")))?;
    Ok(slot.insert((std::process::id(), Box::leak(Box::new(pool)))).1)
}

/// Runs `job` on the pool, without the GIL.
pub fn work<T: Send>(py: Python<'_>, job: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let pool = pool(py)?;
    py.detach(|| pool.install(job))
}

fn has_inherited_driver() -> bool {
    ![0, std::process::id()].contains(&DRIVER_OWNER.load(Relaxed))
}

/// Something that may hold a GPU. A forked process may neither use nor drop it.
pub struct OnDevice<T> {
    value: Option<Mutex<T>>,
    is_gpu: bool,
}

impl<T: Send> OnDevice<T> {
    pub fn new(engine: &tangency::Engine, value: T) -> Self {
        Self { value: Some(Mutex::new(value)), is_gpu: engine.backend() == Backend::Gpu }
    }

    fn mutex(&self) -> Result<&Mutex<T>> {
        let usable = self.value.as_ref().filter(|_| !(self.is_gpu && has_inherited_driver()));
        Ok(usable.ok_or_else(|| DeviceError::new_err(FORKED))?)
    }

    /// As [`work`]. The lock is taken outside the pool, whose threads run each other's jobs while they wait.
    pub fn work<R: Send>(&self, py: Python<'_>, job: impl FnOnce(&mut T) -> Result<R> + Send) -> Result<R> {
        let (pool, mutex) = (pool(py)?, self.mutex()?);
        py.detach(|| {
            let value = &mut *lock(mutex);
            pool.install(|| job(value))
        })
    }
}

impl<T> Drop for OnDevice<T> {
    fn drop(&mut self) {
        if self.is_gpu && has_inherited_driver() {
            let _ = ManuallyDrop::new(self.value.take());
        }
    }
}

#[pyclass(frozen, module = "tangency._core")]
pub struct Engine(pub OnDevice<tangency::Engine>);

#[pymethods]
impl Engine {
    #[new]
    fn new(py: Python<'_>, backend: &str) -> Result<Self> {
        let open = match backend {
            "gpu" if has_inherited_driver() => return Err(DeviceError::new_err(FORKED).into()),
            "gpu" => tangency::Engine::gpu,
            "auto" if !has_inherited_driver() => tangency::Engine::auto,
            _ => return Ok(Self::of(tangency::Engine::cpu())),
        };
        DRIVER_OWNER.store(std::process::id(), Relaxed);
        Ok(Self::of(py.detach(open)?))
    }

    fn name(&self, py: Python<'_>) -> Result<String> {
        self.0.work(py, |engine| Ok(engine.device_name()))
    }
}

impl Engine {
    fn of(engine: tangency::Engine) -> Self {
        Self(OnDevice::new(&engine.clone(), engine))
    }
}
