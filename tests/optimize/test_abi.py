"""--abi frees the volatile registers, but none that may hold an argument or a result."""

import re

from support import Case

# Eight chains wait on one register, so a rewrite takes up to seven more.
STALLS = "".join(f"lqd $5,{16 * i}($sp); a $5,$5,$5; stqd $5,{128 + 16 * i}($sp); " for i in range(8))
ALWAYS_FREE = {75, 76, 77, 78, 79}


def debug_info(name, result_size):
    """Says that a function takes nothing, and returns a structure of this size, or nothing."""
    return f"""
        .section .debug_abbrev; .byte 1,0x11,1,0x11,1,0x12,1,0,0, 2,0x13,0,0x0b,6,0,0
        .byte 3,0x2e,0,0x11,1,0x12,1,0x27,0x0c,{"0x49,0x13," if result_size else ""}0,0, 0
        .section .debug_info; unit: .4byte unit_end-unit-4; .2byte 2; .4byte 0; .byte 4
        .byte 1; .4byte {name},.Lend
        type: .byte 2; .4byte {result_size}
        .byte 3; .4byte {name},.Lend; .byte 1; {".4byte type-unit" if result_size else ""}
        .byte 0; unit_end:
    """


class Abi(Case):
    def borrowed(self, name="f", ending="bi $lr", rest=""):
        """The registers that only the rewritten function writes."""
        text = (
            f".align 3; .global {name}; .type {name},@function; {name}: {STALLS} {ending}\n.Lend:\n{rest}\n"
        )
        result = self.run_tool("--optimize", "--abi", f"--function={name}", "-", stdin=text)
        self.assertNotIn("checker", result.stderr)
        return {int(r) for r in re.findall(r"^\s*(?:lqd|a)\s+\$(\d+)", result.stdout, re.M)} - {5}

    def test_a_result_of_unknown_type_may_fill_every_argument_register(self):
        self.assertEqual(self.borrowed(), ALWAYS_FREE | {2})

    def test_main_returns_one_register(self):
        self.assertEqual(self.borrowed("main"), {2, 4, 6, 7, 8, 9, 10})

    def test_the_type_says_how_many_registers_a_result_fills(self):
        if "libdw" in str(self.timing("-", stdin="f: bi $lr\n.Lend:" + debug_info("f", 0))["notes"]):
            self.skipTest("built without libdw")
        for size, first_free in [(0, 4), (16, 4), (17, 6), (80, 8), (81, 9), (72 * 16, 75)]:
            with self.subTest(size=size):
                self.assertEqual(min(self.borrowed(rest=debug_info("f", size)) - {2}), first_free)

    def test_unknown_code_may_read_every_argument_register(self):
        calls_g = "brsl $lr,g; bi $80"
        for ending, rest in [
            ("br elsewhere", ""),
            ("bi $80", ""),
            ("bisl $lr,$80; bi $lr", ""),
            ("brsl $lr,elsewhere; bi $lr", ""),
            (calls_g, ".type g,@function; g: br elsewhere"),
            ("br g", ".weak g; .type g,@function; g: bi $lr"),
        ]:
            with self.subTest(ending=ending, rest=rest):
                self.assertEqual(self.borrowed("main", ending, rest), ALWAYS_FREE)

    def test_a_callee_in_the_file_shows_what_it_reads(self):
        found = self.borrowed("main", "br g", ".type g,@function; g: a $3,$6,$8; bi $lr")
        self.assertEqual(found, {2, 4, 7, 9, 10, 11, 12})

    def test_an_interrupt_handler_has_no_volatile_registers(self):
        self.assertEqual(self.borrowed("main", "iret"), set())


class Objects(Case):
    LOOP = "il $7,0; loop: shli $8,$7,4; lqx $5,$3,$8; fm $5,$5,$5; fm $5,$5,$5; stqx $5,$4,$8; rotqbii $7,$7,1; "
    DATA = ".local a; .comm a,64,16; .comm b,64,16; .section .rodata; table: .space 64"

    def is_free(self, pointers, *options):
        """Whether the load no longer waits for the store. No test for overlap can bound these addresses."""
        text = f".align 3; f: {pointers}; {self.LOOP} ai $6,$6,-1; brnz $6,loop; bi $lr\n{self.DATA}"
        result = self.run_tool("--optimize", "--scratch=20-79", *options, "-", stdin=text)
        self.assertNotIn("checker", result.stderr)
        return float(re.search(r"loop +iteration +\S+ +(\S+)", result.stderr)[1]) < 19

    def test_the_abi_keeps_the_stack_variables_and_constants_apart(self):
        for pointers, expected in [
            ("ila $3,a; ila $4,b", True),
            ("ai $4,$sp,-256", True),
            ("ila $3,table; lqd $4,0($4)", True),
            ("ila $3,a; ila $4,a+32", False),
            ("ila $3,a; ila $4,elsewhere", False),
            ("ila $3,a", False),
            ("ai $3,$sp,-256; lqd $4,0($4)", False),
        ]:
            with self.subTest(pointers):
                self.assertEqual(self.is_free(pointers, "--abi"), expected)
                self.assertFalse(self.is_free(pointers))

    def test_a_promise_holds_only_for_the_functions_that_it_names(self):
        self.assertTrue(self.is_free("", "--no-alias=g", "--no-alias=f*"))
        self.assertFalse(self.is_free("", "--no-alias=g"))
        result = self.run_tool("--optimize", "--no-alias=g", "-", stdin="f: bi $lr")
        self.assertIn("no function matches 'g'", result.stderr)
