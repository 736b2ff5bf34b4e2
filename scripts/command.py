"""Runs the tangency binary for the benchmark scripts."""

import argparse
import json
import resource
import subprocess
import sys
from pathlib import Path
from typing import Any


def parser(description: str | None, rounds: int) -> argparse.ArgumentParser:
    flags = argparse.ArgumentParser(description=description)
    flags.add_argument("--binary", type=Path, required=True)
    flags.add_argument("--rounds", type=int, default=rounds)
    return flags


def generate(binary: Path, scene: str, count: int, out: Path) -> str:
    """Returns what the command says of the scene."""
    command = [str(binary), "generate", scene, "--count", str(count), "--out", str(out)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def generate_fold(binary: Path, count: int, out: Path) -> float:
    """Returns the length of an edge."""
    return float(generate(binary, "fold", count, out).split("edges of about ")[1].split()[0])


def query(binary: Path, *arguments: object) -> dict[str, Any]:
    """Returns a run's JSON object, with its process's peak resident memory as `megabytes`."""
    # A process starts with its parent's peak, so the binary gets this small file as its parent.
    command = [str(word) for word in (sys.executable, __file__, binary, *arguments, "--json")]
    return dict(json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout))


def steady_milliseconds(binary: Path, *arguments: object) -> float:
    return float(query(binary, *arguments, "--repeat", 3)["ms"]["total"])


def main() -> None:
    output = subprocess.run(sys.argv[1:], check=True, stdout=subprocess.PIPE).stdout
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * unit
    print(json.dumps({**json.loads(output), "megabytes": peak / 1e6}))


if __name__ == "__main__":
    main()
