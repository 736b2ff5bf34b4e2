//! Sweeps, safe steps and speculative contacts.

pub mod cases;
mod constructed;
mod hard_cases;
mod speculative;
mod steps;
mod updates;
