"""Runs the benchmark of docs/performance.md: run.py PROGRAM BINUTILS_BIN FOLDER [PART]..."""

import json
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import shapes

LOCAL_STORE = 65536
FORMATS = ["listing", "json", "summary", "source", "html", "callgrind"]

Command = list[str | Path]


@dataclass
class Cost:
    milliseconds: float
    megabytes: float


@dataclass
class Bench:
    program: Path
    binutils: Path
    folder: Path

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

    def growth(self, title: str, cases: list[tuple[str, shapes.Shape, str]]) -> None:
        print(f"| {title} | 65,536 instructions | Ten times: time | Ten times: memory |\n|---|---|---|---|")
        for name, shape, format in cases:
            inputs = [self.generate(shape, count) for count in (LOCAL_STORE, 10 * LOCAL_STORE)]
            small, large = self.measure(
                [[self.program, f"--format={format}", "-o-", x] for x in inputs], runs=9
            )
            ratios = large.milliseconds / small.milliseconds, large.megabytes / small.megabytes
            print(f"| {name} | {show(small)} | {ratios[0]:.1f} | {ratios[1]:.1f} |", flush=True)

    def formats(self) -> None:
        self.growth("Format", [(format, shapes.compiled, format) for format in FORMATS])

    def awkward(self) -> None:
        self.growth(
            "Shape", [(shape.__name__.replace("_", " "), shape, "summary") for shape in shapes.AWKWARD]
        )

    def optimizer(self) -> None:
        print("| Input | Instructions | Cost | Times its listing's |\n|---|---|---|---|")
        for shape, count in (
            (shapes.one_loop, 200),
            (shapes.compiled, LOCAL_STORE),
            (shapes.many_loops, LOCAL_STORE),
        ):
            command: Command = [self.program, "-o-", self.generate(shape, count)]
            listing, own = self.measure(
                [command, [*command, "--optimize", "--no-alias", "--scratch=37-79"]], runs=1
            )
            name = shape.__name__.replace("_", " ")
            print(
                f"| {name} | {count:,} | {show(own)} | {own.milliseconds / listing.milliseconds:.0f} |",
                flush=True,
            )

    def optimizer_growth(self) -> None:
        print(
            "| Shape | 600 instructions | 6,000 | Times the time | Times the memory |\n|---|---|---|---|---|"
        )
        for shape in shapes.AWKWARD:
            small, large = self.measure(
                [[self.program, "--optimize", "-o-", self.generate(shape, count)] for count in (600, 6000)],
                runs=1,
            )
            time, memory = large.milliseconds / small.milliseconds, large.megabytes / small.megabytes
            name = shape.__name__.replace("_", " ")
            print(f"| {name} | {show(small)} | {show(large)} | {time:.1f} | {memory:.1f} |", flush=True)


def show(cost: Cost) -> str:
    return f"{cost.milliseconds:.0f} ms, {cost.megabytes:.0f} MB"


def main(program: str, binutils: str, folder: str, *parts: str) -> None:
    bench = Bench(Path(program), Path(binutils), Path(folder))
    bench.folder.mkdir(parents=True, exist_ok=True)
    for part in parts or ("peers", "formats", "awkward", "optimizer", "optimizer_growth"):
        getattr(bench, part)()
        print()


if __name__ == "__main__":
    main(*sys.argv[1:])
