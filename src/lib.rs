//! Collision detection for large particle and cloth scenes, with the same contacts on any GPU and on the CPU.
//!
//! An [`Engine`] picks the backend, a [`Scene`] holds the bodies, and a [`ContactQuery`] gives [`Contacts`].
//! A scene also answers [sweeps](Scene::sweep), [casts](Scene::cast) and [signed distances](Scene::signed_distances),
//! [limits each vertex's motion](Scene::limit_motion), and [moves characters](Scene::move_characters).
//! The [`Broadphase`] pairs the caller's own AABBs.
//!
//! ```
//! use tangency::{ContactQuery, Engine, Particles};
//!
//! let engine = Engine::auto()?;
//! let mut scene = engine.scene();
//! let mut centres = [[0.0, 0.0, 0.0], [3.0, 0.0, 0.0], [0.0, 5.0, 0.0]];
//! let sand = scene.add(Particles::new(&centres).radius(0.5))?;
//!
//! centres[1][0] = 0.75;
//! scene.set_positions(sand, &centres)?;
//! let contacts = scene.contacts(&ContactQuery::new().margin(0.01))?;
//!
//! assert_eq!(contacts.len(), 1);
//! for contact in &contacts {
//!     assert_eq!((contact.a().index(), contact.b().index()), (0, 1));
//!     assert!(contact.gap().is_some_and(|gap| (gap + 0.25).abs() < 1e-6));
//! }
//! # Ok::<(), tangency::Error>(())
//! ```
//!
//! The library prints nothing, and bad input is an [`Error`], never a panic.

mod bodies;
#[cfg(test)]
mod bvh_tests;
mod character;
mod cpu;
mod engine;
pub mod generate;
mod geometry;
mod gpu;
pub mod io;
mod job;
#[cfg(test)]
mod layer_tests;
mod query;
mod runner;
mod scene;
mod types;
pub mod verify;

pub use bodies::{
    Body, BodyData, BodyView, Boxes, Detection, Filter, Mesh, OrientedBox, Particles, PeriodicBox, Pose,
    RigidMotion, Strands,
};
pub use character::{Character, Placement};
pub use engine::Engine;
pub use gpu::AdapterInfo;
pub use io::frames::{FrameMismatch, FramePair, Welding};
pub use job::UpdatePolicy;
pub use query::broadphase::{Broadphase, Pairs};
pub use query::cast::{Cast, Hit, HitIter, HitQuery, Hits, Probe};
pub use query::ccd::{SafeStep, SpeculativeQuery, SweepQuery};
pub use query::contacts::{
    Contact, ContactId, ContactIter, ContactQuery, Contacts, CrossingQuery, PairQuery, VertexContacts,
};
pub use query::events::{BodyEvents, Events, Tracker};
pub use query::limit::LimitedMotion;
pub use query::resident::{
    CONTACTS_WGSL, HITS_WGSL, PositionBuffer, ResidentContacts, ResidentHits, ResidentStatus, ScalarBuffer,
    TOPOLOGY_WGSL,
};
pub use query::sampling::{Sampler, SamplingMethod};
pub use query::touch::{TouchEstimate, TouchEstimateQuery};
pub use scene::Scene;
pub use types::{
    Backend, Baseline, BodyId, BodyKind, ContactGeometry, ContactKey, ContactKind, CrossingGeometry, Element,
    Error, Estimate, Feature, FeatureKind, Impact, ImpactStatus, MAX_COORDINATE, Pending, Result, Stage,
    Stats,
};
pub use {glam, wgpu};

/// Runs the examples in the manual.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/library.md")]
#[doc = include_str!("../docs/surfaces.md")]
#[doc = include_str!("../docs/solids.md")]
#[doc = include_str!("../docs/limits.md")]
#[doc = include_str!("../docs/resident.md")]
#[doc = include_str!("../docs/resident-sweeps.md")]
#[doc = include_str!("../docs/periodic.md")]
#[doc = include_str!("../docs/sampling.md")]
#[doc = include_str!("../docs/sweeps.md")]
#[doc = include_str!("../docs/rigid-bodies.md")]
#[doc = include_str!("../docs/lazy.md")]
#[doc = include_str!("../docs/casts.md")]
#[doc = include_str!("../docs/characters.md")]
#[doc = include_str!("../docs/files.md")]
struct Manual;
