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

# As a share of the mesh's size.
_NEAR = 1e-5
# trimesh counts a hit that lies so far behind a ray's origin.
_BEHIND = 1e-6


def _dot(a: npt.NDArray[Any], b: npt.NDArray[Any]) -> Doubles:
    return np.asarray(np.einsum("ij,ij->i", a, b))


class RayMeshIntersector:
    """Takes the place of `mesh.ray`: `mesh.ray = RayMeshIntersector(mesh)`.

    It follows changes to the mesh. Triangles are chosen in `float32`, about the mesh's centre and
    at its scale, and locations are then computed in `float64`.

    Args:
        mesh: The mesh.
        backend: As for a `Scene`.
    """

    def __init__(self, mesh: "Trimesh", *, backend: Backend = "auto") -> None:
        from trimesh import Trimesh

        self.mesh = _arrays.instance("mesh", mesh, Trimesh)
        _devices.checked(backend)
        self._backend = backend
        self._built: tuple[int, Scene, Doubles, float] | None = None

    def __repr__(self) -> str:
        return f"RayMeshIntersector({self.mesh!r}, backend={self._backend!r})"

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_built": None}

    def _scene(self) -> tuple[Scene, Doubles, float]:
        """With the centre and the radius of a sphere that holds the mesh."""
        version = hash(self.mesh)
        if self._built is None or self._built[0] != version:
            bounds = np.zeros((2, 3)) if self.mesh.bounds is None else self.mesh.bounds
            centre, radius = (
                bounds.mean(axis=0),
                float(np.linalg.norm(bounds[1] - bounds[0])) or 1.0,
            )
            scene = Scene(self._backend)
            vertices = (np.reshape(self.mesh.vertices, (-1, 3)) - centre) / radius
            scene.add_mesh(vertices, np.reshape(self.mesh.faces, (-1, 3)), solid=True, fixed=True)
            self._built = version, scene, centre, radius
        return self._built[1:]

    def _cast(
        self, ray_origins: ArrayLike, ray_directions: ArrayLike, hits: Wanted, locates: bool
    ) -> tuple[Indices, Indices, Doubles]:
        origins = _arrays.doubles("ray_origins", ray_origins, (None, 3))
        directions = _arrays.doubles("ray_directions", ray_directions, origins.shape)
        for name, array in {"ray_origins": origins, "ray_directions": directions}.items():
            _arrays.require(name, array, np.abs(array) <= 1e150, "finite")
        scene, centre, radius = self._scene()
        lengths = np.sqrt(_dot(directions, directions))[:, None]
        # A ray with no direction has a mask that hits nothing.
        masks = (lengths[:, 0] > 0).astype(np.uint32)
        directions = np.divide(directions, lengths, out=np.ones_like(origins), where=lengths > 0)
        starts = (origins - centre) / radius
        # A far ray starts just before the mesh, where `float32` is fine enough.
        starts += directions * np.maximum(-_dot(starts, directions) - 1, 0)[:, None]
        starts = starts.clip(-1e17, 1e17)

        found = scene.cast(starts, directions, hits=hits, mask=masks)
        faces, rays, points = found.index.copy(), found.query.copy(), found.point
        # In `float32` a ray may start on a triangle that it has just left. Then it needs its later hits too.
        doubtful = np.unique(rays[found.distance < _NEAR])
        if len(doubtful):
            again = scene.cast(starts[doubtful], directions[doubtful], hits="all")
            own = doubtful[again.query]
            distances = self._distances(origins[own], directions[own], again.index)
            kept = np.flatnonzero(~((again.distance < _NEAR) & (distances < -_BEHIND)))
            kept = kept if hits == "all" else kept[np.unique(own[kept], return_index=True)[1]]
            is_sure = ~np.isin(rays, doubtful)
            faces = np.concatenate([faces[is_sure], again.index[kept]])
            rays = np.concatenate([rays[is_sure], own[kept]])
            points = np.concatenate([points[is_sure], again.point[kept]])
            order = np.argsort(rays, kind="stable")
            faces, rays, points = faces[order], rays[order], points[order]
        if not locates:
            return faces, rays, np.empty((0, 3))

        rounded = points.astype(np.float64) * radius + centre
        distances = self._distances(origins[rays], directions[rays], faces)
        with np.errstate(invalid="ignore"):
            exact = origins[rays] + directions[rays] * distances[:, None]
        # A ray along a triangle's plane meets that anywhere.
        agree = np.abs(exact - rounded).max(axis=1, initial=0) <= 1e-3 * radius
        return faces, rays, np.where(agree[:, None], exact, rounded)

    def _distances(self, origins: Doubles, directions: Doubles, faces: Indices) -> Doubles:
        """Along each ray to its triangle's plane, in `float64`."""
        corners = np.reshape(self.mesh.faces, (-1, 3))[faces].T
        a, b, c = np.reshape(self.mesh.vertices, (-1, 3)).view(np.ndarray)[corners]
        normals = np.cross(b - a, c - a)
        with np.errstate(all="ignore"):
            return _dot(a - origins, normals) / _dot(directions, normals)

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
        scene, centre, radius = self._scene()
        given = _arrays.doubles("points", points, (None, 3))
        return scene.inside(((given - centre) / radius).clip(-2, 2)) >= 0
