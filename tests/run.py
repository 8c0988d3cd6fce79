"""Runs the C unit tests and the command-line tests, and ends with one count. Words select tests by name."""

import re
import subprocess
import sys
import unittest
from concurrent.futures import ProcessPoolExecutor

from support import BUILD, ENVIRONMENT, ROOT


def run_unit(name):
    result = subprocess.run(
        [BUILD / "tests" / name],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        cwd=ROOT,
        env={**ENVIRONMENT, "CMOCKA_MESSAGE_OUTPUT": "TAP"},
        text=True,
        errors="replace",
    )
    passed = len(re.findall(r"^ok \d", result.stdout, re.M))
    failed = len(re.findall(r"^not ok \d", result.stdout, re.M)) or int(result.returncode != 0 or not passed)
    return passed, failed, 0, result.stdout if failed else ""


def run_module(name):
    result = unittest.TestResult()
    unittest.defaultTestLoader.loadTestsFromName(name).run(result)
    problems = result.failures + result.errors
    failed = len({getattr(test, "test_case", test).id() for test, _ in problems})
    report = "".join(f"FAILED {test}\n{trace}\n" for test, trace in problems)
    report += "".join(f"skipped {test}: {reason}\n" for test, reason in result.skipped)
    return max(0, result.testsRun - failed - len(result.skipped)), failed, len(result.skipped), report


def find(suffix, binutils):
    """The tests' paths below tests/, without the suffix. Those in binutils/ need the SPU's own tools."""
    paths = [path.relative_to(ROOT / "tests") for path in sorted(ROOT.glob(f"tests/*/test_*{suffix}"))]
    return [path.with_suffix("") for path in paths if (path.parts[0] == "binutils") == binutils]


def main(words):
    binutils = words[:1] == ["--binutils"]
    words = words[binutils:]
    jobs = [(run_unit, str(path)) for path in find(".c", binutils)]
    jobs += [(run_module, ".".join(path.parts)) for path in find(".py", binutils)]
    jobs = [(run, name) for run, name in jobs if not words or any(word in name for word in words)]
    passed = failed = skipped = 0
    with ProcessPoolExecutor() as pool:
        for name, future in [(name, pool.submit(run, name)) for run, name in jobs]:
            good, bad, left_out, report = future.result()
            print(f"{report}{'FAIL' if bad else 'ok  '} {name} ({good + bad})", flush=True)
            passed, failed, skipped = passed + good, failed + bad, skipped + left_out
    print(f"{passed} passed, {failed} failed" + (f", {skipped} skipped" if skipped else ""))
    return 1 if failed or not passed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
