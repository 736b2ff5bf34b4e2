//! Steps that reuse pairs give a fresh scene's results, and reuse them when they should.

mod resident;
mod reuse;
mod sequences;
mod thresholds;
mod twins;
