"""Scenes too large for one machine, and many frames, on Dask. It needs `tangency[dask]`."""

from ._frames import map_frames
from ._meshes import MeshPairs, mesh_pairs
from ._particles import pairs

__all__ = ["MeshPairs", "map_frames", "mesh_pairs", "pairs"]
