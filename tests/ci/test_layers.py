"""The check of the layers fails on each kind of fault, and only then."""

import subprocess
import sys

from support import ROOT, Case

SOUND = {
    "include/alloc.h": "#include <stddef.h>\ntypedef struct {\n    int size;\n} Arena;\n",
    "include/flow.h": '#include "alloc.h"\n',
    "include/pipeline.h": '#include "alloc.h"\n',
    "include/timing.h": '#include "flow.h"\n',
    "include/report.h": '#include "timing.h"\n',
    "sched/loops/loops.h": '#include "timing.h"\n',
    "exec/run.c": '#include "pipeline.h"\n/* fork() */ int x = slot->pipe (1) + my_fork("fork()");\n',
    "cli/platform/process.c": "#include <sys/wait.h>\nint f(void) { return fork(); }\n",
    "core/support/portable.h": "#include <fnmatch.h>\n",
}


class Layers(Case):
    def check(self, *arguments, status):
        return self.run_tool(
            ROOT / ".ci/check_layers.py", *arguments, program=sys.executable, status=status
        ).stderr

    def write_sound_tree(self):
        for name, text in SOUND.items():
            self.write(name, text)

    def test_a_sound_tree_passes(self):
        self.write_sound_tree()
        self.assertEqual(self.check("source", ".", status=0), "")

    def test_each_fault_is_found(self):
        for name, text, message in [
            ("core/a.c", '#include "timing.h"', "core/a.c: core may not include include/timing.h"),
            ("core/a.c", " # include <timing.h>", "core may not include"),
            (
                "lexer/asm/a.y",
                '#include "../../sched/loops/loops.h"',
                "lexer may not include sched/loops/loops.h",
            ),
            ("report/a.c", '#include "sched/loops/loops.h"', "report may not include"),
            ("sched/a.c", '#include "lexer/asm/grammar.tab.h"', "sched may not include"),
            ("include/flow.h", '#include "timing.h"', "analysis may not include"),
            (
                "include/pipeline.h",
                '#include "flow.h"',
                "exec may not include include/flow.h, as it does through",
            ),
            ("include/new.h", "", "include/new.h: add it to HEADERS"),
            ("cli/a.c", "int f(void) { return fork (); }", "cli/a.c: Windows lacks fork"),
            ("core/support/a.c", "FILE *f = open_memstream(&a, &b);", "Windows lacks open_memstream"),
            ("report/a.c", "#include <fnmatch.h>", "Windows lacks fnmatch.h"),
            (
                "report/a.c",
                "typedef int *Arena;",
                "report/a.c: Arena already names a type in include/alloc.h",
            ),
            ("sched/a.c", "typedef VECTOR(int) Arena;", "Arena already names a type"),
            ("sched/a.c", "typedef enum { A, B } Arena;", "Arena already names a type"),
        ]:
            with self.subTest(text):
                self.write_sound_tree()
                path = self.write(name, text + "\n")
                self.assertIn(message, self.check("source", ".", status=1))
                path.unlink()

    def test_a_circle_of_files(self):
        for name, callee in ("a", "b"), ("b", "c"), ("c", "a"):
            self.write(f"{name}.c", f"void {callee}(void);\nvoid {name}(void) {{ {callee}(); }}\n")
        subprocess.run(["cc", "-c", "a.c", "b.c", "c.c"], cwd=self.folder, check=True)
        self.check("circles", "a.o", "b.o", status=0)
        self.assertRegex(self.check("circles", "a.o", "b.o", "c.o", status=1), "circle.*b.o uses _?c")
