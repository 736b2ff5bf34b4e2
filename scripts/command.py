"""Runs the tangency binary for the benchmark scripts."""

import argparse
import json
import resource
import subprocess
import sys
from pathlib import Path
from typing import Any


def parser(description: str | None, rounds: int | None = None) -> argparse.ArgumentParser:
    flags = argparse.ArgumentParser(description=description)
    flags.add_argument("--binary", type=Path, required=True)
    if rounds:
        flags.add_argument("--rounds", type=int, default=rounds)
    return flags


def run(*command: object) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout


def generate(binary: Path, scene: str, count: int, out: Path, *flags: object) -> str:
    """Returns what the command says of the scene."""
    return run(binary, "generate", scene, "--count", count, "--out", out, *flags)


def generate_fold(binary: Path, count: int, out: Path, *flags: object) -> float:
    """Returns the length of an edge."""
    said = generate(binary, "fold", count, out, *flags)
    return float(said.split("edges of about ")[1].split()[0])


def frames(binary: Path, *arguments: object) -> list[dict[str, Any]]:
    return [json.loads(line) for line in run(binary, *arguments, "--json").splitlines()]


def query(binary: Path, *arguments: object) -> dict[str, Any]:
    """Returns a run's last JSON object, with its process's peak resident memory as `megabytes`."""
    # A process starts with its parent's peak, so the binary gets this small file as its parent.
    return dict(json.loads(run(sys.executable, __file__, binary, *arguments, "--json")))


def steady_milliseconds(binary: Path, *arguments: object) -> float:
    return float(query(binary, *arguments, "--repeat", 3)["ms"]["total"])


def main() -> None:
    output = run(*sys.argv[1:])
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * unit
    print(json.dumps({**json.loads(output.splitlines()[-1]), "megabytes": peak / 1e6}))


if __name__ == "__main__":
    main()
