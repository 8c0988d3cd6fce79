"""Calls, stacks and stretches. An unhinted branch to the first half of a line takes 18 cycles in all."""

from .running import RunCase, framed, function

LEAF = function("leaf", "ai $3,$3,1\nbi $0")
LOOP = function(
    "main", "il $4,10\nbefore: il $3,0\ntop: ai $4,$4,-1\nai $3,$3,2\nbrnz $4,top\nafter: lnop\nbi $0"
)


class Calls(RunCase):
    def stacks(self, run):
        """The calls of each chain of functions."""
        chains, names = [], list(self.by_name)
        for stack in run["stacks"]:
            chains.append(
                ("" if stack["parent"] is None else chains[stack["parent"]] + " ") + names[stack["function"]]
            )
        return {chain: stack["calls"] for chain, stack in zip(chains, run["stacks"], strict=True)}

    def test_a_call_ends_as_a_function_does_in_the_listing(self):
        run = self.ran(LEAF, "--run=leaf", "--arg=6")
        self.assertEqual(
            (run["cycles"], self.by_name["leaf"]["cycles"], run["result"][:8]), (18, 18, "00000007")
        )

    def test_each_call_has_its_own_cycles(self):
        work = function("work", "1: ai $3,$3,-1\nbrnz $3,1b\nbi $0")
        self.ran(
            work
            + framed("few", "il $3,1\nbrsl $0,work")
            + framed("many", "il $3,100\nbrsl $0,work")
            + framed("main", "brsl $0,few\nbrsl $0,many")
        )
        in_work = {name: self.figures(name)[2] - self.figures(name)[1] for name in ("few", "many")}
        # A last pass is 3 cycles and the return 18; each other pass is 2 and a miss.
        self.assertEqual(in_work, {"few": 21, "many": 21 + 99 * 20})

    def test_pointers_and_tail_calls(self):
        run = self.ran(
            LEAF
            + function("direct", "br leaf")
            + function("indirect", "ila $9,direct\nbi $9")
            + framed("main", "ila $9,indirect\nbisl $0,$9\nbrsl $0,leaf")
        )
        self.assertEqual(
            self.stacks(run),
            dict.fromkeys(
                ["main", "main indirect", "main indirect direct", "main indirect direct leaf", "main leaf"], 1
            ),
        )
        self.assertEqual(self.figures("direct"), (1, 18, 36))

    def test_recursion_counts_each_cycle_once(self):
        run = self.ran(framed("down", "ai $3,$3,-1\nbrz $3,1f\nbrsl $0,down\n1:"), "--run=down", "--arg=500")
        self.assertEqual(self.figures("down"), (500, run["cycles"], run["cycles"]))
        self.assertLess(len(run["stacks"]), 200)

    def test_longjmp_ends_the_calls_that_it_leaves(self):
        run = self.ran(
            LEAF
            + function("setjmp", "lr $80,$0\nlr $81,$1\nil $3,0\nbi $0")
            + function("longjmp", "lr $1,$81\nil $3,1\nbi $80")
            + framed("inner", "brsl $0,longjmp")
            + framed("main", "brsl $0,setjmp\nbrnz $3,1f\nbrsl $0,inner\n1: brsl $0,leaf")
        )
        self.assertEqual(
            list(self.stacks(run)), ["main", "main setjmp", "main inner", "main inner longjmp", "main leaf"]
        )

    def test_longjmp_into_an_outer_frame_of_a_recursion(self):
        body = "brnz $80,1f\nila $80,2f\nlr $81,$1\n1: ai $3,$3,-1\nbrz $3,3f\n"
        body += "brsl $0,down\n3: lr $1,$81\nbi $80\n2: brsl $0,leaf"
        self.assertIn(
            "down leaf", self.stacks(self.ran(LEAF + framed("down", body), "--run=down", "--arg=4"))
        )

    def test_endless_tail_calls_and_calls_keep_a_bounded_stack(self):
        run = self.ran(
            function("main", "br other") + function("other", "br main"), "--max-cycles=1800", status=1
        )
        self.assertEqual((len(run["backtrace"]), self.figures("other")[0]), (2, 50))
        run = self.ran(function("main", "nop\nbrsl $0,main"), "--max-cycles=1000000", status=1)
        self.assertEqual(len(run["backtrace"]) + run["frames_omitted"], 16384)

    def test_reading_the_address_is_no_call(self):
        self.assertEqual(self.stacks(self.ran(function("main", "brsl $3,.+4\nbi $0"))), {"main": 1})

    def test_loops_and_branches(self):
        self.ran(LOOP)
        (loop,) = self.by_name["main"]["loops"]
        self.assertEqual((loop["run"]["entries"], loop["run"]["iterations"]), (1, 10))
        self.assertEqual(
            [i["run"]["taken"] for i in self.by_name["main"]["instructions"] if i["mnemonic"] == "brnz"], [9]
        )

    def test_a_stretch_leaves_the_rest_out(self):
        whole = self.ran(LOOP)
        for options, instructions in [
            (["--from=top", "--to=after"], 30),
            (["--from=before"], 33),
            (["--to=top"], 2),
        ]:
            run = self.ran(LOOP, *options)
            self.assertEqual(
                (run["instructions"], run["whole_cycles"], run["result"]),
                (instructions, whole["cycles"], whole["result"]),
            )
            self.assertEqual(self.figures("main"), (1, run["cycles"], run["cycles"]))
        self.assertIn(
            "no code at 'nowhere'", self.run_tool("--run", "--from=nowhere", "a.s", status=1).stderr
        )

    def test_a_stretch_counts_each_time_that_it_runs(self):
        run = self.ran(
            LEAF + framed("main", "a: brsl $0,leaf\nb: brsl $0,leaf\nceqi $4,$3,6\nbrz $4,a"),
            "--from=a",
            "--to=b",
        )
        self.assertEqual((run["stretch_passes"], self.figures("leaf")), (3, (3, 54, 54)))

    def test_code_that_changes_itself(self):
        body = "il $4,2\nlqr $5,new\nbr old\n.balign 16\nold: ai $3,$3,1\nnop\nnop\nnop\n"
        body += "stqr $5,old\nsync\nai $4,$4,-1\nbrnz $4,old"
        self.assertEqual(
            self.result_of(body, data="new: .long 0x1c040183,0x40200000,0x40200000,0x40200000")[0], 17
        )

    def test_code_on_the_stack_and_from_main_memory(self):
        code = "{0x1c040183,0x35000000,0,0}"  # ai $3,$3,16; bi $0
        get = "ila $9,0x20000\nwrch $ch16,$9\nrotqbyi $4,$4,4\nwrch $ch18,$4\nil $5,16\n"
        get += (
            "wrch $ch19,$5\nil $5,0x40\nwrch $ch21,$5\nil $5,1\nwrch $ch22,$5\nwrch $ch23,$5\nrdch $5,$ch24"
        )
        source = framed("main", f"stqd $5,-64($1)\nai $9,$1,-64\nsync\nbisl $0,$9\n{get}\nsync\nbisl $0,$9")
        options = [f"--main-buffer=code={code}", "--arg=0", "--arg=code", f"--arg={code}"]
        self.assertEqual(self.ran(source, *options)["result"][:8], "00000020")
        self.assertEqual([self.figures(name)[0] for name in ("code_at_0x3ff70", "code_at_0x20000")], [1, 1])
        for name in ("summary", "listing", "source", "html", "callgrind"):
            self.assertIn(
                "code_at_0x20000",
                self.run_tool("--run", *options, f"--format={name}", "-o-", "a.s").stdout,
                name,
            )
