"""The optimizer's output is read as the loop that it stands for."""

import json
import re

from support import COMPILED, PROGRAMS, Case

# Eight trips of 26 cycles; 247 cycles a call with the exit's miss and the return.
GAIN = """
	.align 3
	.type gain,@function
gain:	ilhu $9,16256; hbrr .L5,.L2; ilhu $8,-16512; il $7,0
.L2:	lqx $2,$4,$7; fma $11,$2,$5,$6; fcgt $10,$11,$9; selb $12,$11,$9,$10
	fcgt $13,$8,$12; selb $14,$12,$8,$13; stqx $14,$3,$7; ai $7,$7,16; ceqi $15,$7,128
.L5:	brz $15,.L2
	bi $lr
	.size gain,.-gain
"""
# The hint that chooses the second arm competes with one for the loop's own branch.
CHOICE = """
	.align 3
	.type f,@function
f:	hbrr 1f,2f; stqx $10,$5,$8
1:	brz $2,2f
	fma $15,$11,$21,$15; fma $15,$11,$15,$15; rotqby $15,$11,$17; selb $15,$16,$21,$16
	shufb $11,$18,$11,$16; selb $17,$18,$15,$21; fma $18,$11,$15,$17; fa $17,$17,$11
	stqd $17,0($5); br 3f
2:	fma $20,$10,$14,$12; xor $21,$21,$17; xor $12,$14,$16; dfa $10,$12,$10; ori $17,$13,0
3:	ai $7,$7,-1; brnz $7,f
	bi $lr
"""
FREEDOM = ("--no-alias", "--scratch=37-79")

# A prologue with two tests, and a kernel of three iterations in 6 cycles.
BY_HAND = """
	.balign 128
	.type f,@function
f:	hbrr 2f,.Lopt1_x3
	lnop
start:	brz $3,out; lnop; brz $4,out; lnop
{mark}
.Lopt1_x3:
	brz $5,out; lnop; brz $6,out; lnop; lnop
2:	brnz $7,.Lopt1_x3
out:	bi $lr
"""


def by_hand(fields):
    return BY_HAND.format(mark=f"__spu_timing_opt1_x3{fields}:" if fields else "")


def table_of(text):
    """The optimizer's figures, as (before, after), by the name of a function or loop."""
    rows = re.findall(r"^ +(\S+) +(?:call|iteration) +([\d.]+) +([\d.]+)", text, re.M)
    return {name: (float(before), float(after)) for name, before, after in rows}


class Marks(Case):
    def loop(self, text, *options):
        (loop,) = self.functions(*options, stdin=text)["f"]["loops"]
        return loop

    def estimate(self, text, *options):
        return self.functions(*options, stdin=text)["f"]["estimate"]["self"]

    def test_a_mark_gives_the_count(self):
        loop = self.loop(by_hand("_p4_n11"))
        self.assertEqual(
            [loop[key] for key in ("name", "unrolled", "trips", "original_trips", "trips_basis")],
            [".Lopt1_x3", 3, 3, 11, "derived"],
        )

    def test_three_more_trips_are_one_more_pass(self):
        self.assertEqual(self.estimate(by_hand("_p4_n14")) - self.estimate(by_hand("_p4_n11")), 6)
        self.assertEqual(self.estimate(by_hand("_p4_n12")) - self.estimate(by_hand("_p4_n11")), 2)
        self.assertEqual(self.estimate(by_hand("_p4_n11_f25200")) - self.estimate(by_hand("_p4_n11")), 1)
        self.assertEqual(self.loop(by_hand("_p4_n11_a1"))["trips_basis"], "assumed")

    def test_the_original_label_names_the_loop_and_counts_its_iterations(self):
        loop = self.loop(by_hand("_p4_n0"), "--trips=start=32")
        self.assertEqual((loop["trips"], loop["trips_basis"]), (10, "given"))

    def test_few_trips_leave_from_the_prologue(self):
        # The hint and its lnop, the tests up to the one that is taken, its miss, and the return.
        self.assertEqual(self.estimate(by_hand("_p4_n1")), 2 + 1 + 17 + 18)
        self.assertEqual(self.estimate(by_hand("_p4_n2")), 2 + 3 + 17 + 18)

    def test_unknown_fields_are_passed_over(self):
        self.assertEqual(self.loop(by_hand("_p4_q9_n11"))["trips"], 3)

    def test_a_prologue_cannot_begin_before_its_function(self):
        self.assertEqual(self.loop(by_hand("_p60000_n11"))["trips"], 3)

    def test_a_mark_starts_no_function(self):
        self.assertEqual(
            list(self.functions(stdin="f: br .Lopt1\n__spu_timing_opt1_p0:\n.Lopt1: br .Lopt1")), ["f"]
        )

    def test_a_marked_branch_steers_the_timed_path(self):
        code = "f: top: lnop\n{} brz $3,skip\nlnop\nskip: brnz $4,top\nbi $lr"
        for mark, cycles in ("", 21), ("__spu_timing_opt1_t0:", 21), ("__spu_timing_opt1_t1:", 37):
            self.assertEqual(self.loop(code.format(mark))["cycles_per_iteration"], cycles)

    def test_the_labels_of_version_0_1_0_are_read(self):
        loop = self.loop(by_hand(None))
        self.assertEqual((loop["unrolled"], loop["trips"], loop["trips_basis"]), (3, 34, "assumed"))
        self.run_tool("--loop-budget=f=2", stdin=by_hand(None))
        self.run_tool("--loop-budget=f=1.9", stdin=by_hand(None), status=1)


