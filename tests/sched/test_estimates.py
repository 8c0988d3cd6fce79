"""Trip counts, and the estimates along the call graph."""

import random

from sched.timed import TimedCase, assembly
from support import COMPILED


def signed(value):
    return (value + 2**31) % 2**32 - 2**31


class Trips(TimedCase):
    def trips(self, code, *options):
        return [(x["trips"], x["trips_basis"]) for x in self.loops(code + "; bi $lr", *options)]

    def test_the_samples(self):
        for file in "stream.s", "stream-pic.s":
            (loop,) = self.functions(COMPILED / file)["scale"]["loops"]
            self.assertEqual((loop["trips"], loop["trips_basis"]), (1024, "derived"))
        loops = self.functions(COMPILED / "scalar.s")["crc32"]["loops"]
        self.assertEqual([(x["trips"], x["trips_basis"]) for x in loops], [(100, "assumed"), (8, "derived")])

    def test_a_forced_branch_decides_the_count_and_the_hint(self):
        code = "il $3,1000; hbrr back,top; pick: brz $9,top; il $3,5; hbrr f,f; top: ai $3,$3,-1; back: brnz $3,top"
        self.assertEqual(self.trips(code), [(503, "assumed")])
        self.assertEqual(self.trips(code, "--taken=pick"), [(1000, "derived")])
        self.assertEqual(self.trips(code, "--not-taken=pick"), [(5, "derived")])
        misses = [
            self.loop(code, way + "=pick")["causes"].get("branch_miss", 0)
            for way in ("--taken", "--not-taken")
        ]
        self.assertEqual([miss > 0 for miss in misses], [False, True])

    def test_a_forced_branch_that_bars_the_return_makes_a_lower_estimate(self):
        code = "top: lnop; back: brnz $3,top; fa $4,$4,$4; bi $lr"
        for options, is_lower in ([], False), (["--taken=back"], True):
            summary = self.run_tool("--format=summary", "--caveats", *options, stdin=assembly(code)).stdout
            self.assertEqual("could not be followed" in summary, is_lower)

    def test_a_loop_that_another_function_enters_has_no_derived_count(self):
        code = "il $3,4; top: ai $3,$3,-1; brnz $3,top; bi $lr; .size f,.-f; .type g,@function; g: il $3,900; br top"
        self.assertEqual(self.trips(code), [(100, "assumed")])
        self.assertIn("middle of a function", " ".join(self.timing(stdin=assembly(code))["assumptions"]))

    def test_a_count_across_a_call_states_the_abi(self):
        for call, states in ("brsl $lr,g", True), ("lnop", False):
            code = f"il $80,7; top: {call}; ai $80,$80,-1; brnz $80,top; bi $lr"
            self.assertEqual("ABI" in " ".join(self.timing(stdin=assembly(code))["assumptions"]), states)

    def test_a_callee_changes_the_registers_that_it_writes(self):
        for counter, callee, basis in [
            (10, "ai $11,$11,1; bi $60", "derived"),
            (10, "br h; .type h,@function; h: ai $10,$10,1; bi $60", "assumed"),
            (10, "brsl $lr,printf; bi $60", "assumed"),
            (90, "ai $90,$90,-1; bi $60", "assumed"),
            (90, "stqd $90,-16($sp); il $90,1; lqd $90,-16($sp); bi $60", "derived"),
        ]:
            loop = f"il ${counter},8; top: brsl $60,g; ai ${counter},${counter},-1; brnz ${counter},top"
            self.assertEqual(
                self.trips(f"{loop}; bi $lr; .type g,@function; g: {callee}")[0][1], basis, callee
            )

    def test_a_counter_in_the_stack_frame(self):
        def store(word):
            return f"lqd $2,48($sp); cwd $4,{4 * word}($sp); shufb $2,$3,$2,$4; stqd $2,48($sp)"

        step = f"lqd $2,48($sp); rotqbyi $2,$2,8; ai $3,$2,-1; {store(2)}"
        for work, trips in [
            ("brsl $lr,g", (7, "derived")),
            (f"il $3,1; {store(1)}", (7, "derived")),
            ("ai $3,$sp,64; brsl $lr,g", (7, "derived")),
            (f"lqa $3,0; {store(2)}", (8, "assumed")),
            ("ai $3,$sp,32; brsl $lr,g", (8, "assumed")),
            ("stqd $9,48($sp)", (8, "assumed")),
            ("stqx $9,$sp,$10", (8, "assumed")),
        ]:
            code = f"ai $sp,$sp,-96; il $3,7; {store(2)}; top: {work}; {step}; brnz $3,top; ai $sp,$sp,96"
            self.assertEqual(self.trips(code), [trips], work)

    def test_code_built_without_optimizing(self):
        caller = "ila $3,d; il $4,12; lr $5,$3; il $6,30; ai $7,$3,496; br distances; .comm d,9000,16"
        text = (COMPILED / "distance-O0.s").read_text() + assembly(caller)
        timing = self.timing("--run=f", stdin=text)
        self.assertEqual(timing["estimate"]["basis"], "derived")
        self.assertAlmostEqual(timing["estimate"]["cycles"] / timing["run"]["cycles"], 1, delta=0.01)

    def test_counts_that_the_code_fixes(self):
        until = "ceq $6,$3,$4; brz $6,top"
        for code, trips in [
            ("ilhu $3,1; iohl $3,2; top: ai $3,$3,-1; brnz $3,top", 65538),
            (
                f"il $3,0; ilhu $5,0x9e37; iohl $5,0x79b9; ilhu $4,0xc6ef; iohl $4,0x3720; top: a $3,$3,$5; {until}",
                32,
            ),
            ("il $3,9; top: ai $3,$3,-1; clgti $6,$3,9; brz $6,top", 10),
            ("il $3,64; top: rotmi $3,$3,-1; brnz $3,top", 7),
            ("il $3,1; top: a $3,$3,$3; cgti $6,$3,100; brz $6,top", 7),
            (f"ila $3,d; ilhu $4,d+80@h; iohl $4,d+80@l; top: ai $3,$3,16; {until}", 5),
            ("ilh $3,1; top: ai $3,$3,-1; brnz $3,top", 65537),
            ("il $5,5; shli $3,$5,4; il $7,16; top: sf $3,$7,$3; brnz $3,top", 5),
            (f"ai $4,$3,160; top: ai $3,$3,16; {until}", 10),
            (f"ila $3,data; ila $4,data+64; top: ai $3,$3,16; {until}", 4),
            (f"ila $3,d; ila $4,d+48; top: ai $3,$3,16; {until}; .data; d: .long 0; .text", 3),
            (f"lqa $3,0; brz $9,1f; lqa $3,16; 1: ai $4,$3,32; top: ai $3,$3,16; {until}", 2),
            ("il $3,6; brz $9,1f; lnop; 1: lnop; top: ai $5,$3,-1; lr $3,$5; brnz $5,top", 6),
            ("il $3,3; top: brz $3,out; ai $3,$3,-1; br top; out: lnop", 4),
            ("il $80,7; top: brsl $lr,g; ai $80,$80,-1; brnz $80,top", 7),
            ("il $3,0; top: ai $3,$3,1; cgti $6,$3,8; brhz $6,top", 9),
            ("il $3,4; top: ai $3,$3,-1; biz $3,$lr; br top", 4),
            ("il $80,6; top: lr $3,$80; brsl $lr,g; ai $80,$80,-1; brnz $80,top", 6),
            ("il $80,6; top: il $3,1; brsl $lr,g; il $3,1; sf $80,$3,$80; brnz $80,top", 6),
            ("il $3,5; brz $9,top; il $3,5; top: ai $3,$3,-1; brnz $3,top", 5),
            ("il $3,5; top: brz $9,1f; ai $3,$3,-1; br 2f; 1: ai $3,$3,-1; 2: brnz $3,top", 5),
        ]:
            with self.subTest(code):
                self.assertEqual(self.trips(code), [(trips, "derived")])

    def test_counts_that_it_does_not(self):
        for code in [
            "top: ai $3,$3,-1; brnz $3,top",
            "il $3,7; top: ai $3,$3,-2; brnz $3,top",
            "il $3,7; brz $9,1f; il $3,8; 1: lnop; top: ai $3,$3,-1; brnz $3,top",
            "il $3,7; brz $9,top; il $3,8; top: ai $3,$3,-1; brnz $3,top",
            "il $3,7; top: brz $9,1f; ai $3,$3,-1; 1: brnz $3,top",
            "il $3,7; top: ai $3,$3,-1; brz $9,top; brnz $3,top",
            "il $3,7; top: brz $9,1f; ai $3,$3,-1; brnz $3,top; 1: lnop",
            "il $3,7; top: brsl $lr,g; ai $3,$3,-1; brnz $3,top",
            "il $3,7; brsl $lr,g; top: ai $3,$3,-1; brnz $3,top",
            "ilhu $3,2; top: ai $3,$3,-1; brhnz $3,top",
            "ai $4,$5,160; top: ai $3,$3,16; ceq $6,$3,$4; brz $6,top",
            "il $3,5; top: ai $3,$3,-2; clgti $6,$3,0; brnz $6,top",
        ]:
            with self.subTest(code):
                self.assertEqual([basis for _, basis in self.trips(code)], ["assumed"])
                self.assertEqual(self.trips(code, "--default-trips=33"), [(33, "assumed")])

    def test_counts_that_the_code_suggests(self):
        search = "top: lqd $5,0($4); ai $4,$4,16"
        for code, trips in [
            ("top: ai $3,$3,-1; brnz $3,top", 100),
            (f"{search}; brnz $5,top", 8),
            ("top: rotmi $3,$3,-1; brnz $3,top", 16),
            ("top: rotmi $3,$3,-4; brnz $3,top", 4),
            (
                "top: a $5,$3,$4; rotmi $5,$5,-1; lr $4,$5; brz $9,1f; lr $3,$5; 1: cgt $6,$4,$3; brnz $6,top",
                8,
            ),
            (f"{search}; ceq $6,$5,$7; brnz $6,top", 2),
            (f"il $3,41; {search}; brz $5,1f; ai $3,$3,-1; brnz $3,top; 1: lnop", 21),
            ("lqa $3,0; andi $3,$3,15; ai $3,$3,3; top: ai $3,$3,-1; brnz $3,top", 10),
            ("il $3,0; top: ai $3,$3,1; brz $9,1f; ai $3,$3,2; 1: cgti $6,$3,59; brz $6,top", 30),
        ]:
            with self.subTest(code):
                self.assertEqual(self.trips(code), [(trips, "assumed")])

    def test_a_guess_around_another_is_smaller(self):
        code = "".join(f"l{i}: lr ${i + 11},$3;" for i in range(4))
        code += ";".join(f"ai ${i + 10},${i + 10},-1; brnz ${i + 10},l{i}" for i in reversed(range(4)))
        self.assertEqual([trips for trips, _ in self.trips(code)], [2, 3, 10, 100])
        self.assertEqual([trips for trips, _ in self.trips(code, "--default-trips=100")], [100] * 4)

    def test_a_pointer_that_one_loop_left_ends_the_next(self):
        code = "lr $5,$3; ai $4,$3,96; 1: ai $5,$5,16; ceq $6,$5,$4; brz $6,1b; 2: ai $3,$3,4; ceq $6,$3,$5; brz $6,2b"
        self.assertEqual(self.trips(code), [(6, "derived"), (24, "derived")])

    def test_each_path_may_have_its_own_copy_of_the_test(self):
        test = "ai $3,$3,-1; brnz $3,top; bi $lr"
        self.assertEqual(self.trips(f"il $3,7; top: brz $9,1f; {test}; 1: {test}"), [(7, "derived")])

    def test_a_limit_that_an_inner_loop_leaves_behind(self):
        inner = "il $4,0; il $5,6; 1: ai $4,$4,2; ai $5,$5,-1; brnz $5,1b"
        code = f"il $3,0; top: {inner}; ai $3,$3,1; ceq $6,$3,$4; brz $6,top"
        self.assertEqual(self.trips(code), [(12, "derived"), (6, "derived")])

    def test_loops_that_step_through_one_text_share_its_length(self):
        code = "ai $4,$3,400; top: lnop; 1: lqd $5,0($3); ai $3,$3,1; brnz $5,1b; clgt $6,$4,$3; brnz $6,top"
        self.assertEqual(self.trips(code), [(50, "assumed"), (8, "assumed")])

    def test_an_array_suggests_a_count(self):
        data = ".data; .type v,@object; .size v,4800; v: .space 4800; .comm w,960,16; .text"
        counted = "ai $4,$4,-1; brnz $4,top"
        for start, step, test, trips in [
            ("v", 16, counted, 300),
            ("v+4000", 16, counted, 50),
            ("v+4000", -16, counted, 251),
            ("w", 4, counted, 240),
            ("v+16", 16, "brnz $5,top", 150),
        ]:
            code = f"{data}; ila $3,{start}; top: lqd $5,0($3); ai $3,$3,{step}; {test}"
            self.assertEqual(self.trips(code), [(trips, "assumed")], code)

    def test_an_initial_value_suggests_a_count(self):
        data = ".data; .align 4; n: .long 70,30,0; .text"
        for load, trips in [
            ("lqr $3,n", 70),
            ("ila $4,n+4; lqd $3,0($4); rotqby $3,$3,$4", 30),
            ("lqr $3,n; rotqbyi $3,$3,8", 100),
        ]:
            code = f"{data}; {load}; top: ai $3,$3,-1; brnz $3,top"
            self.assertEqual(self.trips(code), [(trips, "assumed")], load)

    def test_a_mean_that_samples_or_data_may_have_spoilt_is_not_derived(self):
        steps = "il $4,0; 1: a $4,$4,$3; cgti $6,$4,500; brz $6,1b"
        triangle = "lr $4,$3; 1: ai $4,$4,-1; brnz $4,1b"
        for count, inner, basis in [
            (20, steps, "derived"),
            (500, steps, "derived"),
            (600, steps, "assumed"),
            (20, f"brz $9,2f; {triangle}", "assumed"),
        ]:
            code = f"il $3,{count}; top: {inner}; 2: ai $3,$3,-1; brnz $3,top"
            self.assertEqual(self.trips(code)[1][1], basis, code)

    def test_a_triangular_nest(self):
        for count in 10, 1000:
            code = f"il $3,{count}; outer: lr $4,$3; inner: ai $4,$4,-1; brnz $4,inner; ai $3,$3,-1; brnz $3,outer"
            inner = self.loops(code + "; bi $lr")[1]
            self.assertEqual((inner["mean_trips"], inner["trips_basis"]), ((count + 1) / 2, "derived"))

    def test_a_count_that_three_iterations_agree_on_may_still_vary(self):
        down = "1: ai $4,$4,-1; brnz $4,1b"
        # For 5 down to 1, the counts are 2, 1, 2, 1, 2.
        masked = f"top: andi $4,$3,1; ai $4,$4,1; {down}; ai $3,$3,-1; brnz $3,top; bi $lr"
        inner = self.loops(f"il $3,5; {masked}")[1]
        self.assertEqual((inner["mean_trips"], inner["trips_basis"]), (1.6, "derived"))
        self.assertEqual(self.loops(f"il $3,4097; {masked}")[1]["trips_basis"], "assumed")

    def test_a_test_of_the_counter_before_an_inner_loop_is_counted(self):
        guarded = "cgti $6,$3,30; brnz $6,2f; il $4,8; 1: brsl $lr,g; ai $4,$4,-1; brnz $4,1b"
        code = f"top: {guarded}; 2: ai $3,$3,-1; brnz $3,top; bi $lr; .type g,@function; g: bi $lr"
        for count, basis in (40, "derived"), (100, "derived"), (960, "assumed"):
            text = assembly(f"il $3,{count}; {code}".replace("$3", "$80").replace("$4", "$81"))
            g = self.functions(stdin=text)["g"]["estimate"]
            self.assertEqual((g["calls"], g["calls_basis"]), (30 * 8, basis))

    def test_a_loop_is_left_by_the_exit_that_gives_its_count(self):
        code = "il $80,9; top: ceqi $6,$80,7; brnz $6,1f; brsl $lr,g; ai $80,$80,-1; brnz $80,top; 1: bi $lr"
        g = self.functions(stdin=assembly(f"{code}; .type g,@function; g: bi $lr"))["g"]["estimate"]
        self.assertEqual((g["calls"], g["calls_basis"]), (2, "derived"))

    def test_a_counter_that_the_outer_loop_does_not_reset(self):
        nest = "inner: ai $3,$3,-1; brnz $3,inner; brnz $4,outer"
        self.assertEqual(self.trips(f"outer: il $3,5; {nest}")[1], (5, "derived"))
        self.assertEqual(self.trips(f"il $3,5; outer: lnop; {nest}")[1], (100, "assumed"))

    def test_a_derived_count_is_what_running_the_loop_gives(self):
        generator = random.Random(7)
        compares = {"ceq": int.__eq__, "cgt": int.__gt__, "clgt": lambda a, b: a % 2**32 > b % 2**32}
        code, expected = "", []
        for n in range(1500):
            start, limit, step = (
                generator.randint(-20, 20),
                generator.randint(-20, 20),
                generator.randint(-4, 4),
            )
            compare, swapped = generator.choice(list(compares)), generator.random() < 0.5
            stays_if, steps_first = generator.random() < 0.5, generator.random() < 0.5
            body = [f"ai $3,$3,{step}", f"{compare} $6,{'$4,$3' if swapped else '$3,$4'}"][
                :: 1 if steps_first else -1
            ]
            code += f".type f{n},@function\nf{n}: il $3,{start}; il $4,{limit}\n1: {';'.join(body)}\n"
            code += f"{'brnz' if stays_if else 'brz'} $6,1b; bi $lr\n"
            values = [signed(start + step * (k + steps_first)) for k in range(60)]
            stays = [compares[compare](*((limit, v) if swapped else (v, limit))) == stays_if for v in values]
            expected.append(stays.index(False) + 1 if False in stays else None)
        loops = [f["loops"][0] for f in self.timing(stdin=code)["functions"]]
        derived = [
            (x["trips"], runs)
            for x, runs in zip(loops, expected, strict=True)
            if x["trips_basis"] == "derived"
        ]
        self.assertGreater(len(derived), 900)
        self.assertEqual([pair for pair in derived if pair[0] != pair[1] and (pair[1] or pair[0] <= 60)], [])

    def test_the_user_may_give_a_count_or_the_default(self):
        code = "outer: il $3,5; inner: ai $3,$3,-1; brnz $3,inner; brnz $4,outer"
        self.assertEqual(self.trips(code, "--trips=outer=3"), [(3, "given"), (5, "derived")])
        self.assertEqual(self.trips(code, "--trips=6=9", "--default-trips=2"), [(2, "assumed"), (9, "given")])
        self.assertEqual(self.trips(code, "--trips=f=4"), [(4, "given"), (4, "given")])

    def test_a_source_line_names_its_deepest_loop(self):
        loops = self.functions(COMPILED / "saxpy.s", "--trips=saxpy.c:7=256")["saxpy"]["loops"]
        self.assertEqual(loops[0]["trips"], 256)


