"""A ray intersector for trimesh."""

from typing import TYPE_CHECKING, Any

import numpy as np
import numpy.typing as npt

from . import _arrays, _devices
from ._arrays import ArrayLike, Doubles, Flags, Indices
from ._devices import Backend
from ._probes import Wanted
from ._scene import Scene

if TYPE_CHECKING:
    from trimesh import Trimesh

__all__ = ["RayMeshIntersector"]

# As a share of the mesh's size, more than `float32` can move a ray by.
_NEAR = 1e-5
# trimesh counts a hit so far behind a ray's origin, and so far outside its triangle in weight.
_BEHIND = 1e-6
_OUTSIDE = 1e-12


def _dot(a: npt.NDArray[Any], b: npt.NDArray[Any]) -> Doubles:
    return np.asarray(np.einsum("ij,ij->i", a, b))


class _Built:
    """A mesh as it was, in a scene where it lies within a unit sphere."""

    def __init__(self, mesh: "Trimesh", backend: Backend) -> None:
        self.version = hash(mesh)
        self.vertices = np.array(mesh.vertices, np.float64).reshape(-1, 3)
        self.faces = np.array(mesh.faces, np.int64).reshape(-1, 3)
        lower, upper = np.zeros((2, 3)) if mesh.bounds is None else mesh.bounds
        self.centre, self.size = (lower + upper) / 2, float(np.linalg.norm(upper - lower)) or 1.0
        self.scene, scaled = Scene(backend), (self.vertices - self.centre) / self.size
        self.scene.add_mesh(scaled, self.faces, solid=True, fixed=True)
        a, b, c = scaled[self.faces.T]
        longest = np.linalg.norm([b - a, c - b, a - c], axis=2).max(axis=0, initial=1e-300)
        self.heights = np.linalg.norm(np.cross(b - a, c - a), axis=1) / longest

    def meet(self, origins: Doubles, directions: Doubles, faces: Indices) -> tuple[Doubles, Flags]:
        """In `float64`, how far each ray goes to its triangle's plane, and whether that is a hit."""
        a, b, c = self.vertices[self.faces[faces].T]
        normals = np.cross(b - a, c - a)
        with np.errstate(all="ignore"):
            distances = _dot(a - origins, normals) / _dot(directions, normals)
            reached = origins - a + directions * distances[:, None]
            sides = np.cross(reached, c - a), np.cross(b - a, reached)
            s, t = (_dot(side, normals) / _dot(normals, normals) for side in sides)
            is_inside = np.minimum(np.minimum(s, t), 1 - s - t) > -_OUTSIDE
        return distances, is_inside & (distances > -_BEHIND)

    def cast(self, origins: Doubles, directions: Doubles, hits: Wanted) -> tuple[Indices, Indices]:
        """The triangles and rays of the hits. The directions are of unit length."""
        starts = (origins - self.centre) / self.size
        # A far ray starts just before the mesh, where `float32` is fine enough.
        starts += directions * np.maximum(-_dot(starts, directions) - 1, 0)[:, None]
        starts = starts.clip(-1e17, 1e17)
        found = self.scene.cast(starts, directions, hits=hits)
        slants = np.abs(_dot(found.normal, directions[found.query]))
        from_edge = found.weights.min(axis=1) * self.heights[found.index]
        doubtful = np.unique(found.query[np.minimum(from_edge, found.distance) * slants < _NEAR])
        is_sure = ~np.isin(found.query, doubtful)

        # A ray that starts on a triangle, or passes an edge, is decided among all that it comes near.
        behind = starts[doubtful] - directions[doubtful] * min(_BEHIND / self.size, 1.0)
        near = self.scene.cast(behind, directions[doubtful], radius=_NEAR, hits="all")
        faces, rays = near.index, doubtful[near.query]
        distances, is_hit = self.meet(origins[rays], directions[rays], faces)
        rows = np.flatnonzero(is_hit)
        rows = rows[np.lexsort([distances[rows], rays[rows]])]
        is_kept = np.diff(rays[rows], prepend=-1) > 0
        if hits == "all":
            is_kept |= np.diff(distances[rows], prepend=0) > 1e-9 * self.size
        faces = np.concatenate([found.index[is_sure], faces[rows[is_kept]]])
        rays = np.concatenate([found.query[is_sure], rays[rows[is_kept]]])
        order = np.argsort(rays, kind="stable")
        return faces[order], rays[order]


