"""The whole programs give the same results after --optimize, none is slower, and together they reach the goals."""

import json
import re
from statistics import geometric_mean

from support import PROGRAMS, Case


class Programs(Case):
    def gains(self, *options):
        """The geometric means of the speed and of the size."""
        speeds, sizes = [], []
        for line in (PROGRAMS / "expected.tsv").read_text().splitlines()[1:]:
            name, checksum, _, cycles, _ = line.split()
            with self.subTest(name):
                optimized = self.run_tool("--optimize", *options, PROGRAMS / f"{name}.s")
                self.assertNotRegex(optimized.stderr, "checker")
                report = self.run_tool("--run", "--format=json", "-", stdin=optimized.stdout).stdout
                run = json.loads(report)["inputs"][0]["run"]
                self.assertEqual("0x" + run["result"][:8], checksum)
                self.assertLessEqual(run["cycles"], int(cycles))
                speeds.append(int(cycles) / run["cycles"])
                size = re.search(r"The code was (\d+) bytes and is (\d+)", optimized.stderr)
                sizes.append(int(size[2]) / int(size[1]) if size else 1)
        return geometric_mean(speeds), geometric_mean(sizes)

    def test_with_no_promise(self):
        self.assertGreater(self.gains()[0], 1.15)

    def test_with_the_abi(self):
        speed, size = self.gains("--abi")
        self.assertGreater(speed, 1.5)
        self.assertLessEqual(size, 2)

    def test_guided_by_a_run(self):
        speed, size = self.gains("--abi", "--run")
        self.assertGreater(speed, 1.7)
        self.assertLessEqual(size, 2)
