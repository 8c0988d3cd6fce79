"""--optimize as a user sees it: what it gains, what it keeps of the text, and what it leaves alone."""

import json
import re

from support import COMPILED, ROOT, Case

FREE = ("--no-alias", "--scratch=37-79")
STALLS = "\tlqd $5,0($3)\n\tfa $6,$5,$5\n\tlqd $7,16($3)\n\tfa $8,$7,$7\n"
SLOW = STALLS + "\tbi $lr\n"


def rows(table):
    """By name: before, after, and the rest of the line."""
    found = re.findall(r"^ +(\S+) +(?:pass|call|iteration) +([\d.]+) +([\d.]+) *(.*)", table, re.M)
    return {name: (float(before), float(after), rest) for name, before, after, rest in found}


class Optimizing(Case):
    def optimize(self, text, *options):
        result = self.run_tool("--optimize", *options, "-", stdin=text)
        heading, output = result.stdout.split("\n", 1)
        self.assertRegex(heading, "^# Written by spu-timing ")
        return output, rows(result.stderr)

    def cycles_of_f(self, text):
        """For one pass, or for a call if it has loops."""
        f = self.functions(stdin=text)["f"]
        return f["estimate"]["self"] if f["loops"] else f["cycles"]

    def assert_faster(self, text, output, table):
        """Times both texts itself, and holds the table to those figures."""
        cycles = self.cycles_of_f(text), self.cycles_of_f(output)
        self.assertLess(cycles[1], cycles[0])
        for printed, timed in zip(table["f"][:2], cycles, strict=True):
            self.assertAlmostEqual(printed, timed, delta=0.5)

    def rewrite(self, text, *options):
        output, table = self.optimize(text, *options)
        self.assert_faster(text, output, table)
        return output


