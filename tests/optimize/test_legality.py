"""The rest of the file, and the files that it is linked with, cannot see a rewrite."""

import re

from support import Case

FREE = ("--no-alias", "--scratch=37-79")
# Three chains that wait on one register, so that a rewrite gains and wants scratch registers.
STALLS = (
    "".join(f"lqd $5,{16 * i}($sp); a $5,$5,$5; stqd $5,{-16 - 16 * i}($sp); " for i in range(3)) + "il $5,0"
)
# It is line 1 of each file below, and 44 bytes long.
WORK = f".align 3; .type work,@function; work: {STALLS}; bi $lr; work_end: .size work,.-work\n"
MAIN = ".align 3; .global main; .type main,@function; main: "
LOAD_WORD = MAIN + "lqa $3,word; bi $lr\n.data; .align 4\n"


class Legality(Case):
    def result_of(self, text):
        run = self.timing("--run", stdin=text)["run"]
        self.assertEqual(run["end"], "returned")
        return int(run["result"][:8], 16)

    def optimize(self, text, expected, *options):
        """Runs main before and after. Returns what the optimizer printed."""
        result = self.run_tool("--optimize", *(options or FREE), "-", stdin=text)
        self.assertEqual((self.result_of(text), self.result_of(result.stdout)), (expected, expected))
        self.assertNotRegex(result.stderr, "checker|out of range")
        return result

    def remark(self, result, name="work"):
        return re.search(rf"^ +{name} .*", result.stderr, re.M)[0]


class References(Legality):
    def test_the_function_is_rewritten_if_nothing_measures_it(self):
        result = self.optimize(WORK + LOAD_WORD + "word: .long 7, work\n", 7)
        self.assertNotIn(STALLS, result.stdout)

    def test_it_may_end_in_a_call_that_does_not_return(self):
        text = WORK.replace("bi $lr", "brsl $lr,main") + LOAD_WORD + "word: .long 7\n"
        self.assertNotIn(STALLS, self.optimize(text, 7).stdout)

    def test_a_length_stays_wherever_it_is_used(self):
        for use, expected in [
            ("word: .long work_end-work", 44),
            ("word: .long (work_end-work)/4", 11),
            ("word: .short 0, work_end-work", 44),
            ("word: .byte 0,0,0; .uleb128 work_end-work", 44),
            ("n = work_end-work; word: .long n", 44),
            (".eqv n, work_end-work; word: .long n", 44),
            ("word: .if work_end-work == 44; .long 1; .else; .long 2; .endif", 1),
            ("word: .long 2f-1f; 1: .space work_end-work; 2:", 44),
            ("word: .long 2f-1f; 1: .rept work_end-work; .byte 0; .endr; 2:", 44),
            ("word: .long 2f-1f; 1: .fill work_end-work,2,0; 2:", 88),
            ("word: .long 1f-word; .org word+(work_end-work); 1:", 44),
            ("word: .long main-work", 48),
            ("word: .long main-.text", 48),
        ]:
            with self.subTest(use=use):
                result = self.optimize(WORK + LOAD_WORD + use + "\n", expected)
                self.assertRegex(self.remark(result), r"left alone: .*\(line 4\)")

    def test_code_that_measures_or_counts_across_it(self):
        for main, expected in [
            ("il $3,work_end-work; bi $lr", 44),
            ("ila $3,work; ila $4,work_end; sf $3,$3,$4; bi $lr", 44),
            ("il $3,9; br -12", 9),  # to the return of work
            ("il $3,9; .long 0x327ffe80", 9),  # the same branch
            ("il $3,9; br main-8", 9),
        ]:
            with self.subTest(main=main):
                result = self.optimize(WORK + MAIN + main + "\n", expected)
                self.assertRegex(self.remark(result), r"left alone: .*\(line 2\)")

    def test_a_branch_by_a_number_over_it(self):
        result = self.optimize(
            MAIN + "il $3,1; br 52\n" + WORK + ".global on; on: il $3,2; il $3,3; bi $lr\n", 3
        )
        self.assertRegex(self.remark(result), r"left alone: .*\(line 1\)")

    def test_statements_that_name_a_place_by_a_number(self):
        for after in [
            ".global g; g: bra 40",
            ".global g; g: ila $2,40; bi $2",
            ".org 256; .global g; g: bi $lr",
            ".size work,44",
            ".reloc work+4,SPU_NONE,0",
        ]:
            with self.subTest(after=after):
                result = self.run_tool("--optimize", *FREE, "-", stdin=WORK + after + "\n")
                self.assertRegex(self.remark(result), r"left alone: .*\(line 2\)")

    def test_statements_that_may_not_stand_among_moving_code(self):
        for statement in ".brinfo 1,2", ".space 0", ".org .", "stop 0x2104", ".data; nop; .text":
            with self.subTest(statement=statement):
                result = self.run_tool(
                    "--optimize", "-", stdin=f"work: lnop\n{statement}\n{STALLS}; bi $lr\n"
                )
                self.assertRegex(self.remark(result), r"left alone: .*\(line 2\)")

    def test_the_count_of_macro_calls(self):
        macros = (
            ".macro twice r; lqd \\r,0($sp); a \\r,\\r,\\r; .endm\n"
            ".macro both; twice $6; twice $7; .endm\n.macro count; .long \\@; .endm\n"
        )
        text = macros + ".align 3; work: twice $5; both; bi $lr\n" + LOAD_WORD + "word: count\n"
        once = self.optimize(text, 4)
        self.assertNotIn("left alone", self.remark(once))
        self.optimize(once.stdout, 4)


