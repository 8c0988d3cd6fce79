"""The loops that were measured on a PS3; tests/hardware/README.md has the credit."""

import re

from support import ROOT, Case

KNOWN_MISS = {"loads_128_at_40": 145}
LONG_LOOPS = ROOT / "tests/hardware/long-loops.s"


class Hardware(Case):
    def loops_of(self, path):
        functions = self.functions(path)
        for measured, name in re.findall(r"# measured: ([\d.]+).*?\.type\t(\w+)", path.read_text(), re.S):
            (loop,) = functions[name]["loops"]
            yield name, float(measured), loop["cycles_per_iteration"]

    def results(self):
        for path in sorted(set(ROOT.glob("tests/hardware/*.s")) - {LONG_LOOPS}):
            yield from self.loops_of(path)

    def test_the_wall_clock_adds_one_factor_to_the_long_loops(self):
        ratios = [measured / 1.083 / ours for _, measured, ours in self.loops_of(LONG_LOOPS)]
        self.assertEqual(len(ratios), 7)
        for ratio in ratios:
            self.assertAlmostEqual(ratio, 1, delta=0.005)

    def test_41_of_42_are_exact(self):
        results = list(self.results())
        self.assertEqual(len(results), 42)
        self.assertEqual({name: ours for name, measured, ours in results if ours != measured}, KNOWN_MISS)

    def test_the_accuracy_page_is_true(self):
        page = (ROOT / "docs/accuracy.md").read_text()
        rows = {(n, int(m), int(p)) for n, m, p in re.findall(r"`(\w+)` \| (\d+) \| \**(\d+)", page)}
        self.assertEqual(rows, set(self.results()))