class Agreement(Case):
    def optimize(self, path, *options):
        result = self.run_tool("--optimize", *FREEDOM, *options, "-o", "fast.s", path)
        return table_of(result.stdout + result.stderr)

    def changes(self, path, *options):
        result = self.run_tool("--compare", "--format=json", *options, path, "fast.s")
        return json.loads(result.stdout)["changes"]

    def test_a_derived_count_stays_derived(self):
        path = self.write("gain.s", GAIN)
        table = self.optimize(path)
        loop, call = self.changes(path)
        self.assertEqual((loop["status"], call["status"], call["basis"]), ("faster", "faster", "derived"))
        self.assertEqual((loop["before"], call["before"]), (26, 247))
        self.assertAlmostEqual(call["after"], table["gain"][1], delta=0.06)

    def test_a_budget_counts_original_iterations(self):
        after = self.optimize(self.write("gain.s", GAIN))[".L2"][1]
        for name in "gain", ".L2":
            self.run_tool(f"--loop-budget={name}={after + 0.1}", "fast.s")
            self.run_tool(f"--loop-budget={name}={after - 0.1}", "fast.s", status=1)

    def test_the_odds_that_a_hint_gave_are_kept(self):
        path = self.write("choice.s", CHOICE)
        table = self.optimize(path)
        (call,) = [c for c in self.changes(path) if c["measure"] == "estimated_self"]
        self.assertAlmostEqual(call["after"], table["f"][1], delta=0.51)

    def test_odds_that_the_new_code_would_not_give_are_marked(self):
        table = self.optimize(PROGRAMS / "sort.s", "--abi")
        self.assertRegex((self.folder / "fast.s").read_text(), r"__spu_timing_opt\d+_t1_w\d+:")
        for name, function in self.functions("fast.s").items():
            self.assertAlmostEqual(function["estimate"]["self"], table[name][1], delta=0.51)

    def test_a_comparison_gives_the_table(self):
        for name, options in ("saxpy.s", ["--trips=saxpy=37"]), ("distance.s", []), ("scalar.s", []):
            table = self.optimize(COMPILED / name, *options)
            rows = [(c["loop_before"] or c["function"], c) for c in self.changes(COMPILED / name, *options)]
            rows = [(key, c) for key, c in rows if key in table and c["measure"] != "cycles"]
            self.assertGreaterEqual(len(rows), 3)
            for key, change in rows:
                if not change["has_inner_loops"] or change["counts_inner_trips"]:
                    self.assertAlmostEqual(change["before"], table[key][0], delta=0.51, msg=key)
                    self.assertAlmostEqual(change["after"], table[key][1], delta=0.51, msg=key)


