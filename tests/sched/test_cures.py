"""The gain that a cure promises is the gain that a run shows, and a loop's findings add up to its gap."""

import random

from sched.cures import edited, optimizer_options, random_loop
from sched.timed import TimedCase, assembly
from support import COMPILED, PROGRAMS, ROOT, SAMPLES

WHOLE_PROGRAMS = sorted(path for path in PROGRAMS.glob("*.s") if path.stem != "dma")


def cures_of(timing):
    return [cure for advice in timing["advice"] for cure in advice["cures"]]


class Promises(TimedCase):
    def followed(self, text, timing, cure, *run):
        """The text after a cure, or None for one that is not made mechanically."""
        if cure["kind"] == "optimize":
            return self.run_tool(*optimizer_options(cure), *run, stdin=text).stdout
        return edited(text, timing, cure) if cure["edits"] else None

    def check(self, text, run, is_static=False):
        """Follows each cure, and gives the kinds that it followed."""
        before = self.timing(run, stdin=text)
        advised = self.timing(stdin=text) if is_static else before
        kinds = []
        for cure in cures_of(advised):
            # Less than this is lost in the shift of the later code, which changes the price of its misses.
            noise = before["run"]["cycles"] / 50
            cured = cure["estimated_gain"] > noise and self.followed(
                text, advised, cure, *([] if is_static else [run])
            )
            if not cured:
                continue
            after = self.timing(run, stdin=cured)["run"]
            gain = before["run"]["cycles"] - after["cycles"]
            self.assertEqual(after["result"][:8], before["run"]["result"][:8], cure["text"])
            self.assertGreater(gain, 0, cure["text"])
            self.assertAlmostEqual(cure["estimated_gain"], gain, delta=gain / 8 + noise, msg=cure["text"])
            kinds.append(cure["kind"])
        return kinds

    def test_random_loops_by_a_run(self):
        kinds = []
        for seed in range(30):
            with self.subTest(seed=seed):
                kinds += self.check(random_loop(random.Random(seed)), "--run=f")
        for kind in "hint", "pad", "reorder", "optimize":
            self.assertGreater(kinds.count(kind), 3, kind)

    def test_random_loops_without_a_run(self):
        """Only where nothing is guessed: a call may change the counter, and a branch's odds are not known."""
        kinds = []
        for seed in range(100, 130):
            text = random_loop(random.Random(seed))
            if "skip" not in text and "brsl" not in text:
                with self.subTest(seed=seed):
                    kinds += self.check(text, "--run=f", is_static=True)
        self.assertGreater(len(kinds), 15)

    def test_compiled_programs(self):
        kinds = []
        for name in "adpcm", "crc32", "machine", "motion", "sha256", "sort":
            with self.subTest(name):
                kinds += self.check((PROGRAMS / f"{name}.s").read_text(), "--run")
        self.assertGreater(len(kinds), 10)

    def test_changes_of_the_source(self):
        """Each sample's `after` was written from the changed C, and not by the trial."""
        wanted = {
            "accumulator": ("accumulator", "unroll"),
            "call": ("no-hint", "inline"),
            "division": ("division", "simplify"),
            "double": ("double", "simplify"),
            "expect": ("no-hint", "expect"),
            "multiply": ("multiply", "simplify"),
            "restrict": ("stall", "restrict"),
            "scalar": ("scalar", "simplify"),
            "select": ("branch-miss", "select"),
        }
        manual = (ROOT / "docs/advice.md").read_text()
        for name, kinds in wanted.items():
            with self.subTest(name):
                arguments = "--arg=data", "--arg=data+8192", SAMPLES / f"advice/{name}.s"
                before, after = (self.timing(f"--run={f}", *arguments) for f in ("before", "after"))
                promised, left = (
                    [
                        c["estimated_gain"]
                        for a in t["advice"]
                        for c in a["cures"]
                        if (a["kind"], c["kind"]) == kinds
                    ]
                    for t in (before, after)
                )
                old, new = before["run"]["cycles"], after["run"]["cycles"]
                self.assertAlmostEqual(promised[0], old - new, delta=(old - new) / 10)
                self.assertEqual(left, [])
                self.assertIn(f"{name}.s) | {old} | {new} | {old - new} | {promised[0]} |", manual)