class Gains(Optimizing):
    def test_a_table_that_claims_too_much_is_caught(self):
        text = "f:\n" + SLOW
        output, table = self.optimize(text)
        self.assertRaises(AssertionError, self.assert_faster, text, text, table)
        self.assertRaises(AssertionError, self.assert_faster, text, output, {"f": (table["f"][0], 1)})

    def test_the_samples_reach_their_bounds(self):
        for name, loop, before, bound in [
            ("saxpy", ".L3", 19, 4),
            ("saxpy", ".L9", 22, 13),
            ("dot", ".L3", 8, 6),
            ("distance", ".L4", 69, 16),
        ]:
            _, table = self.optimize((COMPILED / f"{name}.s").read_bytes(), *FREE)
            self.assertEqual(table[loop][:2], (before, bound))

    def test_the_table_agrees_with_timing_the_output(self):
        output, _ = self.optimize((COMPILED / "saxpy.s").read_bytes(), *FREE, "--function=saxpy")
        copies = int(re.search(r"each pass is (\d+)", output)[1])
        loops = [f["loops"][0]["cycles_per_iteration"] for f in self.timing(stdin=output)["functions"]]
        self.assertEqual(loops, [4 * copies, 22])

    def test_a_comparison_counts_original_iterations(self):
        self.run_tool("--optimize", *FREE, COMPILED / "dot.s", "-o", "fast.s")
        result = json.loads(self.run_tool("--compare", "--format=json", COMPILED / "dot.s", "fast.s").stdout)
        changes = {c["measure"]: c for c in result["changes"] if c["function"] == "sdot"}
        self.assertEqual(
            (changes["cycles_per_iteration"]["before"], changes["cycles_per_iteration"]["after"]), (8, 6)
        )
        self.assertEqual(changes["estimated_self"]["status"], "faster")

    def test_nothing_gets_slower_and_every_rewrite_is_proved(self):
        for path in [*COMPILED.glob("*.s"), *ROOT.glob("tests/hardware/*.s")]:
            for options in (), FREE:
                with self.subTest(path=path.name, options=options):
                    march = ["--march=celledp"] * ("celledp" in path.name)
                    _, table = self.optimize(path.read_bytes(), *options, *march)
                    self.assertTrue(table)
                    for before, after, rest in table.values():
                        # A loop around others may pay a little for a gain elsewhere in its function.
                        self.assertLessEqual(after, before * (1.05 if "with its inner loops" in rest else 1))
                        self.assertNotRegex(rest, "checker|other code")

    def test_a_block_is_proved_the_best(self):
        # The last addition issues in cycle 30. The return follows it and misses, or pairs with it and is hinted.
        _, table = self.optimize("f:\n" + "\ta $3,$3,$3\n" * 16 + "\tbi $lr\n")
        self.assertEqual(table["f"][:2], (32 + 17, 31))
        self.assertIn("proved the best possible", table["f"][2])

    def test_renaming_needs_a_scratch_register_or_a_dead_one(self):
        chain = "\tlqd $5,{0}($3)\n\tfa $5,$5,$5\n\tstqd $5,{0}($3)\n"
        text = "f:\n" + "".join(chain.format(16 * i) for i in range(4)) + "\tbi $lr\n"
        plain, table = self.optimize(text)
        self.assertEqual(set(re.findall(r"\$\d+", plain)), {"$3", "$5"})
        self.assertIn("scratch registers", table["f"][2])
        self.assertLess(self.optimize(text, "--scratch=70,72-73")[1]["f"][1], table["f"][1] / 2)

    def test_what_holds_a_loop_back_is_true(self):
        text = (COMPILED / "saxpy.s").read_bytes()
        self.assertRegex(
            self.optimize(text)[1][".L3"][2], r"--no-alias and \d+ scratch registers would give 4"
        )
        self.assertEqual(self.optimize(text, "--scratch=37-79")[1][".L3"][1], 4)
        count = int(
            re.search(r"needs (\d+) scratch registers for 4", self.optimize(text, "--no-alias")[1][".L3"][2])[
                1
            ]
        )
        self.assertEqual(self.optimize(text, "--no-alias", f"--scratch=40-{39 + count}")[1][".L3"][1], 4)

    def test_a_histogram_keeps_its_order(self):
        body = "lqd $5,0($3); lqx $6,$4,$5; ai $6,$6,1; stqx $6,$4,$5; ai $3,$3,16; ai $7,$7,-1"
        _, table = self.optimize(f"f: lnop\nloop: {body}; brnz $7,loop\nbi $lr\n", *FREE)
        self.assertGreaterEqual(table["loop"][1], 6 + 2 + 1)

    def test_a_loop_may_load_a_symbol_ahead_of_its_stores(self):
        body = "lqx $5,$3,$8; lqr $7,k; fm $5,$5,$7; stqx $5,$4,$8; ai $8,$8,16; ai $6,$6,-1; brnz $6,loop"
        _, table = self.optimize(f"f: il $8,0\nloop: {body}; bi $lr\n.data\nk: .space 16\n", *FREE)
        self.assertEqual(table["loop"][1], 4)  # two loads, a store and the branch, in the odd pipe

    def test_a_loop_above_its_bound_says_why(self):
        _, table = self.optimize("f: lnop\nloop: wrch $ch16,$3; brz $3,loop; bi $lr\n", *FREE)
        self.assertIn("must keep their order need 6", table["loop"][2])  # rule C1

    def test_a_long_hinted_run_is_guarded(self):
        body = "".join(f"\tfa ${10 + i},$3,$5\n\trotqby ${50 + i},$4,$5\n" for i in range(30))
        output = self.rewrite(f"f:\n\tlnop\nloop:\n{body}\tai $5,$5,-1\n\tbrnz $5,loop\n\tbi $lr\n")
        self.assertNotIn("hang", [advice["kind"] for advice in self.timing(stdin=output)["advice"]])
        self.assertGreaterEqual(output.count("hbrp"), 2)

    def test_fetch_is_fed(self):
        output = self.rewrite(
            "f:\n" + "".join(f"\tlqd ${10 + i % 100},{16 * i}($3)\n" for i in range(200)) + "\tbi $lr\n"
        )
        self.assertNotIn("fetch", self.timing(stdin=output)["causes"])

    def test_channel_accesses_are_spaced(self):
        output = self.rewrite("f: wrch $ch21,$3; wrch $ch21,$4; wrch $ch21,$5; bi $lr\n")
        self.assertNotIn("channel_retry", self.timing(stdin=output)["causes"])

    def test_a_status_access_stops_pipelining(self):
        _, table = self.optimize(
            f"f: lnop\nloop:\n{STALLS}fscrrd $9; ai $4,$4,-1; brnz $4,loop; bi $lr\n", *FREE
        )
        self.assertIn("not pipelined: it accesses a status register", table["loop"][2])


