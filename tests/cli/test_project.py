"""Installing, and the sample project with make and CMake. A script that copies spu-gcc's output stands in for it."""

import os
import shutil
import subprocess
import unittest

from support import BUILD, COMPILED, ENVIRONMENT, ROOT, SAMPLES, Case

COMPILER = f"""#!/bin/sh
echo "$@" >>"$0.log"
for word; do
    case $word in -MF*) : >"${{word#-MF}}";; esac
    [ "$last" = -o ] && cp '{COMPILED}/saxpy.s' "$word"
    last=$word
done
"""


class Project(Case):
    def setUp(self):
        super().setUp()
        self.prefix = self.folder / "stage/opt"
        self.install("install")
        self.project = self.prefix / "samples/project"
        shutil.copytree(SAMPLES / "project", self.project)
        for name in "Makefile", "CMakeLists.txt":
            path = self.project / name
            path.write_text(path.read_text().replace("../../share/", "../../share/spu-timing/"))
        self.compiler = self.write("cc", COMPILER)
        self.compiler.chmod(0o755)

    def shell(self, *command, cwd=None, succeeds=True):
        env = {name: value for name, value in ENVIRONMENT.items() if not name.startswith(("MAKE", "MFLAGS"))}
        result = subprocess.run(command, cwd=cwd or self.project, env=env, capture_output=True, text=True)
        self.assertEqual(result.returncode == 0, succeeds, result.stdout + result.stderr)
        return result.stdout + result.stderr

    def install(self, target):
        build = os.path.relpath(BUILD, ROOT)
        self.shell(
            "make",
            "-o",
            "all",
            target,
            f"BUILD={build}",
            f"DESTDIR={self.folder}/stage",
            "PREFIX=/opt",
            cwd=ROOT,
        )

    def test_both_names_and_uninstall(self):
        self.assertIn("spu-timing", self.shell(self.prefix / "bin/spu_timing", "--version"))
        self.assertTrue((self.prefix / "share/man/man1/spu-timing.1").is_file())
        self.install("uninstall")
        self.assertEqual(
            [p for d in ("bin", "share") for p in (self.prefix / d).rglob("*") if not p.is_dir()], []
        )

    def test_make(self):
        self.shell("make", "all", "check", f"SPU_CC={self.compiler}")
        self.assertIn("lqx", (self.project / "saxpy.s.timing").read_text())
        self.assertTrue((self.project / "sum.s.timing.html").is_file())
        self.shell("make", "sum.s.baseline")
        source = self.project / "sum.s"
        source.write_text(source.read_text().replace("\tfa\t", "\tdfa\t"))
        self.assertIn("Slower", self.shell("make", "sum.s.compare"))
        self.assertIn("budget", self.shell("make", "sum.s.budget", succeeds=False))

    def test_make_runs_a_workload(self):
        (self.project / "twice.s").write_text("twice: a $3,$3,$3\nbi $lr\n")  # a pair, and a miss of 17
        workload = "twice.s.run", "SPU_RUN=--run=twice --arg=21"
        self.assertIn("$3 = 0000002a", self.shell("make", *workload, "SPU_RUN_BUDGET=18", "twice.s.run.html"))
        self.assertTrue((self.project / "twice.s.run.html").is_file())
        self.assertIn("over its budget", self.shell("make", *workload, "SPU_RUN_BUDGET=17", succeeds=False))

    @unittest.skipUnless(shutil.which("cmake"), "needs cmake")
    def test_cmake_runs_a_workload(self):
        (self.project / "twice.s").write_text("main: a $3,$3,$3\nbi $lr\n")
        (self.project / "data").write_bytes(bytes(16))
        with open(self.project / "CMakeLists.txt", "a") as lists:
            lists.write("spu_timing_add(kept SOURCE twice.s RUN --arg=21 --buffer=b=@data RUN_BUDGET 18)\n")
            lists.write("spu_timing_add(passed SOURCE twice.s RUN_BUDGET 17)\n")
        self.shell("cmake", "-B", "out", f"-DSPU_CC={self.compiler}")
        self.assertIn("0000002a", self.shell("cmake", "--build", "out", "--target", "kept", "kept-run"))
        self.assertTrue((self.project / "out/kept.run.html").is_file())
        self.assertIn(
            "over its budget", self.shell("cmake", "--build", "out", "--target", "passed", succeeds=False)
        )

    def test_make_follows_included_files(self):
        for name, directive in ("a.s", ".include"), ("b.S", "#include"), ("c.asm", ".include"):
            (self.project / name).write_text(f'f:\n{directive} "body.inc"\nbi $lr\n')
            (self.project / "body.inc").write_text("a $3,$3,$3\n")
            self.shell("make", f"{name}.baseline", f"{name}.timing")
            (self.project / "body.inc").write_text("dfa $3,$3,$3\n")
            self.assertIn("Slower", self.shell("make", f"{name}.compare", f"{name}.timing"))
            self.assertIn("dfa", (self.project / f"{name}.timing").read_text())

    @unittest.skipUnless(shutil.which("cmake"), "needs cmake")
    def test_cmake(self):
        self.shell("cmake", "-B", "out", f"-DSPU_CC={self.compiler}")
        self.shell("cmake", "--build", "out")
        self.assertIn("lqx", (self.project / "out/saxpy.timing").read_text())

    @unittest.skipUnless(shutil.which("cmake"), "needs cmake")
    def test_cmake_adds_compile_options_to_the_default(self):
        with open(self.project / "CMakeLists.txt", "a") as lists:
            lists.write("spu_timing_add(own SOURCE saxpy.c COMPILE_OPTIONS -ffreestanding -Os)\n")
        self.shell("cmake", "-B", "out", f"-DSPU_CC={self.compiler}")
        self.shell("cmake", "--build", "out", "--target", "own")
        self.assertIn("-O2 -ffreestanding -Os", (self.folder / "cc.log").read_text())

    @unittest.skipUnless(shutil.which("cmake"), "needs cmake")
    def test_cmake_in_the_source_folder_keeps_assembly(self):
        (self.project / "saxpy.s").write_text("lnop\n")
        self.assertIn("saxpy.s", self.shell("cmake", ".", f"-DSPU_CC={self.compiler}", succeeds=False))

    def test_completion(self):
        script = '. "$1"; COMP_WORDS=(spu-timing --opt); COMP_CWORD=1; COMP_LINE="spu-timing --opt"; COMP_POINT=16; '
        script += '"$(complete -p spu-timing | grep -o "_spu[a-z_]*")" spu-timing --opt spu-timing; echo "${COMPREPLY[@]}"'
        os.symlink(self.prefix / "bin/spu-timing", self.project / "spu-timing")
        script = "PATH=.:$PATH; " + script
        completion = self.prefix / "share/bash-completion/completions/spu-timing"
        self.assertIn("--optimize", self.shell("bash", "-c", script, "-", completion))
