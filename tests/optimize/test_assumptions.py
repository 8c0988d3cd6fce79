"""What a pass and the checker might both take for granted, though it does not hold."""

import re

from support import Case

LATE = "mpyi $6,$6,3; mpyi $6,$6,3"
DATA = ".section .rodata; .align 4; table: .long 1,2,3,4"


class Assumptions(Case):
    def optimize(self, text, *options):
        result = self.run_tool("--optimize", *options, "-", stdin=text)
        self.assertNotIn("checker", result.stderr)
        return result

    def result_of(self, text, *arguments):
        run = self.timing("--run=f", *(f"--arg={argument}" for argument in arguments), "-", stdin=text)["run"]
        return int(run["result"][:8], 16)


class Linking(Assumptions):
    """Two names for one address of the object may get different addresses from the linker."""

    def names_left(self, work, data):
        text = f".align 3; main: {work}; a $3,$5,$6; lqd $5,0($3); lqd $6,0($3); a $3,$5,$6; bi $lr\n{data}"
        result = self.optimize(text, "--abi")
        self.assertIn("repeated work dropped", result.stderr)
        return len(set(re.findall(r"first|second", result.stdout.split(data)[0])))

    def test_a_weak_symbol_or_merged_constant_is_not_its_neighbour(self):
        pair = ".align 4; first: .space 16; second: .space 16"
        for data, expected in [
            (f".data; {pair}", 1),
            (f".data; .weak first; {pair}", 2),
            (f".data; .weak second; {pair}", 2),
            (".data; .align 4; first: .space 32; .weak second; .set second,first+16", 2),
            (f'.section .rodata.cst16,"aM",@progbits,16; {pair}', 2),
            (f'.section .rodata.str1.16,"aMS",@progbits,1; {pair}', 2),
        ]:
            for work in [
                "lqr $5,first+16; lqr $6,second",
                "ila $5,first+16; ila $6,second",
                "ila $5,first; lqd $5,16($5); lqa $6,second",
            ]:
                with self.subTest(work=work, data=data):
                    self.assertEqual(self.names_left(work, data), expected)

    def test_a_branch_to_a_weak_symbol_is_no_loop(self):
        loop = "lqd $5,0($3); fm $5,$5,$5; stqd $5,0($3); ai $3,$3,16; ai $4,$4,-1; brnz $4,{}; bi $lr"
        head = ".align 3; .weak f; f: .set strong,f; .global strong; 1: "
        self.assertIn("weak symbol", self.optimize(head + loop.format("f"), "--abi").stderr)
        result = self.optimize(head + loop.format("1b"), "--abi")
        self.assertNotIn("left alone", result.stderr)
        self.assertNotRegex(result.stdout, r"br.*[,\s]f\b")


class Numbers(Assumptions):
    """A plain number may be an address, whatever else the pointer is on another path."""

    def test_a_load_stays_after_the_store(self):
        for store, load in [
            ("ila $5,0x20000", "ila $4,table; brz $3,1f; ila $4,0x20000; 1:"),
            ("ila $5,0x20000", "ila $4,table; brz $3,1f; sync; ila $4,0x20000; 1:"),
            ("ila $5,0x20000", "ila $4,table; shli $7,$3,17; ceqi $8,$3,1; selb $4,$4,$7,$8"),
            ("", "ai $4,$sp,-16; brz $3,1f; ila $4,0x20000; 1:"),
            ("ila $5,0x20000", "ila $7,table; lr $4,$7; brz $3,1f; sync; 1: sf $4,$7,$4; a $4,$4,$5"),
        ]:
            with self.subTest(load):
                work = f"il $6,7; {LATE}; stqd $6,0($5); lqd $6,0($4); {LATE}; lr $3,$6"
                text = f".align 3; f: {store}; {load}; {work}; bi $lr\n{DATA}"
                self.assertEqual(self.result_of(self.optimize(text, "--abi").stdout, 1, 0, 0x20000), 7 * 81)


class Stack(Assumptions):
    """With --abi a store that does not count goes below the stack pointer. That place must be free."""

    LOOP = "1: lqd $5,0($3); brz $5,2f; stqd $4,0($3); 2: ai $3,$3,16; ai $4,$4,-1; brnz $4,1b"

    def diverts(self, text):
        result = self.optimize(f".align 3; {text}", "--abi")
        return "selb" in result.stdout, "--abi is not applied" in result.stderr

    def test_not_in_a_handler_before_the_stack_is_set_or_under_a_frameless_caller(self):
        leaf = f".type g,@function; g: {self.LOOP}; bi $lr"
        for text, expected in [
            (leaf, (True, False)),
            (f"f: lr $80,$sp; sf $sp,$6,$sp; {self.LOOP}; lr $sp,$80; bi $lr", (True, False)),
            (f"f: ai $sp,$sp,-32; brsl $lr,g; ai $sp,$sp,32; stop; {leaf}", (True, False)),
            (f"_start: {self.LOOP}; ila $sp,0x3ffd0; bi $lr", (False, False)),
            (f"h: {self.LOOP}; lqa $2,saved; lqa $5,saved; lqa $6,saved; lqa $7,saved; irete", (False, True)),
            (f"h: brsl $lr,g; iret; {leaf}", (False, True)),
            (f"f: stqd $lr,-16($sp); brsl $lr,g; lqd $lr,-16($sp); bi $lr; {leaf}", (False, True)),
        ]:
            with self.subTest(text):
                self.assertEqual(self.diverts(text), expected)


class Polling(Assumptions):
    """Another processor writes the data and then a flag, so the flag must be loaded first."""

    def test_a_function_that_waits_on_memory_is_left_alone(self):
        for loop, waits in [
            ("lqr $5,flag; brz $5,1b", True),
            ("lqd $5,0($4); rotqby $5,$5,$4; ceq $5,$5,$7; brnz $5,1b", True),
            ("lqr $5,flag; brnz $5,2f; ai $7,$7,-1; brnz $7,1b; 2:", True),
            ("br 3f; 2: lnop; 3: lqr $5,flag; binz $5,$lr; br 2b; 4: lnop", True),
            ("lqd $5,0($4); ai $4,$4,16; brz $5,1b", False),
            ("lqd $4,0($4); brnz $4,1b", False),
            ("lqr $5,limit; ai $7,$7,1; cgt $5,$5,$7; brnz $5,1b", False),
            ("lqd $5,-16($sp); ai $5,$5,-1; stqd $5,-16($sp); brnz $5,1b", False),
            ("wrch $ch23,$7; rdch $8,$ch24; lqr $5,flag; brz $5,1b", False),
        ]:
            with self.subTest(loop):
                result = self.optimize(f".align 3; f: il $3,0; 1: {loop}; lqr $6,data; {LATE}; bi $lr")
                self.assertEqual("it waits for memory to change (line 1)" in result.stderr, waits)


class Status(Assumptions):
    def test_setting_the_rounding_mode_does_not_spoil_the_proof_of_a_select(self):
        loop = "1: lqd $5,0($3); brz $5,2f; fa $6,$6,$5; 2: ai $3,$3,16; ai $4,$4,-1; brnz $4,1b"
        self.assertIn("selb", self.optimize(f".align 3; f: fscrwr $7; {loop}; bi $lr", "--abi").stdout)
