"""Holds RADV's statistics, which scripts/registers.c prints, against the recorded ones."""

import argparse
import csv
import sys
from pathlib import Path

# Each column, RADV's name for it, and the direction in which it gets worse.
COLUMNS = {
    "vgprs": ("VGPRs", 1),
    "scratch_bytes": ("Scratch size", 1),
    "waves": ("Subgroups per SIMD", -1),
}
# RADV gives the scratch memory of a whole wave.
LANES = 64

Table = dict[str, dict[str, int]]


def measured() -> Table:
    statistics: Table = {}
    for kernel, name, value in csv.reader(sys.stdin):
        statistics.setdefault(kernel, {})[name] = int(value) // (
            LANES if name == "Scratch size" else 1
        )
    return {
        kernel: {column: values[name] for column, (name, _) in COLUMNS.items()}
        for kernel, values in sorted(statistics.items())
    }


def recorded(path: Path) -> Table:
    with path.open(newline="") as file:
        return {
            row["kernel"]: {column: int(row[column]) for column in COLUMNS}
            for row in csv.DictReader(file)
        }


def faults(now: Table, before: Table) -> list[str]:
    found = [f"{kernel} is new, or gone" for kernel in sorted(now.keys() ^ before.keys())]
    for kernel in sorted(now.keys() & before.keys()):
        for column, (_, worse) in COLUMNS.items():
            if worse * (now[kernel][column] - before[kernel][column]) > 0:
                found.append(
                    f"{kernel}: {column} went from {before[kernel][column]} to {now[kernel][column]}"
                )
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("record", type=Path)
    parser.add_argument(
        "--update", action="store_true", help="write the record, and compare nothing"
    )
    options = parser.parse_args()

    now = measured()
    rows = [
        ["kernel", *COLUMNS],
        *([kernel, *map(str, values.values())] for kernel, values in now.items()),
    ]
    for kernel, *values in rows:
        print(kernel.ljust(max(map(len, now))), *(value.rjust(14) for value in values))
    if options.update:
        options.record.write_text("".join(",".join(row) + "\n" for row in rows))
    elif found := faults(now, recorded(options.record)):
        sys.exit("\n".join([*found, "If that is meant, run scripts/registers --update."]))


if __name__ == "__main__":
    main()
