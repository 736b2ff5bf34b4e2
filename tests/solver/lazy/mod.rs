//! Lazy trees, held to a scene that is given the same vertices outright.

mod bad_input;
mod costs;
mod explicit;
mod touching;
mod twins;
