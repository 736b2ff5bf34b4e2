"""Runs the tangency binary for the benchmark scripts."""

import argparse
import json
import os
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
    command = [str(word) for word in (binary, *arguments, "--json")]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"failed: {' '.join(command)}")
    unit = 1 if sys.platform == "darwin" else 1024
    return {**json.loads(output), "megabytes": usage.ru_maxrss * unit / 1e6}


def steady_milliseconds(binary: Path, *arguments: object) -> float:
    return float(query(binary, *arguments, "--repeat", 3)["ms"]["total"])