class Promises(Legality):
    def test_registers_that_the_file_keeps_across_a_call(self):
        main = "lr $80,$lr; il $37,1; il $38,2; il $39,4\nbrsl $lr,work\na $3,$37,$38; a $3,$3,$39; bi $80\n"
        result = self.optimize(WORK + MAIN + main, 7)
        self.assertIn("<stdin>:3: warning: 'main' keeps $37-$39 across this call", result.stderr)
        self.assertIn("$40", result.stdout)

    def test_a_register_that_carries_an_argument_or_a_result(self):
        callee = f".type get,@function; get: a $38,$37,$37; {STALLS}; bi $lr\n"
        result = self.optimize(
            MAIN + f"lr $80,$lr; il $37,4; {STALLS}; brsl $lr,get; lr $3,$38; bi $80\n" + callee, 8
        )
        self.assertIn("'get' takes $37", result.stderr)

    def test_a_part_out_of_line_sees_the_same_registers(self):
        main = f"il $37,5; {STALLS}; br .Lcold\n.Lback: {STALLS}; a $3,$37,$38; bi $lr\n.size main,.-main\n"
        for place in ".text", ".text 1", ".subsection 2", '.section .text.unlikely,"ax"':
            with self.subTest(place=place):
                self.optimize(f"{MAIN}{main}{place}\n.Lcold: ai $38,$37,1; {STALLS}; br .Lback\n", 11)

    def test_a_part_out_of_line_may_hold_one_pointer_in_two_registers(self):
        cold = "mpyi $5,$5,3; mpyi $5,$5,3; stqd $5,0($4); lqd $3,0($6); mpyi $3,$3,2; bi $lr\n"
        for way in "br cold", "brnz $5,cold; bi $lr":
            main = f"il $5,1; ai $4,$sp,-32; lr $6,$4; {way}\n"
            self.optimize(f'{MAIN}{main}.section .text.unlikely,"ax"; .type cold,@function\ncold: {cold}', 18)

    def test_registers_that_the_abi_reserves(self):
        errors = self.run_tool("--optimize", "--scratch=0-1,79-81,127", "-", stdin=WORK).stderr
        self.assertRegex(errors, r"warning: --scratch holds \$0-\$1, but")
        self.assertRegex(errors, r"warning: --scratch holds \$80-\$81, \$127, which")
        self.assertNotIn("warning", self.run_tool("--optimize", *FREE, "-", stdin=WORK).stderr)


class Heading(Legality):
    def test_it_records_the_version_and_the_options(self):
        version = self.run_tool("--version").stdout.strip()
        self.write("f.s", WORK)
        self.run_tool("--optimize", *FREE, "--defsym", "N=1", "f.s", "-o", "fast.s")
        heading = f"# Written by {version} --optimize --no-alias --scratch=37-79 --defsym=N=1\n"
        self.assertTrue((self.folder / "fast.s").read_text().startswith(heading))
        self.assertEqual(self.run_tool("--optimize", "fast.s").stdout.splitlines(True)[1], heading)

    def test_an_option_cannot_break_out_of_it(self):
        self.write("f.s", WORK)
        output = self.run_tool("--optimize", "-I", "a\nstop /* '\\", "f.s").stdout
        self.assertTrue(output.split("\n")[0].endswith(r" -Ia\x0astop \x2f* \x27\x5c"), output)
