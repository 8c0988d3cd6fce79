"""Callgrind's format, as callgrind_annotate reads it."""

import re
import subprocess

from support import Case

CALLS = """
    .file 1 "{folder}/a.c"
    .file 2 "{folder}/b.c"
    .type top,@function
top: .loc 1 1
    brsl $0,near; brsl $0,far; bi $0
    .type near,@function
near: .loc 1 2
    bi $0
    .type far,@function
far: .loc 2 1
    bi $0
"""


class Callgrind(Case):
    def functions_listed(self, *arguments):
        self.run_tool("--format=callgrind", "-o", "out", *arguments)
        command = [
            "callgrind_annotate",
            "--inclusive=yes",
            "--tree=caller",
            "--auto=no",
            "--threshold=100",
            "out",
        ]
        text = subprocess.run(command, capture_output=True, text=True, cwd=self.folder, check=True).stdout
        return sorted(re.findall(r"\* +.*:(\w+)", text))

    def test_absolute_paths_list_each_function_once(self):
        self.write("a.c", "top\nnear\n")
        self.write("b.c", "far\n")
        for far_file in "a.c", "b.c":
            self.write("x.s", CALLS.format(folder=self.folder.resolve()).replace("b.c", far_file))
            self.assertEqual(self.functions_listed("x.s"), ["far", "near", "top"])

    def test_the_line_of_a_call_shows_its_callees(self):
        # Each callee is one unhinted return, of 18 cycles.
        self.write("x.s", CALLS.format(folder="gone"))
        text = self.run_tool("--format=source", "x.s").stdout
        self.assertRegex(text, r"Callees +Line \|\n.* 36 +1 \|")
