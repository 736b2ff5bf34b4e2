"""Adding bodies to a scene, changing them and reading them back."""

from typing import Unpack

import numpy as np

from . import _arrays, _options
from ._arrays import ArrayLike, Flags, Floats, Indices
from ._errors import InputError, naming
from ._files import BodyData
from ._options import DEFAULT_FILTER, Filter
from ._records import BodyRecord
from ._state import State, locked

NO_ROTATION = (0.0, 0.0, 0.0, 1.0)


def _filter(options: Filter) -> dict[str, object]:
    return {**DEFAULT_FILTER, **_options.checked(options, Filter)}


def _radii(radius: ArrayLike, count: int) -> Floats:
    """One for all, or one each."""
    return _arrays.floats("radius", radius, (), (count,)).reshape(-1)


def _boxes(centres: ArrayLike, half_extents: ArrayLike, rotations: ArrayLike) -> Floats:
    middles = _arrays.points("centres", centres)
    count = len(middles)
    halves = _arrays.floats("half_extents", half_extents, (count, 3), (3,))
    turns = _arrays.floats("rotations", rotations, (count, 4), (4,))
    parts = middles, np.broadcast_to(halves, (count, 3)), np.broadcast_to(turns, (count, 4))
    return _arrays.converted(np.hstack(parts), np.float32)