class Estimates(TimedCase):
    def estimates(self, code, *options):
        return {name: f["estimate"] for name, f in self.functions(*options, stdin=assembly(code)).items()}

    def test_a_loop_counts_its_trips_and_its_exit(self):
        # 1 before; 9 iterations of 2 + 18, and a last of 3; the return.
        estimate = self.estimates("il $3,10; top: ai $3,$3,-1; brnz $3,top; bi $lr")["f"]
        self.assertEqual((estimate["self"], estimate["self_basis"]), (1 + 1 + 9 * 20 + 3 + 18, "derived"))

    def test_saxpy(self):
        estimate = self.functions(COMPILED / "saxpy.s", "--trips=.L3=10")["saxpy"]["estimate"]
        self.assertEqual((estimate["self"], estimate["self_basis"]), (52 + 9 * 19 + 18, "given"))

    def test_nested_counts_multiply(self):
        code = "outer: lnop; inner: lqa $5,0; brnz $3,inner; brnz $4,outer; bi $lr"
        timed = self.instructions(code, "--trips=outer=3", "--trips=inner=5")
        self.assertEqual([i["estimated_cycles"] for i in timed], [3, 15, 15 + 12 * 17, 3 + 2 * 17, 18])

    def test_callees_add_up_and_calls_multiply_down(self):
        code = "top: brsl $lr,g; brnz $80,top; br g; .type g,@function; g: lnop; bi $lr"
        estimates = self.estimates(code, "--trips=top=4")
        f, g = estimates["f"], estimates["g"]
        self.assertEqual((g["self"], g["calls"], g["total_self"], g["total_basis"]), (19, 5, 95, "given"))
        self.assertEqual((f["inclusive"] - f["self"], f["root"], g["root"]), (95, True, False))

    def test_running_on_into_a_function_calls_it(self):
        self.assertEqual(self.estimates("lnop; .type g,@function; g: bi $lr")["f"]["inclusive"], 19)

    def test_what_makes_an_estimate_a_lower_one(self):
        for call, flags in [
            ("brsl $lr,f", ["recursion"]),
            ("bisl $lr,$3", ["indirect_call"]),
            ("brsl $lr,printf", ["unknown_callee"]),
            ("brasl $lr,0x100", ["unknown_callee"]),
            ("brsl $lr,g", ["blocking_channel"]),
            ("brsl $9,4", []),
        ]:
            code = f"{call}; bi $lr; .type g,@function; g: rdch $3,$ch29; bi $lr"
            self.assertEqual(self.estimates(code)["f"]["lower"], flags, call)

    def test_an_early_return_is_not_the_path_unless_it_is_forced(self):
        code = "brnz $3,work; bi $lr; work: lnop; top: brnz $4,top; bi $lr"
        self.assertEqual(self.estimates(code)["f"]["self"], 18 + 1 + 99 * 18 + 1 + 18)
        self.assertEqual(self.estimates(code, "--not-taken=f")["f"]["self"], 19)

    def test_two_loops_of_which_one_runs_share_the_call(self):
        code = "il $4,2; andi $3,$3,1; brz $3,b; a: brnz $5,a; bi $lr; b: ai $4,$4,-1; brnz $4,b; bi $lr"
        loop = self.loops(code)[1]
        self.assertEqual((loop["trips_basis"], loop["estimate_basis"]), ("derived", "assumed"))
        self.assertAlmostEqual(loop["estimated_cycles"], (20 + 3) / 2, delta=1)

    def test_a_branch_costs_its_miss_by_its_probability(self):
        # A bit is set half of the time. Taken: 2 + 18 and the return; otherwise 2 + 1 + 1 and the return.
        estimate = self.estimates("andi $3,$3,1; brz $3,1f; lnop; 1: bi $lr")["f"]
        self.assertEqual((estimate["self"], estimate["self_basis"]), ((38 + 22) / 2, "assumed"))

    def test_arguments_give_counts_and_decide_branches(self):
        callee = ".type g,@function; g: cgti $2,$4,0; biz $2,$lr; top: ai $4,$4,-1; brnz $4,top; bi $lr"
        code = "".join(f"il $4,{count}; brsl $lr,g;" for count in (10, 30, 0)) + f"bi $lr; {callee}"
        f, g = self.functions(stdin=assembly(code)).values()
        self.assertEqual((g["loops"][0]["trips"], g["estimate"]["total_basis"]), (20, "derived"))
        first, second, third = (call["total_cycles"] for call in f["calls"])
        self.assertAlmostEqual(second - first, 20 * 20, delta=20)
        self.assertLess(third, 25)

    def test_an_end_is_known_from_its_start(self):
        callee = ".type g,@function; g: ai $3,$3,16; ceq $2,$3,$4; brz $2,g; bi $lr"
        (loop,) = self.functions(stdin=assembly(f"lqa $3,0; ai $4,$3,112; br g; {callee}"))["g"]["loops"]
        self.assertEqual((loop["trips"], loop["trips_basis"]), (7, "derived"))

    def test_the_arguments_of_a_recursive_function_derive_nothing(self):
        callee = ".type g,@function; g: lr $5,$3; 1: ai $5,$5,-1; brnz $5,1b; ai $3,$3,-1; biz $3,$lr; brsl $lr,g; bi $lr"
        (loop,) = self.functions(stdin=assembly(f"il $3,9; br g; {callee}"))["g"]["loops"]
        self.assertEqual(loop["trips_basis"], "assumed")

    def test_a_recursion_that_its_arguments_end_is_counted(self):
        # Calls with 16, 8, 4, 2 and 1: 31 in all.
        halves = "rotmi $80,$3,-1; lr $3,$80; brsl $lr,g; lr $3,$80; brsl $lr,g"
        save = "stqd $lr,16($sp); stqd $80,-16($sp); ai $sp,$sp,-48"
        restore = "ai $sp,$sp,48; lqd $80,-16($sp); lqd $lr,16($sp)"
        callee = f".type g,@function; g: cgti $2,$3,1; biz $2,$lr; {save}; {halves}; {restore}; bi $lr"
        timing = self.timing("--run=f", stdin=assembly(f"il $3,16; br g; {callee}"))
        f, g = (x["estimate"] for x in timing["functions"])
        self.assertEqual((g["calls"], g["calls_basis"], f["lower"]), (31, "assumed", []))
        self.assertAlmostEqual(f["inclusive"] / timing["run"]["cycles"], 1, delta=0.03)
        self.assertAlmostEqual(g["total_inclusive"], g["total_self"], delta=1)
        g = self.estimates(f"lqa $3,0; br g; {callee}")["g"]
        self.assertEqual((g["calls"], g["calls_basis"], g["lower"]), (1, "assumed", ["recursion"]))

    def test_many_sets_of_arguments_keep_their_mean(self):
        calls = "".join(f"il $3,{count}; il $4,9; brsl $lr,g;" for count in range(10, 1000, 20))
        callee = ".type g,@function; g: ai $3,$3,-1; brnz $3,g; 1: ai $4,$4,-1; brnz $4,1b; bi $lr"
        varies, fixed = self.functions(stdin=assembly(f"{calls} bi $lr; {callee}"))["g"]["loops"]
        self.assertEqual(
            [(x["trips"], x["trips_basis"]) for x in (varies, fixed)], [(500, "assumed"), (9, "derived")]
        )

    def test_a_loop_behind_a_test_of_data_is_not_surely_run(self):
        estimate = self.estimates("brz $9,1f; il $3,5; top: ai $3,$3,-1; brnz $3,top; 1: bi $lr")["f"]
        self.assertEqual(estimate["self_basis"], "assumed")

    def test_nor_is_what_stands_beside_a_guessed_loop_or_on_a_guessed_way(self):
        code = "brz $9,1f; top: ai $3,$3,-1; brnz $3,top; brsl $lr,g; 1: brsl $lr,h; bi $lr"
        estimates = self.estimates(f"{code}; .type g,@function; g: bi $lr; .type h,@function; h: bi $lr")
        self.assertEqual([estimates[name]["calls_basis"] == "assumed" for name in "gh"], [True, False])
        loop = self.loop("il $3,9; top: brz $9,1f; fa $4,$4,$4; 1: ai $3,$3,-1; brnz $3,top; bi $lr")
        self.assertEqual((loop["trips_basis"], loop["estimate_basis"]), ("derived", "assumed"))

    def test_a_function_whose_call_is_known_not_to_run_adds_nothing_to_a_program(self):
        code = "il $3,0; br g; .type g,@function; g: biz $3,$lr; br h; .type h,@function; h: bi $lr"
        for start, options, calls in ("main", [], 0), ("main", ["--function=h"], 1), ("api", [], 1):
            h = self.functions(*options, stdin=f".type {start},@function; {start}: {code}\n")["h"]["estimate"]
            self.assertEqual((h["calls"], h["self"]), (calls, 18))

    def test_an_argument_names_the_callee(self):
        code = "ila $3,g; brsl $lr,call; ila $3,g; brsl $lr,call; ila $3,h; br call; .type call,@function; call: bi $3"
        estimates = self.estimates(f"{code}; .type g,@function; g: bi $lr; .type h,@function; h: bi $lr")
        self.assertEqual([estimates[name]["calls"] for name in "gh"], [2, 1])

    def test_nothing_is_derived_from_the_callers_of_a_function_that_may_have_others(self):
        code = "il $3,5; br g; .type g,@function; g: ai $3,$3,-1; brnz $3,g; bi $lr"
        for pointer, basis in [
            ("", "derived"),
            ("; .data; .long g", "assumed"),
            ("; ilhu $4,g@h; iohl $4,g@l", "assumed"),
            ("; il $4,g", "assumed"),
        ]:
            g = self.estimates(code + pointer)["g"]
            self.assertEqual((g["self_basis"], g["total_basis"]), (basis, basis))

    def test_the_summary_tells_main_from_what_nothing_calls(self):
        code = "bi $lr; .type main,@function; main: lnop; bi $lr"
        summary = " ".join(self.run_tool("--format=summary", stdin=assembly(code)).stdout.split())
        self.assertIn("37 cycles; 19 from main, and the rest from 1 function that nothing calls", summary)

    def test_a_virtual_call_is_shared_and_assumed(self):
        code = "il $80,8; 1: bisl $lr,$81; ai $80,$80,-1; brnz $80,1b; bi $lr"
        code += "; .type g,@function; g: bi $lr; .type h,@function; h: bi $lr; .data; .long g,h"
        g = self.estimates(code)["g"]
        self.assertEqual((g["calls"], g["calls_basis"], g["root"]), (4, "assumed", False))

    def test_indirect_calls_past_the_limit_are_not_followed(self):
        callees = "".join(f".type g{k},@function; g{k}: bi $lr; .data; .long g{k}; .text;" for k in range(16))
        text = assembly(f".rept 5000; bisl $lr,$81; .endr; bi $lr; {callees}")
        summary = self.run_tool("--format=summary", stdin=text).stdout
        self.assertRegex(summary, r" 256  assumed .* g0\n")  # 65,536 pairs are 4,096 calls

    def test_functions_are_folded_or_left_out(self):
        code = (
            "brsl $lr,g; brsl $lr,h; bi $lr; .type g,@function; g: lnop; br h; .type h,@function; h: bi $lr"
        )
        for options, cycles in (
            ([], [54, 19, 36]),
            (["--fold=g"], [54 + 19 + 18, 0, 18]),
            (["--leave-out=g"], [54, 0, 18]),
        ):
            self.assertEqual([x["total_self"] for x in self.estimates(code, *options).values()], cycles)
        self.run_tool("--fold=k", stdin=assembly(code), status=1)

    def test_guesses_do_not_drown_a_known_count(self):
        kernel = "il $5,4096; 1: lqd $6,0($3); fm $6,$6,$6; stqd $6,0($3); ai $5,$5,-1; brnz $5,1b; bi $lr"
        hooks = (
            "1: lqa $80,0; 2: lqd $81,16($80); 3: ai $81,$81,-16; 4: lqd $7,0($81); ai $81,$81,-16; brz $7,4b"
        )
        hooks += "; brnz $81,3b; lqd $80,0($80); brnz $80,2b; lqa $8,16; brnz $8,1b; bi $lr"
        estimates = self.estimates(f"{kernel}; .type g,@function; g: {hooks}")
        self.assertGreater(estimates["f"]["self"], 5 * estimates["g"]["self"])


class AgainstRuns(TimedCase):
    def cycles(self, name):
        timing = self.timing("--run=main", COMPILED.parent / "programs" / f"{name}.s")
        return timing["estimate"]["cycles"], timing["run"]["cycles"]

    def test_programs_whose_data_decides_nothing_are_all_but_exact(self):
        for name in "crc32", "edits", "fir", "matmul", "nbody", "particles", "sha256", "skin":
            estimated, run = self.cycles(name)
            self.assertAlmostEqual(estimated / run, 1, delta=0.01, msg=name)

    def test_programs_with_branches_on_data_are_near(self):
        for name in "adpcm", "cull", "machine", "mandel", "motion", "table", "unpack":
            estimated, run = self.cycles(name)
            self.assertLess(max(estimated / run, run / estimated), 1.5, name)
