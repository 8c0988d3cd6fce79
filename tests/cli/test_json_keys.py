"""docs/json.md names the keys of real output, and no others. It writes a key as `key`, and a value as `"value"`."""

import json
import re

from support import COMPILED, ROOT, Case

PAGE = ROOT / "docs/json.md"
RELEASE = ROOT / "tests/releases/0.1.0"
DMA = ROOT / "samples/programs/dma.s"
RUNS = [
    ["--run", ROOT / "samples/programs/sort.s"],
    ["--run=wrong_mask", "--main-buffer=m=4096", "--arg=m", "--arg=1", "--arg=1", "--timeline", DMA],
    ["--run=f", "--trace", "stalls.s"],
    ["--run=f", "deep.s"],
    ["--run=g", "deep.s"],
    ["--run=h", "deep.s"],
    ["--from=scale", "--to=.Lloop", RELEASE / "kernels.s"],
    ["--keep-going", RELEASE / "partial.s"],
    ["--compare", RELEASE / "kernels.s", RELEASE / "optimized.s"],
    [*sorted(COMPILED.glob("*.s")), "--march=celledp"],
    [ROOT / "tests/fixtures/program.elf", "stalls.s"],
]
STALLS = """
f:  rdch $3,$ch8; rchcnt $4,$ch29; rchcnt $5,$ch29
    mpy $6,$7,$7; fa $8,$9,$9
    .align 6
    .rept 200; lqd $4,0($1); .endr
    bi $lr
"""
BAD_ENDS = """
.global f, g, h
f:  ai $3,$3,1; heqi $3,200; brsl $0,f
g:  stop 7
h:  il $3,3; wrch $ch19,$3; il $3,64; wrch $ch21,$3
"""


def keys_of(value, parent=""):
    if isinstance(value, list):
        return {key for item in value for key in keys_of(item)}
    if not isinstance(value, dict) or parent == "dependency_by_unit":  # its keys are the values of `unit`
        return set()
    return set(value).union(*(keys_of(item, key) for key, item in value.items()))


def disagreement(keys, page):
    documented = set(re.findall(r"`([a-z][a-z0-9_]*)`", page)) - {"null", "true", "false"}
    return {"not documented": keys - documented, "never written": documented - keys}


class JsonKeys(Case):
    def test_the_page_and_the_output_agree(self):
        self.write("stalls.s", STALLS)
        self.write("deep.s", BAD_ENDS)
        outputs = [self.run_tool("--format=json", *run, status=(0, 1)).stdout for run in RUNS]
        keys, page = keys_of([json.loads(output) for output in outputs]), PAGE.read_text()
        self.maxDiff = None
        self.assertEqual(disagreement(keys, page), {"not documented": set(), "never written": set()})

        # The comparison can fail, both ways.
        renamed = disagreement(keys, page.replace("`latency`", "`delay`"))
        self.assertEqual(renamed, {"not documented": {"latency"}, "never written": {"delay"}})
