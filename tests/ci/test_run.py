"""CI starts on a machine that has only apt, and lints Python with or without ruff."""

import shutil
import unittest

from support import ROOT, Case

MAKE = '#!/bin/sh\necho "make $*" >>"$LOG"\ncase " $* " in *" $FAILING "*) exit 2;; esac\n'
APT = '#!/bin/sh\necho "apt-get $*" >>"$LOG"\ncase "$*" in install*" make") cp -p "$LOG.make" "$PATH/make";; esac\n'


class Run(Case):
    def run_ci(self, failing, status):
        self.write("log.make", MAKE).chmod(0o755)
        for name, script in ("apt-get", APT), ("id", "#!/bin/sh\necho 0\n"):
            self.write(f"bin/{name}", script).chmod(0o755)
        for name in "bash", "cp", "dirname", "env", "nproc":
            (self.folder / "bin" / name).symlink_to(shutil.which(name))
        env = {"PATH": str(self.folder / "bin"), "LOG": str(self.folder / "log"), "FAILING": failing}
        result = self.run_tool(program=ROOT / ".ci/run", env=env, status=status)
        return result.stderr, [line.split()[-1] for line in (self.folder / "log").read_text().splitlines()]

    def test_make_is_installed_first(self):
        _, steps = self.run_ci("none", status=0)
        self.assertEqual(steps[:4], ["-qq", "make", "deps-dev", "test"])

    def test_a_failed_step_fails_the_run_but_stops_no_other(self):
        messages, steps = self.run_ci("test", status=1)
        self.assertIn("These steps failed: test\n", messages)
        self.assertIn("lint", steps)

    @unittest.skipUnless(shutil.which("flake8"), "needs flake8")
    def test_flake8_stands_in_for_ruff(self):
        lint = "-C", ROOT, "lint-python", "RUFF=missing", f"PYTHON_FILES={self.write('a.py', 'import os')}"
        result = self.run_tool(*lint, program="make", env={"MAKEFLAGS": "", "MFLAGS": ""}, status=2)
        self.assertRegex(result.stdout, "(?s)checked by flake8.*F401")