class Text(Optimizing):
    def test_the_rest_of_the_file_is_unchanged(self):
        head, tail = (
            "# caf\udce9\n\t.data\nx:  .long 1 /* one */\n\t.text\nf:\n",
            "\n\n  .data\n.long x ; # end",
        )
        output = self.rewrite(head + SLOW + tail)
        self.assertTrue(output.startswith(head) and output.endswith(tail), output)

    def test_comments_names_and_lines_survive(self):
        output = self.rewrite(
            '.file 1 "f.c"\n.set p,3\nf:\n.loc 1 10\n  LQD $5, 0(p)  # first\n  fa $6, $5, $5 /* two\nlines */\n'
            ".loc 1 11\n  // the second\ninner: lqd $7, (8+8)(p)\n  fa $8, $7, $7\n  bi $lr\n"
        )
        for kept in "LQD $5, 0(p)  # first", "$5 /* two\nlines */", "// the second", "inner:", "(8+8)(p)":
            self.assertIn(kept, output)
        lines = {
            i["text"].split()[1]: i["source"]["line"]
            for i in self.functions(stdin=output)["f"]["instructions"]
            if "$" in i["text"]
        }
        self.assertEqual([lines[r] for r in ("$5,", "$6,", "$7,", "$8,")], [10, 10, 11, 11])

    def test_line_ends_and_a_byte_order_mark(self):
        plain = self.rewrite("f:\n" + SLOW)
        self.assertEqual(
            self.rewrite("\ufeff" + ("f:\n" + SLOW).replace("\n", "\r\n")), plain.replace("\n", "\r\n")
        )

    def test_macros_are_expanded(self):
        macro = ".macro twice r,o\nlqd \\r,\\o($3)\nfa \\r,\\r,\\r\n.L\\@:\n.endm\n"
        output = self.rewrite(
            f"{macro}f: twice $5,0\n.if 0\nstop\n.else\ntwice $6,16\n.endif\nbi $lr\ng: twice $7,0\nbi $lr\n",
            "--function=f",
        )
        self.assertIn("lqd $6,16($3)", output)
        self.assertIn("g: twice $7,0\n", output)

    def test_functions_that_one_repetition_makes(self):
        _, table = self.optimize(f".irp name,f,g\n.global \\name\n\\name:\n{SLOW}.endr\n")
        self.assertTrue(table["f"][1] < table["f"][0] and table["g"][1] < table["g"][0])

    def test_a_condition_that_holds_part_of_a_function(self):
        self.rewrite(f".ifdef x\nstop\n.else\nf:\n{STALLS}.endif\n.if 1\nbi $lr\n.else\nstop\n.endif\n")

    def test_a_symbol_that_changes_its_value(self):
        output = self.rewrite(
            "f:\no = 0\n.irp r,5,6,7\nlqd $\\r,o($3)\nfa $\\r,$\\r,$\\r\no = o+16\n.endr\nbi $lr\n"
        )
        self.assertIn("lqd $7,32($3)", output)

    def test_a_preprocessed_file(self):
        self.write("f.S", "#define P $3\nf:\n" + SLOW.replace("$3", "P"))
        self.assertIn("lqd $7,16($3)", self.run_tool("--optimize", "f.S").stdout)

    def test_numeric_labels_and_a_second_run(self):
        text = f"f: il $4,99\n1:\n{STALLS}ai $4,$4,-1; brnz $4,1b; brz $6,1f; il $3,0\n1: bi $lr\n"
        again, table = self.optimize(self.rewrite(text, *FREE), *FREE)
        self.assertNotRegex(table["f"][2], "checker|other code")
        self.assertIn("f", self.functions(stdin=again))

    def test_data_after_the_code_keeps_its_alignment(self):
        output = self.rewrite(
            f".align 4\nf: lqr $9,k\n{SLOW}.align 4\nk: .long 1,2,3,4\n.global g\ng: bi $lr\n"
        )
        self.assertEqual(self.functions(stdin=output)["g"]["address"] % 16, 0)

    def test_data_with_no_alignment_keeps_its_place_in_the_quadword(self):
        for count in range(4, 12):
            body = "\ta $3,$3,$3\n" * count
            output = self.rewrite(f"f: lqr $3,k\n{body}bi $lr\nk: .long 1,2,3,4\n.global g\ng: bi $lr\n")
            self.assertEqual(self.functions(stdin=output)["g"]["address"] % 16, 4 * (count + 2) % 16)

    def test_an_output_that_outgrows_the_local_store_is_a_warning(self):
        text = f"f: lnop\nloop:\n{STALLS}ai $4,$4,-1; brnz $4,loop; bi $lr\n.section .bss\n.space {{}}\n"
        for space, warns in (262144 - 32, True), (1000, False):
            errors = self.run_tool("--optimize", *FREE, "-", stdin=text.format(space)).stderr
            self.assertEqual("warning: code and data grew from 262144 to" in errors, warns, errors)

    def test_with_the_abi_half_of_the_room_in_the_local_store_is_left(self):
        def growth(text, *options):
            table = self.run_tool("--optimize", "--abi", *options, "-", stdin=text).stderr
            before, after = re.search(r"The code was (\d+) bytes and is (\d+)", table).groups()
            return int(before), int(after) - int(before)

        text = ".text\n.space 8192\n" + (COMPILED / "distance.s").read_text()
        size, roomy = growth(text)
        self.assertGreater(roomy, 1000)
        text += f".section .bss\n.space {262144 - size - 2000}\n"
        self.assertLessEqual(growth(text)[1], 1000)
        self.assertEqual(growth(text, "--max-growth=100")[1], roomy)


