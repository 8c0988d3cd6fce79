"""Where --optimize spends bytes, and how --run guides and judges it."""

import json
import re

from optimize.test_optimize import FREE, SLOW, STALLS, Optimizing, rows
from support import COMPILED, PROGRAMS

STEPS = "ai $3,$3,16; ai $4,$4,16; ai $5,$5,-1"
SQUARES = "lqd $6,0($3); fm $6,$6,$6; fm $6,$6,$6; stqd $6,0($4)"


def squares(name):
    return f".align 3\n.global {name}\n{name}:\n.L{name}: {SQUARES}; {STEPS}; brnz $5,.L{name}; bi $lr\n"


class Growth(Optimizing):
    def sizes(self, text, *options):
        """Of the code before and after, by the last address of each function."""
        output, table = self.optimize(text, *options)
        ends = (
            max(f["instructions"][-1]["address"] + 4 for f in self.functions(stdin=t).values())
            for t in (text, output)
        )
        return *ends, table

    def test_the_limit_holds_and_more_bytes_buy_more(self):
        text = (COMPILED / "distance.s").read_text()
        cycles = []
        for percent in 0, 50, 300, 3000:
            before, after, table = self.sizes(text, *FREE, f"--max-growth={percent}")
            self.assertLessEqual(after, before * (1 + percent / 100))
            cycles.append(table[".L4"][1])
        self.assertEqual(cycles, sorted(cycles, reverse=True))
        self.assertLess(cycles[2], cycles[1])
        self.assertEqual(cycles[3], 16)

    def test_bytes_go_to_the_loop_that_runs_most(self):
        for hot, cold in ("f", "g"), ("g", "f"):
            trips = f"--trips=.L{hot}=1000", f"--trips=.L{cold}=20"
            _, _, table = self.sizes(squares("f") + squares("g"), *FREE, *trips, "--max-growth=250")
            self.assertLess(table[f".L{hot}"][1], table[f".L{cold}"][1] / 2)

    def test_by_default_a_small_file_may_grow_to_4_kb_and_a_large_one_double(self):
        text = (COMPILED / "distance.s").read_text()
        for idle, limit in (0, 4096), (1900, 4168):
            _, after, table = self.sizes(f".text\n.space {idle}\n{text}", *FREE)
            self.assertLessEqual(after, limit)
            self.assertLess(table[".L4"][1], table[".L4"][0] / 2)

    def test_with_the_abi_a_small_file_may_grow_by_1_kb(self):
        table = self.run_tool("--optimize", "--abi", PROGRAMS / "skin.s").stderr
        before, after = map(int, re.search(r"The code was (\d+) bytes and is (\d+)", table).groups())
        self.assertTrue(2 * before < after <= before + 1024, after)

    def test_a_large_file_with_little_room_still_gains(self):
        body = "lqd $5,0($3); fa $6,$5,$5; lqd $7,16($3); fa $8,$7,$7; " * 6
        loop = "il $9,50; 1: " + body + "ai $9,$9,-1; brnz $9,1b; bi $lr"
        text = ".align 3\n" + "".join(f".type f{i},@function\nf{i}: {loop}\n" for i in range(600))
        before, after, table = self.sizes(text, "--max-growth=3")
        self.assertLessEqual(after, before * 1.03)
        self.assertGreater(sum(table[f"f{i}"][1] < table[f"f{i}"][0] for i in range(600)), 50)

    def test_a_stub_is_not_padded(self):
        text = ".align 3\n.global boot\nboot: brsl $lr,setup; brsl $lr,work; br finish\n"
        self.assertEqual(self.optimize(text)[0], text)

    def test_a_wrong_limit(self):
        for value in "-5", "much", "":
            self.assertIn(
                "percentage", self.run_tool("--optimize", f"--max-growth={value}", "-", status=2).stderr
            )


