"""A scene's queries for pairs of features."""

from typing import Unpack

from . import _arrays, _options
from ._arrays import Floats
from ._contacts import Contacts, LimitedMotion, SafeStep, core_of
from ._errors import naming
from ._history import Sampler
from ._options import ContactOptions, CrossingOptions, SpeculativeOptions, SweepOptions
from ._state import State

# How the library's messages speak of each option.
_PHRASES = {
    "margin": "margin",
    "region": "region",
    "crease_angle": "crease",
    "resting_fraction": "resting",
    "max_steps": "steps",
    "max_turn": "turn",
}


class Queries(State):
    def contacts(self, **options: Unpack[ContactOptions]) -> Contacts:
        """Finds every pair of features whose gap is at most `margin`. See `ContactOptions`."""
        with naming(None, **_PHRASES):
            return Contacts(self._core.contacts(_options.of_query(options, ContactOptions)))

    def sample(self, sampler: Sampler, **options: Unpack[ContactOptions]) -> Contacts:
        """Finds some of the contacts within the sampler's budget, and estimates how many there are."""
        _arrays.instance("sampler", sampler, Sampler)
        budget, checked = (
            _arrays.whole("budget", sampler.budget, 64),
            _options.of_query(options, ContactOptions),
        )
        with naming(None, **_PHRASES):
            return Contacts(self._core.sample(sampler._core, budget, checked))

    def crossings(self, **options: Unpack[CrossingOptions]) -> Contacts:
        """Finds, exactly, every edge that meets a triangle with which it shares no vertex."""
        return Contacts(self._core.crossings(_options.of_query(options, CrossingOptions)))

    def sweep(self, **options: Unpack[SweepOptions]) -> Contacts:
        """Finds every pair whose gap reaches `margin` as the bodies move (CCD), with its `time`."""
        with naming(None, **_PHRASES):
            return Contacts(self._core.sweep(_options.of_query(options, SweepOptions)))

    def safe_step(self, **options: Unpack[SweepOptions]) -> SafeStep:
        """Finds how much of the motion is free of collision. It is faster than a whole sweep."""
        with naming(None, **_PHRASES):
            fraction, pairs = self._core.safe_step(_options.of_query(options, SweepOptions))
        return SafeStep(fraction, Contacts(pairs))

    def limit_motion(self, **options: Unpack[SweepOptions]) -> LimitedMotion:
        """Finds a safe step for each vertex, so that one collision does not stop the whole scene."""
        with naming(None, **_PHRASES):
            bodies, unsaved = self._core.limit_motion(_options.of_query(options, SweepOptions))
        fractions = {body: own[:, 0] for body, own, _ in bodies}
        return LimitedMotion(fractions, {body: own for body, _, own in bodies}, Contacts(unsaved))

    def speculative_contacts(self, **options: Unpack[SpeculativeOptions]) -> Contacts:
        """Finds the pairs that the motion could close, with their geometry at its start."""
        checked = _options.of_query(options, SpeculativeOptions)
        with naming(None, **_PHRASES):
            return Contacts(self._core.speculative_contacts(checked))

    def displacement_bounds(self, contacts: Contacts) -> Floats:
        """How far each vertex of the scene may move with no collision, given its latest contacts."""
        return self._core.displacement_bounds(core_of("contacts", contacts))[:, 0]

    def _between(self, between: tuple[int, int]) -> list[int]:
        bodies: list[int] = _arrays.words("between", between, (2,)).tolist()
        for body in bodies:
            self._body(body, "between")
        return bodies

    def any_contact(
        self, between: tuple[int, int] | None = None, **options: Unpack[ContactOptions]
    ) -> bool:
        """Whether there is any contact, in the scene or `between` two bodies. It stops at the first."""
        bodies = None if between is None else self._between(between)
        with naming(None, **_PHRASES):
            return self._core.any_pair(False, bodies, _options.of_query(options, ContactOptions))

    def any_crossing(
        self, between: tuple[int, int] | None = None, **options: Unpack[CrossingOptions]
    ) -> bool:
        """The same for crossings."""
        bodies = None if between is None else self._between(between)
        return self._core.any_pair(True, bodies, _options.of_query(options, CrossingOptions))

    def estimate_touch(
        self,
        between: tuple[int, int],
        *,
        p_min: float = 0.9,
        k_min: int = 10,
        max_node_pairs: int = 10_000,
    ) -> bool:
        """Guesses whether two meshes cross, in bounded time. Either answer may be wrong."""
        counts = _arrays.whole("k_min", k_min), _arrays.whole("max_node_pairs", max_node_pairs, 64)
        with naming(None, p_min="p_min", k_min="k_min"):
            bodies = self._between(between)
            return self._core.estimate_touch(bodies, _arrays.real("p_min", p_min), *counts)
