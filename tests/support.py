"""What the command-line tests share: running the built program in a scratch folder."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / os.environ.get("SPU_TIMING_BUILD", "build")
PROGRAM = BUILD / "spu-timing"
SAMPLES = ROOT / "samples"
COMPILED = SAMPLES / "compiled"
PROGRAMS = SAMPLES / "programs"

# A sanitizer's finding must not pass for the exit status 1 of bad input.
ENVIRONMENT = {**os.environ, "ASAN_OPTIONS": "exitcode=99", "UBSAN_OPTIONS": "exitcode=99"}


class Case(unittest.TestCase):
    """Each test gets an empty folder, self.folder, in which the program runs."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(encoded(content))
        return path

    def run_tool(self, *arguments, stdin=b"", status=0, env=None, program=PROGRAM):
        """Runs the program, checks its exit status, and gives stdout and stderr as text."""
        result = subprocess.run(
            [program, *arguments],
            input=encoded(stdin),
            capture_output=True,
            cwd=self.folder,
            env={**ENVIRONMENT, **(env or {})},
            timeout=300,
        )
        result.stdout = result.stdout.decode(errors="surrogateescape")
        result.stderr = result.stderr.decode(errors="surrogateescape")
        self.assertIn(result.returncode, status if isinstance(status, tuple) else (status,), result.stderr)
        return result

    def timing(self, *arguments, stdin=b"", status=0):
        """The JSON result of the first input."""
        result = self.run_tool("--format=json", *arguments, stdin=stdin, status=status)
        return json.loads(result.stdout)["inputs"][0]

    def functions(self, *arguments, stdin=b"", status=0):
        """The JSON functions of the first input, by name."""
        return {f["name"]: f for f in self.timing(*arguments, stdin=stdin, status=status)["functions"]}


def encoded(content):
    return content.encode(errors="surrogateescape") if isinstance(content, str) else content