class Bodies(State):
    def _added(self, body: int, record: BodyRecord) -> int:
        self._record.bodies[body] = record
        self._record.next_body = body + 1
        return body

    @locked
    def add_particles(
        self, positions: ArrayLike, radius: ArrayLike = 0.0, **filter: Unpack[Filter]
    ) -> int:
        """Adds spheres, with one radius for all or one each. Returns the body's number."""
        centres, options = _arrays.points("positions", positions), _filter(filter)
        with naming("positions", radius="radius"):
            body = self._core.add_particles(centres, _radii(radius, len(centres)), options)
        return self._added(body, BodyRecord("particles", options))

    @locked
    def add_strands(
        self,
        positions: ArrayLike,
        segments: ArrayLike,
        radius: float = 0.0,
        **filter: Unpack[Filter],
    ) -> int:
        """Adds capsules, each between two of the vertices. Returns the body's number."""
        vertices = _arrays.points("positions", positions)
        edges = _arrays.words("segments", segments, (None, 2)).copy()
        own = BodyRecord("strands", _filter(filter), _arrays.real("radius", radius), segments=edges)
        with naming("positions", radius="radius", segments="segment "):
            return self._added(self._core.add_strands(vertices, edges, own.radius, own.filter), own)

    @locked
    def add_mesh(
        self,
        positions: ArrayLike,
        triangles: ArrayLike,
        radius: float = 0.0,
        *,
        segments: ArrayLike = (),
        **filter: Unpack[Filter],
    ) -> int:
        """Adds triangles, which may be open, non-manifold or degenerate.

        Args:
            positions: (n, 3) vertices.
            triangles: (m, 3) indices of those.
            radius: Half the thickness.
            segments: Edges of no triangle, which act as strands do.
            **filter: What it may touch: see `Filter`.

        Returns:
            The body's number.
        """
        vertices = _arrays.points("positions", positions)
        faces = _arrays.words("triangles", triangles, (None, 3)).copy()
        edges = _arrays.words("segments", segments, (None, 2)).copy()
        own = BodyRecord("mesh", _filter(filter), _arrays.real("radius", radius), faces, edges)
        with naming("positions", radius="radius", segments="segment ", triangles="triangle "):
            body = self._core.add_mesh(vertices, faces, edges, own.radius, own.filter)
        return self._added(body, own)

    @locked
    def add_boxes(
        self,
        centres: ArrayLike,
        half_extents: ArrayLike,
        rotations: ArrayLike = NO_ROTATION,
        radius: float = 0.0,
        **filter: Unpack[Filter],
    ) -> int:
        """Adds solid boxes, turned by quaternions (x, y, z, w). The radius rounds their edges."""
        boxes = _boxes(centres, half_extents, rotations)
        own = BodyRecord("boxes", _filter(filter), _arrays.real("radius", radius), boxes=boxes)
        with naming("centres", radius="radius", half_extents="extent", rotations="rotation"):
            return self._added(self._core.add_boxes(boxes, own.radius, own.filter), own)

    def add(self, data: BodyData, radius: float = 0.0, **filter: Unpack[Filter]) -> int:
        """Adds a body that was read or generated. `radius` stands in if it has none of its own.

        Its `periodic_box` is left for you to set.
        """
        _arrays.instance("data", data, BodyData)
        own = radius if data.radius is None else data.radius
        if data.triangles is not None:
            segments = () if data.segments is None else data.segments
            return self.add_mesh(data.positions, data.triangles, own, segments=segments, **filter)
        if data.segments is not None:
            return self.add_strands(data.positions, data.segments, own, **filter)
        return self.add_particles(
            data.positions, own if data.radii is None else data.radii, **filter
        )

    @locked
    def remove(self, body: int) -> None:
        """Takes a body out. The others keep their numbers."""
        self._body(body)
        self._core.remove(body)
        del self._record.bodies[body]
        for bodies in [bodies for bodies in self._record.excluded if body in bodies]:
            del self._record.excluded[bodies]

    @property
    def bodies(self) -> list[int]:
        """The numbers of the bodies."""
        return list(self._record.bodies)

    def positions(self, body: int) -> Floats:
        """A copy of a body's vertices, with any pose applied. A box has eight."""
        self._body(body)
        return self._core.positions(body)

    def radii(self, body: int) -> Floats:
        """A copy of each vertex's radius."""
        self._body(body)
        return self._core.radii(body)[:, 0]

    def enabled(self, body: int) -> Flags:
        """Whether each vertex is enabled."""
        self._body(body)
        return self._core.enabled(body)[:, 0].astype(bool)

    def edges(self, body: int) -> Indices:
        """(n, 2): a body's edges, in the order in which contacts number them."""
        self._body(body)
        return self._core.edges(body).astype(np.int64)

    @locked
    def set_boxes(
        self,
        body: int,
        centres: ArrayLike,
        half_extents: ArrayLike,
        rotations: ArrayLike = NO_ROTATION,
    ) -> None:
        """Gives a body of boxes new ones, as many as before."""
        own, boxes = self._body(body), _boxes(centres, half_extents, rotations)
        with naming("centres", half_extents="extent", rotations="rotation"):
            self._core.set_boxes(body, boxes)
        own.drop_pose()
        own.boxes = boxes

    @locked
    def set_radius(self, body: int, radius: ArrayLike) -> None:
        """Gives a body one radius or, if it is particles, one for each."""
        own, radii = self._body(body), _arrays.floats("radius", radius, (), (None,))
        with naming("radius"):
            if radii.ndim == 0:
                self._core.set_radius(body, float(radii))
                own.radius = float(radii)
            else:
                self._core.set_radii(body, radii)

    @locked
    def set_filter(self, body: int, **filter: Unpack[Filter]) -> None:
        """Changes these parts of a body's `Filter`, and keeps the rest."""
        own = self._body(body)
        options = {**own.filter, **_options.checked(filter, Filter)}
        self._core.set_filter(body, options)
        own.filter = options

    @locked
    def append(self, body: int, positions: ArrayLike, radius: ArrayLike | None = None) -> range:
        """Adds vertices to a mesh or strands or, with a `radius`, particles. Returns their indices."""
        own, vertices = self._body(body), _arrays.points("positions", positions)
        if (radius is None) == (own.kind == "particles"):
            raise InputError("new particles need one, and other vertices take none", "radius")
        count = len(vertices)
        radii = None if radius is None else np.resize(_radii(radius, count), count)
        with naming("positions", radius="radius"):
            first = self._core.append(body, vertices, radii)
        if own.end is not None:
            own.end = np.vstack([own.end, vertices])
        if own.layers is not None:
            layers, masks = (
                np.append(bits, np.full(count, own.filter[name], np.uint32)) if len(bits) else bits
                for name, bits in zip(("layer", "mask"), own.layers, strict=True)
            )
            self.set_vertex_layers(body, layers, masks)
        return range(first, first + count)

    @locked
    def set_enabled(self, body: int, indices: ArrayLike, enabled: bool) -> None:
        """Switches particles, vertices or boxes off or on, with the features that they are in."""
        self._body(body)
        chosen = _arrays.words("indices", indices, (None,), ()).reshape(-1)
        with naming("indices"):
            self._core.set_enabled(body, chosen, _arrays.flag("enabled", enabled))

    @locked
    def set_triangles(self, body: int, triangles: ArrayLike) -> None:
        """Replaces all of a mesh's triangles, as after a tear."""
        own, faces = self._body(body), _arrays.words("triangles", triangles, (None, 3)).copy()
        with naming("triangles"):
            self._core.set_triangles(body, faces)
        own.triangles = faces

    @locked
    def set_segments(self, body: int, segments: ArrayLike) -> None:
        """Replaces all the segments of strands or of a mesh."""
        own, edges = self._body(body), _arrays.words("segments", segments, (None, 2)).copy()
        with naming("segments"):
            self._core.set_segments(body, edges)
        own.segments = edges

    @locked
    def set_vertex_layers(self, body: int, layers: ArrayLike = (), masks: ArrayLike = ()) -> None:
        """Gives each vertex a layer and a mask. An empty array stands for the body's own.

        A vertex that is appended later gets those that the body has then.
        """
        own = self._body(body)
        bits = _arrays.words("layers", layers, (None,)), _arrays.words("masks", masks, (None,))
        with naming("layers", masks="masks"):
            self._core.set_vertex_layers(body, *bits)
        own.layers = bits[0].copy(), bits[1].copy()

    @locked
    def set_excluded_pairs(self, a: int, b: int, pairs: ArrayLike) -> None:
        """Lists the pairs of a vertex of `a` and one of `b` that never meet, such as bonds.

        Features that hold such a pair are left out. It replaces the list of these two bodies.
        """
        self._body(a, "a")
        self._body(b, "b")
        rows = _arrays.words("pairs", pairs, (None, 2))
        with naming("pairs"):
            self._core.set_excluded_pairs(a, b, rows)
        self._record.excluded[min(a, b), max(a, b)] = rows[:, :: -1 if a > b else 1].copy()
