"""A .S file goes through the system's cpp as it would through spu-gcc's, and keeps its own line numbers."""

import os
import signal
import subprocess

from support import ENVIRONMENT, PROGRAM, Case

RENUMBERINGS = [
    '# 40 "other.c"', '# 40 "other.c" 1', '# 0 "" 2', '# 40 "src/b.S"', "#line 40", '  #  line 40 "other.c"', "#line N",
]  # fmt: skip


class Preprocess(Case):
    def lines(self, *arguments):
        functions = self.timing(*arguments)["functions"]
        return [(i["mnemonic"], i["line"]) for function in functions for i in function["instructions"]]

    def test_the_macros_are_the_spu_compilers(self):
        tests = (
            "__SPU__ && __GNUC__ == 7 && __SIZEOF_POINTER__ == 4 && __SIZEOF_LONG__ == 4 && __CHAR_UNSIGNED__"
        )
        hosts = "defined __linux__ || defined __x86_64__ || defined __LP64__ || defined __SPU_EDP__"
        self.write("a.S", f"#if {tests} && !({hosts})\nlnop\n#endif\nil $3,__INT16_MAX__\n")
        self.assertEqual(self.lines("a.S"), [("lnop", 2), ("il", 4)])
        self.assertEqual(self.lines("a.S", "-U__GNUC__"), [("il", 4)])
        self.assertEqual(self.lines("a.S", "--march=celledp"), [("il", 4)])

    def test_renumbering_moves_neither_lines_nor_the_search_for_headers(self):
        self.write("k.h", "nop\n")
        self.write("src/k.h", "lnop\n")
        for line in RENUMBERINGS:
            with self.subTest(line):
                self.write("src/b.S", f'#define N 70\n\n{line}\n#include "k.h"\n' + "\n" * 20 + "bi $lr\n")
                self.assertEqual(self.lines("src/b.S"), [("lnop", 4), ("bi", 25)])

    def test_a_header_that_renumbers_does_not_move_the_lines_after_it(self):
        self.write("src/b.S", '#define N 70\n#include "k.h"\nbi $lr\n')
        self.write("src/k.h", '#include "inner.h"\nnop\n')
        for line in RENUMBERINGS:
            with self.subTest(line):
                self.write("src/inner.h", f"{line}\nlnop\n")
                self.assertEqual(self.lines("src/b.S"), [("lnop", 2), ("nop", 2), ("bi", 3)])

    def test_an_error_after_inline_assembly_in_a_header(self):
        self.write("k.h", '# 12 "a.c" 1\nnop\n# 0 "" 2\nfrob $3\n')
        self.write("a.S", 'nop\n#include "k.h"\nfrob $4\n')
        self.assertRegex(self.run_tool("a.S", status=1).stderr, r"(?s)^k\.h:4:1: error.*\na\.S:3:1: error")

    def test_an_error_of_cpp_has_the_true_line(self):
        self.write("a.S", "#line 90\n#error stop\n")
        self.assertRegex(self.run_tool("a.S", status=1).stderr, r"^a\.S:2: error: #error stop")

    def test_a_failure_of_cpp_is_told_in_its_words(self):
        self.write("a.S", "nop\n")
        self.assertRegex(self.run_tool("-I", "a.S", "a.S", status=(0, 1)).stderr, "[Nn]ot a directory")
        path = {"PATH": f"{self.folder}:{os.environ['PATH']}"}
        for message in "cpp: fatal error: cannot execute cc1", "cannot execute cc1":
            self.write("cpp", f"#!/bin/sh\necho '{message}' >&2\nexit 1\n").chmod(0o755)
            self.assertRegex(
                self.run_tool("a.S", env=path, status=1).stderr, "^a.S: error: .*cannot execute cc1\n$"
            )
        self.assertIn("'cpp' cannot be run", self.run_tool("a.S", env={"PATH": "/missing"}, status=1).stderr)

    def test_what_the_parent_ignored_or_closed_does_not_matter(self):
        self.write("a.S", "#warning frob\n#line 9\nlnop\n")
        expected = self.run_tool("a.S", "-o-").stdout
        for prepare in (
            lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN),
            lambda: os.close(0),
            lambda: os.close(1),
            lambda: os.close(2),
            lambda: os.closerange(0, 3),
        ):
            listing = self.write("a.S.timing", "")
            subprocess.run(
                [PROGRAM, "a.S"],
                cwd=self.folder,
                env=ENVIRONMENT,
                capture_output=True,
                preexec_fn=prepare,
                check=True,
            )
            self.assertEqual(listing.read_text(), expected)