class WholePrograms(Case):
    def optimize(self, path, *options):
        return self.run_tool("--optimize", "--abi", *options, "-o", "fast.s", path).stderr

    def changes(self, path, *options):
        return json.loads(self.run_tool("--compare", "--format=json", *options, path, "fast.s").stdout)[
            "changes"
        ]

    def test_a_comparison_gives_the_table(self):
        for path in sorted(PROGRAMS.glob("*.s")):
            with self.subTest(path.stem):
                table, seen = table_of(self.optimize(path)), set()
                for change in self.changes(path):
                    self.assertIn(change["status"], ("faster", "same", "slower"), change)
                    key = change["loop_before"] or change["function"]
                    if change["measure"] == "cycles":
                        self.assertNotEqual(change["status"], "slower", change)
                    elif not change["has_inner_loops"] or change["counts_inner_trips"]:
                        self.assertAlmostEqual(change["before"], table[key][0], delta=0.51, msg=key)
                        self.assertAlmostEqual(change["after"], table[key][1], delta=0.51, msg=key)
                    seen.add(key)
                self.assertLessEqual(set(table), seen)

    def test_the_counts_of_a_run_are_not_held_against_an_estimate(self):
        self.optimize(PROGRAMS / "sort.s", "--run")
        calls = [c for c in self.changes(PROGRAMS / "sort.s") if c["measure"] == "estimated_self"]
        self.assertEqual({c["status"] for c in calls} - {"same"}, {"not_timed"})


class Fallbacks(Case):
    """saxpy's loop takes 19 cycles, and 4 behind a test of its pointers."""

    def setUp(self):
        super().setUp()
        self.table = self.run_tool("--optimize", "--abi", "-o", "fast.s", COMPILED / "saxpy.s").stderr
        self.fast, self.slow = self.functions("fast.s")["saxpy"]["loops"]

    def call(self, y):
        return ["--run=saxpy", "--buffer=x=floats:4096", "--buffer=y=floats:4096"] + [
            f"--arg={value}" for value in (64, 2.5, "x", y)
        ]

    def test_the_estimate_leaves_it_out_and_the_reports_say_so(self):
        self.assertEqual((self.fast["fallback"], self.fast["is_fallback"]), (self.slow["id"], False))
        self.assertEqual((self.slow["is_fallback"], self.slow["estimated_cycles"]), (True, 0))
        self.assertFalse(self.slow["causes"].get("branch_miss"))
        self.assertIn(f"{self.slow['cycles_per_iteration']} if its pointers overlap", self.table)
        for options in ["--format=listing"], ["--format=summary"]:
            report = self.run_tool(*options, "-o", "-", "fast.s").stdout
            self.assertIn("only if pointers overlap", report)
            self.assertRegex(report, "pointers( that --optimize tests before a loop)? do not overlap")

    def test_a_budget_holds_it_only_if_it_is_named_or_runs(self):
        self.assertIn("not held", self.run_tool("--loop-budget=saxpy=4", "fast.s").stderr)
        self.run_tool("--loop-budget=saxpy=3.9", "fast.s", status=1)
        self.run_tool(f"--loop-budget={self.slow['name']}=4", "fast.s", status=1)
        self.run_tool("--loop-budget=saxpy=6", *self.call("y"), "fast.s")
        self.run_tool("--loop-budget=saxpy=6", *self.call("x+16"), "fast.s", status=1)

    def test_a_comparison_of_runs_counts_it_with_its_loop(self):
        for y, ran in ("y", 0), ("x+16", 1):
            loops = self.functions(*self.call(y), "fast.s")["saxpy"]["loops"]
            self.assertEqual((loops[ran]["run"]["entries"], loops[not ran]["run"]["entries"]), (1, 0))
            report = self.run_tool(
                "--compare", "--format=json", *self.call(y), COMPILED / "saxpy.s", "fast.s"
            )
            (change,) = [
                c
                for c in json.loads(report.stdout)["changes"]
                if c["loop_after"] and c["function"] == "saxpy"
            ]
            self.assertEqual((change["has_fallback"], change["after"]), (True, loops[ran]["run"]["cycles"]))


class Budgets(Case):
    def test_a_functions_budget_covers_its_outer_loops(self):
        # The inner loop takes 18 cycles for its miss; the outer one has its own, a cycle, and the inner test.
        nest = ".type f,@function\nf: outer: lnop\ninner: brnz $3,inner\nbrnz $4,outer\nbi $lr"
        self.run_tool("--loop-budget=f=20", stdin=nest)
        self.assertIn("outer", self.run_tool("--loop-budget=f=19", stdin=nest, status=1).stderr)
