"""Whole programs against another interpreter, and loops against their static figures."""

import csv
import itertools
import json
import random
import re

from support import PROGRAMS, ROOT

from .running import RunCase, function

EVEN = ["a {t},{a},{b}", "shl {t},{a},{b}", "fa {t},{a},{b}", "mpy {t},{a},{b}", "dfa {t},{a},{b}", "nop"]
ODD = [
    "lqd {t},-32($1)",
    "stqd {a},-48($1)",
    "rotqby {t},{a},{b}",
    "lnop",
    "hbrp",
    "wrch $ch17,{a}",
    "rdch {t},$ch8",
]


def random_loop(generator, name):
    def register():
        return f"${generator.randint(10, 10 + spread)}"

    spread = generator.choice([1, 4, 20])
    forms = generator.sample(EVEN + ODD, generator.randint(1, 8))
    body = [
        generator.choice(forms).format(t=register(), a=register(), b=register())
        for _ in range(generator.choice([1, 3, 8, 20, 70]))
    ]
    before = ["nop"] * generator.randrange(32)
    place = generator.choice([before, body, []])
    place.insert(generator.randint(0, len(place)), "hbrr .Lback,.Ltop")
    return function(name, "\n".join([*before, ".Ltop:", *body, ".Lback: brnz $3,.Ltop", "bi $0"]))


class Programs(RunCase):
    def test_results_counts_and_cycles(self):
        rows = list(csv.DictReader((PROGRAMS / "expected.tsv").read_text().splitlines(), delimiter="\t"))
        self.assertEqual(len(rows), 16)
        for row in rows:
            with self.subTest(row["program"]):
                run = self.ran((PROGRAMS / f"{row['program']}.s").read_bytes())
                self.assertEqual(
                    (run["end"], "0x" + run["result"][:8], run["instructions"], run["cycles"]),
                    ("returned", row["result"], int(row["instructions"]), int(row["cycles"])),
                )

    def test_the_same_command_gives_the_same_bytes(self):
        for name in ("summary", "json", "html", "callgrind", "source", "listing"):
            command = [
                "--run=by_list",
                "--main-buffer=d=floats:8K",
                "--arg=d",
                "--arg=2",
                "--arg=1",
                f"--format={name}",
            ]
            first, second = (self.run_tool(*command, "-o-", PROGRAMS / "dma.s").stdout for _ in range(2))
            self.assertEqual(first, second)

    def assert_runs_as_timed(self, path, name):
        """The run ends in the loop. Its header's issues show its steady state, over a multiple of any period up to 6."""
        options = [f"--run={name}", "--arg=100000", "--arg=0", "--arg=-1", "--format=json"]
        (loop,) = self.functions(f"--function={name}", path)[name]["loops"]
        each = loop["cycles_per_iteration"]
        result = self.run_tool(*options, f"--max-cycles={int(75 * each) + 100}", "--trace", path, status=1)
        report = json.loads(result.stdout)["inputs"][0]
        addresses = [i["address"] for f in report["functions"] for i in f["instructions"]]
        issues = [
            step["issue"]
            for step in report["run"]["trace"]
            if addresses[step["instruction"]] == loop["address"]
        ]
        self.assertAlmostEqual((issues[-1] - issues[-61]) / 60, each, delta=0.01)

    def test_measured_loops_run_as_they_are_timed(self):
        paths = sorted(ROOT.glob("tests/hardware/*.s"))
        loops = [
            (p, n)
            for p in paths
            for n in re.findall(r"# measured: \d+ .*?\.type\t(\w+)", p.read_text(), re.S)
        ]
        self.assertGreaterEqual(len(loops), 42)
        for path, name in loops:
            with self.subTest(name):
                self.assert_runs_as_timed(path, name)

    def test_random_loops_run_as_they_are_timed(self):
        generator = random.Random(12)
        for seed in range(80):
            source = random_loop(generator, "f")
            with self.subTest(seed=seed, source=source):
                self.assert_runs_as_timed(self.write("loop.s", source), "f")

    def test_a_trace_is_in_order_and_within_its_range(self):
        run = self.ran((PROGRAMS / "crc32.s").read_bytes(), "--trace=100-200")
        issues = [step["issue"] for step in run["trace"]]
        self.assertTrue(100 <= issues[0] < 120 and 180 < issues[-1] <= 200)
        self.assertTrue(all(a <= b for a, b in itertools.pairwise(issues)))
