"""Random commands, waits, loads and stores, against a model that works out what is ordered pair by pair."""

import random
from dataclasses import dataclass, field

from .mfc_programs import BARRIER, GET, PUT, MfcCase, dma, idle, wait

PLAIN, TAG_BARRIER, FENCE = 0, 1, 2


@dataclass(eq=False)
class Step:
    tag: int = -1
    order: int = PLAIN
    is_barrier: bool = False
    reads: set = field(default_factory=set)
    writes: set = field(default_factory=set)
    after: set = field(default_factory=set)

    def meets(self, other):
        return self.writes & (other.reads | other.writes) or self.reads & other.writes


def predecessors(command, earlier):
    """The commands that end before this one starts."""
    before = set()
    for i, other in enumerate([*earlier, command]):
        if other.is_barrier:
            before |= set(earlier[:i])
        elif other.tag == command.tag and (
            other.order == TAG_BARRIER or (other is command and other.order == FENCE)
        ):
            before |= {c for c in earlier[:i] if c.tag == command.tag}
    return before.union(*(c.after for c in before))


def program(chance):
    """Lines of assembly, and the indexes of those that lack a wait."""
    lines, racing, commands, seen = [], set(), [], set()
    for _ in range(40):
        kind = chance.choices(["dma", "barrier", "wait", "load", "store", "idle"], [10, 1, 5, 2, 2, 1])[0]
        tag, local, main, size = chance.randrange(3), *(16 * chance.randrange(n) for n in (64, 64, 12))
        here = {("local", at) for at in range(local, local + (size if kind == "dma" else 16), 16)}
        there = {("main", at) for at in range(main, main + size, 16)}
        step = Step()
        if kind == "dma":
            code, order = chance.choice([GET, PUT]), chance.choice([PLAIN, PLAIN, TAG_BARRIER, FENCE])
            step = Step(tag, order, False, *((there, here) if code == GET else (here, there)))
            line = dma(code + order, local=f"b+{local}", main=main, size=size, tag=tag)
        elif kind == "barrier":
            step, line = Step(tag, is_barrier=True), dma(BARRIER, tag=tag)
        elif kind == "wait":
            line = wait(1 << tag)
            seen = seen.union(*({c} | c.after for c in commands if c.tag == tag))
        elif kind == "idle":
            line = idle(1000)
        else:
            step = Step(reads=here) if kind == "load" else Step(writes=here)
            line = f"{'lqa' if kind == 'load' else 'stqa'} $5,b+{local}"
        if step.tag >= 0:
            step.after = predecessors(step, commands)
        if any(step.meets(c) for c in set(commands) - seen - step.after):
            racing.add(len(lines))
        commands += [step] if step.tag >= 0 else []
        lines.append(line.replace("\n", ";"))
    return lines, racing


class RandomRaces(MfcCase):
    def test_findings_are_the_pairs_that_nothing_orders(self):
        found = 0
        for seed in range(60):
            lines, racing = program(random.Random(seed))
            run = self.mfc("\n".join(["start:", *lines]), f"--get-latency={1 + seed * 20}", memory="4096")
            first = (self.folder / "a.s").read_text().splitlines().index("start:") + 2
            self.assertEqual({finding["line"] - first for finding in run["findings"]}, racing, seed)
            found += len(racing)
        self.assertGreater(found, 100)
