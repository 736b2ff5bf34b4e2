"""Times the loops of benches/loops with today's library and with the release, in turns.

Run it as `scripts/bench loops [NAME...]`. It needs the released commit in the history.
"""

import argparse
import statistics
from collections import defaultdict
from pathlib import Path

import command
import crates


def loop_names(binary: Path) -> list[str]:
    lines = command.run("env", "TANGENCY_BENCH_COUNT=1000", binary).splitlines()
    return list(dict.fromkeys(line.split()[0] for line in lines))


def compare(name: str, today: Path, release: Path, rounds: int) -> None:
    times: dict[str, list[float]] = defaultdict(list)
    hashes = set()
    sides = {
        today: {"tangency": "today", "verlet": "Verlet list"},
        release: {"tangency": "release"},
    }
    for binary in [today, release] * rounds:
        for line in command.run(binary, name).splitlines():
            _, side, milliseconds, _, digest = line.split()
            hashes.add(digest)
            if side in sides[binary]:
                times[sides[binary][side]].append(float(milliseconds))
    if len(hashes) != 1:
        raise SystemExit(
            f"{name}: the results differ" if hashes else f"There is no loop named {name}."
        )
    ours = times.pop("today")
    print(f"{name}: {statistics.median(ours):.4g} ms")
    for side, theirs in times.items():
        ratios = sorted(other / own for own, other in zip(ours, theirs, strict=True))
        print(
            f"  {side}: {statistics.median(theirs):.4g} ms, {statistics.median(ratios):.2f}x as long"
            f" ({ratios[0]:.2f} to {ratios[-1]:.2f})"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="the loops to run, all by default")
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    program = crates.ROOT / "benches/loops/main.rs", 'rayon = "1"'
    today = crates.build(crates.write("loops-today", *program))
    release = crates.build(crates.write("loops-release", *program, crates.released_library()))
    for name in args.names or loop_names(today):
        compare(name, today, release, args.rounds)


if __name__ == "__main__":
    main()
