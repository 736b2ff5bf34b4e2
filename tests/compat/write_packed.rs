//! Writes into the current folder what only the library can. `scripts/record-release` builds it against the release.

mod packed;

use tangency::io::OutputFile;
use tangency::{BodyData, Strands};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for (name, bytes) in packed::arrays() {
        std::fs::write(format!("{name}.txt"), packed::describe(name, &bytes))?;
        std::fs::write(name, bytes)?;
    }
    let strands = BodyData::new(Strands::new(&packed::HAIR, &packed::SEGMENTS))?;
    for name in ["strands.obj", "strands.ply"] {
        OutputFile::new(name)?.write_body(&strands)?;
    }
    Ok(())
}
