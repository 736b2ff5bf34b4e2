"""What queries carry from frame to frame: a tracker's last contacts, and a sampler's findings."""

from dataclasses import dataclass
from typing import Literal, NoReturn

import numpy as np

from . import _arrays, _core
from ._arrays import Indices
from ._contacts import Contacts


@dataclass(frozen=True, eq=False)
class Events:
    """What has changed since a tracker's last frame.

    Attributes:
        contacts: This frame's.
        earlier: The last frame's, if there was one.
        began: The rows of `contacts` that are new.
        continued: Its other rows.
        ended: The rows of `earlier` that are gone.
    """

    contacts: Contacts
    earlier: Contacts | None
    began: Indices
    continued: Indices
    ended: Indices

    def __repr__(self) -> str:
        began, continued, ended = map(len, (self.began, self.continued, self.ended))
        return f"<Events: {began:,} began, {continued:,} continued, {ended:,} ended>"


class Tracker:
    """Tells which contacts begin and end, among the results of one scene."""

    def __init__(self) -> None:
        self._last: Contacts | None = None

    def __repr__(self) -> str:
        return f"<Tracker of {self._last!r}>"

    def update(self, contacts: Contacts) -> Events:
        """Takes the result of any query as the next frame."""
        _arrays.instance("contacts", contacts, Contacts)
        earlier = self._last
        rows = np.full(len(contacts), -1) if earlier is None else contacts.indices_in(earlier)
        has_ended = np.ones(len(earlier or ()), bool)
        has_ended[rows[rows >= 0]] = False
        self._last = contacts
        return Events(contacts, earlier, *map(np.flatnonzero, (rows < 0, rows >= 0, has_ended)))


class Sampler:
    """The state of `Scene.sample`: it returns to where it found contacts.

    Args:
        budget: The most pair tests in a frame. You may change the attribute between frames.
        seed: The same seed and frames give the same contacts on every device.
        method: Whether to draw blocks of features, or single pairs.
    """

    def __init__(
        self, budget: int, *, seed: int = 0, method: Literal["blocks", "pairs"] = "blocks"
    ) -> None:
        self.budget = _arrays.whole("budget", budget, 64)
        by_pairs = _arrays.choice("method", method, ("blocks", "pairs")) == "pairs"
        self._core = _core.Sampler(self.budget, _arrays.whole("seed", seed, 64), by_pairs)

    def __repr__(self) -> str:
        return f"<Sampler: {self.budget:,} pair tests a frame>"

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "a Sampler does not pickle: its history belongs to one scene in one process"
        )
