//! Collision detection for large particle and cloth scenes, with the same contacts on any GPU and on the CPU.
//!
//! An [`Engine`] picks the backend, a [`Scene`] holds the bodies, and a [`ContactQuery`] gives
//! [`Contacts`]. A scene also answers [sweeps](Scene::sweep) and [casts](Scene::cast), and
//! [moves characters](Scene::move_characters). The [`Broadphase`] pairs the caller's own boxes.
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

mod adapter;
mod broadphase;
mod cpu;
mod engine;
mod error;
mod frames;
pub mod generate;
mod geometry;
mod gpu;
pub mod io;
mod job;
mod memory;
mod mover;
mod query;
mod runner;
mod scene;
mod structure;
#[cfg(test)]
mod structure_tests;

pub use adapter::AdapterInfo;
pub use broadphase::Broadphase;
pub use engine::{Backend, Baseline, Engine};
pub use error::{Element, Error, Result};
pub use frames::{FramePair, IdMismatch, Welding};
pub use geometry::MAX_COORDINATE;
pub use job::UpdatePolicy;
pub use mover::{Character, Placement};
pub use query::{
    BodyEvents, Cast, Contact, ContactGeometry, ContactId, ContactIter, ContactKey, ContactKind,
    ContactQuery, Contacts, CrossingGeometry, CrossingQuery, Estimate, Events, Feature, FeatureKind, Hit,
    HitIter, HitQuery, Hits, Impact, ImpactStatus, PairQuery, Pairs, Pending, Probe, SafeStep, Sampler,
    SpeculativeQuery, Stage, Stats, SweepQuery, Tracker,
};
pub use scene::{
    Body, BodyData, BodyId, BodyKind, Boxes, CONTACTS_WGSL, Detection, Filter, Mesh, OrientedBox, Particles,
    PeriodicBox, Pose, PositionBuffer, ResidentContacts, ResidentStatus, RigidMotion, Scene, Strands,
};
pub use {glam, wgpu};

/// Runs the examples in the manual.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/library.md")]
#[doc = include_str!("../docs/resident.md")]
#[doc = include_str!("../docs/sampling.md")]
#[doc = include_str!("../docs/sweeps.md")]
#[doc = include_str!("../docs/rigid-bodies.md")]
#[doc = include_str!("../docs/casts.md")]
#[doc = include_str!("../docs/characters.md")]
struct Manual;
