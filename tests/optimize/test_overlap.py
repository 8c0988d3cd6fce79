"""A loop behind a test for overlap does what the original does, however its arrays lie."""

import re
from random import Random

from optimize import harness
from support import Case

SLOW = "fm $11,$10,$10; fa $11,$11,$10; fm $11,$11,$10"
COUNT_DOWN = "ai $6,$6,-1; brnz $6,loop"
# Each reads through $3, writes through $4 and runs $6 times.
LOOPS = {
    "forward": f"loop: lqd $10,0($3); {SLOW}; stqd $11,0($4); ai $3,$3,16; ai $4,$4,16; {COUNT_DOWN}",
    "after a conditional return": f"biz $6,$lr; loop: lqd $10,0($3); {SLOW}; stqd $11,0($4); ai $3,$3,16; "
    f"ai $4,$4,16; {COUNT_DOWN}",
    "backward": f"loop: lqd $10,16($3); {SLOW}; stqd $11,0($4); ai $3,$3,-16; ai $4,$4,-16; {COUNT_DOWN}",
    "two stores": "il $7,0; loop: lqx $10,$3,$7; lqx $12,$4,$7; fa $10,$10,$12; "
    f"{SLOW}; stqx $11,$4,$7; stqx $10,$3,$7; ai $7,$7,16; {COUNT_DOWN}",
    "words": f"loop: lqd $10,0($3); rotqby $10,$10,$3; {SLOW}; lqd $12,0($4); cwd $13,0($4); "
    f"shufb $12,$11,$12,$13; stqd $12,0($4); ai $3,$3,4; ai $4,$4,4; {COUNT_DOWN}",
    "other steps": f"mpyi $7,$6,48; a $7,$7,$3; loop: lqd $10,32($3); {SLOW}; stqd $11,0($4); "
    "ai $3,$3,48; ai $4,$4,16; ceq $8,$3,$7; brz $8,loop",
    "opposite steps": f"il $7,0; loop: lqd $10,0($3); {SLOW}; stqd $11,0($4); ai $3,$3,-16; ai $4,$4,32; "
    "ai $7,$7,1; cgt $8,$6,$7; brnz $8,loop",
    "table": "loop: rotqbii $9,$9,3; andi $7,$9,7; shli $7,$7,4; lqx $10,$3,$7; "
    f"{SLOW}; stqd $11,0($4); ai $4,$4,16; {COUNT_DOWN}",
    "some kept": f"ai $14,$sp,-16; loop: lqd $10,0($3); {SLOW}; rotqbii $9,$9,1; cgti $7,$9,0; selb $8,$14,$4,$7; "
    f"stqd $11,0($8); ai $8,$4,16; selb $4,$4,$8,$7; ai $3,$3,16; {COUNT_DOWN}",
}
VISIBLE = [1, *range(3, 16), *range(80, 128)]


class Overlap(Case):
    def optimize(self, loop, *options):
        text = f".align 3; f: il $15,0; {loop}; bi $lr"
        return text, self.run_tool("--optimize", "--scratch=16-79", *options, "-", stdin=text)

    def test_every_distance(self):
        for name, loop in LOOPS.items():
            with self.subTest(name):
                text, result = self.optimize(loop)
                self.assertIn("pointers tested for overlap", result.stderr)
                random = Random(name)
                calls = [
                    {3: f"near+{random.randrange(16)}", 4: f"near+{gap}", 6: random.choice((2, 3, 5, 11))}
                    for gap in range(-350, 350, 7)
                ]
                driver = harness.driver(random, calls, VISIBLE, VISIBLE)
                old, new = (harness.observe(self, code, driver, len(calls)) for code in (text, result.stdout))
                self.assertEqual(
                    [call for call, a, b in zip(calls, old[0], new[0], strict=True) if a != b], []
                )

    def cycles(self, text, gap):
        caller = f"\n.global main; main: ila $3,data; ila $4,data+{gap}; il $6,100; br f\n.bss; .align 4; data: .space 9999"
        return self.timing("--run", "-", stdin=text + caller)["run"]["cycles"]

    def test_only_a_close_overlap_takes_the_slow_loop(self):
        text, result = self.optimize(LOOPS["forward"])
        before = self.cycles(text, 0)  # it has no hint, so each iteration loses 18 cycles
        for gap in 0, 1600, 17 * 16:
            self.assertLess(self.cycles(result.stdout, gap), 800)
        for gap in 16, 16 * 16:
            self.assertTrue(2400 < self.cycles(result.stdout, gap) < before - 1500)

    def test_it_is_left_out_where_it_cannot_pay(self):
        one_array = LOOPS["forward"].replace("loop:", "shli $4,$5,4; a $4,$4,$3; loop:")
        chased = LOOPS["forward"].replace("ai $3,$3,16", "lqd $3,16($3)")
        for loop, options in [(LOOPS["forward"], ["--no-alias"]), (LOOPS["forward"], ["--trips=loop=2"])] + [
            (loop, []) for loop in (one_array, chased)
        ]:
            with self.subTest(loop=loop, options=options):
                self.assertIsNone(re.search("overlap", self.optimize(loop, *options)[1].stderr))
