"""Each rule of docs/model.md, on both sides of its boundary. The expected cycles are worked by hand."""

from sched.timed import TimedCase, assembly


def odd(count):
    """Instructions that issue one a cycle and pair with no neighbour of their own pipe."""
    return "lnop;" * count


def loads(count):
    return "lqa $10,0;" * count


class Issue(TimedCase):
    def test_i1_a_reader_waits_for_the_latency_of_each_class(self):
        writers = {"a $3,$4,$5": 2, "shl $3,$4,$5": 4, "cntb $3,$4": 4, "fa $3,$4,$5": 6, "mpy $3,$4,$5": 7}
        writers |= {"lqd $3,0($4)": 6, "shufb $3,$4,$5,$6": 4, "rchcnt $3,$ch3": 6, "dfa $3,$4,$5": 13}
        for writer, latency in writers.items():
            with self.subTest(writer):
                self.assertEqual(self.issues(f"{writer}; a $9,$3,$3"), [0, latency])

    def test_i1_the_wait_ends_exactly_at_the_latency(self):
        self.assertEqual(self.lost("dependency", f"lqa $3,0; {odd(4)} fsm $4,$3"), 1)
        self.assertEqual(self.lost("dependency", f"lqa $3,0; {odd(5)} fsm $4,$3"), 0)

    def test_i1_store_data_and_branch_conditions_count(self):
        self.assertEqual(self.issues("fa $3,$4,$4; stqa $3,0"), [0, 6])
        self.assertEqual(self.issues("fa $3,$4,$4; brz $3,1f; 1: lnop"), [0, 6, 7])

    def test_a_stall_knows_its_register_and_producer(self):
        last = self.instructions("lqa $3,0; a $4,$5,$5; a $6,$4,$3")[-1]
        self.assertEqual(last["waits_for"], {"register": 3, "producer": 0})

    def test_i2_a_pair_is_pipe_0_then_pipe_1_from_an_even_word(self):
        self.assertEqual(self.issues("a $3,$4,$4; lqa $5,0"), [0, 0])
        self.assertEqual(self.issues("lnop; a $3,$4,$4; lqa $5,0"), [0, 1, 2])
        self.assertEqual(self.issues("lqa $5,0; a $3,$4,$4"), [0, 1])
        self.assertEqual(self.issues("a $3,$4,$4; a $5,$4,$4"), [0, 1])

    def test_i2_the_second_must_be_ready_when_the_first_issues(self):
        self.assertEqual(self.issues("il $3,0; il $4,0; il $5,0; fsm $6,$3"), [0, 1, 2, 2])
        self.assertEqual(self.issues("il $3,0; il $4,0; il $5,0; fsm $6,$4"), [0, 1, 2, 3])

    def test_i2_a_pair_waits_together_for_its_first(self):
        self.assertEqual(self.issues("lqa $3,0; lnop; a $4,$3,$3; fsm $5,$3"), [0, 1, 6, 6])

    def test_i3_a_split_second_issues_alone(self):
        timed = self.instructions("il $3,0; fsm $4,$3; il $5,0; lnop")
        self.assertEqual([i["issue"] for i in timed], [0, 2, 3, 3])
        self.assertEqual([i["pairing"] for i in timed], ["split_first", "split_second", "first", "second"])

    def test_a_shared_cycle_is_dual_single_or_nop_by_its_real_instructions(self):
        causes = self.function("il $3,0; lqa $4,0; il $5,0; lnop; nop; lqa $6,0; nop; lnop; nop")["causes"]
        self.assertEqual(causes, {"dual": 1, "single": 2, "nop": 2})

    def test_i4_a_write_never_waits_and_readers_wait_for_the_latest(self):
        self.assertEqual(self.issues("fm $3,$4,$4; il $3,0; a $5,$3,$3"), [0, 1, 3])
        self.assertEqual(self.issues("il $3,0; fm $3,$4,$4; a $5,$3,$3"), [0, 1, 7])
        self.assertEqual(self.issues("fm $5,$3,$3; il $3,0"), [0, 1])

    def test_i5_fp6_cannot_follow_fp7_at_once(self):
        self.assertEqual(self.issues("mpy $3,$4,$4; fa $5,$6,$6"), [0, 2])
        self.assertEqual(self.lost("fp_conflict", "mpy $3,$4,$4; fa $5,$6,$6"), 1)
        self.assertEqual(self.issues("mpy $3,$4,$4; nop; fa $5,$6,$6"), [0, 1, 2])
        self.assertEqual(self.issues("fa $5,$6,$6; mpy $3,$4,$4"), [0, 1])

    def test_i6_stores_and_false_targets_delay_nothing(self):
        self.assertEqual(self.issues("stqa $3,0; lqa $4,0"), [0, 1])
        for user in "nop $3", "heq $3,$4,$5", "fscrwr $3,$4":
            self.assertEqual(self.issues(f"shl $3,$4,$4; {user}; a $6,$3,$3"), [0, 1, 4])

    def test_d1_double_precision_blocks_seven_cycles_on_cell(self):
        timed = self.instructions("dfa $3,$4,$4; lnop")
        self.assertEqual([(i["issue"], i["cycles"]) for i in timed], [(0, 7), (7, 1)])

    def test_d2_and_is_pipelined_on_celledp(self):
        code = "dfa $3,$4,$4; lnop; dfceq $5,$4,$4; dfa $6,$3,$3; dfa $7,$5,$5"
        self.assertEqual(self.issues(code, "--march=celledp"), [0, 0, 1, 9, 10])


