"""Runs the benchmark of docs/performance.md: run.py PROGRAM BINUTILS_BIN FOLDER [PART[:ROW]]..."""

import json
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import estimates
import gains
import shapes

LOCAL_STORE = 65536
FORMATS = ["listing", "json", "summary", "source", "html", "callgrind"]
OPTIMIZE = ["--optimize", "--no-alias", "--scratch=37-79"]

# The goals: for a full local store against llvm-mca, and for ten times any input.
LEAST_LEAD, MOST_MEGABYTES, MOST_GROWTH = 10, 32, 12
# Checking for races may make a run that streams this much slower.
MOST_CHECKING = 2

PROGRAMS = Path(__file__).resolve().parent.parent / "samples/programs"
# Scalar code with branches and calls, and floating point.
RUN_PROGRAMS = ["sort", "matmul"]
REPEAT_MAIN = """
.text
repeat: lr $80,$3; lr $81,$0
1: brsl $0,main; ai $80,$80,-1; brnz $80,1b; bi $81
"""

Command = list[str | Path]


@dataclass
class Cost:
    milliseconds: float
    megabytes: float


@dataclass
class Row:
    name: str
    shape: shapes.Shape
    options: list[str]
    count: int = LOCAL_STORE


@dataclass
class Bench:
    program: Path
    binutils: Path
    folder: Path
    only_row: str = ""

    def generate(self, shape: shapes.Shape, count: int) -> Path:
        path = self.folder / f"{shape.__name__}-{count}.s"
        path.write_text("\n".join(shape(count)) + "\n")
        return path

    def peak_megabytes(self, command: Command) -> float:
        report = self.folder / "memory"
        subprocess.run(
            ["time", "-f%M", "-o", report, *command],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            check=True,
        )
        return int(report.read_text()) / 1000

    def measure(self, commands: list[Command], runs: int) -> list[Cost]:
        """The least time of each command. They take turns, so that a slow spell of the machine hits all alike."""
        report = self.folder / "times.json"
        lines = [shlex.join(map(str, command)) for command in commands]
        options = ["--shell=none", "--runs=1", "--style=none", f"--export-json={report}"]
        subprocess.run(["hyperfine", *options, *lines * runs], check=True, stderr=subprocess.DEVNULL)
        times = [1000 * result["min"] for result in json.loads(report.read_text())["results"]]
        return [Cost(min(times[i :: len(lines)]), self.peak_megabytes(c)) for i, c in enumerate(commands)]

    def peers(self) -> None:
        source, arm = self.generate(shapes.compiled, LOCAL_STORE), self.generate(shapes.aarch64, LOCAL_STORE)
        binary = source.with_suffix(".o")
        ours, mca, assembler, ours_binary, objdump = self.measure(
            [
                [self.program, "--running-count", source],
                [
                    "llvm-mca",
                    "-mtriple=aarch64",
                    "-mcpu=cortex-a55",
                    "-iterations=1",
                    arm,
                    "-o",
                    f"{arm}.mca",
                ],
                [self.binutils / "spu-as", source, "-o", binary],
                [self.program, "--running-count", binary, "-o", "-"],
                [self.binutils / "spu-objdump", "-d", binary],
            ],
            runs=25,
        )
        print("| Work | spu-timing | Against | Its cost | Times as fast |\n|---|---|---|---|---|")
        for work, own, name, other in [
            ("Listing of assembly", ours, "`llvm-mca`", mca),
            ("Listing of assembly", ours, "`spu-as`", assembler),
            ("Listing of its object", ours_binary, "`spu-objdump -d`", objdump),
        ]:
            print(
                f"| {work} | {show(own)} | {name} | {show(other)} | {other.milliseconds / own.milliseconds:.1f} |"
            )
        lead = mca.milliseconds / ours.milliseconds
        goal = f"{LEAST_LEAD} times llvm-mca, under {MOST_MEGABYTES} MB"
        print(f"\nThe goal ({goal}) is {verdict(lead >= LEAST_LEAD and ours.megabytes < MOST_MEGABYTES)}.")

    def growth(self, title: str, rows: list[Row], runs: int) -> None:
        print(
            f"| {title} | Instructions | Cost | Ten times: time | Ten times: memory | Goal |\n{'|---' * 6}|"
        )
        for row in rows:
            if self.only_row not in ("", row.name):
                continue
            inputs = [self.generate(row.shape, count) for count in (row.count, 10 * row.count)]
            small, large = self.measure([[self.program, *row.options, "-o-", x] for x in inputs], runs)
            time, memory = large.milliseconds / small.milliseconds, large.megabytes / small.megabytes
            cells = f"{row.count:,} | {show(small)} | {time:.1f} | {memory:.1f}"
            goal = verdict(max(time, memory) <= MOST_GROWTH)
            print(f"| {row.name.replace('_', ' ')} | {cells} | {goal} |", flush=True)

    def formats(self) -> None:
        self.growth("Format", [Row(name, shapes.compiled, [f"--format={name}"]) for name in FORMATS], runs=5)

    def awkward(self) -> None:
        self.growth("Shape", [Row(s.__name__, s, ["--format=summary"]) for s in shapes.AWKWARD], runs=5)

    def optimizer(self) -> None:
        rows = [Row(s.__name__, s, OPTIMIZE, count=6000) for s in (shapes.compiled, *shapes.AWKWARD)]
        rows.append(Row("compiled_with_abi", shapes.compiled, ["--optimize", "--abi"], count=6000))
        self.growth("Shape", [Row("short_loop", shapes.one_loop, OPTIMIZE, count=200), *rows], runs=1)

    def gains(self) -> None:
        gains.print_table(self.program, self.only_row.split(), gains.COLUMNS)

    def estimates(self) -> None:
        estimates.print_table(self.program, estimates.whole_programs())

    def running(self) -> None:
        """Each program's main is called over and over. llvm-mca simulates a million instructions."""
        arm = self.generate(shapes.aarch64, 1000)
        mca: Command = [
            "llvm-mca",
            "-mtriple=aarch64",
            "-mcpu=cortex-a55",
            "-iterations=1000",
            arm,
            "-o",
            f"{arm}.mca",
        ]
        print(
            "| Program | Million instructions a second | llvm-mca's | Times as fast | Memory | Ten times as long | Goal |"
        )
        print(f"{'|---' * 7}|")
        for name in RUN_PROGRAMS:
            if self.only_row not in ("", name):
                continue
            path = self.folder / f"{name}-repeated.s"
            path.write_text((PROGRAMS / f"{name}.s").read_text() + REPEAT_MAIN)
            short, long = (
                [self.program, "--run=repeat", f"--arg={calls}", "--format=json", path] for calls in (20, 200)
            )
            report = json.loads(subprocess.run(long, stdout=subprocess.PIPE, check=True).stdout)
            ours, theirs = self.measure([long, mca], runs=3)
            rate = report["inputs"][0]["run"]["instructions"] / ours.milliseconds / 1000
            mca_rate = 1000 / theirs.milliseconds
            memory = f"{self.peak_megabytes(short):.0f} MB | {ours.megabytes:.0f} MB"
            cells = f"{rate:.0f} | {mca_rate:.1f} | {rate / mca_rate:.0f} | {memory}"
            print(f"| {name} | {cells} | {verdict(rate >= LEAST_LEAD * mca_rate)} |", flush=True)

    def streaming(self) -> None:
        """The same squaring of 4 KB blocks, on a buffer in the local store and streamed through two."""
        blocks, source = 16384, PROGRAMS / "dma.s"
        still: Command = ["--run=square", "--buffer=v=4096", "--arg=v", f"--arg={blocks}"]
        streamed: Command = [
            "--run=two_buffers",
            f"--main-buffer=m={4096 * blocks}",
            "--arg=m",
            f"--arg={blocks}",
            "--arg=1",
        ]
        alone, checked = self.measure([[self.program, *run, source] for run in (still, streamed)], runs=5)
        ratio = checked.milliseconds / alone.milliseconds
        print(f"| Without transfers | Streamed, timed and checked | Times as long | Goal |\n{'|---' * 4}|")
        print(f"| {show(alone)} | {show(checked)} | {ratio:.2f} | {verdict(ratio <= MOST_CHECKING)} |")


def verdict(is_met: bool) -> str:
    return "met" if is_met else "missed"


def show(cost: Cost) -> str:
    return f"{cost.milliseconds:.0f} ms, {cost.megabytes:.0f} MB"


def main(program: str, binutils: str, folder: str, *parts: str) -> None:
    bench = Bench(Path(program), Path(binutils), Path(folder))
    bench.folder.mkdir(parents=True, exist_ok=True)
    known = {
        part.__name__: part
        for part in (
            bench.peers,
            bench.formats,
            bench.awkward,
            bench.optimizer,
            bench.gains,
            bench.running,
            bench.estimates,
            bench.streaming,
        )
    }
    for part in parts or known:
        name, _, bench.only_row = part.partition(":")
        if name not in known:
            sys.exit(f"{name} is no part of the benchmark; the parts are {', '.join(known)}")
        known[name]()
        print()


if __name__ == "__main__":
    main(*sys.argv[1:])
