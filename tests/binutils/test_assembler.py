"""Our assembler against GNU as: both accept the same text, and the text and its object have the same bytes and timing."""

import re
import subprocess
from random import Random

from binutils.tools import ToolCase
from core.test_opcodes import rows
from fixtures.files import schedules
from lexer import syntax
from optimize import random_code
from support import BUILD, COMPILED, SAMPLES

DUMP = BUILD / "tests/binutils/dump_sections"
LINKED = """.global g, k; .weak w; .weakref r,t; .type f,@function; k = 5
.comm c,100; .comm d,3; .comm e,8,128; .lcomm z,24
f: ilhu $3,v@h; iohl $3,v+4@l; lqd $3,x($4); ai $3,$3,x; il $3,x; shli $3,$3,x; lqa $3,c; lqr $3,v; ila $3,z
hbrr 1f,g; brsl $0,f; brz $3,f; brnz $3,g; il $3,late; .reloc .,SPU_ADDR18,v+8; ila $3,0
1: br f
g: bi $0
.data; .byte 1; .balign 8,7; v: .long f, 1b+4, w, r, x-., f-.+8, x@ppu+4; .quad v@ppu; .short g-f
.uleb128 g-f+200; .sleb128 f-g; .fill 3,2,0x1234; .org 100,9; .float 1.5; .asciz "a"
.section .toe; .space 16
.section .init_array; .long f
late = 7
"""
BOUNDARIES = [
    n + d for bits in (5, 6, 7, 9, 13, 14, 15, 16, 18) for n in (2**bits, -(2**bits)) for d in (-1, 0)
]
LAYOUT = (
    ".align 3|.align 4|.balign 32|.p2align 5,,12|.balignl 16,0x40200000|.long 0x40800005|.loc 1 {n} 0|"
    ".loc 2 {n} 0 discriminator 1|n = n+1|twice {n}|twice r={n},op=fm|down {k}|.rept {k}\nai $n,$n,1\n.endr|"
    ".irp r,4,{n}\nlqd $\\r,16*\\r($sp)\n.endr|.if n&1\nlnop\n.else\nnop\nnop\n.endif|"
    ".pushsection .data\n.byte {n}\n.popsection|br 7f\n.fill {k},4,0\n7:|hbrr 8f,9f\n.rept 3*{k}\nnop\n.endr\n8: br 9f\n9:"
).split("|")
MACROS = """.file 1 "a.c"
.file 2 "b.h"
n = 20
.macro twice r,op=fa
\\op $\\r,$\\r,$3
.L_\\@: \\op $3,$\\r,$\\r
.endm
.macro down count
.if \\count
rotqbyi $n,$n,\\count
down "(\\count-1)"
.endif
.endm
"""


def random_program(random):
    lines = [MACROS]
    for index in range(random.randint(1, 3)):
        body = random_code.part(random, f".L{index}")
        # Data that nothing reaches may look like code in an object, so none follows a jump.
        places = [at for at in range(len(body)) if not body[at - 1].startswith("br ")]
        for at in sorted(random.choices(places, k=random.randint(1, 8)), reverse=True):
            body.insert(at, random.choice(LAYOUT).format(n=random.randint(3, 99), k=random.randint(0, 4)))
        section = random.choice((".text", ".text 1", f'.section .text.f{index},"ax",@progbits'))
        lines += [
            section,
            f".type f{index},@function",
            f"f{index}: .loc 1 1 0",
            "lnop",
            *body,
            "bi $lr",
            f".size f{index},.-f{index}",
        ]
    return "\n".join(lines) + "\n"


class Assembler(ToolCase):
    def gnu_messages(self, text):
        self.write("x.s", text + "\n")
        result = subprocess.run(
            ["spu-as", "-o", "x.o", "x.s"], capture_output=True, cwd=self.folder, text=True
        )
        return result.stderr

    def gnu_accepts(self, text):
        return "rror" not in self.gnu_messages(text)

    def assert_read_alike(self, text):
        # GNU as takes `nop` for .nop, and so drops its register.
        self.assemble(re.sub(r"\bnop[ \t]+\$\d+", "nop", text))
        self.assertEqual(schedules(self.read("x.o")), schedules(self.read("x.s")))
        ours, theirs = (set(self.run_tool(x, program=DUMP).stdout.splitlines()) for x in ("x.s", "x.o"))
        made_up = (".debug_",) if ".debug_info" not in text else (".debug_line",)
        self.assertEqual(sorted(line for line in ours ^ theirs if not line.startswith(made_up))[:10], [])

    def test_data_and_relocations(self):
        self.assert_read_alike(LINKED)

    def test_the_examples_that_are_accepted(self):
        for text, expected in syntax.ACCEPTED:
            with self.subTest(text=text):
                self.assertTrue(self.gnu_accepts(f".type _s,@function\n_s:\n{text}"))
                self.assertEqual(syntax.spell(self.read("x.o")), expected.replace("lr3", "ori3"))

    def test_the_examples_that_are_refused(self):
        for text, _ in syntax.REFUSED:
            with self.subTest(text=text):
                self.assertFalse(self.gnu_accepts(text))

    def test_the_deliberate_exceptions(self):
        for text, is_accepted in syntax.EXCEPTIONS:
            with self.subTest(text=text):
                self.assertNotEqual(self.gnu_accepts(text), is_accepted)
                self.run_tool(stdin=text, status=int(not is_accepted))

    def test_every_operand_at_every_boundary(self):
        for mnemonic, operands, *_ in rows():
            parts = operands.split(",") if operands else []
            forms = [parts, parts[1:], parts[:-1], [*parts, "$3"]]
            if parts and "$" not in parts[-1].split("(")[0]:
                base = "($22)" * ("(" in parts[-1])
                forms += [[*parts[:-1], f"{value}{base}"] for value in (-1, 0, *BOUNDARIES)]
            for line in (f"{mnemonic} {','.join(form)}" for form in forms):
                with self.subTest(line=line):
                    theirs = self.gnu_messages(line)
                    is_refused = "rror" in theirs or "as a symbol" in theirs
                    self.run_tool("--march=celledp", stdin=line, status=int(is_refused))

    def test_the_samples(self):
        for path in SAMPLES.glob("*/*.s"):
            with self.subTest(path=path.name):
                self.assert_read_alike(path.read_text())

    def test_random_programs(self):
        for seed in range(3000):
            with self.subTest(seed=seed):
                self.assert_read_alike(random_program(Random(seed)))

    def test_what_the_optimizer_writes(self):
        texts = [path.read_text() for path in COMPILED.glob("*.s")]
        texts += [random_program(Random(seed)) for seed in range(150)]
        for index, text in enumerate(texts):
            with self.subTest(index=index):
                result = self.run_tool(
                    "--optimize", "--march=celledp", "--no-alias", "--scratch=37-79", "-", stdin=text
                )
                self.assertNotIn("checker", result.stderr)
                self.assert_read_alike(result.stdout)
