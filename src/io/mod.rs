//! File readers and writers. A file's extension names its format, and any file that is read may be compressed with gzip.
//!
//! | Holds | Read from | Written as |
//! |---|---|---|
//! | Particles | `.csv`, `.npy`, `.xyz`, dumps of LAMMPS and LIGGGHTS, and the formats of meshes | `.csv`, `.npy`, `.ply` |
//! | Meshes, strands | `.obj`, `.ply`, `.stl`, `.off`, `.vtk`, `.vtu`, `.vtp`, `.gltf`, `.glb` | `.obj`, `.ply`, `.stl` |
//! | Rays | `.csv`, `.npy` | |
//! | Contacts, hits | | `.csv`, `.npy`, `.vtp` |
//! | Pictures | | `.png` |
//!
//! The cargo features `gzip`, `off`, `vtk` and `gltf` enable those readers, and the default feature `cli` enables them all.

mod columns;
mod contact_table;
mod decode;
mod delaunay;
mod error;
#[cfg(any(feature = "gltf", feature = "gzip", feature = "vtk"))]
mod expansion;
mod faces;
mod foreign;
mod format;
mod frame_writer;
pub(crate) mod frames;
#[cfg(feature = "gltf")]
mod gltf;
#[cfg(feature = "gzip")]
mod gzip;
mod headings;
mod hit_table;
mod ids;
mod input_file;
mod layout;
mod npy;
mod obj;
#[cfg(feature = "off")]
mod off;
mod origin;
mod output_format;
mod picture;
mod ply;
mod read;
mod rounding;
mod rows;
mod scalar;
mod stl;
mod table;
mod text;
mod text_table;
mod trajectory;
#[cfg(feature = "vtk")]
mod vtk;
mod vtp;
mod write;

pub use error::FileError;
pub use format::{InputFormat, has_known_format};
pub use frame_writer::FrameWriter;
pub use frames::{
    BodyUpdate, EventCounter, EventCounts, FirstFrames, FrameSequence, IdMismatch, Recentring, update_body,
};
pub use origin::far_origin;
pub use picture::Picture;
pub use read::{Frames, Reader, read_body};
pub use rounding::unrounded_gap;
pub use write::OutputFile;
