"""The whole programs give the same results after --optimize, none is slower, and together they reach the goals."""

import json
import re
from statistics import geometric_mean

from support import PROGRAMS, Case


def renamed(name):
    """A program without its debugging records, and with its name after each of its symbols."""
    text = (PROGRAMS / f"{name}.s").read_text().partition("\t.section\t.debug_frame")[0]
    text = re.sub(r"(?m)^\t\.(loc|file)\s.*", "", text)
    symbols = {*re.findall(r"(?m)^([a-zA-Z_.][\w.]*):", text), *re.findall(r"\.comm\s+([\w.]+)", text)}
    return re.sub(
        r"(?<![\w.])(?<!\n\t)[a-zA-Z_.][\w.]*", lambda m: f"{m[0]}_{name}" if m[0] in symbols else m[0], text
    )


class Programs(Case):
    def test_in_one_file_they_share_the_room(self):
        expected = [line.split() for line in (PROGRAMS / "expected.tsv").read_text().splitlines()[1:]]
        optimized = self.run_tool(
            "--optimize", "--abi", "-", stdin="".join(renamed(row[0]) for row in expected)
        )
        before, after = re.search(r"The code was (\d+) bytes and is (\d+)", optimized.stderr).groups()
        self.assertLessEqual(int(after), 2 * int(before))
        self.assertNotIn("not worth its bytes", optimized.stderr)
        speeds = []
        for name, checksum, _, cycles, _ in expected:
            run = self.timing(f"--run=main_{name}", "-", stdin=optimized.stdout)["run"]
            self.assertEqual("0x" + run["result"][:8], checksum)
            speeds.append(int(cycles) / run["cycles"])
        self.assertGreater(min(speeds), 1)
        self.assertGreater(geometric_mean(speeds), 1.5)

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

    def test_a_branch_back_is_hinted_where_the_estimate_does_not_go(self):
        """The estimate never takes unpack's way for literals, which is over half of its iterations."""
        optimized = self.run_tool("--optimize", "--abi", PROGRAMS / "unpack.s").stdout
        self.assertEqual(optimized.count("brnz\t$35,.L7"), 2)
        self.assertEqual(len(re.findall(r"hbrr\t\S+,\.L7\n", optimized)), 2)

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
