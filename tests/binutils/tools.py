"""Runs the SPU's binutils, which must be on the PATH."""

import re
import subprocess

from support import Case


class ToolCase(Case):
    def tool(self, name, *arguments):
        result = subprocess.run([f"spu-{name}", *arguments], capture_output=True, cwd=self.folder, text=True)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def assemble(self, text, name="x", *options):
        self.write(f"{name}.s", re.sub(r"nop\s+127", "nop", text))
        self.tool("as", *options, "-o", f"{name}.o", f"{name}.s")
        return f"{name}.o"

    def read(self, *arguments, stdin=b""):
        return self.timing("--march=celledp", *arguments, stdin=stdin)
