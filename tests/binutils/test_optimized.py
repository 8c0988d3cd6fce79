"""GNU as takes the optimizer's output as it stands."""

import json

from binutils.tools import ToolCase
from support import COMPILED, PROGRAMS, ROOT


class Optimized(ToolCase):
    def assemble_optimized(self, path, *options):
        self.run_tool("--optimize", "--abi", *options, path, "-o", "fast.s")
        self.tool("as", "-o", "fast.o", "fast.s")

    def checksum(self, path):
        run = json.loads(self.run_tool("--run", "--format=json", path).stdout)["inputs"][0]["run"]
        return run["result"][:8], run["cycles"]

    def source_lines(self, path):
        code = (i for f in self.timing(path)["functions"] for i in f["instructions"])
        return {
            (i["source"]["file"], i["source"]["line"])
            for i in code
            if i["source"] and "nop" not in i["mnemonic"]
        }

    def test_the_object_runs_as_the_text_does_and_has_its_lines(self):
        for name, options in ("machine", []), ("machine", ["--function=main"]), ("fir", []), ("sort", []):
            with self.subTest(name=name, options=options):
                self.assemble_optimized(PROGRAMS / f"{name}.s", *options)
                self.assertEqual(self.checksum("fast.o"), self.checksum("fast.s"))
                self.assertEqual(self.source_lines("fast.o"), self.source_lines(PROGRAMS / f"{name}.s"))

    def test_position_independent_code_and_exceptions(self):
        for path in COMPILED / "stream-pic.s", ROOT / "tests/optimize/inputs/handlers.s":
            with self.subTest(path.name):
                self.assemble_optimized(path)
                text, binary = (self.timing(name)["cycles"] for name in ("fast.s", "fast.o"))
                self.assertEqual(text, binary)
