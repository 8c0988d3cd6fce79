"""An optimized file is timed alike as text, as an object, as objdump's text and when it is linked."""

import json

from binutils.tools import ToolCase
from sched.test_own_output import FREEDOM, GAIN
from support import PROGRAMS


class KernelMarks(ToolCase):
    def figures(self, path):
        (function,) = self.functions("--function=gain", path).values()
        (loop,) = function["loops"]
        return function["estimate"]["self"], [loop[k] for k in ("name", "unrolled", "trips", "trips_basis")]

    def test_the_mark_survives_and_does_not_clash(self):
        text = self.run_tool("--optimize", *FREEDOM, "-o", "-", stdin=GAIN).stdout
        self.assemble(text, "fast")
        self.assemble(text.replace("gain", "other"), "other")
        self.tool("ld", "-e", "0", "-o", "both.elf", "fast.o", "other.o")
        self.write("fast.dump", self.tool("objdump", "-d", "fast.o"))
        expected = self.figures("fast.s")
        self.assertEqual(expected[1][3], "derived")
        for path in "fast.o", "fast.dump", "both.elf":
            self.assertEqual(self.figures(path), expected, path)

    def test_objects_compare_as_their_texts_do(self):
        def changes(*paths):
            rows = json.loads(self.run_tool("--compare", "--format=json", *paths).stdout)["changes"]
            return [[row[key] for key in ("function", "measure", "before", "after")] for row in rows]

        for path in sorted(PROGRAMS.glob("*.s")):
            with self.subTest(path.stem):
                self.assemble(self.run_tool("--optimize", "--abi", path).stdout, "fast")
                self.assemble(path.read_text().replace("nop\t127", "nop"), "plain")
                self.assertEqual(changes("plain.o", "fast.o"), changes(path, "fast.s"))
