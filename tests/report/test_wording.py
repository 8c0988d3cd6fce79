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
