"""Each change of control flow is made where it should be, and the function still does the same."""

import re
from random import Random

from optimize import random_code, test_optimize_runs

SEEN = [1, 3, *range(80, 128)]
SELECTS, EXITS = "branches made selects", "exits of a loop merged"
STRAIGHT, HOISTED = "likely paths straightened", "work moved above branches"
ROTATED = "a loop rotated"


def in_loop(body, aside=""):
    """$10 is the next word of the data, and $11 the result."""
    return (
        "il $11,0; brz $6,end; loop: lqd $10,0($3); rotqby $10,$10,$3; ai $3,$3,4;"
        f"{body}; next: ai $6,$6,-1; brnz $6,loop; end: ori $3,$11,0; bi $lr; {aside}"
    )


class Rewriting(test_optimize_runs.Comparing):
    def rewrite(self, code, remark, options=("--abi", "--scratch=4-79")):
        """Gives the table. `remark` is the step that must be in it, if any."""
        text = f".align 3\n.type f,@function\nf: {code}\n.size f,.-f\n".replace(";", "\n")
        result = self.run_tool("--optimize", *options, "-", stdin=text)
        self.assertNotIn("could not prove", result.stderr)
        if remark:
            self.assertIn(remark, result.stderr)
        self.assertEqual(self.differences(Random(1), text, result.stdout, SEEN, SEEN), [])
        return result.stderr


class Branches(Rewriting):
    def test_short_arms_become_selects(self):
        for body, aside in [
            ("andi $2,$10,1; brz $2,next; a $11,$11,$10", ""),
            ("andi $2,$10,1; brhnz $2,odd; a $11,$11,$10", "odd: sf $11,$10,$11; br next"),
            ("andi $2,$10,1; brz $2,next; ilhu $12,7; iohl $12,9; xor $11,$11,$12; iohl $11,1", ""),
            ("andi $2,$10,1; brz $2,next; ai $11,$11,1; andi $2,$10,2; brz $2,next; xor $11,$11,$10", ""),
            ("andi $2,$10,1; brz $2,odd; ai $11,$11,1", "odd: ai $6,$6,-1; brnz $6,loop; br end"),
            (
                "andi $2,$10,1; brz $2,odd; ai $11,$11,1",
                "odd: ai $6,$6,-1; ceqi $7,$6,0; brhnz $7,end; br loop",
            ),
            ("andi $2,$10,1; brz $2,next; stqd $10,16($4); ai $4,$4,16", ""),
        ]:
            with self.subTest(body=body, aside=aside):
                self.assertNotIn("several blocks", self.rewrite(in_loop(body, aside), SELECTS))

    def test_two_tests_with_one_target_become_one(self):
        body = "andi $2,$10,1; brz $2,next; andi $7,$10,2; brhnz $7,next; stqa $10,near; wrch $ch28,$10"
        self.rewrite(in_loop(body), SELECTS)

    def test_what_cannot_be_undone_stays_behind_its_branch(self):
        for arm in "wrch $ch28,$10", "heqi $2,0", "stqa $10,near", "stqd $10,0($4)":
            with self.subTest(arm):
                body = f"andi $2,$10,1; brz $2,next; {arm}"
                self.assertNotIn(SELECTS, self.rewrite(in_loop(body), None, ["--scratch=4-79"]))

    def test_a_loop_with_two_exits_is_pipelined(self):
        for body, aside in [
            ("a $11,$11,$10; andi $2,$10,7; brz $2,end", ""),
            ("andi $2,$10,7; brhz $2,end; a $11,$11,$10", ""),
            ("stqd $11,0($4); andi $2,$10,7; brz $2,found; ai $11,$11,3", "found: a $3,$11,$6; bi $lr"),
        ]:
            with self.subTest(body):
                self.assertNotIn("several blocks", self.rewrite(in_loop(body, aside), EXITS))

    def test_a_store_after_an_exit_keeps_the_exits_apart(self):
        self.assertNotIn(EXITS, self.rewrite(in_loop("andi $2,$10,7; brz $2,end; stqd $10,0($4)"), None))

    def test_a_jump_gives_way_to_the_end_of_the_loop(self):
        self.rewrite(
            in_loop("andi $2,$10,1; brz $2,odd; wrch $ch28,$10", "odd: stqa $10,near; br next"), STRAIGHT
        )

    def test_the_way_that_stays_in_the_loop_runs_on(self):
        aside = "stay: stqd $10,0($4); ai $6,$6,-1; brnz $6,loop; br end"
        self.rewrite(in_loop("andi $2,$10,7; brnz $2,stay; ai $11,$11,1; br end", aside), STRAIGHT)

    def test_loads_fill_the_wait_for_a_condition(self):
        body = "andi $2,$10,1; brz $2,next; lqd $12,0($5); rotqby $12,$12,$5; a $11,$11,$12; wrch $ch28,$11"
        self.rewrite(in_loop(body), HOISTED)

    def test_the_cases_of_a_switch_start_the_next_iteration(self):
        self.rewrite(
            "il $11,0; ila $7,.Ltable; brnz $6,loop; br end; next: ai $6,$6,-1; brz $6,end;"
            "loop: lqd $10,0($3); rotqby $10,$10,$3; andi $2,$10,4; lqx $9,$7,$2; a $2,$7,$2; ai $3,$3,4;"
            "rotqby $9,$9,$2; bi $9; .Ltable: .word .La; .word .Lb;"
            ".La: ai $11,$11,5; br next; .Lb: roti $11,$11,3; br next; end: ori $3,$11,0; bi $lr",
            ROTATED,
        )

    def test_a_short_end_of_a_loop_starts_the_next_iteration(self):
        self.rewrite(in_loop("andi $2,$10,1; brz $2,next; wrch $ch28,$10"), ROTATED)

    def test_a_long_loop_with_full_pipes_gets_a_hint(self):
        pairs = ".rept 64; .irp r,0,1,2,3,4,5; fm $1\\r,$1\\r,$40; rotqbyi $2\\r,$2\\r,4; .endr; .endr"
        text = f".balign 128; f: {pairs}; ai $3,$3,-1; brnz $3,f; bi $lr".replace(";", "\n")
        table = self.run_tool("--optimize", "-", stdin=text).stderr
        # 385 cycles of pairs and a miss; then the same with a hint and the two hbrp against the hang.
        before, after = map(int, re.search(r"iteration +(\d+) +(\d+)", table).groups())
        self.assertEqual(before, 404)
        self.assertLessEqual(after, 390)

    def test_an_inner_loop_keeps_its_hint_beside_ways_that_the_estimate_leaves_out(self):
        text = """.balign 8; f: fma $8,$4,$5,$3; lqx $80,$6,$6; dfa $80,$4,$3; ori $81,$80,0; ceq $80,$6,$8
            brnz $8,f; brnz $6,test; inner: ori $3,$4,0; brnz $81,f; test: brnz $3,inner; bi $lr\n"""
        table = self.run_tool("--optimize", "-", stdin=text.replace(";", "\n")).stderr
        # The ori takes 2 cycles, and the branch that reads it 1, or 18 if it misses.
        self.assertRegex(table, r"inner +iteration +20 +3 ")


