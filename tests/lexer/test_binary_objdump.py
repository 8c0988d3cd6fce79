"""The text that spu-objdump -d prints."""

import json
import re

from fixtures.files import extents, fixture, schedules
from support import Case

HEAD = "\nx.o:     file format elf32-spu\n\n\nDisassembly of section .text:\n\n00000000 <f>:\n"
AI, RETURN = "1c 00 41 83 \tai\t$3,$3,1", "35 00 00 00 \tbi\t$0"


def rows(*words, start=0):
    return "".join(f"{start + 4 * i:4x}:\t{word}\n" for i, word in enumerate(words))


class Forms(Case):
    def test_a_linked_file(self):
        expected = schedules(self.timing(stdin=fixture("program.elf")), False)
        self.assertEqual(schedules(self.timing(stdin=fixture("program.dump"))), expected)

    def test_relocations_and_source_lines(self):
        result = self.timing(stdin=fixture("stream.dump"))
        self.assertEqual(schedules(result, False), schedules(self.timing(stdin=fixture("stream.o")), False))
        sources = [f["instructions"][0]["source"] for f in result["functions"]]
        self.assertEqual(sources, [{"file": "stream.c", "line": 9}, {"file": "stream.c", "line": 21}])

    def test_several_files_without_their_bytes(self):
        inputs = json.loads(self.run_tool("--format=json", stdin=fixture("bare.dump")).stdout)["inputs"]
        for result, name in zip(inputs, ["scalar.o", "stream-pic.o"], strict=True):
            self.assertEqual(result["path"], f"<stdin>({name})")
            self.assertEqual(schedules(result), schedules(self.timing(stdin=fixture(name)), False))

    def test_text_as_it_is_pasted_or_saved(self):
        text = fixture("stream.dump").decode()
        expected = schedules(self.timing(stdin=text))
        wide = re.sub(r"\n\t\t(\t\w+: SPU_)", r"\1", text)
        excerpt = text[text.index("Disassembly") :]
        for form in (
            "\ufeff" + text.replace("\n", "\r\n"),
            text.expandtabs(),
            wide,
            excerpt,
            "In archive a:\n" + text,
        ):
            self.assertEqual(schedules(self.timing(stdin=form)), expected)

    def test_an_excerpt_keeps_its_addresses(self):
        self.assertEqual(extents(self.timing(stdin=rows(AI, RETURN, start=0x1A4))), [[0x1A4, 0x1A8]])

    def test_source_text_is_passed_over(self):
        source = "int f(void)\n{\ndefault: x = a ? b:1\n1:\tai\t$3,$3,1\n  40: x++;\n"
        result = self.timing(stdin=HEAD + rows(AI) + source + rows(RETURN, start=4))
        self.assertEqual((extents(result), result["source_lines"]), ([[0, 4]], []))

    def test_data_sections_are_passed_over(self):
        text = HEAD + rows(RETURN) + "Disassembly of section .rodata:\n\n00000000 <k>:\n" + rows(AI, RETURN)
        self.assertEqual(list(self.functions(stdin=text)), ["f"])

    def test_a_stop_may_hide_among_the_zeros(self):
        self.assertEqual(extents(self.timing(stdin=HEAD + rows(AI) + "\t...\n")), [[0, 4]])

    def test_without_relocations_a_tail_call_is_no_loop(self):
        result = self.timing(stdin=HEAD + rows(AI, "32 00 00 00 \tbr\t0"))
        self.assertEqual(result["functions"][0]["loops"], [])
        self.assertIn("give objdump -r", result["notes"][0])

    def test_missing_lines_are_noted(self):
        result = self.timing(stdin=HEAD + rows(RETURN) + rows(AI, RETURN, start=16))
        self.assertIn("leaves out some addresses", result["notes"][0])

    def test_assembly_is_not_taken_for_a_dump(self):
        for text in "10: ai $3,$3,1\n", "# x.o:     file format elf32-spu\nai $3,$3,1\n", "add: ai $3,$3,1\n":
            self.assertIn(text.splitlines()[0], self.run_tool(stdin=text).stdout)


class Refusals(Case):
    def test_bad_text_is_refused_with_its_place(self):
        for text, message in [
            (
                HEAD.replace("elf32-spu", "elf64-x86-64"),
                "<stdin>: error: this is objdump's text for elf64-x86-64",
            ),
            ("x.o:     file format elf32-spu\n\nSYMBOL TABLE:\n", "give objdump -d"),
            (HEAD + "00000000 <f> ai\t$3,$3,1\n", "not in the form of plain"),
            (HEAD + rows(AI, "ai\t$3,$3"), "<stdin>:9:1: error: this is not an SPU instruction"),
            (HEAD + rows(AI, AI) + rows(AI), "<stdin>:10:1: error: this address does not follow"),
            (HEAD + rows(AI) + rows(AI, start=1 << 24), "does not follow"),
            (HEAD + rows(AI, start=2), "not that of a word"),
            (HEAD + rows(AI) + "\t\t\t0: SPU_NEW\tx\n", "not one of the SPU's relocations"),
        ]:
            with self.subTest(message):
                self.assertIn(message, self.run_tool(stdin=text, status=1).stderr)
