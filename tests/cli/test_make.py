"""The make rules remake what is out of date, and nothing else. The host's cpp stands in for the compiler."""

import os
import subprocess

from support import ENVIRONMENT, PROGRAM, ROOT, Case

RULES = ROOT / "share/spu-timing.mk"
OLD_RULES = ROOT / "tests/releases/0.1.0/spu-timing.mk"
COMPILER = """#!/bin/sh
echo >>compiled
shift 2
exec cpp -P -x assembler-with-cpp "$@"
"""
NAMES = [
    "x",
    "a/b/c/x",
    "../beside/x",
    "a#b",
    "a:b",
    "a;b",
    "a$b",
    "a%b",
    "a b",
    "a'b",
    "a,b",
    "a(b",
    "a b/c$d#",
]
OWN = "f: lnop\nbi $lr\n"


class Make(Case):
    def setUp(self):
        super().setUp()
        self.folder /= "project"
        self.write("cc", COMPILER).chmod(0o755)
        self.write("compiled", "")

    def make(self, *arguments, rules=RULES, status=0, more=""):
        self.write("Makefile", f"include {rules}\nSPU_CC = ./cc\nSPU_TIMING = {PROGRAM}\n{more}")
        env = {name: value for name, value in ENVIRONMENT.items() if not name.startswith(("MAKE", "MFLAGS"))}
        result = subprocess.run(
            ["make", *arguments], cwd=self.folder, env=env, capture_output=True, text=True
        )
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result.stdout + result.stderr

    def read(self, name):
        return (self.folder / name).read_text()

    def edit(self, name, text):
        """Writes a file a minute after all others."""
        for path in self.folder.parent.rglob("*"):
            earlier = path.stat().st_mtime_ns - 60 * 10**9
            os.utime(path, ns=(earlier, earlier))
        self.write(name, text)

    def assert_remade_after_changes(self, stem, source, header):
        for name, text, mnemonic in (
            (header, "#define OP fm\n", "fm $3"),
            (source, "dfm $3,$3,$3\n", "dfm $3"),
        ):
            self.edit(name, text)
            self.make("-q", f"{stem}.s.timing", status=1)
            self.make(f"{stem}.s.timing")
            self.assertIn(mnemonic, self.read(f"{stem}.s.timing"))

    def write_source(self, stem, suffix=".c"):
        self.write(f"{stem}.h", "#define OP fa\n")
        self.write(stem + suffix, f'#include "{os.path.basename(stem)}.h"\nOP $3,$3,$3\n')

    def test_any_name_in_any_folder_follows_its_source_and_headers(self):
        for stem, suffix in [(name, ".c") for name in NAMES] + [("y", ".cpp")]:
            with self.subTest(stem):
                self.write_source(stem, suffix)
                self.make(f"{stem}.s.timing")
                compiled = self.read("compiled")
                self.assertIn("up to date", self.make(f"{stem}.s.timing"))
                self.make("-q", f"{stem}.s.timing")
                self.assertEqual(self.read("compiled"), compiled)
                self.assert_remade_after_changes(stem, stem + suffix, f"{stem}.h")

    def test_any_name_follows_what_it_includes(self):
        for stem in NAMES:
            with self.subTest(stem):
                self.write(f"{stem}.s", '.include "body.inc"\n')
                for mnemonic in "fa", "dfm":
                    self.write("body.inc", f"{mnemonic} $3,$3,$3\n")
                    self.make(f"{stem}.s.timing")
                    self.assertIn(mnemonic, self.read(f"{stem}.s.timing"))

    def test_assembly_that_the_rules_did_not_make_is_kept(self):
        for suffix in ".c", ".cpp", ".S":
            self.write("k.s", OWN)
            self.edit("k" + suffix, "nop\n")
            for flags in [], ["-B"]:
                self.assertIn(
                    "k.s: note: kept", self.make(*flags, "k.s.timing", "k.s.summary", "k.s.baseline")
                )
                self.assertEqual(self.read("k.s"), OWN)
            (self.folder / f"k{suffix}").unlink()

    def test_assembly_that_was_edited_since_is_kept(self):
        for stem, rules in ("new", RULES), ("old", OLD_RULES):
            self.write_source(stem)
            self.make(f"{stem}.s.timing", rules=rules)
            self.edit(f"{stem}.s", OWN)
            self.edit(f"{stem}.c", "nop\n")
            self.make(f"{stem}.s.timing")
            self.assertEqual(self.read(f"{stem}.s"), OWN)
            self.assertIn("lnop", self.read(f"{stem}.s.timing"))

    def test_an_older_file_moved_over_what_0_1_0_made_is_kept(self):
        self.write("mine.s", OWN)
        self.edit("x.c", "nop\n")
        self.make("x.s.timing", rules=OLD_RULES)
        (self.folder / "mine.s").rename(self.folder / "x.s")
        self.make("x.s.timing")
        self.assertEqual(self.read("x.s"), OWN)

    def test_assembly_that_the_rules_of_0_1_0_made_is_remade(self):
        for stem in "x", "a/b/c/x":
            self.write_source(stem)
            self.make(f"{stem}.s.timing", rules=OLD_RULES)
            earlier = self.read(f"{stem}.s")
            self.assertIn("up to date", self.make(f"{stem}.s.timing"))
            self.assert_remade_after_changes(stem, f"{stem}.c", f"{stem}.h")
            self.assertEqual(self.read(f"{stem}.s.orig"), earlier)

    def test_a_failure_loses_nothing_and_leaves_nothing(self):
        self.write_source("x")
        self.make("x.s.timing")
        before = {path.name: path.read_text() for path in self.folder.glob("*x.s*")}
        self.edit("x.c", "#error no\n")
        for _ in range(2):
            self.make("x.s.timing", status=2, more=".DELETE_ON_ERROR:\n")
            self.assertEqual({path.name: path.read_text() for path in self.folder.glob("*x.s*")}, before)

    def test_a_header_may_go_away(self):
        self.write_source("x")
        self.make("x.s.timing")
        (self.folder / "x.h").unlink()
        self.edit("x.c", "lnop\n")
        self.make("x.s.timing")
        self.assertIn("lnop", self.read("x.s.timing"))

    def test_a_dry_run_does_nothing(self):
        self.write_source("x")
        self.assertRegex(self.make("-n", "x.s.timing"), r"(?s)\./cc -S -g -O2.*spu-timing")
        self.assertEqual(list(self.folder.glob("*x.s*")), [])

    def test_a_makefile_may_bring_its_own_rule(self):
        for stem, suffix in ("x", ".c"), ("y", ".S"):
            self.write_source(stem, suffix)
            self.make(f"{stem}.s.timing", more=f"%.s: %{suffix}\n\techo lnop >$@\n")
            self.assertIn("lnop", self.read(f"{stem}.s.timing"))

    def test_capital_s_gets_the_macros_of_the_spu(self):
        self.write("q.S", "#ifdef __SPU__\nlnop\n#else\nstop\n#endif\n")
        self.make("q.s.timing")
        self.assertEqual(self.read("q.s").split(), ["lnop"])
        self.write_source("r", ".S")
        self.make("r.s.timing")
        self.assert_remade_after_changes("r", "r.S", "r.h")

    def test_what_the_hosts_preprocessor_left_under_0_1_0_is_replaced(self):
        self.write("q.S", "#ifdef __SPU__\nlnop\n#else\nstop\n#endif\n")
        self.make("q.s", rules=OLD_RULES)
        self.edit("q.S", self.read("q.S"))
        self.make("q.s.timing")
        self.assertEqual(self.read("q.s").split(), ["lnop"])