def tangle(random):
    """Small blocks that branch anywhere. Each way back uses up one of the trips in $6."""
    count = random.randint(3, 10)
    lines = []
    for i in range(count):
        lines += [f".Lb{i}:", *random_code.straight(random, random.choice((0, 1, 2, 5)))]
        ahead, back = (f".Lb{random.randint(*span)}" for span in ((i + 1, count), (0, i)))
        if random.randrange(2):
            lines += ["lqd $10,16($3)", "rotqby $11,$10,$11"]
        test = random_code.branch_on_data(random, ahead)
        spend = ["ai $6,$6,-1", "cgti $2,$6,0"]
        lines += random.choice(
            (
                [],
                test,
                test,
                [f"br {ahead}"],
                [*test, "ori $3,$10,0", "bi $lr"],
                [*spend, f"brnz $2,{back}"],
                [*spend, f"brnz $2,{back}", f"br {ahead}"],
                [*spend, f"brz $2,{ahead}", f"br {back}"],
            )
        )
    ending = [f".Lb{count}:", "il $3,0", *(f"a $3,$3,${r}" for r in random.sample(random_code.VALUES, 4))]
    return ";".join(["stqd $10,-32($sp)", "il $9,2", *lines, *ending, "bi $lr"])


class Tangles(Rewriting):
    def test_any_flow_does_the_same(self):
        tables = ""
        first, rounds = test_optimize_runs.FIRST_SEED, test_optimize_runs.ROUNDS
        for seed in range(first, first + 2 * rounds):
            with self.subTest(seed=seed):
                tables += self.rewrite(tangle(Random(seed)), None)
        for remark in SELECTS, STRAIGHT, HOISTED:
            self.assertIn(remark, tables)
