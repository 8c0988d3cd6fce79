"""One variable puts the optimizer between the compiler and the assembler."""

import shutil
import sys
import unittest

from support import COMPILED, PROGRAM, ROOT, Case

# Its "sources" hold assembly, and its "objects" are their inputs joined. It keeps a log of its commands.
COMPILER = f"""#!{sys.executable}
import pathlib, sys
words = sys.argv[1:]
with open(pathlib.Path(sys.argv[0]).with_name("log"), "a") as log:
    print(*words, file=log)
output = words.pop(words.index("-o") + 1)
for flag in "-MT", "-MQ", "-MF":
    if flag in words:
        name = words.pop(words.index(flag) + 1)
        if flag == "-MF":
            pathlib.Path(name).write_text("")
inputs = [word for word in words if word.endswith((".c", ".s", ".o"))]
pathlib.Path(output).write_text("".join(pathlib.Path(name).read_text() for name in inputs))
"""
HEADING = "# Written by spu-timing"


class Builds(Case):
    def setUp(self):
        super().setUp()
        self.compiler = self.write("spu-cc", COMPILER)
        self.compiler.chmod(0o755)
        self.write("a b.c", (COMPILED / "saxpy.s").read_text())
        self.write("dot.c", (COMPILED / "dot.s").read_text())

    def build(self, *command, status=0):
        return self.run_tool(*command[1:], program=command[0], status=status, env={"MAKEFLAGS": ""})

    def make(self, *words, status=0):
        rules = "dot.o: dot.c\n\t$(SPU_CC) -O2 -g -MMD -c $< -o $@\nall: dot.o\n\t$(SPU_CC) 'a b.c' dot.o -o all\n"
        self.write("Makefile", f"SPU_CC = ./spu-cc\ninclude {ROOT}/share/spu-timing.mk\n{rules}")
        return self.build("make", "-B", f"SPU_TIMING={PROGRAM}", *words, status=status)

    def test_make_optimizes_every_source_once(self):
        self.assertEqual(self.make("SPU_OPTIMIZE=1", "all").stderr, "")
        self.assertRegex((self.folder / "dot.o").read_text(), f"^{HEADING} .*--abi")
        self.assertEqual((self.folder / "all").read_text().count(HEADING), 2)
        first, second = (self.folder / "log").read_text().splitlines()[:2]
        self.assertRegex(first, r"^-O2 -g -MMD -MF dot.d -MQ dot.o -S -o \S+ dot.c$")
        self.assertRegex(second, r"^-O2 -MMD -c \S+/dot.s -o dot.o$")

    def test_make_leaves_it_out_unless_asked(self):
        for words in [], ["SPU_OPTIMIZE=0"], ["SPU_OPTIMIZE=OFF"]:
            self.make(*words, "all")
            self.assertNotIn(HEADING, (self.folder / "all").read_text())

    def compile(self, *flags):
        script = ROOT / "share/optimize-cc.sh"
        result = self.build("sh", script, f"'{PROGRAM}' --abi", self.compiler, *flags, "dot.c", "-o", "dot")
        return HEADING in (self.folder / "dot").read_text(), result.stderr

    def test_a_flag_that_would_make_the_rewrite_wrong_stops_it(self):
        for flags in (
            "-ffixed-75",
            "-mfixed-range=75-79",
            "-fcall-saved-76",
            "-Wa,--defsym,N=1",
            "-Xassembler --defsym=N=1",
        ):
            with self.subTest(flags):
                is_optimized, messages = self.compile(*flags.split())
                self.assertFalse(is_optimized)
                self.assertIn("is not optimized", messages)

    def test_the_optimizer_is_told_the_processor(self):
        self.write("dot.c", "f: dfceq $3,$3,$4; bi $lr\n")
        self.assertEqual(self.compile("-march=celledp"), (True, ""))

    def test_the_words_for_the_linker_are_not_the_compilers(self):
        flags = "-Xlinker -gc-sections -Xlinker -S -Xlinker -x"
        self.assertEqual(self.compile(*flags.split()), (True, ""))
        self.assertIn(flags, (self.folder / "log").read_text().splitlines()[-1])

    def test_an_error_of_the_optimizer_fails_the_build(self):
        self.write("dot.c", "no such thing\n")
        self.assertIn(
            "failed on the assembly of dot.c", self.make("SPU_OPTIMIZE=1", "dot.o", status=2).stderr
        )
        self.assertFalse((self.folder / "dot.o").exists())

    @unittest.skipUnless(shutil.which("cmake"), "needs cmake")
    def test_cmake_has_one_option(self):
        project = "cmake_minimum_required(VERSION 3.20)\nproject(p C)\n"
        self.write(
            "CMakeLists.txt", f"{project}include({ROOT}/share/SpuTiming.cmake)\nadd_library(p OBJECT dot.c)\n"
        )
        settings = [
            f"-DCMAKE_C_COMPILER={self.compiler}",
            "-DCMAKE_C_COMPILER_FORCED=1",
            "-DCMAKE_C_COMPILER_ID_RUN=1",
        ]
        self.build("cmake", "-B", "out", *settings, f"-DSPU_TIMING={PROGRAM}", "-DSPU_OPTIMIZE=ON")
        self.build("cmake", "--build", "out")
        (built,) = self.folder.glob("out/**/dot.c.o*")
        self.assertRegex(built.read_text(), f"^{HEADING} .*--abi")
