"""What GNU as and ld make of an optimized file's sections."""

import re

from binutils.tools import ToolCase
from optimize.test_legality import FREE, STALLS, WORK


class Sections(ToolCase):
    def test_the_pieces_of_a_section_still_join(self):
        loop = f"il $9,99; 1: {STALLS}; ai $3,$3,1; ai $9,$9,-1; brnz $9,1b"
        for section in ".init", ".fini", ".text":
            # Each piece's size is a multiple of the next one's alignment.
            pieces = [
                ".global main; main: il $3,0",
                f"{loop}; nop",
                ".align 4; ai $3,$3,1",
                f"{STALLS}; bi $lr",
            ]
            texts = [f'.section {section},"ax"; .align 2; {piece}\n' for piece in pieces]
            fast = [self.run_tool("--optimize", *FREE, "-", stdin=text).stdout for text in texts]
            self.assertIn("pipelined", fast[1])
            for version in texts, fast:
                objects = [self.assemble(text, f"piece{i}") for i, text in enumerate(version)]
                self.tool("ld", "-e", "main", *objects, "-o", "linked")
                self.assertNotIn("stop", self.tool("objdump", "-dz", "linked"))

    def test_a_section_keeps_its_alignment(self):
        for before, inside in ("", ""), (".align 2", ""), (".align 2", ".align 4"), (".align 7", ".align 3"):
            text = f"{before}\nwork: il $9,1\n{inside}\n{STALLS}; bi $lr\n"
            fast = self.run_tool("--optimize", *FREE, "-", stdin=text).stdout
            self.assertNotIn(STALLS, fast)
            old, new = (self.tool("objdump", "-h", self.assemble(version)) for version in (text, fast))
            self.assertEqual(re.findall(r"2\*\*\d+", old), re.findall(r"2\*\*\d+", new))

    def test_tables_for_debugging_and_unwinding_follow_the_new_size(self):
        tables = '.section .debug_ranges; .long work_end-work\n.section .eh_frame,"a"; .long work_end-work\n'
        fast = self.assemble(self.run_tool("--optimize", *FREE, "-", stdin=WORK + tables).stdout)
        size = re.search(r"(\w{8}) work$", self.tool("objdump", "-t", fast), re.M)[1]
        self.assertNotEqual(int(size, 16), 44)
        for section in ".debug_ranges", ".eh_frame":
            self.assertIn(f" 0000 {size} ", self.tool("objdump", "-s", "-j", section, fast))
