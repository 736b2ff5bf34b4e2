//! The library through its public API. Tests run on both backends, and fail without a GPU adapter.

mod bad_input;
mod baselines;
mod broadphase;
mod capacity;
mod casts;
mod device_failure;
mod engines;
mod events;
mod full_size;
mod generators;
mod hard_cases;
mod mixed;
mod mover;
mod oracle;
mod pending;
mod props;
mod random_scenes;
mod recall;
mod resident;
mod rigid;
mod sampling;
mod scenes;
mod stats;
mod support;
mod sweep;