class Branches(TimedCase):
    def miss(self, code, *options):
        return self.lost("branch_miss", code, *options)

    def test_b1_b3_an_unhinted_branch_costs_by_the_half_line_of_its_target(self):
        self.assertEqual(self.issues(f"br 1f; {odd(14)} 1: lnop")[1], 18)
        self.assertEqual(self.issues(f"br 1f; {odd(15)} 1: lnop")[1], 19)
        self.assertEqual(self.issues(f"br 1f; {odd(31)} 1: lnop")[1], 18)

    def test_b1_an_unknown_target_costs_18(self):
        for branch in "bi $lr", "bisl $lr,$3", "brsl $lr,elsewhere", "br elsewhere":
            self.assertEqual(self.function(branch)["cycles"], 18)

    def test_b2_a_forward_branch_that_falls_through_is_free(self):
        self.assertEqual(self.issues("brz $3,1f; lnop; 1: lnop"), [0, 1, 2])

    def test_b3_a_hinted_branch_that_falls_through_misses(self):
        code = f"hbrr 1f,2f; {odd(32)} 1: brz $3,2f; lnop; 2: lnop"
        self.assertEqual(self.miss(code), 0)
        self.assertEqual(self.miss(code, "--not-taken=f"), 17)

    def test_b4_a_target_at_an_odd_word_issues_alone(self):
        body = "1: lqa $5,0; nop; 2: brnz $3,1b"
        self.assertEqual(self.loop(f"hbrr 2f,1f; nop; nop; {body}")["cycles_per_iteration"], 2)
        self.assertEqual(self.loop(f"hbrr 2f,1f; nop; {body}")["cycles_per_iteration"], 3)

    def test_b5_a_call_costs_only_its_branch(self):
        code = f"brsl $lr,g; bi $lr; .type g,@function; g: {odd(50)} bi $lr"
        self.assertEqual(self.function(code)["cycles"], 36)

    def test_h1_a_hint_serves_its_own_branch_and_target_only(self):
        self.assertEqual(self.miss(f"hbrr 1f,2f; {odd(7)} 1: br 2f; lnop; 2: lnop"), 0)
        self.assertEqual(self.miss(f"hbrr 1f,2f; {odd(7)} 1: br 3f; 3: lnop; 2: lnop"), 17)
        self.assertEqual(self.miss(f"hbrr 2f,2f; {odd(7)} 1: br 2f; lnop; 2: lnop"), 17)

    def test_h2_a_hint_outlives_a_miss_but_not_another_hint_a_sync_or_a_call(self):
        def serves(between):
            return "hint" in self.instructions(f"hbrr 1f,f; {between}; {odd(8)} 1: br f")[-1]

        for kept in "br .+4", "dsync", "hbrp", "brsl $9,4":
            self.assertTrue(serves(kept), kept)
        for lost in "hbrr f,f", "sync", "syncc", "brsl $lr,g", "bisl $lr,$3":
            self.assertFalse(serves(lost), lost)

    def test_h3_a_hint_serves_from_the_eighth_instruction(self):
        self.assertEqual(self.miss(f"hbrr 1f,f; {odd(6)} 1: br f"), 17)
        self.assertEqual(self.miss(f"hbrr 1f,f; {odd(7)} 1: br f"), 0)

    def test_h3_or_from_the_next_flush(self):
        self.assertEqual(self.miss("hbrr 1f,f; br 1f; 1: br f"), 17)

    def test_h3_until_then_the_earlier_hint_serves(self):
        self.assertEqual(self.miss(f"hbrr 1f,f; {odd(8)} hbrr f,f; {odd(6)} 1: br f"), 0)
        self.assertEqual(self.miss(f"hbrr 1f,f; {odd(8)} hbrr f,f; {odd(7)} 1: br f"), 17)

    def test_h4_the_sixth_instruction_before_the_branch_waits_11_cycles(self):
        for distance, wait in (7, 0), (8, 9), (16, 1), (17, 0):
            self.assertEqual(
                self.lost("hint_wait", f"hbrr 1f,f; {odd(distance - 1)} 1: br f"), wait, distance
            )

    def test_h4_reaches_31_instructions(self):
        # Only a hinted jump can bring a far instruction within 11 cycles of the hint.
        for distance, wait in (31, 9), (32, 0):
            code = f"hbrr 2f,3f; {odd(40)} hbrr end,f; 2: br 3f; {odd(distance - 8)} 3: {odd(6)} end: br f"
            stretch = self.timing("--from=f", "--to=end", stdin=assembly(code))["stretch"]
            self.assertEqual(stretch["causes"].get("hint_wait", 0), wait)

    def test_h4_a_later_hint_cancels_the_wait(self):
        self.assertEqual(self.lost("hint_wait", f"hbrr 1f,f; hbrr f,f; {odd(8)} 1: br f"), 0)
        self.assertEqual(self.lost("hint_wait", f"hbrr 1f,f; hbrp; {odd(8)} 1: br f"), 7)

    def test_h5_a_hint_reaches_255_instructions(self):
        self.assertEqual(self.miss(f"hbrr 1f,f; {odd(254)} 1: br f"), 0)
        self.run_tool(stdin=f"f: hbrr 1f,f; {odd(255)} 1: br f", status=1)

    def test_b2_a_direct_hint_on_a_return_is_taken_to_be_right(self):
        self.assertEqual(self.miss(f"hbrr 1f,elsewhere; {odd(40)} 1: bi $lr"), 0)

    def test_h5_hbr_reads_its_register_and_is_right(self):
        timed = self.instructions(f"lqd $lr,16($sp); hbr 1f,$lr; {odd(20)} 1: bi $lr")
        self.assertEqual((timed[1]["issue"], timed[-1]["cycles"]), (6, 1))