class LeftAlone(Optimizing):
    def test_code_that_depends_on_addresses(self):
        for text, reason in [
            (f"f: brsl $9,here\nhere:\n{SLOW}", "own address"),
            (f"f: brz $3,.+8\n{SLOW}", "own address"),
            (f"f: lnop\nx = .\n{SLOW}", "own address"),
            (f"f: ila $9,here\n{STALLS}here: bi $lr\n", "computed address"),
            (f"f: lnop\nhere:\n{SLOW}.data\n.short here-f\n", "computed address"),
            (f"f: lnop\n1:\n{SLOW}.data\n.long 1b\n", "computed address"),
            (f"f:\n{SLOW}.global g\ng: ila $4,f; a $4,$4,$3; bi $4\n", "computed address"),
            (f"f:\n{SLOW}.global g\ng: br f+8\n", "computed address"),
            (f"f:\n{SLOW}.global g\ng: stqr $3,f; bi $lr\n", "as data"),
            (f"f: lnop\n.long 0x40200000\n{SLOW}", "as data"),
            (f"f: br on\n.long 5\non:\n{SLOW}", "data lies between"),
            (f"f: brsl $lr,g\n{SLOW}.global g\ng: ai $lr,$lr,4; bi $lr\n", "return address"),
            (f"f: br on; bi $lr\non:\n{SLOW}", "only a computed address can reach"),
        ]:
            with self.subTest(text=text):
                output, table = self.optimize(text, "--function=f")
                self.assertEqual(output, text)
                self.assertRegex(table["f"][2], "left alone: .*" + reason)

    def test_a_row_of_stubs_keeps_its_spacing(self):
        plain = "".join(f"t{i}:\n{SLOW}" for i in range(3))
        typed = "".join(f".type t{i},@function\nt{i}:\n{SLOW}.size t{i},.-t{i}\n" for i in range(3))
        for jump in [
            "ila $2,t0; a $2,$2,$3; bi $2",
            "ila $2,t2; sf $2,$3,$2; bisl $lr,$2; bi $80",
            "ila $2,end; sf $2,$3,$2; bi $2",
            "ilhu $2,t0@h; iohl $2,t0@l; lr $4,$2; or $2,$4,$3; stqd $2,0($sp); bi $lr",
            "ila $4,t0; br on\n.global on\non: a $2,$4,$3; stqd $2,0($sp); bi $lr",
            "lqr $2,p; a $2,$2,$3; br 1f; 1: lr $4,$2; bi $4\n.data\np: .long t0\n.text",
            "ila $3,t0; lr $4,$3; lqd $5,32($4); bi $lr",
            "shli $3,$3,3; iohl $3,t0; bi $3",
            "ila $5,t0; iohl $5,20; bi $5",
            "ila $5,t0; cbd $6,3($sp); shufb $5,$3,$5,$6; bi $5",
            "ila $5,t0; fsmbi $6,0x1000; selb $5,$5,$3,$6; bi $5",
            "lqr $5,p; a $5,$5,$3; brz $4,1f; ila $5,t0; 1: bi $5\n.data\np: .long t0\n.text",
            "ila $5,t0; il $6,56; selb $3,$5,$3,$6; bi $3",
            "ila $5,t2; and $3,$5,$3; bi $3",
            "brsl $lr,pick; stqd $4,16($3); bi $80\n.global pick\npick: ila $3,t0; bi $lr",
            "brsl $lr,p; lqd $4,16($9); bi $80\n.global p,q\np: br q\nq: ila $9,t0; bi $lr",
            "ila $3,t0; brsl $lr,idle; lqd $4,16($3); bi $80\n.global idle\nidle: bi $lr",
        ]:
            for stubs in plain, typed:
                with self.subTest(jump=jump, stubs=stubs):
                    output, _ = self.optimize(f"d: {jump}\n{stubs}end:\n")
                    self.assertIn(stubs, output)

    def test_a_return_address_that_is_moved(self):
        for call, callee in [
            ("brsl $5,g", "ai $5,$5,4; bi $5"),
            ("brsl $lr,g", "lr $5,$lr; ai $5,$5,4; bi $5"),
            ("brsl $lr,g", "br k\n.global k\nk: ai $lr,$lr,4; bi $lr"),
            ("brsl $lr,g", "lnop\n.global k\nk: lqd $9,0($lr); bi $lr"),
            ("brsl $lr,g", "stqd $lr,16($sp); lqd $9,16($sp); ai $9,$9,4; bi $9"),
            ("ila $9,g; bisl $lr,$9", "ai $lr,$lr,4; bi $lr"),
            ("brsl $lr,g; lqd $9,16($4)", "lr $4,$lr; bi $lr"),
            ("brsl $lr,g; lqd $9,16($lr)", "bi $lr"),
            ("brsl $lr,g", "lr $3,$lr; brsl $lr,k; bi $3\n.global k\nk: ai $3,$3,4; bi $lr"),
        ]:
            with self.subTest(call=call, callee=callee):
                text = f"f: {call}\n{SLOW}.section .text.g\n.global g\ng: {callee}\n"
                output, table = self.optimize(text, "--function=f")
                self.assertEqual(output, text)
                self.assertIn("return address", table["f"][2])

    def test_addresses_that_are_only_passed_on_stop_nothing(self):
        for user in [
            "ila $3,f; brsl $lr,elsewhere; ai $3,$3,1; bi $80",
            "ila $3,f; bi $4",
            "ilhu $3,f@h; iohl $3,f@l; bi $3",
            "ila $5,f; ceqi $3,$3,0; fsm $3,$3; selb $4,$4,$5,$3; andc $4,$4,$3; bi $4",
            "ila $80,f; brsl $lr,k; bi $81\n.global h,k\nh: brsl $lr,k; ai $80,$80,1; bi $81\nk: bi $lr",
            "ila $3,f; ceq $5,$3,$4; ai $5,$5,1; cwd $6,0($4); shufb $7,$3,$7,$6; stqd $7,0($4); bi $lr",
            "lqx $2,$3,$4; a $5,$3,$4; rotqby $2,$2,$5; bi $2\n.data\n.long f",
            "ila $2,1f; a $2,$2,$3; bi $2; 1: ai $4,$4,1; ai $4,$4,1; bi $lr",
        ]:
            with self.subTest(user=user):
                self.rewrite(f".global f\nf:\n{SLOW}.global g\ng: {user}\n")

    def test_data_that_is_reached_across_code(self):
        for user in [
            "lqr $3,f+32",
            "lqr $3,table+48",
            "ila $3,f+32",
            "lqr $3,alias\n.set alias,table+48",
            "ila $3,table; il $4,48; lqx $3,$3,$4",
            "ila $3,table; br k\n.global k\nk: lqd $3,48($3)",
            "ila $3,table; lqd $3,48($3)",
            "ila $3,table; ai $4,$3,48; stqd $3,0($4)",
            "lnop\n.data\n.long table+48\n.section .text.g",
        ]:
            with self.subTest(user=user):
                text = f"table: .space 16\n.global f,g\nf:\n{SLOW}.space 28\n.section .text.g\ng: {user}\nbi $lr\n"
                output, table = self.optimize(text, "--function=f")
                self.assertEqual(output, text)
                self.assertIn("left alone", table["f"][2])
        self.rewrite(f"table: .space 64\n.global f\nf: ila $3,table; lqd $9,48($3); lqr $10,table+16\n{SLOW}")

    def test_data_that_no_offset_reaches_stops_nothing(self):
        self.rewrite(
            f"one: .space 16\n.global f\nf: lqr $9,one; lqr $10,two\n{SLOW}.align 4\ntwo: .space 16\n"
        )
        switch = ".global {0}\n{0}: ila $2,1f; lqx $2,$2,$3; bi $2\n1: .long 2f\n2: bi $lr\n"
        self.rewrite(f"{switch.format('e')}.global f\nf:\n{SLOW}{switch.format('g')}")

    def test_a_length_that_other_code_uses(self):
        text = f"f:\n{SLOW}.global g\ng: il $3,g-f; bi $lr\n"
        output, table = self.optimize(text, "--function=f")
        self.assertEqual(output, text)
        self.assertIn("depends on its length (line 8)", table["f"][2])

    def test_a_binary_and_the_input_itself_are_refused(self):
        self.assertIn("binary", self.run_tool("--optimize", ROOT / "tests/fixtures/saxpy.o", status=1).stderr)
        path = self.write("f.s", "f:\n" + SLOW)
        self.run_tool("--optimize", "f.s", "-o", "./f.s", status=1)
        self.assertEqual(path.read_text(), "f:\n" + SLOW)