class Account(TimedCase):
    def check(self, timing):
        checked = 0
        for function in timing["functions"]:
            for loop in function["loops"]:
                if loop["has_inner_loops"] or not loop["trips"]:
                    continue
                members = {i["id"] for i in function["instructions"] if i.get("loop") == loop["id"]}
                found = sum(a["gap_cycles"] for a in timing["advice"] if a["instruction"] in members)
                gap = loop["cycles_per_iteration"] - max(loop["bounds"].values())
                self.assertAlmostEqual(found, gap, places=3, msg=loop["name"])
                checked += 1
        return checked

    def test_findings_add_up_to_the_gap(self):
        timings = [self.timing(path) for path in (*WHOLE_PROGRAMS, *COMPILED.glob("*.s"))]
        timings += [self.timing(stdin=random_loop(random.Random(seed))) for seed in range(20)]
        self.assertGreater(sum(map(self.check, timings)), 100)

    def test_many_small_stalls_are_one_finding(self):
        chains = "a $5,$5,$7;" * 100 + "a $6,$6,$7;" * 100
        timing = self.timing(stdin=assembly(f"hbrr back,top; lnop; top: {chains} back: brnz $3,top; bi $lr"))
        (stall,) = (a for a in timing["advice"] if a["kind"] == "stall")
        # Each chain's first addition does not wait; the other 99 wait a cycle each.
        self.assertEqual(stall["cycles"], 198)
        # Interleaved, they reach the bound, and the branch pairs with the last of them.
        self.assertEqual({c["kind"]: c["gain"] for c in stall["cures"]}["reorder"], 199)


class Applies(TimedCase):
    def kinds(self, *arguments, stdin=b""):
        return {cure["kind"] for cure in cures_of(self.timing(*arguments, stdin=stdin))}

    def test_the_optimizer_is_not_named_for_a_binary(self):
        self.assertIn("optimize", self.kinds(COMPILED / "saxpy.s"))
        for binary in "saxpy.o", "stream.dump":
            kinds = self.kinds(ROOT / "tests/fixtures" / binary)
            self.assertTrue(kinds and "optimize" not in kinds, kinds)

    def test_nor_where_it_declines(self):
        loop = "il $5,99; lnop; top: lqd $6,0($3); fm $6,$6,$6; stqd $6,0($3); ai $3,$3,16; ai $5,$5,-1;"
        self.assertIn("optimize", self.kinds(stdin=assembly(f"{loop} brnz $5,top; bi $lr")))
        # A computed offset into the function pins all of it.
        pinned = assembly(f"ila $9,f+12; {loop} brnz $5,top; bi $9")
        self.assertEqual(self.run_tool("--optimize", "--abi", stdin=pinned).stdout.count("hbrr"), 0)
        self.assertNotIn("optimize", self.kinds(stdin=pinned))

    def test_a_hint_for_a_long_loop_is_within_reach(self):
        text = assembly(
            "il $3,50; lnop; top:;" + "ai $5,$5,1; ai $6,$6,1;" * 150 + "ai $3,$3,-1; brnz $3,top; bi $lr"
        )
        timing = self.timing("--run=f", stdin=text)
        cure = next(c for c in cures_of(timing) if c["kind"] == "hint")
        cured = self.timing("--run=f", stdin=edited(text, timing, cure))
        self.assertGreater(timing["run"]["cycles"] - cured["run"]["cycles"], 50 * 10)
        self.assertNotIn("hang", [a["kind"] for a in cured["advice"]])


