"""Control flow, steady states, bounds and stretches. Figures are worked by hand from docs/model.md."""

import random

from sched.timed import TimedCase, assembly
from support import COMPILED


def addresses(path):
    return [(run["first_address"], run["last_address"]) for run in path]


class Compiled(TimedCase):
    def test_the_innermost_loops_of_the_samples(self):
        for file, name, cycles, *options in [
            ("saxpy.s", "saxpy", 19),
            ("saxpy.s", "saxpy4", 22),
            ("dot.s", "sdot", 8),
            ("dot.s", "ddot", 38),
            ("dot-celledp.s", "ddot", 15, "--march=celledp"),
            ("distance.s", "distances", 69),
        ]:
            loop = self.functions(COMPILED / file, *options)[name]["loops"][-1]
            self.assertEqual(loop["cycles_per_iteration"], cycles, name)

    def test_saxpy_in_full(self):
        (loop,) = self.functions(COMPILED / "saxpy.s")["saxpy"]["loops"]
        self.assertEqual((loop["name"], loop["address"], loop["binding"]), (".L3", 44, "odd"))
        self.assertEqual(loop["bounds"], {"even": 3, "odd": 4, "recurrence": 2})
        self.assertEqual(loop["causes"], {"single": 7, "dependency": 12})
        self.assertEqual(loop["dependency_by_unit"], {"LS": 5, "FP6": 5, "FX2": 2})
        self.assertEqual((loop["first_iteration"], loop["last_iteration"]), (20, 19 + 18))

    def test_a_jump_table_is_followed(self):
        interpret = self.functions(COMPILED / "scalar.s")["interpret"]
        self.assertIsNone(interpret["problem"])
        self.assertEqual([loop["depth"] for loop in interpret["loops"]], [1, 2, 3])


class Flow(TimedCase):
    def test_several_back_edges_make_one_loop(self):
        loop = self.loop("top: brz $3,top; lnop; brz $4,top; bi $lr")
        self.assertEqual((addresses(loop["path"]), loop["cycles_per_iteration"]), ([(0, 0)], 18))
        self.assertEqual(loop["other_paths"]["dearest"]["cycles"], 20)

    def test_a_loop_entered_in_the_middle(self):
        loop = self.loop("brz $3,middle; top: lnop; middle: lnop; brz $4,top; bi $lr")
        self.assertTrue(loop["has_side_entry"])
        self.assertEqual(loop["cycles_per_iteration"], 20)
        self.assertFalse(
            self.loop("br middle; top: lnop; middle: lnop; brz $4,top; bi $lr")["has_side_entry"]
        )

    def test_a_backward_jump_is_not_always_a_loop(self):
        self.assertEqual(self.loops("br b; a: bi $lr; b: br a"), [])

    def test_a_loop_without_an_exit(self):
        loop = self.loop("top: lnop; br top")
        self.assertEqual((loop["cycles_per_iteration"], loop["last_iteration"]), (19, None))

    def test_an_exit_off_the_timed_path(self):
        loop = self.loop("top: brz $3,rare; br top; rare: brz $4,top; bi $lr")
        self.assertEqual((loop["cycles_per_iteration"], loop["last_iteration"]), (19, 19))

    def test_each_switch_keeps_to_its_own_table(self):
        def switch(table):
            return f"ila $5,{table}; lqx $6,$5,$3; bi $6"

        code = f"{switch('t1')}; a: lnop; b: {switch('t2')}; c: lnop; d: bi $lr;"
        function = self.function(code + ".section .rodata; t1: .word a,b; t2: .word c,d")
        self.assertEqual((function["loops"], function["problem"]), ([], None))

    def test_a_table_that_is_not_traced_may_be_any(self):
        loop = self.loop("lnop; top: bi $6; a: br top; b: bi $lr; .section .rodata; .word a,b")
        self.assertEqual(loop["cycles_per_iteration"], 36)

    def test_a_jump_that_cannot_be_followed_is_reported_and_stops_nothing(self):
        function = self.function("top: brz $3,top; bi $7")
        self.assertIn("computed target", function["problem"])
        self.assertIn("not_analysed", function["estimate"]["lower"])
        self.assertEqual(function["loops"][0]["cycles_per_iteration"], 18)

    def test_only_the_outer_loops_of_a_very_deep_nest_go_untimed(self):
        code = "".join(f"l{i}: lnop;" for i in range(18)) + "".join(
            f"brz $3,l{i};" for i in reversed(range(18))
        )
        function = self.function(code + "bi $lr", "--default-trips=100")
        self.assertEqual([bool(loop["problem"]) for loop in function["loops"]], [True] * 2 + [False] * 16)
        self.assertEqual(function["estimate"]["lower"], ["not_analysed", "capped"])

    def test_outermost_loops_are_the_strong_components_of_random_graphs(self):
        generator = random.Random(4)
        graphs = [[generator.randrange(n) for _ in range(n)] for n in generator.choices(range(1, 14), k=300)]
        jumps = [[generator.random() < 0.25 for _ in graph] for graph in graphs]
        code = ""
        for g, graph in enumerate(graphs):
            code += f".type f{g},@function\nf{g}:\n"
            for node, to in enumerate(graph):
                code += f".L{g}_{node}: {'br ' if jumps[g][node] else 'brz $3,'}.L{g}_{to}\n"
            code += f"bi $lr\n.size f{g},.-f{g}\n"
        functions = self.functions(stdin=code)
        for g, graph in enumerate(graphs):
            reach = [{to} | (set() if jumps[g][node] else {node + 1}) for node, to in enumerate(graph)] + [
                set()
            ]
            for via in range(len(graph)):
                reach = [row | reach[via] if via in row else row for row in reach]
            components = {frozenset(m for m in reach[n] if n in reach[m]) for n in range(len(graph))} - {
                frozenset()
            }
            function = functions[f"f{g}"]
            headers = [
                (x["address"] - function["address"]) // 4 for x in function["loops"] if x["depth"] == 1
            ]
            self.assertEqual(len(headers), len(components), graph)
            self.assertTrue(all(len(c & set(headers)) == 1 for c in components), graph)


