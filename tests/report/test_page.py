"""The figures that sched/ works out for the page add up to those of the other formats."""

import json
import re

from support import COMPILED, SAMPLES, Case

CHAIN_CYCLES, FRAME_CYCLES, FRAME_SELF = 5, 3, 4


class PageData(Case):
    def data(self, *arguments):
        page = self.run_tool("--format=html", *arguments).stdout
        return json.loads(re.search(r'(?s)id="data">(.*?)</script>', page)[1])["inputs"][0]

    def check_chart(self, chart, cycles, iterations=1):
        chain = sum(step[CHAIN_CYCLES] for step in chart["steps"] if step[CHAIN_CYCLES] > 0)
        self.assertAlmostEqual(chain / iterations, cycles, 2)
        self.assertAlmostEqual(sum(line[1] for line in chart["lines"]), cycles, 2)

    def check_flame(self, flame, total):
        self.assertAlmostEqual(flame[0][FRAME_CYCLES] / total, 1, 4)
        self.assertAlmostEqual(sum(frame[FRAME_SELF] for frame in flame) / total, 1, 4)

    def test_chains_lines_and_frames_hold_every_cycle(self):
        for path in [*COMPILED.glob("*.s"), *(SAMPLES / "programs").glob("*.s")]:
            with self.subTest(path=path.name):
                data = self.data("--march=celledp" if "celledp" in path.name else "--march=cell", path)
                self.check_chart(data["pass"], data["cycles"])
                for loop in (loop for f in data["functions"] for loop in f["loops"] if not loop["problem"]):
                    chart = data["loop_charts"][loop["id"]]
                    self.check_chart(chart, loop["cycles_per_iteration"], loop["period"])
                self.check_flame(data["flame"], data["estimate"]["cycles"])

    def test_the_flame_of_a_run_holds_the_selected_functions(self):
        self.check_flame(self.data("--run", SAMPLES / "programs/sort.s")["flame"], 379053)
        data = self.data("--run", "--function=sort", SAMPLES / "programs/sort.s")
        self.check_flame(data["flame"], data["functions"][0]["run"]["self"])

    def test_the_flame_is_bounded_however_many_paths_there_are(self):
        function = ".type {0}{1},@function\n{0}{1}: brsl $0,a{2}\nbrsl $0,b{2}\nbi $0\n"
        self.write("paths.s", "".join(function.format(name, i, i + 1) for i in range(30) for name in "ab"))
        data = self.data("paths.s")
        self.assertLess(len(data["flame"]), 10100)
        self.assertAlmostEqual(data["flame"][0][FRAME_CYCLES] / data["estimate"]["cycles"], 1, 4)
