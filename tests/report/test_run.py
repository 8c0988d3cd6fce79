"""A run in every format. The figures are worked by hand from the rules in docs/model.md."""

import json
import re
import subprocess

from support import PROGRAMS, Case

# main calls leaf three times. Every taken branch is unhinted, so it misses.
CALLS = """
    .file 1 "a.c"
    .type main,@function
main:
    .loc 1 1
    ori $10,$0,0
    il $11,{trips}
loop:
    .loc 1 2
    brsl $0,leaf
    .loc 1 3
    ai $11,$11,-1
    brnz $11,loop
    .loc 1 4
    bi $10
    .type leaf,@function
leaf:
    .loc 1 6
    bi $0
    .type unused,@function
unused:
    .loc 1 8
    bi $0
"""
LEAF = 3 * 18
# il issues in cycle 1 and shares it with nothing; each call is 18, each ai and its branch 2, a taken branch 18.
MAIN = 2 + 3 * 18 + 3 * 2 + 2 * 18 + 1 + 18


class Run(Case):
    def setUp(self):
        super().setUp()
        self.write("x.s", CALLS.format(trips=3))

    def report(self, *options, status=0):
        return self.run_tool("--run", "-o", "-", *options, "x.s", status=status)

    def test_json_has_the_counts(self):
        result = self.timing("--run", "x.s")
        main, leaf, unused = result["functions"]
        self.assertEqual((result["run"]["cycles"], result["run"]["instructions"]), (MAIN + LEAF, 15))
        self.assertEqual([main["run"][key] for key in ("calls", "self", "inclusive")], [1, MAIN, MAIN + LEAF])
        self.assertEqual([leaf["run"][key] for key in ("calls", "self", "inclusive")], [3, LEAF, LEAF])
        self.assertEqual(unused["run"]["calls"], 0)
        self.assertEqual(
            [(c["name"], c["count"], c["cycles"]) for c in main["run"]["callees"]], [("leaf", 3, LEAF)]
        )
        branch, loop = main["instructions"][4]["run"], main["loops"][0]["run"]
        self.assertEqual((branch["count"], branch["taken"], branch["missed"]), (3, 2, 2))
        self.assertEqual((loop["entries"], loop["iterations"], loop["callee_cycles"]), (1, 3, LEAF))

    def test_the_static_keys_stay_as_they_are(self):
        def without_run(value):
            if isinstance(value, dict):
                return {key: without_run(item) for key, item in value.items() if key not in ("run", "advice")}
            return [without_run(item) for item in value] if isinstance(value, list) else value

        for name in "x.s", PROGRAMS / "sort.s":
            self.assertEqual(without_run(self.timing("--run", name)), without_run(self.timing(name)))

    def test_every_sum_is_the_total(self):
        for name in "sort", "machine", "table":
            result = self.timing("--run", PROGRAMS / f"{name}.s")
            instructions = [i["run"] for f in result["functions"] for i in f["instructions"]]
            sums = {
                sum(result["run"]["causes"].values()),
                sum(i["cycles"] for i in instructions),
                sum(sum(i["causes"].values()) for i in instructions),
                sum(line["run"]["cycles"] for line in result["source_lines"]),
                sum(f["run"]["self"] for f in result["functions"]),
                sum(stack["self"] for stack in result["run"]["stacks"]),
            }
            self.assertEqual(sums, {result["run"]["cycles"]})

    def test_entries_of_nested_loops(self):
        self.write(
            "x.s",
            """main: il $4,5
            outer: il $5,7; br test
            body: lnop
            test: ai $5,$5,-1; brnz $5,body
                ai $4,$4,-1; brnz $4,outer; bi $0""",
        )
        loops = self.functions("--run", "x.s")["main"]["loops"]
        self.assertEqual([(x["run"]["entries"], x["run"]["iterations"]) for x in loops], [(1, 5), (5, 35)])

    def test_the_text_formats_agree(self):
        for name in "summary", "source", "listing", "callgrind":
            text = self.report(f"--format={name}").stdout
            self.assertRegex(text, rf"Run: +{MAIN + LEAF} cycles")
            self.assertNotIn("measured", text)
        self.assertIn("Never ran: unused", self.report().stdout)
        self.assertRegex(self.report("--call-graph").stdout, rf" {LEAF} +3 +-> leaf")
        self.assertRegex(self.report("--format=source").stdout, rf"\n +54 +3 .* {LEAF} +2 \|")

    def test_the_listing_keeps_its_rows(self):
        def rows(text):
            return re.findall(r"^\d.*", text, re.M)

        text = self.report("--format=listing").stdout
        self.assertEqual(rows(text), rows(self.run_tool("-o", "-", "x.s").stdout))
        self.assertRegex(
            text,
            r"brnz .*\n.*\n +\^ ran 3 times, 40 cycles \(dependency 3, branch miss 34\); taken 2, missed 2",
        )
        self.assertEqual(text.count("^ never ran"), 1)

    def test_callgrind_annotate_reads_a_run(self):
        self.write("out", self.report("--format=callgrind").stdout)
        command = ["callgrind_annotate", "--inclusive=yes", "--auto=no", "out"]
        text = subprocess.run(command, capture_output=True, text=True, cwd=self.folder, check=True).stdout
        self.assertRegex(text, rf"\n *{MAIN + LEAF} .*a\.c:main\b")
        self.assertRegex(text, rf"\n *{LEAF} .*a\.c:leaf\b")

    def test_the_trace_has_a_row_for_each_instruction_that_ran(self):
        rows = re.findall(r"^(\d{6}) .{54}\t(\w+)", self.report("--trace", "--running-count").stdout, re.M)
        self.assertEqual(len(rows), 15)
        self.assertEqual(rows[2:5], [("000002", "brsl"), ("000020", "bi"), ("000038", "ai")])

    def test_budgets_on_each_side(self):
        loop = (3 * 18 + 3 * 2 + 2 * 18 + 1) / 3
        limits = {
            "run-budget": MAIN + LEAF,
            "budget=main": MAIN + LEAF,
            "budget=leaf": 18,
            "loop-budget=loop": loop,
        }
        for option, limit in limits.items():
            self.report(f"--{option}={limit + 0.01:.2f}")
            self.assertIn("over its budget", self.report(f"--{option}={limit - 0.01:.2f}", status=1).stderr)
        self.assertIn("no function that ran", self.report("--budget=unused=99", status=1).stderr)

    def test_two_runs_are_compared(self):
        self.write("old.s", CALLS.format(trips=1))
        changes = json.loads(self.report("--compare", "--format=json", "old.s").stdout)["changes"]
        found = {(c["measure"], c["function"]): (c["status"], c["before"], c["after"]) for c in changes}
        self.assertEqual(found["run_self", "leaf"], ("slower", 18, LEAF))
        self.assertEqual(found["run_self", "unused"], ("same", 0, 0))
        self.assertIn(f"{MAIN + LEAF} cycles in the run", self.report("--compare", "old.s").stdout)

    def test_a_run_that_ends_badly_is_not_compared(self):
        self.write("old.s", CALLS.format(trips=0))
        text = self.report("--compare", "--max-cycles=999", "old.s", status=1).stdout
        self.assertIn("a run that ended badly", text)
        self.assertNotIn("Faster", text)

    def test_the_call_graph_and_budgets_count_recursion_once(self):
        enter, leave = "stqd $0,16($1); ai $1,$1,-32", "ai $1,$1,32; lqd $0,16($1); bi $0"
        bodies = {
            "main": "il $3,3; brsl $0,ping",
            "ping": "brz $3,1f; brsl $0,pong; 1:",
            "pong": "ai $3,$3,-1; brsl $0,ping",
        }
        self.write(
            "r.s", "".join(f".type {n},@function\n{n}: {enter}; {b}\n{leave}\n" for n, b in bodies.items())
        )
        text = self.run_tool("--run", "--call-graph", "r.s").stdout
        inclusive = re.search(r"% +\d+ +(\d+) +3  pong$", text, re.M)[1]
        self.assertRegex(text, rf"\n +{inclusive} +1 +-> pong\n")
        self.assertRegex(text, r"\n +2 +-> pong \(recursive")
        self.run_tool("--run", f"--budget=pong={inclusive}", "r.s")
        self.run_tool("--run", f"--budget=pong={int(inclusive) - 1}", "r.s", status=1)
