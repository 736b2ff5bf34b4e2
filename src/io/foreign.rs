//! Formats that are not read, each with a way to one that is.

use super::error::Fault;

/// Enough of a file's start for any signature.
pub(super) const SIGNATURE_SIZE: usize = 32;

const BLENDER: &str = "open it in Blender, and export .glb or .obj";
const CAD: &str = "mesh it in FreeCAD or Gmsh, and export .stl";
const MESHIO: &str = "convert it with meshio, as in `meshio convert FILE mesh.vtu`";
const PARAVIEW: &str = "open it in ParaView, apply Merge Blocks, and save .vtu";
const ASE: &str = "convert it with ASE, as in `ase convert FILE atoms.extxyz`";
const MDANALYSIS: &str = "load it with its topology in MDAnalysis or VMD, and write .xyz";
const OVITO: &str = "open it in OVITO, and export a LAMMPS dump";
const NUMPY: &str = "load the positions in Python, and write them with numpy.save";
const UNPACK: &str = "unpack it first, since of compressed files only gzip is read";

/// Its name, its extensions, the bytes that it may start with, and what to do.
struct Foreign(&'static str, &'static [&'static str], &'static [&'static [u8]], &'static str);

const FORMATS: &[Foreign] = &[
    Foreign("an FBX file", &["fbx"], &[b"Kaydara FBX Binary", b"; FBX "], BLENDER),
    Foreign("a USD file", &["usd", "usda", "usdc", "usdz"], &[b"PXR-USDC", b"#usda 1"], BLENDER),
    Foreign("an Alembic file", &["abc"], &[b"Ogawa\xff"], BLENDER),
    Foreign("a Blender file", &["blend"], &[b"BLENDER-v"], BLENDER),
    Foreign("a COLLADA file", &["dae"], &[], "convert it with assimp, as in `assimp export FILE mesh.obj`"),
    Foreign("a 3D model", &["3ds", "3mf", "x3d", "wrl", "lwo"], &[], "open it in MeshLab, and export .ply"),
    Foreign("a Draco file", &["drc"], &[b"DRACO\x02"], "convert it with `draco_decoder -i FILE -o mesh.ply`"),
    Foreign("a Houdini file", &["geo", "bgeo"], &[], "save it from Houdini as .ply or .obj"),
    Foreign("a CAD file", &["step", "stp", "iges", "igs", "brep", "dxf"], &[b"ISO-10303-21;"], CAD),
    Foreign("a Gmsh or Fluent mesh", &["msh"], &[b"$MeshFormat"], MESHIO),
    Foreign("a TetGen mesh", &["node", "ele"], &[], MESHIO),
    Foreign("a Medit mesh", &["mesh", "meshb"], &[], MESHIO),
    Foreign("an Abaqus or Nastran deck", &["inp", "bdf", "nas"], &[], MESHIO),
    Foreign("an XDMF, Exodus or MED file", &["xdmf", "xmf", "exo", "e", "med"], &[], MESHIO),
    Foreign("a list of other VTK files", &["pvd", "pvtu", "pvtp", "vtm", "series"], &[], PARAVIEW),
    Foreign("a VTK grid or HDF file", &["vti", "vtr", "vts", "vtkhdf"], &[], PARAVIEW),
    Foreign("a GSD file", &["gsd"], &[b"\xdf\x65\xdf\x65\xdf\x65\xdf\x65"], OVITO),
    Foreign("a LAMMPS data file", &["data", "lmp"], &[], OVITO),
    Foreign("a binary LAMMPS dump", &["lammpsbin"], &[], OVITO),
    Foreign("a NetCDF file", &["nc", "ncdf"], &[b"CDF\x01", b"CDF\x02"], OVITO),
    Foreign("a DCD trajectory", &["dcd"], &[b"T\0\0\0CORD", b"\0\0\0TCORD"], MDANALYSIS),
    Foreign("an XTC trajectory", &["xtc"], &[b"\0\0\x07\xcb"], MDANALYSIS),
    Foreign("a TRR trajectory", &["trr"], &[b"\0\0\x07\xc9"], MDANALYSIS),
    Foreign("a PDB file", &["pdb"], &[], ASE),
    Foreign("a GROMACS structure", &["gro"], &[], ASE),
    Foreign("an atomic structure", &["cif", "cfg", "mol", "sdf", "traj", "vasp", "poscar"], &[], ASE),
    Foreign("a point cloud", &["las", "laz", "e57", "pcd"], &[], "open it in CloudCompare, and save .ply"),
    Foreign("an HDF5 file", &["h5", "hdf5", "hdf", "h5md"], &[b"\x89HDF\r\n"], NUMPY),
    Foreign("a MATLAB file", &["mat"], &[b"MATLAB 5.0 MAT", b"MATLAB 7.3 MAT"], NUMPY),
    Foreign("a Parquet file", &["parquet"], &[b"PAR1\x15"], NUMPY),
    Foreign("a NumPy archive", &["npz"], &[], "unzip it, and give one of its .npy files"),
    Foreign("a spreadsheet", &["xlsx", "xls", "ods"], &[b"\xd0\xcf\x11\xe0"], "save the sheet as .csv"),
    Foreign("a zip archive", &["zip"], &[b"PK\x03\x04"], UNPACK),
    Foreign("a tar archive", &["tar", "tgz"], &[], "unpack it first"),
    Foreign("a 7z archive", &["7z"], &[b"7z\xbc\xaf\x27\x1c"], UNPACK),
    Foreign("xz data", &["xz", "lzma"], &[b"\xfd7zXZ\0"], UNPACK),
    Foreign("Zstandard data", &["zst", "zstd"], &[b"\x28\xb5\x2f\xfd"], UNPACK),
    Foreign("bzip2 data", &["bz2"], &[b"BZh91AY&SY"], UNPACK),
    Foreign("gzip within gzip", &[], &[b"\x1f\x8b\x08"], "unpack it once with gunzip"),
    Foreign("a Git LFS pointer", &[], &[b"version https://git-lfs"], "fetch the file with `git lfs pull`"),
];

pub(super) fn by_extension(extension: &str) -> Option<Fault> {
    FORMATS.iter().find(|Foreign(_, extensions, ..)| extensions.contains(&extension)).map(refusal)
}

/// For a file under a wrong name, by its first bytes once any gzip is undone.
pub(super) fn by_signature(start: &[u8]) -> Option<Fault> {
    FORMATS.iter().find(|Foreign(_, _, own, _)| own.iter().any(|own| start.starts_with(own))).map(refusal)
}

fn refusal(Foreign(name, _, _, advice): &Foreign) -> Fault {
    Fault::new(format!("this is {name}, which is not read: {advice}"))
}
