"""Each kind of advice is given where it applies, and not once it has been followed."""

from sched.timed import TimedCase, assembly
from support import COMPILED


def pad(count):
    return "lnop;" * count


def hinted_loop(body):
    return f"hbrr back,top; lnop; top: {body}; back: brnz $3,top; bi $lr"


class Advice(TimedCase):
    def advice(self, kind, code):
        return [a for a in self.timing(stdin=assembly(code))["advice"] if a["kind"] == kind]

    def check(self, kind, cycles, ill, cured):
        self.assertEqual([a["cycles"] for a in self.advice(kind, ill)], [cycles])
        self.assertEqual(self.advice(kind, cured), [])

    def test_stall(self):
        self.check(
            "stall", 5, hinted_loop("lqa $4,0; fsm $5,$4"), hinted_loop(f"lqa $4,0; {pad(5)} fsm $5,$4")
        )
        # A wait that a recurrence forces is part of the bound.
        self.assertEqual(self.advice("stall", hinted_loop("fm $4,$4,$4")), [])

    def test_pair_lost_to_alignment(self):
        pairs = "il $4,0; lqa $5,0; il $6,0; lqa $7,0"
        self.check("pair-alignment", 2, f"lnop; {pairs}", pairs)
        self.check("pair-alignment", 2, "lnop;" + hinted_loop(pairs), hinted_loop(pairs))

    def test_pair_lost_to_order(self):
        self.check("pair-order", 1, "lqa $5,0; il $4,0", "il $4,0; lqa $5,0")
        self.assertEqual(self.advice("pair-order", "lqd $5,0($4); il $4,0"), [])

    def test_no_hint(self):
        self.check("no-hint", 17, "top: lnop; brnz $3,top; bi $lr", hinted_loop("lnop"))
        self.check("no-hint", 17, f"{pad(20)} bi $lr", f"hbr 1f,$lr; {pad(20)} 1: bi $lr")

    def test_late_hint(self):
        self.check("hint-late", 9, f"hbr 1f,$lr; {pad(7)} 1: bi $lr", f"hbr 1f,$lr; {pad(16)} 1: bi $lr")

    def test_hint_too_near(self):
        self.check("hint-too-near", 17, f"hbr 1f,$lr; {pad(6)} 1: bi $lr", f"hbr 1f,$lr; {pad(7)} 1: bi $lr")

    def test_replaced_hint(self):
        for event in "hbrr f,f", "brsl $lr,g":
            hint, rest = "hbr 1f,$lr", f"{pad(20)} 1: bi $lr"
            self.check("hint-replaced", 17, f"{hint}; {event}; {rest}", f"{event}; {hint}; {rest}")

    def test_misaimed_hints(self):
        good = f"hbrr 1f,2f; {pad(20)} 1: br 2f; 2: bi $lr"
        # The target is in the second half of its line (B3).
        self.check("hint-wrong-target", 18, good.replace("1f,2f", "1f,f"), good)
        self.check("hint-no-branch", 1, good.replace("1f,2f", "1f-4,2f"), good)

    def test_hint_for_a_branch_that_is_not_taken(self):
        loop = f"top: {pad(16)} 1: brz $3,out; 2: br top; out: bi $lr"
        self.assertEqual(len(self.advice("hint-not-taken", loop.replace("top:", "top: hbrr 1f,out;"))), 1)
        self.assertEqual(self.advice("hint-not-taken", f"hbrr 2f,top; {loop}"), [])

    def test_hint_that_could_leave_its_loop(self):
        body = f"{pad(11)} back: brnz $3,top; bi $lr"
        self.check("hint-in-loop", 5, f"top: hbrr back,top; {body}", f"hbrr back,top; top: {body}")
        self.assertEqual(self.advice("hint-in-loop", f"top: brsl $lr,g; hbrr back,top; {body}"), [])

    def test_fetch(self):
        self.check("fetch", 14, "lqa $4,0;" * 100, "lqa $4,0;" * 36 + "hbrp;" + "lqa $4,0;" * 63)

    def test_channel_retry(self):
        self.check(
            "channel-retry", 18, "wrch $ch16,$3; wrch $ch16,$3", f"wrch $ch16,$3; {pad(5)} wrch $ch16,$3"
        )

    def test_hang(self):
        self.check("hang", 0, hinted_loop(pad(48)), hinted_loop(pad(47)))
        self.check(
            "hang", 0, hinted_loop(f"hbrp; {pad(60)}"), hinted_loop(f"hbrp; {pad(15)} hbrp; {pad(60)}")
        )

    def test_compiler_output_gets_little_and_the_costliest_first(self):
        for path in COMPILED.glob("*.s"):
            timing = self.timing("--march=celledp", path)
            stakes = [a["estimated_cycles"] for a in timing["advice"]]
            self.assertEqual(stakes, sorted(stakes, reverse=True))
            self.assertLessEqual(len(stakes), 8 * len(timing["functions"]), path)
            self.assertNotIn("hang", [a["kind"] for a in timing["advice"]], path)

    def test_warnings_are_opt_in_and_look_like_a_compilers(self):
        self.write("x.s", assembly(hinted_loop("lqa $4,0; fsm $5,$4")))
        self.assertEqual(self.run_tool("x.s").stderr, "")
        lines = self.run_tool("--advice", "x.s").stderr.splitlines()
        self.assertEqual(
            lines[:3],
            [
                "x.s:8:2: warning: fsm waits for $4 from the lqa at x.s:7"
                " (5 cycles each time, 500 in all; count assumed) [stall]",
                "\tfsm $5,$4",
                "\t^",
            ],
        )
        self.assertTrue(lines[3].startswith("x.s:8:2: note: "))

    def test_a_flood_of_warnings_is_cut_short_and_says_so(self):
        code = "".join(f".type f{n},@function; f{n}: brnz $3,f{n}; bi $lr\n" for n in range(30))
        warnings = self.run_tool("--advice", stdin=code).stderr
        self.assertEqual(warnings.count("warning:"), 20)
        self.assertIn("10 smaller pieces", warnings)

    def test_a_run_ranks_by_the_cycles_lost_and_spares_code_that_never_ran(self):
        code = (
            "il $3,100; hbrr back,top; top: andi $4,$3,1; data: brz $4,1f; ai $5,$5,1; 1: ai $3,$3,-1;"
            f"{pad(8)} back: brnz $3,top; brnz $3,cold; bi $lr; cold: lqa $4,0; fsm $5,$4; br cold"
        )
        timing = self.timing("--run=f", stdin=assembly(code))
        first = next(a for a in timing["advice"] if a["kind"] != "single-issue")
        self.assertEqual((first["kind"], first["instruction"]), ("branch-miss", 3))
        self.assertEqual(first["estimated_cycles"], 50 * 17)
        self.assertLess(max(a["instruction"] for a in timing["advice"]), 17)