class Stretch(Optimizing):
    def test_only_the_stretch_is_reordered(self):
        parts = (STALLS.replace("$3", f"${pointer}") for pointer in (20, 21, 22))
        text = "f:\n{}from:\n{}to:\n{}\tbi $lr\n.global g\ng:\n".format(*parts) + SLOW
        output, table = self.optimize(text, "--from=from", "--to=to")
        self.assert_faster(text, output, table)
        order = " ".join(re.findall(r"(?:lqd|fa) \$(\d)", output))
        self.assertEqual(order, "5 6 7 8 5 7 6 8 5 6 7 8 5 6 7 8")
        self.assertIn("outside --from and --to", table["g"][2])

    def test_a_loop_in_it_is_pipelined(self):
        loops = (f"il $5,100\n.L{name}: {SQUARES}; {STEPS}; brnz $5,.L{name}\n" for name in "ab")
        text = ".align 3\nf: {}middle: {}end: bi $lr\n".format(*loops)
        _, table = self.optimize(text, *FREE, "--from=middle", "--to=end")
        self.assertEqual(table[".La"][0], table[".La"][1])
        self.assertIn("pipelined", table[".Lb"][2])


class Guided(Optimizing):
    def cycles(self, text):
        return json.loads(self.run_tool("--run", "--format=json", "-", stdin=text).stdout)["inputs"][0][
            "run"
        ]["cycles"]

    def test_it_prints_the_real_gain(self):
        result = self.run_tool("--optimize", "--abi", "--run", PROGRAMS / "crc32.s")
        before, after = map(
            int, re.search(r"The run took (\d+) cycles and takes (\d+)", result.stderr).groups()
        )
        self.assertEqual((before, after), (465675, self.cycles(result.stdout)))
        self.assertLess(after, before / 1.4)

    def workload(self, trips, *options, target="y", status=0):
        text = squares("f") + ".global g\ng:\n" + SLOW
        arguments = (
            "--buffer=x=floats:4096",
            "--buffer=y=4096",
            "--arg=x",
            f"--arg={target}",
            f"--arg={trips}",
        )
        return self.run_tool(
            "--optimize", "--run=f", *FREE, *arguments, *options, "-", stdin=text, status=status
        )

    def test_the_true_counts_choose(self):
        many, one = (self.workload(trips) for trips in (200, 1))
        self.assertIn("pipelined:", many.stdout)
        self.assertNotIn("pipelined:", one.stdout)
        self.assertIn("left alone: it never ran", rows(many.stderr)["g"][2])

    def test_nothing_is_written_if_a_promise_is_wrong(self):
        result = self.workload(200, "-o", "fast.s", target="x+16", status=1)
        self.assertRegex(result.stderr, "differ in byte [0-9]+ of buffer 1, so nothing is written")
        self.assertFalse((self.folder / "fast.s").exists())

    def test_each_kind_of_difference_is_seen(self):
        """The program measures its own speed, and lets the figure out in one way."""
        timed = "il $9,-1; wrch $ch7,$9; il $8,99; 1: " + "fm $6,$6,$6; " * 4 + "fm $7,$7,$7; " * 4
        timed += "ai $8,$8,-1; brnz $8,1b; rdch $9,$ch8"
        put = (
            "ila $5,d; wrch $ch16,$5; wrch $ch17,$3; rotqbyi $5,$3,4; wrch $ch18,$5; il $5,16; wrch $ch19,$5"
        )
        for use, difference in [
            ("lr $3,$9", "the result"),
            ("stqa $9,d", r"the data at \.data\+0x0"),
            ("stqa $9,c", "a buffer or common symbol"),
            ("wrch $ch28,$9", "the mail"),
            (f"{put}; andi $9,$9,31; wrch $ch20,$9; il $5,32; wrch $ch21,$5", "their transfers"),
        ]:
            with self.subTest(use):
                text = (
                    f".align 3\nmain: {timed}; {use}; bi $lr\n.data\n.align 4\nd: .space 16\n.comm c,16,16\n"
                )
                options = "--optimize", "--run", "--main-buffer=m=16", "--arg=m", "-"
                result = self.run_tool(*options, stdin=text, status=1)
                self.assertRegex(result.stderr, "differ in " + difference)
                self.assertEqual(result.stdout, "")

    def test_addresses_may_be_stored(self):
        text = f".align 3\nmain: ila $9,g; stqa $9,b; ila $9,a; stqa $9,a\n{SLOW}.global g\ng: bi $lr\n"
        text = text.replace("bi $lr", "fm $5,$5,$5; " * 40 + "bi $lr", 1) + ".comm a,16,16\n.comm b,16,16\n"
        self.assertIn("times as fast", self.run_tool("--optimize", "--run", "-", stdin=text).stderr)

    def test_a_run_that_ends_badly_guides_nothing(self):
        result = self.run_tool("--optimize", "--run", "-", stdin="main: heq $3,$3\n" + SLOW, status=1)
        self.assertEqual(result.stdout, "")
