"""What the text formats say of inlined code, registers and caveats, and the compact listing."""

import re

from support import COMPILED, PROGRAMS, Case

STREAM = COMPILED / "stream.s"


class Wording(Case):
    def report(self, *arguments, stdin=b""):
        return self.run_tool("-o", "-", *arguments, stdin=stdin).stdout

    def test_a_toolchain_header_is_charged_to_the_users_line(self):
        summary = self.report("--format=summary", "--threshold=0", STREAM)
        self.assertRegex(summary, r"stream\.c:\d+ \(spu_internals\.h:403 is inlined at this line\)")
        self.assertNotRegex(summary, r"  \S*spu_internals\.h:\d+$")
        self.assertRegex(self.report("--format=source", STREAM), r"mfc_getb.*inlined at this line")

    def test_the_json_and_the_listing_keep_the_compilers_lines(self):
        files = {line["file"].rsplit("/")[-1] for line in self.timing(STREAM)["source_lines"]}
        self.assertIn("spu_internals.h", files)
        self.assertIn("spu_internals.h:403\n", self.report(STREAM))

    def test_the_users_own_header_keeps_its_lines_and_names_the_caller(self):
        summary = self.report("--format=summary", "--threshold=0", COMPILED / "distance.s")
        self.assertRegex(summary, r"vecmath\.h:\d+ \(inlined at distance\.c:\d+")

    def test_registers_have_the_users_names(self):
        code = ".set sum,5\nf: fa sum,sum,$6\nfm $7,sum,sum\nbrnz $3,f\nbi $lr\n"
        self.assertIn("waits for sum from", self.report("--loops", stdin=code))
        self.assertIn("on sum from fa", self.report("--format=source", "--with-instructions", stdin=code))

    def test_caveats_are_a_small_part_of_a_summary(self):
        for path in *COMPILED.glob("*.s"), *PROGRAMS.glob("*.s"):
            summary = self.report("--format=summary", path)
            caveats = summary.rsplit("\n\n", 1)[1]
            self.assertLessEqual(len(caveats), 0.15 * len(summary), path)
            self.assertLessEqual(caveats.count("\n"), 2, path)

    def test_the_option_gives_every_caveat(self):
        result, text = (
            self.timing(STREAM),
            " ".join(self.report("--format=summary", "--caveats", STREAM).split()),
        )
        self.assertGreater(len(result["assumptions"]), 2)
        for sentence in result["assumptions"] + result["not_counted"]:
            self.assertIn(sentence, text)

    def test_the_compact_listing_has_the_same_charts_and_no_directives(self):
        full, compact = self.report(COMPILED / "saxpy.s"), self.report("--compact", COMPILED / "saxpy.s")
        self.assertEqual(*(re.findall(r"^\d.{53}", text, re.M) for text in (full, compact)))
        self.assertNotRegex(compact, r"\.LVL|\.loc|\.debug")
        self.assertRegex(compact, r"saxpy\.c:8 +y\[i\] = spu_madd.*\n1.* lqx ")

    def test_a_summary_with_nothing_to_stress_still_points_to_the_caveats(self):
        summary = self.report("--format=summary", stdin=".align 3\nf: bi $lr\n")
        self.assertRegex(summary, r"\nNote: +--caveats says what these figures assume\.\n$")

    def test_an_unknown_function_is_answered_with_the_known_ones(self):
        for count, names in (2, "f0, f1"), (7, "f0, f1, f2, f3, f4 and 2 more"):
            code = "".join(f"f{i}: bi $lr\n" for i in range(count))
            result = self.run_tool("--function=g", stdin=code, status=1)
            self.assertIn(f"no function matches 'g'; the input has {names}\n", result.stderr)

    def test_a_wait_in_an_inlined_function_names_its_caller(self):
        arguments = "--main-buffer=d=64K", "--arg=d", "--arg=2", "--arg=1"
        summary = self.report("--run=one_buffer", *arguments, PROGRAMS / "dma.s")
        self.assertRegex(summary, r"get, dma\.c:25 +dma\.c:19 \(inlined at dma\.c:26\)")
        self.assertRegex(summary, r"put, dma\.c:28 +dma\.c:19 \(inlined at dma\.c:29\)")

    def test_a_run_that_never_waits_is_not_compared_with_itself(self):
        result = self.run_tool("--run", "--mailbox=1", STREAM, status=1)
        self.assertIn("it loses no cycle to transfers.", result.stdout)

    def test_large_totals_of_advice_are_whole(self):
        summary = self.report("--format=summary", "--threshold=0", STREAM)
        self.assertRegex(summary, r"\d\d in all")
        self.assertNotRegex(summary, r"\d\d\.\d+ in all")

    def test_the_summary_says_that_a_trip_of_an_unrolled_loop_is_several(self):
        code = "f: il $3,8\n__spu_timing_opt1_x4_p0:\n.Lopt1_x4: ai $3,$3,-1\nbrnz $3,.Lopt1_x4\nbi $lr\n"
        for option in "--format=summary", "--run=f":
            self.assertIn("; a trip is 4 of the original", self.report(option, stdin=code))

    def test_a_comparison_counts_what_is_unchanged_only_if_something_is(self):
        other = "g: bi $lr\n"
        for rest in "", other:
            old, new = (
                self.write("old.s", "f: bi $lr\n" + rest),
                self.write("new.s", "f: lnop\nlnop\nbi $lr\n" + rest),
            )
            self.assertEqual("Unchanged" in self.report("--compare", old, new), bool(rest))

    def test_code_with_debugging_information_is_not_told_to_use_g(self):
        self.assertNotIn("-g would", self.run_tool("--optimize", "--abi", PROGRAMS / "particles.s").stderr)

    def test_one_cycle_is_singular(self):
        for options in (
            ["--format=summary"],
            ["--loops", "--from=f", "--to=g"],
            ["--run=f", "--format=listing"],
        ):
            result = self.run_tool(
                "-o",
                "-",
                *options,
                stdin="f: lnop\ng: lnop\n" if "--loops" in options else "f: lnop\n",
                status=(0, 1),
            )
            self.assertRegex(result.stdout, r"\b1 +cycle\b")
            self.assertNotRegex(result.stdout + result.stderr, r"(?<![\d.])1 +(cycles|instructions|times)\b")
