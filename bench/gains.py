"""What --optimize gains on whole programs, timed by --run: gains.py PROGRAM [NAME]... [-- OPTION...]

Each cell is the speed and the size of the code, against the compiler's. Options after -- replace the usual columns."""

import json
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

PROGRAMS = Path(__file__).resolve().parent.parent / "samples/programs"
# Not an option: it stands for cutting the debugging records off the input.
WITHOUT_G = "without -g"
COLUMNS = [[], ["--abi"], ["--abi", "--run"], ["--abi", "--no-alias"], ["--abi", WITHOUT_G]]


@dataclass
class Gain:
    speed: float
    size: float


def run(program: Path, text: bytes) -> tuple[str, int]:
    """The checksum that main returns, and its cycles."""
    command = [str(program), "--run", "--format=json", "-"]
    report = subprocess.run(command, input=text, stdout=subprocess.PIPE, check=True).stdout
    figures = json.loads(report)["inputs"][0]["run"]
    return figures["result"][:8], figures["cycles"]


def gain(program: Path, source: Path, options: list[str], original: tuple[str, int]) -> Gain:
    text = source.read_bytes()
    if WITHOUT_G in options:
        text = text.partition(b"\t.section\t.debug_frame")[0]
    command = [str(program), "--optimize", *(word for word in options if word != WITHOUT_G), "-"]
    optimized = subprocess.run(command, input=text, capture_output=True)
    if optimized.returncode:
        sys.exit(optimized.stderr.decode())
    result, cycles = run(program, optimized.stdout)
    if result != original[0]:
        sys.exit(f"{source.name} gives another result after --optimize {' '.join(options)}")
    sizes = re.search(rb"The code was (\d+) bytes and is (\d+)", optimized.stderr)
    return Gain(original[1] / cycles, int(sizes[2]) / int(sizes[1]) if sizes else 1)


def print_row(name: str, gains: list[Gain]) -> None:
    print(f"| {name} | {' | '.join(f'{g.speed:.2f}, {g.size:.1f}' for g in gains)} |", flush=True)


def print_table(program: Path, names: list[str], columns: list[list[str]]) -> None:
    names = names or [line.split()[0] for line in (PROGRAMS / "expected.tsv").read_text().splitlines()[1:]]
    titles = [
        " ".join(word if word == WITHOUT_G else f"`{word}`" for word in options or ["--optimize"])
        for options in columns
    ]
    print(f"| Speed, size | {' | '.join(titles)} |\n{'|---' * (len(columns) + 1)}|")
    rows = []
    for name in names:
        source = PROGRAMS / f"{name}.s"
        original = run(program, source.read_bytes())
        rows.append([gain(program, source, options, original) for options in columns])
        print_row(name, rows[-1])
    means = [
        Gain(geometric_mean(g.speed for g in column), geometric_mean(g.size for g in column))
        for column in zip(*rows, strict=True)
    ]
    print_row("Geometric mean", means)


def main(program: str, *words: str) -> None:
    split = words.index("--") if "--" in words else len(words)
    print_table(Path(program), list(words[:split]), [list(words[split + 1 :])] if "--" in words else COLUMNS)


if __name__ == "__main__":
    main(*sys.argv[1:])
