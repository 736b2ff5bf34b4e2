//! The frames of one moving body: reading them in sequence, and making them fit each other and a scene.

mod events;
mod pair;
mod recentre;
mod sequence;
mod update;
mod weld;
mod wrapping;

pub use events::{EventCounter, EventCounts};
pub use pair::{FrameMismatch, FramePair, IdMismatch};
pub use recentre::{FirstFrames, Recentring};
pub use sequence::FrameSequence;
pub use update::{BodyUpdate, update_body};
pub use weld::Welding;