class Fetch(TimedCase):
    def test_f2_f3_ten_busy_cycles_at_a_new_line_starve_the_line_two_on(self):
        starved = self.instructions(f"{odd(32)} {loads(10)} {odd(54)} lnop")
        self.assertEqual(starved[96]["causes"], {"fetch": 14, "nop": 1})
        self.assertEqual(self.lost("fetch", f"{odd(32)} {loads(9)} {odd(55)} lnop"), 0)
        self.assertEqual(self.lost("fetch", f"{odd(33)} {loads(31)} {odd(32)} lnop"), 0)

    def test_f1_the_two_lines_after_a_target_are_at_hand(self):
        self.assertEqual(self.lost("fetch", loads(96) + "lnop"), 14)
        self.assertEqual(self.lost("fetch", loads(95) + "lnop"), 0)
        self.assertEqual(self.lost("fetch", f"{loads(63)} br .+4; {loads(64)} lnop"), 0)

    def test_f3_the_line_after_a_starved_one_is_at_hand(self):
        self.assertEqual(self.lost("fetch", loads(159) + "lnop"), 14)
        self.assertEqual(self.lost("fetch", loads(160) + "lnop"), 28)

    def test_h6_stores_and_hints_take_the_port_but_hbrp_does_not(self):
        for filler, lost in ("stqa $3,0", 14), ("hbrr f,f", 14), ("hbrp", 0):
            self.assertEqual(self.lost("fetch", f"{odd(32)} {loads(9)} {filler}; {odd(54)} lnop"), lost)


