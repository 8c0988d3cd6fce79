"""Repeated work is dropped, and invariant work leaves its loop."""

import re
from random import Random

from optimize import harness
from support import Case

VISIBLE = [*range(1, 20), *range(80, 128)]


def unoptimized_code(random):
    """Like -O0: few registers, used again and again, and the same few addresses."""
    lines = []
    for _ in range(random.randrange(5, 60)):
        a, b, c = (f"${random.randrange(7, 11)}" for _ in range(3))
        place = f"{16 * random.randrange(3)}(${random.choice((3, 3, 3, 4))})"
        lines += random.choices(
            [f"lqd {a},{place}", f"stqd {a},{place}", f"ori {a},{b},0", f"a {a},{b},{c}", f"iohl {a},1"]
            + [f"addx {a},{b},{c}", "ai $3,$3,8", "lr $4,$3", f"lqx {a},$3,$5", f"wrch $ch16,{a}"],
            [12, 6, 6, 6, 2, 1, 1, 0.3, 1, 0.3],
        )
    return "; ".join(lines)


class Redundancy(Case):
    def optimize(self, body):
        text = f".align 3; f: {body}; bi $lr"
        result = self.run_tool("--optimize", "--scratch=20-79", "-", stdin=text)
        self.assertNotIn("checker", result.stderr)
        return text, result

    def loads(self, body):
        return self.optimize(body)[1].stdout.count("lqd")

    def test_a_load_goes_if_nothing_can_have_changed_its_quadword(self):
        chain = "stqd $7,0($3); il $7,0; {}; lqd $8,0($3); fa $8,$8,$8"
        for between, expected in [("", 1), ("stqd $9,0($4)", 1), ("rdch $9,$ch24", 1)]:
            self.assertEqual(self.loads(chain.format(between)), expected)  # the caller's $7 is gone
        for between, expected in [("", 0), ("stqd $9,16($3)", 0), ("stqd $9,0($4)", 1), ("dsync", 1)]:
            self.assertEqual(self.loads("fm $7,$7,$7; " + chain.format(between)), expected)

    def test_a_loop_that_waits_keeps_its_load(self):
        self.assertGreater(self.loads("il $9,0; loop: lqd $7,0($3); brz $7,loop"), 0)

    def test_random_blocks_do_the_same(self):
        dropped = 0
        for seed in range(40):
            with self.subTest(seed=seed):
                random = Random(seed)
                text, result = self.optimize(unoptimized_code(random))
                dropped += "repeated work dropped" in result.stderr
                calls = [{3: "near+4", 4: f"near+{gap}", 5: 16} for gap in (0, 16, 28, 200)]
                driver = harness.driver(random, calls, VISIBLE, VISIBLE)
                old, new = (harness.observe(self, code, driver, len(calls)) for code in (text, result.stdout))
                self.assertEqual(old, new)
        self.assertGreater(dropped, 25)

    def test_invariant_work_leaves_the_loop(self):
        # Each loop keeps four instructions in the even pipe: the counter, and those that change $7, $8 and $9.
        for body in [
            "ilhu $10,7; iohl $10,9; a $11,$10,$5; xor $7,$7,$11; ai $12,$11,1; a $8,$8,$12; a $9,$9,$10",
            "ai $20,$5,1; a $7,$7,$20; ilhu $20,2; iohl $20,3; a $8,$8,$20; shli $20,$5,3; a $9,$9,$20",
            "il $10,1; a $7,$7,$10; il $10,2; a $8,$8,$10; il $10,3; a $9,$9,$10",
        ]:
            with self.subTest(body):
                text, result = self.optimize(
                    f"brz $6,end; loop: {body}; ai $6,$6,-1; brnz $6,loop; end: lnop"
                )
                self.assertEqual(re.search(r"loop +iteration +\S+ +(\S+)", result.stderr)[1], "4")
                calls = [{6: trips} for trips in range(18)]
                driver = harness.driver(Random(1), calls, VISIBLE, VISIBLE)
                old, new = (harness.observe(self, code, driver, len(calls)) for code in (text, result.stdout))
                self.assertEqual(old, new)

    def test_work_stays_if_it_varies_or_its_old_value_is_read(self):
        for body in "ai $10,$6,1; a $7,$7,$10", "a $7,$7,$10; il $10,1", "lqd $10,0($3); a $7,$7,$10":
            result = self.optimize(f"il $9,0; loop: {body}; ai $6,$6,-1; brnz $6,loop")[1]
            self.assertNotIn("invariant", result.stderr)
