"""Reports how much faster than a peer a job is, and keeps that for the README's chart."""

import json
import os
import statistics
from collections.abc import Sequence
from pathlib import Path

# `scripts/bench` sets it.
VARIABLE = "TANGENCY_RATIOS"


def load() -> dict[str, float]:
    path = Path(os.environ[VARIABLE])
    return dict(json.loads(path.read_text())) if path.exists() else {}


def report(job: str, peer: str, ours: Sequence[float], theirs: Sequence[float]) -> None:
    """Takes the milliseconds of rounds in which the two took turns."""
    ratios = [other / own for own, other in zip(ours, theirs, strict=True)]
    ratio, own, other = map(statistics.median, (ratios, ours, theirs))
    print(
        f"{job}: {own:.1f} ms, {ratio:.2f}x as fast as {peer} at {other:.1f} ms"
        f" ({min(ratios):.2f} to {max(ratios):.2f})"
    )
    if VARIABLE in os.environ:
        Path(os.environ[VARIABLE]).write_text(json.dumps({**load(), f"{job} | {peer}": ratio}))