class Hints(TimedCase):
    LOOP = "top: lnop; back: brnz $3,top;"

    def test_a_hint_hoisted_far_above_serves(self):
        self.assertEqual(
            self.loop(f"hbrr back,top; {'lnop;' * 200} {self.LOOP} bi $lr")["cycles_per_iteration"], 2
        )

    def test_a_hint_that_is_jumped_over_does_not(self):
        self.assertEqual(
            self.loop(f"br 1f; hbrr back,top; 1: {self.LOOP} bi $lr")["cycles_per_iteration"], 19
        )

    def test_a_hint_later_in_the_file_may(self):
        loop = self.loop(f"br 1f; {self.LOOP} bi $lr; 1: hbrr back,top; br top")
        self.assertEqual(loop["cycles_per_iteration"], 2)

    def test_a_hint_on_only_one_way_in_is_flagged(self):
        self.assertTrue(self.loop(f"brz $4,1f; hbrr back,top; 1: {self.LOOP} bi $lr")["hint_varies"])
        self.assertFalse(self.loop(f"hbrr back,top; brz $4,1f; lnop; 1: {self.LOOP} bi $lr")["hint_varies"])

    def test_what_follows_an_inner_loop_may_take_its_hint_away(self):
        for after, cycles in ("lnop", 2), ("brsl $lr,g", 19), ("hbrr 1f,outer", 19):
            loops = self.loops(f"hbrr back,top; outer: lnop; {self.LOOP} {after}; 1: brz $4,outer; bi $lr")
            self.assertEqual(loops[1]["cycles_per_iteration"], cycles, after)


