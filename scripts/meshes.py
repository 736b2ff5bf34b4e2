"""Reads a mesh for the peers, without the library that they are compared with."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from plyfile import PlyData


def read(path: Path) -> tuple[NDArray[np.float64], NDArray[np.int32]]:
    """Returns the vertices and the triangles of a PLY file."""
    data = PlyData.read(path)
    vertices = np.column_stack([data["vertex"][axis] for axis in "xyz"])
    return vertices.astype(np.float64), np.vstack(data["face"]["vertex_indices"]).astype(np.int32)
