"""--optimize takes all that a compiler emits."""

import json
import re

from optimize.test_optimize import FREE, SLOW, Optimizing
from support import COMPILED, PROGRAMS, ROOT

INPUTS = ROOT / "tests/optimize/inputs"


class Reach(Optimizing):
    def result(self, text, *options):
        return json.loads(self.run_tool("--format=json", *options, "-", stdin=text).stdout)["inputs"][0][
            "run"
        ]

    def test_no_compiled_function_is_refused(self):
        for path in [*COMPILED.glob("*.s"), PROGRAMS / "machine.s", INPUTS / "handlers.s"]:
            with self.subTest(path.name):
                _, table = self.optimize(path.read_bytes(), "--abi", "--march=celledp")
                for _, _, rest in table.values():
                    self.assertNotRegex(rest, "left alone: (?!no gain)")

    def test_a_jump_table_follows_its_function(self):
        text = (PROGRAMS / "machine.s").read_text()
        output, _ = self.optimize(text, "--abi", "--function=interpret")
        self.assertRegex(output, r"(?s)\n\.L11:.*\n\.L5:\n\t\.word \.L4\n")
        self.assertEqual(self.result(output, "--run")["result"][:8], "7459bb8f")

    def test_a_table_with_other_data_stops_a_rewrite(self):
        text = f".type f,@function\nf: ila $2,1f; lqx $2,$2,$3; bi $2\n1: .long 2f\n.long 7\n2:\n{SLOW}.size f,.-f\n"
        self.assertIn("data lies between its instructions (line 4)", self.optimize(text)[1]["f"][2])

    def test_position_independent_code_finds_its_data(self):
        text = (
            (INPUTS / "pic.s")
            .read_text()
            .replace(".comm\tbuf,4096,16", ".data; .align 4; buf: .fill 1024,4,0x3f800000; .size buf,4096")
        )
        output, table = self.optimize(text, *FREE)
        self.assertEqual(table[".L2"][:2], (16, 3))
        self.result(output, "--run=scale", "--arg={2.0,2.0,2.0,2.0}", "--save=buf=buf.bin")
        self.assertEqual((self.folder / "buf.bin").read_bytes(), bytes.fromhex("40000000") * 1024)

    def test_other_uses_of_its_own_address_stop_a_rewrite(self):
        for use in "ai $3,$9,16", "sf $7,$8,$9; ai $3,$9,16", "lr $3,$8; sf $9,$8,$9", "sf $9,$3,$9":
            with self.subTest(use):
                _, table = self.optimize(f"f: ila $8,.+8; brsl $9,4; {use}\n{SLOW}")
                self.assertIn("its own address", table["f"][2])

    def test_calls_stay_within_their_ranges_of_exceptions(self):
        output, table = self.optimize((INPUTS / "handlers.s").read_bytes(), "--abi")
        self.assertLess(table["guarded"][1], table["guarded"][0])
        landmarks = re.findall(r"^(\.LEH\w+|\.L3):|brsl\t\$lr,(\w+)", output, re.M)
        expected = ".LEHB0 may_throw .LEHE0 clean_up .L3 clean_up .LEHB1 _Unwind_Resume .LEHE1"
        self.assertEqual(["".join(parts) for parts in landmarks], expected.split())

    def test_an_address_that_only_feeds_a_hint(self):
        _, table = self.optimize((INPUTS / "label-for-hint.s").read_bytes())
        self.assertLess(table["top"][1], table["top"][0])

    def test_a_loop_that_names_every_register_is_still_pipelined(self):
        text = (INPUTS / "which-register.s").read_bytes()
        _, table = self.optimize(text, "--no-alias", "--scratch=2,4-79", "--function=blur_u8")
        self.assertLessEqual(table[".L15"][1], 50.5)

    def test_a_register_in_brackets(self):
        self.rewrite("f:\n" + SLOW.replace("lqd $5", "lqd $(4+1)"))

    def test_nop_127_is_spelled_for_gnu_as(self):
        text = "g: nop 127; lnop; NOP\t127 # idle\nnop $127\nbi $lr\n"
        text += f".global f\nf: nop 127\n{SLOW}.global h\nh: nop 127\nbi $lr\n"
        output, _ = self.optimize(text, "--function=f")
        self.assertTrue(output.startswith("g: nop $127; lnop; NOP\t$127 # idle\nnop $127\n"), output)
        self.assertIn("h: nop $127\n", output)
