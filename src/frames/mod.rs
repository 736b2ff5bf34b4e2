//! Makes a body's frames fit each other and a scene: welded vertices, and particles matched by id.

mod pair;
mod source;
mod weld;

pub use pair::{FramePair, IdMismatch};
pub(crate) use source::{Images, Source};
pub use weld::Welding;