class Channels(TimedCase):
    def test_c1_a_channel_used_within_five_cycles_is_retried(self):
        self.assertEqual(self.issues(f"wrch $ch16,$3; {odd(4)} wrch $ch16,$3")[-1], 5 + 18)
        self.assertEqual(self.issues(f"wrch $ch16,$3; {odd(5)} wrch $ch16,$3")[-1], 6)
        self.assertEqual(self.issues(f"{odd(15)} wrch $ch16,$3; wrch $ch16,$3")[-1], 16 + 19)

    def test_c1_only_the_event_channels_count_as_one(self):
        self.assertEqual(self.issues("rdch $3,$ch0; wrch $ch2,$4"), [0, 19])
        self.assertEqual(self.issues("wrch $ch2,$4; rdch $3,$ch3"), [0, 1])

    def test_c2_sync_flushes_and_dsync_does_not(self):
        self.assertEqual(self.issues("sync; syncc; dsync; lnop"), [0, 18, 36, 37])
        self.assertEqual(self.issues(f"{odd(15)} sync; lnop")[-1], 15 + 19)

    def test_c3_only_reads_and_writes_of_blocking_channels_may_block(self):
        for access, blocks in ("rdch $3,$ch29", True), ("rchcnt $3,$ch29", False), ("wrch $ch16,$3", False):
            self.assertEqual(self.function(access)["estimate"]["lower"], ["blocking_channel"] * blocks)

    def test_c4_a_read_of_the_decrementer_or_a_status_holds_issue(self):
        for channel in range(32):
            held = 38 if channel in (8, 24, 27) else 0
            read, after = self.instructions(f"rdch $3,$ch{channel}; lnop")
            self.assertEqual((read["causes"].get("channel_read", 0), after["issue"]), (held, 1 + held))

    def test_c4_spares_counts_writes_and_the_classic_machine(self):
        self.assertEqual(self.issues("rchcnt $3,$ch24; wrch $ch7,$4; lnop"), [0, 1, 2])
        self.assertEqual(self.issues("rdch $3,$ch8; lnop", "--classic"), [0, 1])

    def test_c4_covers_the_latency_and_the_retry_window(self):
        self.assertEqual(self.issues("a $5,$6,$6; rdch $3,$ch8; a $4,$3,$3; rdch $7,$ch8"), [0, 0, 39, 39])

    def test_c4_is_in_a_loops_bounds(self):
        loop = self.loop("hbrr 2f,1f; lnop; 1: ai $4,$4,1; rdch $3,$ch8; 2: brnz $5,1b; bi $lr")
        self.assertEqual(
            (loop["cycles_per_iteration"], loop["bounds"]["even"], loop["bounds"]["odd"]), (40, 39, 40)
        )


class Classic(TimedCase):
    def test_knows_only_issue_and_double_precision(self):
        code = f"wrch $ch16,$3; wrch $ch16,$3; sync; br f; hbrr 1f,f; {loads(7)} 1: br f; {loads(100)} lnop"
        self.assertEqual(self.issues(code, "--classic"), list(range(114)))
        self.assertEqual(self.issues("dfa $3,$4,$4; a $5,$3,$3", "--classic"), [0, 13])

    def test_functions_are_one_straight_line(self):
        code = ".type f,@function; f: fa $3,$4,$4; bi $lr; .type g,@function; g: a $5,$3,$3"
        self.assertEqual(self.functions("--classic", stdin=code)["g"]["instructions"][0]["issue"], 6)
        self.assertEqual(self.functions(stdin=code)["g"]["instructions"][0]["issue"], 18)

    def test_no_pair_spans_two_sections(self):
        code = '.text; f: il $3,0; .section .text.g,"ax"; .skip 4; .type g,@function; g: lqa $4,0'
        self.assertEqual(self.functions("--classic", stdin=code)["g"]["instructions"][-1]["issue"], 1)
