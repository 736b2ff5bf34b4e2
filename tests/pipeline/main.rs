//! The library through its public API. Tests run on both backends, and fail without a GPU adapter.

mod bad_input;
mod broadphase;
mod capacity;
mod device_failure;
mod engines;
mod full_size;
mod generators;
mod hard_cases;
mod mixed;
mod oracle;
mod pending;
mod random_scenes;
mod recall;
mod sampling;
mod scenes;
mod stats;
mod support;
mod sweep;
