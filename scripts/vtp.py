"""Reads each kind of .vtp file with VTK's own reader, and holds it to the same rows as .npy.

`scripts/test --full` runs it.
"""

import tempfile
from pathlib import Path

import numpy as np
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOXML import vtkXMLPolyDataReader

import command

NAMED = {
    "kind": {0: "vertex-vertex", 2: "vertex-face", 3: "edge-edge", 7: "edge-face"},
    "status": {0: "hit", 1: "touching", 2: "unresolved"},
}


def check(binary: Path, folder: Path, *arguments: object) -> None:
    for name in ["rows.npy", "rows.vtp"]:
        command.run(binary, *arguments, "--backend", "cpu", "--out", folder / name)
    rows, reader = np.load(folder / "rows.npy"), vtkXMLPolyDataReader()
    reader.SetFileName(str(folder / "rows.vtp"))
    reader.Update()
    data = reader.GetOutput()
    assert reader.GetErrorCode() == 0
    assert data.GetNumberOfPoints() == data.GetNumberOfVerts() == len(rows)
    for column in rows.dtype.names if len(rows) else []:
        is_normal = column in ("nx", "ny", "nz")
        values = vtk_to_numpy(data.GetPointData().GetArray("normal" if is_normal else column))
        if is_normal:
            values = values[:, "xyz".index(column[1])]
        elif column in NAMED:
            values = np.array([NAMED[column][code] for code in values], rows[column].dtype)
        assert np.array_equal(values, rows[column]), column
        if column in "xyz":
            points = vtk_to_numpy(data.GetPoints().GetData())
            assert np.allclose(points[:, "xyz".index(column)], values, atol=1e-6), column
    print(f"{arguments[0]}: VTK reads {len(rows)} points")


def main() -> None:
    binary = command.parser(__doc__).parse_args().binary
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        frames, blade, rays = folder / "frames", folder / "blade.obj", folder / "rays.csv"
        margin = command.generate_fold(binary, 2000, frames, "--frames", 3) / 2
        first, second = frames / "frame_0000.ply", frames / "frame_0001.ply"
        blade.write_text("v -9 0.1 -9\nv 9 0.1 -9\nv 0 0.1 9\nf 1 2 3\n")
        rays.write_text("0.1,0.1,5,0,0,-1\n0.1,5,0.1,0,-1,0\n")
        check(binary, folder, "detect", first, "--margin", margin)
        check(binary, folder, "detect", first)
        check(binary, folder, "intersect", first, blade)
        check(binary, folder, "sweep", first, second, "--margin", margin)
        check(binary, folder, "cast", first, "--rays", rays, "--all")
        check(binary, folder, "batch", frames, "--margin", margin, "--pairs")


if __name__ == "__main__":
    main()