class Paths(TimedCase):
    DIAMOND = "top: brz $3,else; lnop; lnop; join: brz $4,top; bi $lr; else: br join"

    def test_the_default_path_falls_through_and_others_are_priced(self):
        loop = self.loop(self.DIAMOND)
        self.assertEqual((addresses(loop["path"]), loop["cycles_per_iteration"]), ([(0, 12)], 21))
        self.assertEqual(
            (loop["other_paths"]["cheapest"]["cycles"], loop["other_paths"]["dearest"]["cycles"]), (21, 54)
        )

    def test_another_path_keeps_the_hint_that_the_default_one_replaces(self):
        code = (
            "hbrr back,top; top: brz $3,back; hbrr f,f; " + "fa $5,$5,$5; " * 9 + "back: brnz $4,top; bi $lr"
        )
        forced = self.loop(code, "--taken=top")["cycles_per_iteration"]
        self.assertEqual(self.loop(code)["other_paths"]["cheapest"]["cycles"], forced)
        self.assertLess(forced, 2 * 18)  # one miss, not two

    def test_a_branch_is_forced_by_label_line_or_address(self):
        for place in "top", "5", "0x0", "top+0":
            loop = self.loop(self.DIAMOND, f"--taken={place}")
            self.assertEqual(addresses(loop["path"]), [(0, 0), (20, 20), (12, 12)])

    def test_forcing_the_exit_leaves_no_iteration(self):
        self.assertIn("forced", self.loop(self.DIAMOND, "--not-taken=join")["problem"])

    def test_a_hinted_forward_branch_is_likely(self):
        loop = self.loop("hbrr top,skip; top: brz $3,skip; lnop; skip: brz $4,top; bi $lr")
        self.assertEqual((addresses(loop["path"]), loop["cycles_per_iteration"]), ([(4, 4), (12, 12)], 19))

    def test_2_to_the_40_paths_are_searched_not_tried(self):
        loop = self.loop("top:" + "brz $3,1f; lnop; 1:" * 40 + "brz $4,top; bi $lr")
        late_targets = sum(8 * n % 128 >= 64 for n in range(1, 41))
        self.assertEqual(
            (loop["other_paths"]["cheapest"]["cycles"], loop["other_paths"]["dearest"]["cycles"]),
            (80 + 18, 41 * 18 + late_targets),
        )

    def test_moving_a_loop(self):
        loop = self.loop("top: il $4,0; lqa $5,0; il $6,0; brz $3,top; bi $lr")
        self.assertEqual(
            (loop["cycles_per_iteration"], loop["moved_one_word"], loop["moved_half_line"]), (19, 21, 20)
        )


class Bounds(TimedCase):
    def test_nops_do_not_count_and_hints_do(self):
        loop = self.loop("top: nop; lnop; hbrp; hbrr 1f,top; il $4,0; 1: brz $3,top")
        self.assertEqual(loop["bounds"], {"even": 1, "odd": 3, "recurrence": 0})

    def test_double_precision_counts_seven_in_both_pipes_on_cell(self):
        code = "top: dfa $4,$5,$5; brz $3,top"
        self.assertEqual(self.loop(code)["bounds"], {"even": 7, "odd": 8, "recurrence": 0})
        self.assertEqual(self.loop(code, "--march=celledp")["bounds"], {"even": 1, "odd": 1, "recurrence": 0})

    def test_a_recurrence_may_span_iterations(self):
        loop = self.loop(
            "hbrr 1f,top; top: ori $6,$4,0; mpy $4,$5,$5; mpy $5,$6,$6; fsm $7,$7; 1: brz $3,top"
        )
        self.assertEqual((loop["bounds"]["recurrence"], loop["chain_iterations"]), (8, 2))
        self.assertEqual((sorted(loop["critical_chain"]), loop["binding"]), ([1, 2, 3], "recurrence"))

    def test_a_call_ends_chains_but_those_of_preserved_registers(self):
        loop = self.loop("top: fa $3,$3,$3; ai $80,$80,1; brsl $lr,g; brz $81,top")
        self.assertEqual(loop["bounds"]["recurrence"], 2)


class Stretch(TimedCase):
    CODE = "lqa $3,0; a: fsm $4,$3; fsm $5,$4; brz $5,c; b: lnop; br a; c: lnop; end:"

    def stretch(self, start, end, *options):
        return self.timing(f"--from={start}", f"--to={end}", *options, stdin=assembly(self.CODE))["stretch"]

    def test_a_label_ends_it_and_a_line_is_part_of_it(self):
        self.assertEqual(self.stretch("a", "b")["cycles"], 9)
        self.assertEqual(self.stretch("f", "b")["cycles"], 15)
        self.assertEqual(self.stretch("6", "7")["cycles"], 5)

    def test_it_follows_branches(self):
        self.assertEqual(addresses(self.stretch("a", "end")["path"]), [(4, 12), (24, 24)])
        self.assertEqual(self.stretch("a", "a")["cycles"], 9 + 1 + 18)

    def test_places_that_name_nothing_are_errors(self):
        for options, message in [
            (["--from=c", "--to=a"], "no path leads"),
            (["--from=a", "--to=nowhere"], "no input has code"),
            (["--from=a", "--to=g"], "different functions"),
            (["--taken=c"], "no conditional branch at 'c'"),
            (["--trips=c=3"], "no loop at 'c'"),
            (["--function=h*"], "no function matches 'h*'"),
        ]:
            code = assembly(self.CODE + "bi $lr; bi $lr; .size f,.-f; lnop; .type g,@function; g: bi $lr")
            result = self.run_tool(*options, stdin=code, status=1)
            self.assertIn(message, result.stderr)
            self.assertEqual(result.stdout, "")
