"""The reports agree with each other, keep users' text as text, and serve an edit loop."""

import json
import re
import shutil
import subprocess
import unittest

from support import COMPILED, SAMPLES, Case

NAIVE, REORDERED = SAMPLES / "tutorial/naive.s", SAMPLES / "tutorial/reordered.s"


class Reports(Case):
    def report(self, format, *arguments):
        return self.run_tool(f"--format={format}", "--march=celledp", "-o", "-", *arguments).stdout

    def test_every_format_gives_the_same_totals(self):
        for path in COMPILED.glob("*.s"):
            with self.subTest(path=path.name):
                result = self.timing("--march=celledp", path)
                cycles, estimate = result["cycles"], result["estimate"]["cycles"]
                instructions = [i for f in result["functions"] for i in f["instructions"]]
                for parts in instructions, result["functions"], result["source_lines"] or result["labels"]:
                    self.assertEqual(sum(part["cycles"] for part in parts), cycles)
                self.assertRegex(
                    self.report("listing", path), rf"\n +{cycles} +{len(instructions)} .* total\n"
                )
                for format in "summary", "source":
                    self.assertRegex(
                        self.report(format, path),
                        rf"(?s)One pass: +{cycles} cycles.*Estimated: +{estimate}\b",
                    )
                self.assertRegex(self.report("callgrind", path), rf"\n(summary|totals): {cycles} {estimate} ")
                self.assertRegex(
                    self.report("html", path), rf'"cycles":{cycles},"stall_cycles":{result["stall_cycles"]},'
                )

    @unittest.skipUnless(shutil.which("callgrind_annotate"), "needs valgrind")
    def test_callgrind_annotate_reads_ours(self):
        self.write("out", self.report("callgrind", COMPILED / "saxpy.s"))
        result = subprocess.run(
            ["callgrind_annotate", "out"], capture_output=True, text=True, cwd=self.folder
        )
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        self.assertRegex(result.stdout, r"\n *115 .*PROGRAM TOTALS")
        self.assertRegex(result.stdout, r"\n *52 .*saxpy\.c:saxpy\b")

    def test_the_summary_sorts_and_filters(self):
        def names(*options):
            return re.findall(
                r"\b(scale|main)$", self.report("summary", *options, COMPILED / "stream.s"), re.M
            )[:2]

        self.assertEqual(names(), ["scale", "main"])
        for key in "inclusive", "cycles", "name":
            self.assertEqual(names(f"--sort={key}"), ["main", "scale"])
        self.assertNotIn("main", names("--threshold=50"))

    def test_several_inputs_are_ranked(self):
        found = self.report("summary", COMPILED / "dot.s", COMPILED / "distance.s")
        self.assertRegex(found, r"the costliest first\n.*\n.*distance\.s\n.*dot\.s\n")

    def test_the_call_graph_flags_what_it_cannot_follow(self):
        self.write("x.s", "f: brsl $0,outside; bisl $0,$3; brsl $0,f; bi $0\n")
        found = self.report("summary", "--call-graph", "x.s")
        for words in "outside (unknown", "(indirect call)", "f (recursive":
            self.assertIn(words, found)

    def test_the_call_graph_both_ways(self):
        self.assertRegex(self.report("summary", "--call-graph", COMPILED / "stream.s"), r"10 +-> scale")
        self.assertRegex(
            self.report("summary", "--call-graph=callers", COMPILED / "stream.s"), r"scale\n.* main"
        )

    def test_source_shows_who_waits_and_who_makes_wait(self):
        self.write("src/k.c", "load();\nuse();\n")
        self.write("k.s", '.file 1 "k.c"\nf: .loc 1 1\nlqd $3,0($4)\n.loc 1 2\na $3,$3,$3\n')
        found = self.report("source", "--source-dir=src", "--with-instructions", "k.s")
        self.assertRegex(found, r" 1 +\. +\. +5 +1 \| load\(\);\n.*lqd")
        self.assertRegex(found, r" 6 +5 +5 +\. +2 \| use\(\);")
        self.assertRegex(self.report("source", "k.s"), r"(?s)--source-dir.* 5 +\. +2 \|")

    def test_users_text_stays_text(self):
        self.write(
            "<b>\udce9.s",
            '.file 1 "</script>\\033[2J\\n.c"\n"a</script>\udcff": .loc 1 1\nbi $0 # <!-- "\\\n',
        )
        for format in "json", "html", "summary", "source", "callgrind":
            output = self.report(format, "<b>\udce9.s")
            self.assertNotRegex(output, "[\033\udc80-\udcff]")
        self.assertNotIn("a</script>", self.report("html", "<b>\udce9.s"))
        self.assertEqual(self.timing("<b>\udce9.s")["functions"][0]["name"], "a</script>\ufffd")


class EditLoop(Case):
    def test_a_comparison_puts_what_got_slower_first(self):
        self.write("old.s", "f: lqd $3,0($4); a $3,$3,$3; bi $0\ng: bi $0\ngone: bi $0\n")
        self.write("new.s", "f: bi $0\ng: lqd $3,0($4); a $3,$3,$3; bi $0\nh: bi $0\n")
        changes = json.loads(self.run_tool("--compare", "--format=json", "old.s", "new.s").stdout)["changes"]
        statuses = list(dict.fromkeys((c["function"], c["status"]) for c in changes))
        self.assertEqual(statuses, [("g", "slower"), ("f", "faster"), ("h", "added"), ("gone", "removed")])
        self.assertRegex(
            self.run_tool("--compare", NAIVE, REORDERED).stdout, r"(?s)Faster.*per iteration +loop loop"
        )

    def test_budgets(self):
        for option, status, words in [
            ("--budget=saxpy=52", 0, ""),
            ("--budget=saxpy=51", 1, "52"),
            ("--budget=sax*=52", 1, "saxpy4"),
            ("--budget=none=99", 1, "none"),
            ("--loop-budget=.L3=19", 0, ""),
            ("--loop-budget=saxpy4=21.5", 1, "22"),
            ("--loop-budget=.L77=99", 1, ".L77"),
        ]:
            self.assertIn(words, self.run_tool(option, "-o", "-", COMPILED / "saxpy.s", status=status).stderr)
