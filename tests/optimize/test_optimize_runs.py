"""Random functions do the same before and after --optimize, and the checker proves every one of them.

SPU_TIMING_ROUNDS sets the number of seeds, and SPU_TIMING_FIRST_SEED the first."""

import os
from random import Random

from optimize import harness, random_code
from support import Case

ROUNDS = int(os.environ.get("SPU_TIMING_ROUNDS", "24"))
FIRST_SEED = int(os.environ.get("SPU_TIMING_FIRST_SEED", "0"))
TRIPS = (17, 12, 9, 7, 6, 5, 4, 3, 2, 1, 0, 17, 8, 3)
# The link register is left out, since it holds an address in the code.
EVERY_REGISTER = range(1, 128)
PRESERVED = range(80, 128)


def calls(random, may_overlap):
    """Pointers that may overlap are sometimes far apart, so that both sides of a test for overlap are run."""
    found = []
    for trips in TRIPS:
        spread = random.choice((80, 80, 600))
        is_apart = not may_overlap or random.randrange(3) == 0
        pointers = {
            pointer: f"{middle if is_apart else 'near'}+{random.randrange(spread)}"
            for pointer, middle in zip(random_code.POINTERS, harness.MIDDLES, strict=True)
        }
        if not may_overlap:
            pointers[3] += f"+{harness.REACH // 2}"
        found.append({**pointers, 6: trips, 8: 0})
    return found


class Comparing(Case):
    def differences(self, random, before, after, at_return, at_call, may_overlap=True):
        driver = harness.driver(random, calls(random, may_overlap), at_return, at_call)
        old, new = (harness.observe(self, text, driver, len(TRIPS)) for text in (before, after))
        found = [f"with {trips} trips" for trips, a, b in zip(TRIPS, old[0], new[0], strict=True) if a != b]
        return found[:1] + ["memory"] * (old[1] != new[1]) + ["mail"] * (old[2] != new[2])

    def compare(
        self,
        first_seed,
        options,
        at_return,
        at_call=None,
        rounds=ROUNDS,
        most_parts=3,
        shapes=random_code.SHAPES,
        name="f",
    ):
        """Gives the number of functions with a pipelined loop."""
        pipelined = 0
        for seed in range(FIRST_SEED + first_seed, FIRST_SEED + first_seed + rounds):
            with self.subTest(seed=seed, options=options):
                random = Random(seed)
                text = random_code.function(random, name, most_parts, shapes)
                result = self.run_tool("--optimize", *options, "-", stdin=text)
                self.assertNotRegex(result.stderr, "left alone: (?!no gain|it waits for memory)")
                pipelined += "pipelined:" in result.stdout
                seen = at_return, at_call or at_return, "--no-alias" not in options
                self.assertEqual(self.differences(random, text, result.stdout, *seen), [])
        return pipelined


def all_but(scratch):
    return [r for r in EVERY_REGISTER if r not in scratch]


class Harness(Comparing):
    def test_it_sees_each_kind_of_difference(self):
        call = "lr $80,$0; {}; brsl $0,elsewhere; lr $0,$80; il $80,0"
        for old, new, expected in [
            ("il $99,1", "il $99,1", []),
            ("il $99,1", "il $99,2", ["with 17 trips"]),
            ("ceqi $9,$6,2", "il $9,0", ["with 2 trips"]),
            ("stqd $9,4096($3)", "lnop", ["memory"]),
            ("wrch $ch28,$9", "wrch $ch28,$10", ["mail"]),
            (call.format("il $9,1"), call.format("il $9,2"), ["with 17 trips"]),
        ]:
            with self.subTest(new):
                texts = (f"f: {body}; bi $lr" for body in (old, new))
                self.assertEqual(
                    self.differences(Random(1), *texts, EVERY_REGISTER, EVERY_REGISTER), expected
                )


class Runs(Comparing):
    def test_with_no_promise(self):
        self.compare(0, [], EVERY_REGISTER)

    def test_with_few_scratch_registers(self):
        self.compare(100_000, ["--scratch=22-26"], all_but(range(22, 27)))

    def test_with_overlapping_pointers(self):
        self.assertGreater(self.compare(200_000, ["--scratch=16-79"], all_but(range(16, 80))), 0)

    def test_with_distinct_pointers(self):
        options = ["--scratch=37-79", "--no-alias"]
        self.assertGreater(self.compare(300_000, options, all_but(range(37, 80))), 0)

    def test_with_the_abi(self):
        self.compare(500_000, ["--abi"], [1, *range(3, 75), *PRESERVED], [*range(1, 75), *PRESERVED])

    def test_with_the_abi_and_a_known_result(self):
        at_call = [*range(1, 75), *PRESERVED]
        self.assertGreater(self.compare(600_000, ["--abi"], [1, 3, *PRESERVED], at_call, name="main"), 0)

    def test_with_jump_tables(self):
        shapes = "switch", "switch", "loop", "call"
        self.compare(700_000, ["--scratch=24-79"], all_but(range(24, 80)), shapes=shapes, rounds=ROUNDS // 2)

    def test_long_functions(self):
        options = ["--scratch=37-79", "--no-alias"]
        self.compare(400_000, options, all_but(range(37, 80)), rounds=ROUNDS // 10, most_parts=70)
