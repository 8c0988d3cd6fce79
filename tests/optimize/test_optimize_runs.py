"""Random functions do the same before and after --optimize, and the checker proves every one of them."""

import os
from random import Random

from optimize import machine, random_code
from support import Case

ROUNDS = int(os.environ.get("SPU_TIMING_ROUNDS", "40"))
TRIPS = (0, 1, 2, 3, 4, 5, 6, 7, 9, 12, 17)


class Runs(Case):
    def compare(self, first_seed, scratch, no_alias, rounds=ROUNDS, most_parts=3):
        options = ([f"--scratch={scratch[0]}-{scratch[-1]}"] if scratch else []) + ["--no-alias"] * no_alias
        visible = [r for r in range(128) if r not in scratch]
        pipelined = 0
        for seed in range(first_seed, first_seed + rounds):
            with self.subTest(seed=seed, options=options):
                random = Random(seed)
                text = random_code.function(random, most_parts)
                result = self.run_tool("--optimize", *options, "-", stdin=text)
                self.assertNotRegex(result.stderr, "left alone: (?!no gain)")
                pipelined += "pipelined:" in result.stdout
                before, after = machine.parse(text), machine.parse(result.stdout)
                for trips in TRIPS:
                    registers = [random.getrandbits(32) for _ in range(128)]
                    registers[1], registers[6], registers[8] = 0x3F000, trips, 0
                    for pointer in random_code.POINTERS:
                        registers[pointer] = 0x8000 * (pointer if no_alias else 1) + random.randrange(80)
                    same = machine.run(before, registers, visible) == machine.run(after, registers, visible)
                    self.assertTrue(same, f"with {trips} trips")
        self.assertGreater(pipelined, rounds // 8 if scratch else 0)

    def test_with_no_promise(self):
        self.compare(0, (), False)

    def test_with_few_scratch_registers(self):
        self.compare(100_000, range(19, 24), False)

    def test_with_overlapping_pointers(self):
        self.compare(200_000, range(11, 80), False)

    def test_with_distinct_pointers(self):
        self.compare(300_000, range(37, 80), True)

    def test_long_functions(self):
        self.compare(400_000, range(37, 80), True, rounds=ROUNDS // 10, most_parts=70)
