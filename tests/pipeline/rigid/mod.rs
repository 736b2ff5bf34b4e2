//! Solid boxes, poses, and bodies that turn.

mod boxes;
mod modes;
mod poses;
mod spinning;
mod turning;
