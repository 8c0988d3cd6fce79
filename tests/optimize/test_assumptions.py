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