class RayMeshIntersector:
    """Takes the place of `mesh.ray`: `mesh.ray = RayMeshIntersector(mesh)`.

    It follows changes to the mesh. It searches in `float32`, and uses `float64` for the locations
    and for the hits that are in doubt.

    Args:
        mesh: The mesh.
        backend: As for a `Scene`.
    """

    def __init__(self, mesh: "Trimesh", *, backend: Backend = "auto") -> None:
        from trimesh import Trimesh

        self.mesh = _arrays.instance("mesh", mesh, Trimesh)
        _devices.checked(backend)
        self._backend = backend
        self._built: _Built | None = None

    def __repr__(self) -> str:
        return f"RayMeshIntersector({self.mesh!r}, backend={self._backend!r})"

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_built": None}

    def _current(self) -> _Built:
        if self._built is None or self._built.version != hash(self.mesh):
            self._built = _Built(self.mesh, self._backend)
        return self._built

    def _cast(
        self, ray_origins: ArrayLike, ray_directions: ArrayLike, hits: Wanted, locates: bool
    ) -> tuple[Indices, Indices, Doubles]:
        origins = _arrays.doubles("ray_origins", ray_origins, (None, 3))
        directions = _arrays.doubles("ray_directions", ray_directions, origins.shape)
        for name, array in {"ray_origins": origins, "ray_directions": directions}.items():
            _arrays.require(name, array, np.abs(array) <= 1e150, "finite")
        built, lengths = self._current(), np.sqrt(_dot(directions, directions))
        # A ray with no direction hits nothing.
        cast = np.flatnonzero(lengths)
        origins, directions = origins[cast], directions[cast] / lengths[cast, None]
        faces, rays = built.cast(origins, directions, hits)
        if not locates:
            return faces, cast[rays], np.empty((0, 3))
        distances = built.meet(origins[rays], directions[rays], faces)[0]
        return faces, cast[rays], origins[rays] + directions[rays] * distances[:, None]

    def intersects_id(
        self,
        ray_origins: ArrayLike,
        ray_directions: ArrayLike,
        return_locations: bool = False,
        multiple_hits: bool = True,
        max_hits: int | None = None,
    ) -> tuple[npt.NDArray[Any], ...]:
        """Gives each hit's triangle and ray, and on request its location.

        Hits are sorted by ray and then by distance. A ray through an edge or a vertex has one hit
        there. `max_hits` keeps the nearest of each ray.
        """
        found = self._cast(
            ray_origins, ray_directions, "all" if multiple_hits else "first", return_locations
        )
        columns = found if return_locations else found[:2]
        if max_hits is None:
            return columns
        rays = found[1]
        ranks = np.arange(len(rays)) - np.searchsorted(rays, rays)
        return tuple(column[ranks < _arrays.whole("max_hits", max_hits)] for column in columns)

    def intersects_location(
        self, ray_origins: ArrayLike, ray_directions: ArrayLike, multiple_hits: bool = True
    ) -> tuple[Doubles, Indices, Indices]:
        """Gives each hit's location, ray and triangle."""
        faces, rays, locations = self.intersects_id(
            ray_origins, ray_directions, True, multiple_hits
        )
        return locations, rays, faces

    def _one_each(self, origins: ArrayLike, directions: ArrayLike, hits: Wanted) -> Indices:
        starts = _arrays.doubles("ray_origins", origins, (None, 3))
        faces, rays, _ = self._cast(starts, directions, hits, False)
        each = np.full(len(starts), -1)
        each[rays] = faces
        return each

    def intersects_first(self, ray_origins: ArrayLike, ray_directions: ArrayLike) -> Indices:
        """Gives each ray's first triangle, or -1."""
        return self._one_each(ray_origins, ray_directions, "first")

    def intersects_any(self, ray_origins: ArrayLike, ray_directions: ArrayLike) -> Flags:
        """Gives whether each ray hits the mesh."""
        return self._one_each(ray_origins, ray_directions, "any") >= 0

    def contains_points(self, points: ArrayLike) -> Flags:
        """Gives whether each point is inside the mesh, by its winding number."""
        built, given = self._current(), _arrays.doubles("points", points, (None, 3))
        return built.scene.inside(((given - built.centre) / built.size).clip(-2, 2)) >= 0
