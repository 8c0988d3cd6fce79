"""What users stored with version 0.1.0 still opens, and what their scripts name is still there."""

import json
import re
import shutil

from support import PROGRAM, ROOT, Case

STORED = ROOT / "tests/releases/0.1.0"
COMMAND_LINES = [
    "-o out --output=out --running-count --loops --advice --color --color=never --function=scale",
    "--format=summary --sort=cpi --threshold=1% --call-graph --call-graph=callers",
    "--format=source --with-instructions --source-dir=.",
    "--format=html", "--format=callgrind", "--format=listing --classic", "--expand", "-h", "--help", "--version",
    "-I . -D A=1 -U A --defsym B=1 --cpp --keep-going -march=cell_edp",
    "--taken=.Louter --not-taken=.Lback --trips=.Lloop=3 --default-trips=5 --from=scale --to=.Lloop",
    "--budget=scale=53 --loop-budget=.Lloop=35 --compare optimized.s",
    "--optimize --scratch=2,37-79 --no-alias",
]  # fmt: skip


def shape(value, path=""):
    """The path of each key that has a value, with the kind of that value."""
    if isinstance(value, dict):
        return {entry for key, item in value.items() for entry in shape(item, f"{path}.{key}")}
    if isinstance(value, list):
        return {(path, "list")} | {entry for item in value for entry in shape(item, f"{path}[]")}
    return {(path, "number" if type(value) in (int, float) else type(value).__name__)}


class Release(Case):
    def setUp(self):
        super().setUp()
        shutil.copytree(STORED, self.folder, dirs_exist_ok=True)

    def report(self, arguments):
        return json.loads(self.run_tool("--format=json", *arguments.split(), status=(0, 1)).stdout)

    def test_every_json_key_keeps_its_place_and_kind(self):
        then, now = set(), set()
        for name, arguments in [
            ("kernels.json", "--from=scale --to=.Lloop kernels.s"),
            ("partial.json", "--keep-going partial.s"),
            ("comparison.json", "--compare kernels.s optimized.s"),
        ]:
            report = self.report(arguments)
            self.assertEqual(report["schema"], 1)
            then |= shape(json.loads((STORED / name).read_text()))
            now |= shape(report)
        self.assertGreater(len(then), 200)
        self.assertEqual({path for path, _ in then} - {path for path, _ in now}, set())
        self.assertEqual({entry for entry in then - now if entry[1] != "NoneType"}, set())

    def test_every_flag_is_taken(self):
        flags = set(re.findall(r"(?<![\w-])--?[a-zA-Z][a-z-]*", (STORED / "help.txt").read_text()))
        tried = {word.split("=")[0] for line in COMMAND_LINES for word in line.split()}
        self.assertEqual(flags - tried, {"-O", "-g", "-S", "--march"})  # spu-gcc's, and one tried as -march
        for line in COMMAND_LINES:
            with self.subTest(line):
                self.run_tool(*line.split(), "kernels.s")

    def test_the_listing_keeps_its_columns(self):
        def rows(listing):
            return [line for line in listing.splitlines() if re.match(r"\d{6} ", line)]

        stored = rows((STORED / "kernels.listing").read_text())
        self.assertEqual(len(stored), 20)
        self.assertEqual(rows(self.run_tool("--running-count", "-o-", "kernels.s").stdout), stored)

    def test_a_baseline_is_read_whole(self):
        report = self.report("--compare kernels.s.baseline kernels.s")
        self.assertTrue(report["before"][0]["complete"])
        self.assertEqual({change["status"] for change in report["changes"]}, {"same"})
        self.assertEqual({change["function"] for change in report["changes"]}, {"scale", "main"})

    def test_optimized_assembly_is_read_with_its_unrolling(self):
        [loop] = self.functions("optimized.s")["scale"]["loops"]
        self.assertEqual((loop["unrolled"], loop["cycles_per_iteration"]), (2, 8))
        changes = self.report("--compare kernels.s optimized.s")["changes"]
        self.assertIn(
            (35, 4), [(c["before"], c["after"]) for c in changes if c.get("loop_before") == ".Lloop"]
        )

    def test_a_count_that_it_hid_is_not_compared_with_the_true_one(self):
        source = ".type f,@function\nf: il $4,8\nloop: ai $4,$4,-1\nbrnz $4,loop\nbi $0\n"
        self.write("known.s", source)
        self.write("hidden.s", source.replace("il $4,8", "lqd $4,0($3)").replace("loop", ".Lopt1_x2"))
        changes = self.report("--compare known.s hidden.s")["changes"]
        self.assertEqual([c["status"] for c in changes if c["measure"] == "estimated_self"], ["not_timed"])

    def test_every_make_rule_and_variable(self):
        old, new = (STORED / "spu-timing.mk").read_text(), ROOT / "share/spu-timing.mk"
        self.assertEqual([name for name in re.findall(r"SPU_\w+", old) if name not in new.read_text()], [])
        make = "-f", new, f"SPU_TIMING={PROGRAM}", "SPU_BUDGETS=scale=53", "SPU_LOOP_BUDGETS=.Lloop=35"
        env = {"MAKEFLAGS": "", "MFLAGS": ""}
        self.assertIn(
            "Nothing changed", self.run_tool(*make, "kernels.s.compare", program="make", env=env).stdout
        )
        targets = re.findall(r"^%(\S+): % ?(?:spu-timing-always)?$", old, re.M)
        self.assertEqual(len(targets), 6)
        self.run_tool(*make, *(f"kernels.s{target}" for target in targets), program="make", env=env)
        self.assertIn("</html>", (self.folder / "kernels.s.timing.html").read_text())