class CompiledPatterns(TimedCase):
    """Held against the C beside each program."""

    def lines(self, path, kind, *options):
        """The lines of C at which there is a finding or a cure of a kind."""
        advice = self.timing(path, *options)["advice"]
        return {a["source"]["line"] for a in advice if kind in (a["kind"], *(c["kind"] for c in a["cures"]))}

    def test_found(self):
        for path, kind, line, *options in (
            (PROGRAMS / "adpcm.s", "select", 20, "--run"),
            (PROGRAMS / "cull.s", "select", 15),  # its arm ends with a copy of the loop's test
            (PROGRAMS / "crc32.s", "scalar", 9),
            (PROGRAMS / "particles.s", "restrict", 10),
            (PROGRAMS / "table.s", "division", 29),
            (PROGRAMS / "table.s", "inline", 29),
            (PROGRAMS / "sort.s", "expect", 15, "--run"),
            (COMPILED / "dot.s", "accumulator", 8),
        ):
            with self.subTest(kind):
                self.assertIn(line, self.lines(path, kind, *options))

    def test_no_false_alarms(self):
        for path, kind, line in (
            (PROGRAMS / "cull.s", "scalar", 11),  # spu_extract of a vector
            (PROGRAMS / "table.s", "multiply", 7),  # by a constant of 32 bits
            (COMPILED / "saxpy.s", "restrict", 17),  # they are restrict
            (COMPILED / "transform.s", "restrict", 26),
        ):
            with self.subTest(kind):
                self.assertNotIn(line, self.lines(path, kind))
        for kind in "double", "accumulator":  # ddot means its doubles, and has four sums
            self.assertEqual(self.lines(COMPILED / "dot.s", kind, "--function=ddot"), set())

    def test_a_figure_that_rests_on_odds_is_not_called_derived(self):
        loop = "il $5,99; lnop; top: lqd $6,0($3); {} ai $7,$6,1; skip: ai $5,$5,-1; brnz $5,top; bi $lr"
        for branch, basis in ("", "derived"), ("brz $6,skip;", "assumed"):
            self.assertEqual(self.timing(stdin=assembly(loop.format(branch)))["advice"][0]["basis"], basis)

    def test_nor_is_the_gain_of_a_function_whose_other_counts_are_guessed(self):
        work = "lqd $6,0($3); fm $6,$6,$6; stqd $6,0($3); ai $3,$3,16; ai $5,$5,-1"
        for count, is_guessed in ("il $5,50", False), ("lr $5,$4", True):
            code = f"il $5,999; lnop; 1: {work}; brnz $5,1b; {count}; 2: {work}; brnz $5,2b; bi $lr"
            cures = [c for c in cures_of(self.timing(stdin=assembly(code))) if c["kind"] == "optimize"]
            self.assertEqual({"guessed" in c["text"] for c in cures}, {is_guessed})

    def test_a_sum_that_is_also_a_factor_is_no_accumulator(self):
        loop = "il $5,99; hbrr back,top; top: {}; ai $5,$5,-1; back: brnz $5,top; bi $lr"
        for work, count in ("fma $3,$6,$7,$3", 1), ("fma $3,$3,$7,$3", 0), ("dfma $3,$3,$7", 0):
            advice = self.timing("--march=celledp", stdin=assembly(loop.format(work)))["advice"]
            self.assertEqual([a["kind"] for a in advice].count("accumulator"), count, work)

    def test_a_sum_in_memory(self):
        loop = "top: lqd $6,0($3); ai $6,$6,1; stqd $6,0($3); {} ai $5,$5,-1; back: brnz $5,top; bi $lr"
        for step, count in ("", 1), ("ai $3,$3,16;", 0):
            advice = self.timing(stdin=assembly("hbrr back,top; lnop;" + loop.format(step)))["advice"]
            self.assertEqual([a["kind"] for a in advice].count("memory-recurrence"), count)

    def test_the_line_of_c_comes_first_and_then_the_assembly(self):
        self.write("saxpy.s", (COMPILED / "saxpy.s").read_text())
        lines = self.run_tool("--advice", "--function=saxpy", "saxpy.s").stderr.splitlines()
        self.assertRegex(lines[0], r"^saxpy.c:8: warning: .* at saxpy.c:8 \(saxpy.s:\d+\)")
        self.assertRegex(lines[1], r"^saxpy.s:\d+:2: note: compiled to this")
        self.assertRegex(
            self.run_tool("--format=summary", "saxpy.s").stdout, r"\n  saxpy.c:8 \(saxpy.s:\d+\): "
        )
