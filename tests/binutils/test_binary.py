"""The binary readers against the SPU's binutils, which must be on the PATH."""

import json
import random
import re

from binutils.tools import ToolCase
from fixtures.files import FIXTURES, extents, ppu_file, schedules, without_sections
from support import COMPILED

SAMPLES = sorted(COMPILED.glob("*.s"))
DUMP_OPTIONS = [
    ["-dr"],
    ["-drw"],
    ["-drz"],
    ["-Dr"],
    ["-dx"],
    ["-drS"],
    ["-drlS"],
    ["-dr", "--no-show-raw-insn"],
]


class Decoder(ToolCase):
    def setUp(self):
        """Each word is a function of its own, so that it is decoded whatever it looks like."""
        super().setUp()
        generator = random.Random(1)
        self.words = [
            opcode << 21 | bits for opcode in range(2048) for bits in (0, generator.getrandbits(18))
        ]
        self.words += [opcode << 21 | generator.getrandbits(21) for opcode in range(0x200, 2048)]
        self.assemble(
            "".join(f".type f{i},@function\nf{i}: .long {word}\n" for i, word in enumerate(self.words))
        )

    def decoded(self, *arguments, stdin=b""):
        return {f["address"]: f["instructions"][0] for f in self.read(*arguments, stdin=stdin)["functions"]}

    def test_every_opcode_is_what_objdump_says(self):
        ours = self.decoded("x.o")
        rows = re.findall(
            r"^ *(\w+):\t(\S+)\t?([^\t\n]*)", self.tool("objdump", "-dz", "--no-show-raw-insn", "x.o"), re.M
        )
        self.assertEqual(len(rows), len(self.words))
        for address, mnemonic, operands in rows:
            instruction = ours.get(int(address, 16))
            with self.subTest(word=hex(self.words[int(address, 16) // 4])):
                self.assertEqual(instruction["mnemonic"] if instruction else ".long", mnemonic)
                if instruction and re.search(r",|^\$", instruction["text"].partition("\t")[2]):
                    self.assert_same_operands(instruction["text"].partition("\t")[2], operands)

    def assert_same_operands(self, ours, theirs):
        """Ours may lack an optional first operand, and writes addresses and 7-bit numbers differently."""
        for mine, other in zip(
            reversed(re.split(r"[,(]", ours)), reversed(re.split(r"[,(]", theirs)), strict=False
        ):
            if other.startswith("$"):
                self.assertEqual(mine, other)
            elif re.fullmatch(r"-?\d+", other) and re.fullmatch(r"-?\d+", mine):
                self.assertIn(int(mine) - int(other), (0, 128))


class Samples(ToolCase):
    def test_the_object_and_its_dumps_agree_with_the_assembly(self):
        for source in COMPILED.glob("*.[ch]*"):
            self.write(source.name, source.read_bytes())
        for path in SAMPLES:
            expected = self.read(path)
            self.assemble(path.read_text())
            with self.subTest(path.name):
                self.assertEqual(schedules(self.read("x.o")), schedules(expected))
            for options in DUMP_OPTIONS:
                with self.subTest(path.name, options=options):
                    result = self.read(stdin=self.tool("objdump", *options, "x.o"))
                    self.assertEqual(schedules(result, False), schedules(expected, False))
                    if "l" in options[0]:
                        self.assertEqual(
                            *(
                                [(x["line"], x["cycles"]) for x in r["source_lines"]]
                                for r in (result, expected)
                            )
                        )
            with self.subTest(path.name, options="-d"):
                self.assertEqual(
                    extents(self.read(stdin=self.tool("objdump", "-d", "x.o"))), extents(expected)
                )

    def test_linked_forms_agree_with_the_assembly(self):
        for path in SAMPLES:
            expected = self.read(path)
            sections = {f["section"] for f in expected["functions"]}
            for start in 0, 0x1000:
                with self.subTest(path.name, start=start):
                    # An assembly file's sections are taken to start a line of local store.
                    layout = "".join(f". = ALIGN(128); *({name}) " for name in sorted(sections))
                    self.write("x.ld", f"SECTIONS {{ .text {start} : {{ {layout} }} }}")
                    self.tool("ld", "-N", "-T", "x.ld", "-o", "x.elf", self.assemble(path.read_text()))
                    linked = self.read("x.elf")
                    self.assertEqual(schedules(linked), schedules(expected))
                    self.check_stripped_forms(linked)

    def check_stripped_forms(self, linked):
        self.tool("strip", "-o", "bare.elf", "x.elf")
        bare = (self.folder / "bare.elf").read_bytes()
        dumps = [self.tool("objdump", "-d", name) for name in ("x.elf", "bare.elf")]
        for form in bare, without_sections(bare), ppu_file(64, bare), *dumps:
            result = self.read(stdin=form)
            self.assertEqual(list(schedules(result).values()), list(schedules(linked, False).values()))

    def test_an_archive_and_its_dump_agree_with_the_assembly(self):
        self.tool(
            "ar",
            "rcs",
            "x.a",
            *(self.assemble(path.read_text(), f"a-long-name-{path.stem}") for path in SAMPLES),
        )
        for arguments, stdin in (["x.a"], ""), ([], self.tool("objdump", "-dr", "x.a")):
            output = self.run_tool("--format=json", "--march=celledp", *arguments, stdin=stdin).stdout
            for result, path in zip(json.loads(output)["inputs"], SAMPLES, strict=True):
                self.assertTrue(result["path"].endswith(f"(a-long-name-{path.stem}.o)"))
                self.assertEqual(schedules(result, False), schedules(self.read(path), False))

    def test_code_written_by_hand_agrees_with_its_assembly(self):
        expected = schedules(self.read(FIXTURES / "hand.s"))
        self.assemble((FIXTURES / "hand.s").read_text())
        self.assertEqual(schedules(self.read("x.o")), expected)
        result = self.read(stdin=self.tool("objdump", "-dr", "x.o"))
        # The text has no data sections, and so lacks the table of "dispatch".
        self.assertEqual(list(schedules(result).items())[:3], list(expected.items())[:3])

    def test_every_version_of_dwarf_gives_the_same_lines(self):
        path = COMPILED / "stream.s"
        for version in 2, 3, 4, 5:
            with self.subTest(version):
                self.assemble(path.read_text(), "x", f"--gdwarf-{version}")
                self.assertEqual(schedules(self.read("x.o")), schedules(self.read(path)))

    def test_more_sections_than_the_header_can_count(self):
        count = 66000
        self.assemble("".join(f'.section .text.{i},"ax"\nf{i}: bi $lr\n' for i in range(count)))
        result = self.read("--function=f65999", "x.o")
        self.assertEqual([f["section"] for f in result["functions"]], [".text.65999"])
