"""Runs tests/compat/commands.txt with a released binary, and prints what it did as JSON.

The commands run in the current folder, which holds their inputs and keeps what they write.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

COMMANDS = Path(__file__).resolve().parent.parent / "tests/compat/commands.txt"


def files() -> set[str]:
    return {path.as_posix() for path in Path().rglob("*") if path.is_file()}


def run(binary: str, line: str) -> dict[str, object]:
    before = files()
    done = subprocess.run([binary, *line.split()], check=False, capture_output=True, text=True)
    objects = done.stdout.splitlines() if "--json" in line else []
    return {
        "line": line,
        "status": done.returncode,
        "wrote": sorted(files() - before),
        "json": [json.loads(text) for text in objects],
    }


def flags(binary: str, command: str) -> dict[str, str]:
    """Each flag of the command's help, and its default as the help gives it, if it has one."""
    text = subprocess.check_output([binary, command, "--help"], text=True)
    _, *parts = re.split(r"^(?:      |  -\w, )(--[\w-]+)", text, flags=re.MULTILINE)
    defaults = ("".join(re.findall(r"\[default: [^]]*]", entry)) for entry in parts[1::2])
    return dict(zip(parts[::2], defaults, strict=True))


def main() -> None:
    binary, lines = sys.argv[1], COMMANDS.read_text().splitlines()
    known = {name: flags(binary, name) for name in sorted({line.split()[0] for line in lines})}
    used = {word for line in lines for word in line.split()} | {"--help"}
    if unused := {flag for own in known.values() for flag in own} - used:
        sys.exit(f"{COMMANDS} has no command with {', '.join(sorted(unused))}")
    runs = ",\n".join(json.dumps(run(binary, line)) for line in lines)
    print(f'{{"flags": {json.dumps(known, indent=1)},\n"runs": [\n{runs}\n]}}')


if __name__ == "__main__":
    main()
