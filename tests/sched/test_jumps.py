"""Code that was written by hand: computed jumps and hints, other link registers, and bare snippets."""

from sched.timed import TimedCase, assembly
from support import COMPILED

SCAN = "top: lqd $5,0($3); ceqi $6,$5,0; {}; jump: bi $12; done: bi $lr"


class Jumps(TimedCase):
    def test_a_jump_between_labels_makes_a_loop(self):
        function = self.function("ila $10,top; ila $11,done; " + SCAN.format("selb $12,$10,$11,$6"))
        self.assertEqual([loop["name"] for loop in function["loops"]], ["top"])
        self.assertEqual(function["estimate"]["lower"], [])

    def test_a_jump_that_may_go_elsewhere_is_not_followed(self):
        function = self.function("ila $10,top; ila $11,done; " + SCAN.format("selb $12,$10,$5,$6"))
        self.assertEqual(function["loops"], [])
        self.assertIn("not_analysed", function["estimate"]["lower"])

    def test_the_user_names_the_targets(self):
        code = SCAN.format("lqd $12,0($4)")
        function = self.function(code, "--jump=jump=top,done")
        self.assertEqual((len(function["loops"]), function["estimate"]["lower"]), (1, []))
        for wrong in "jump", "jump=", "jump=top,nowhere", "done=top":
            self.run_tool(f"--jump={wrong}", stdin=assembly(code), status=1)

    def test_the_user_names_a_callee(self):
        code = "call: bisl $lr,$3; bi $lr; .type g,@function; g: bi $lr"
        estimate = self.function(code, "--jump=call=g")["estimate"]
        self.assertEqual((estimate["inclusive"] - estimate["self"], estimate["lower"]), (18, []))

    def test_a_return_through_another_link_register(self):
        code = "brsl $60,helper; brz $3,tail; brsl $60,helper; back: bi $lr; helper: bi $60; tail: il $3,7; br back"
        for text in code, "lr $9,$lr; bi $9":
            self.assertEqual(self.timing(stdin=assembly(text))["estimate"]["lower"], [])

    def test_a_selected_hint_is_right_both_ways(self):
        code = "ila $10,miss; ila $11,hit; top: {}; hbr test,$12; .rept 14; ai $3,$3,1; .endr"
        code += "; test: brnz $6,miss; hit: ai $7,$7,1; miss: brnz $4,top; bi $lr"
        for choice, misses in ("selb $12,$11,$10,$6", False), ("lr $12,$10", True):
            listing = self.run_tool("--loops", stdin=assembly(code.format(choice))).stdout
            cheapest, dearest = (
                int(listing.split(f"{x} path: ")[1].split()[0]) for x in ("cheapest", "dearest")
            )
            self.assertEqual(dearest - cheapest > 10, misses)

    def test_a_run_agrees_that_a_selected_hint_is_right_both_ways(self):
        code = "il $4,10; ila $10,miss; ila $11,hit; top: andi $6,$4,1; ceqi $6,$6,0; {}; hbr test,$12"
        code += "; .rept 14; ai $3,$3,1; .endr; test: brnz $6,miss; hit: ai $7,$7,1"
        code += "; miss: ai $4,$4,-1; brnz $4,top; bi $lr"
        selected, fixed = (
            self.timing("--run=f", stdin=assembly(code.format(choice)))["run"]["causes"]["branch_miss"]
            for choice in ("selb $12,$11,$10,$6", "lr $12,$10")
        )
        # Five iterations fall through. `hit` lies in the second half of its line, so each miss loses 18.
        self.assertEqual(fixed - selected, 5 * 18)

    def test_a_switch_is_timed_through_its_table(self):
        (loop,) = self.functions(COMPILED.parent / "programs/machine.s")["interpret"]["loops"]
        self.assertGreater(loop["causes"]["branch_miss"], 2 * 16)  # the table's jump, and its case's

    def test_a_snippet_as_if_repeated(self):
        code = "fa $3,$3,$4; ai $5,$5,4; ceqi $6,$5,63"
        self.assertEqual(self.loops(code), [])
        self.assertEqual(self.loop(code, "--repeat")["cycles_per_iteration"], 6)


class Bounds(TimedCase):
    def test_a_recurrence_through_memory(self):
        # The load's 6, the sum's 2 and the store's 1, over the iterations that the value waits.
        for store, step, cycles in (0, 0, 9), (16, 16, 9), (48, 16, 3), (0, 16, 2), (16, 0, 2):
            code = f"top: lqd $6,0($3); ai $6,$6,1; stqd $6,{store}($3); ai $3,$3,{step}; brnz $5,top"
            self.assertEqual(self.loop(code)["bounds"]["recurrence"], cycles, code)

    def test_only_a_loop_at_its_bound_is_bound_by_it(self):
        for body, held_by in [
            ("fa $3,$3,$3", "recurrence"),
            ("lqa $3,0; fa $4,$3,$3; stqa $4,16", "latency"),
            ("hbrr f,f", "branches"),
        ]:
            code = f"hbrr end,top; top: {body}; {'.rept 9; nop; .endr;' * ('hbrr' in body)} end: brnz $5,top"
            self.assertEqual(self.loop(code)["held_by"], held_by)
