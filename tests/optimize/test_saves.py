"""Under --abi, a loop that is short of registers saves some on the stack."""

import re
from random import Random

from optimize import harness
from support import Case

# Each value is needed long after it is made, so overlapping iterations takes many registers.
LOOP = (
    "loop: lqd $10,0($3); "
    + "".join(f"fm ${r + 1},${r},${r}; " for r in range(10, 16))
    + "".join(f"fa $16,$16,${r}; " for r in range(15, 9, -1))
    + "stqd $16,0($4); ai $3,$3,16; ai $4,$4,16; ai $6,$6,-1; brnz $6,loop"
)
VISIBLE = [1, *range(3, 75), *range(80, 128)]


class Saves(Case):
    def optimize(self, before, after, *options):
        text = f".align 3; f: {before}; brz $6,done; {LOOP}; done: {after}; bi $lr"
        result = self.run_tool("--optimize", "--max-growth=4096", *options, "-", stdin=text)
        self.assertNotIn("checker", result.stderr)
        return text, result, float(re.search(r"loop +iteration +\S+ +(\S+)", result.stderr)[1])

    def test_the_loop_gains_and_every_register_and_slot_survives(self):
        for before, after in [
            ("", ""),
            ("stqd $7,-16($sp); stqd $8,-48($sp)", "lqd $8,-16($sp); lqd $7,-48($sp)"),
            ("stqd $80,-16($sp); ai $sp,$sp,-64; lr $80,$7", "lr $9,$80; ai $sp,$sp,64; lqd $80,-16($sp)"),
        ]:
            with self.subTest(before):
                text, result, cycles = self.optimize(before, after, "--abi")
                self.assertIn("registers saved on the stack", result.stderr)
                self.assertLess(cycles, self.optimize(before, after, "--scratch=2,75-79")[2])
                calls = [{3: "near", 4: to, 6: trips} for trips in range(18) for to in ("near+32", "second")]
                driver = harness.driver(Random(1), calls, VISIBLE, VISIBLE)
                old, new = (harness.observe(self, code, driver, len(calls)) for code in (text, result.stdout))
                self.assertEqual(old, new)

    def test_a_function_saves_registers_to_merge_its_branches(self):
        # All that it writes may be a result, and $2 and $75 to $79 are too few for both arms.
        arm = "; ".join(f"a ${r},${r},$10" for r in range(11, 19))
        text = (
            ".align 3; f: brz $6,none; loop: lqd $10,0($3); ai $3,$3,16; andi $9,$10,1; brz $9,next;"
            f"{arm}; next: ai $6,$6,-1; brnz $6,loop; bi $lr; none: il $3,0; bi $lr"
        )
        self.assertNotIn("selects", self.run_tool("--optimize", "--scratch=2,75-79", "-", stdin=text).stderr)
        result = self.run_tool("--optimize", "--abi", "-", stdin=text)
        self.assertIn("registers saved on the stack; branches made selects", result.stderr)
        calls = [{3: "near", 6: trips} for trips in range(18)]
        driver = harness.driver(Random(1), calls, VISIBLE, VISIBLE)
        old, new = (harness.observe(self, code, driver, len(calls)) for code in (text, result.stdout))
        self.assertEqual(old, new)

    def test_the_table_says_when_debug_information_would_free_registers(self):
        self.assertIn("-g would free them", self.optimize("ai $7,$sp,-16", "", "--abi")[1].stderr)
        self.assertNotIn("-g would", self.optimize("", "")[1].stderr)

    def test_it_needs_the_abi_a_known_frame_and_enough_trips(self):
        for before, options in [
            ("", ["--scratch=2,75-79"]),
            ("ai $7,$sp,-16", ["--abi"]),
            ("", ["--abi", "--trips=loop=1"]),
        ]:
            with self.subTest(before=before, options=options):
                self.assertNotIn("$80", self.optimize(before, "", *options)[1].stdout)
