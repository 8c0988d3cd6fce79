"""Holds the estimate of each whole program against a run of it: estimates.py PROGRAM [FILE]..."""

import json
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

PROGRAMS = Path(__file__).resolve().parent.parent / "samples/programs"

# The goals: for the factor at the median, and for the share of programs within a factor of 2.
MOST_FACTOR, LEAST_WITHIN_TWO = 1.5, 0.75


@dataclass
class Outcome:
    name: str
    estimated: float
    run: float
    estimated_costliest: str
    run_costliest: str

    @property
    def factor(self) -> float:
        return max(self.estimated / self.run, self.run / self.estimated)


def compare(program: Path, path: Path) -> Outcome:
    def report(*options: str) -> dict:
        output = subprocess.run(
            [program, "--format=json", *options, path], stdout=subprocess.PIPE, check=True
        )
        return json.loads(output.stdout)["inputs"][0]

    estimate, run = report(), report("--run=main")
    return Outcome(
        path.stem,
        estimate["estimate"]["cycles"],
        run["run"]["cycles"],
        max(estimate["functions"], key=lambda f: f["estimate"]["total_self"])["name"],
        max(run["functions"], key=lambda f: f["run"]["self"])["name"],
    )


def whole_programs() -> list[Path]:
    rows = (PROGRAMS / "expected.tsv").read_text().splitlines()[1:]
    return [PROGRAMS / f"{row.split()[0]}.s" for row in rows]


def print_table(program: Path, paths: list[Path]) -> None:
    outcomes = [compare(program, path) for path in paths]
    print(f"| Program | Estimated | Run | Off by | Costliest function |\n{'|---' * 5}|")
    for x in outcomes:
        costliest = "right" if x.estimated_costliest == x.run_costliest else f"not {x.estimated_costliest}"
        print(f"| {x.name} | {x.estimated:,.0f} | {x.run:,.0f} | {x.factor:.2f} | {costliest} |")
    median = statistics.median(x.factor for x in outcomes)
    within = sum(x.factor <= 2 for x in outcomes)
    right = sum(x.estimated_costliest == x.run_costliest for x in outcomes)
    is_met = median <= MOST_FACTOR and within >= LEAST_WITHIN_TWO * len(outcomes)
    print(
        f"\nOff by {median:.2f} at the median, and within 2 for {within} of {len(outcomes)}: "
        f"the goal is {'met' if is_met else 'missed'}. The costliest function is right for {right}."
    )


if __name__ == "__main__":
    print_table(Path(sys.argv[1]), [Path(name) for name in sys.argv[2:]] or whole_programs())
