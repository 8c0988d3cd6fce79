"""--no-alias keeps the results of restrict code, whose arrays may share a quadword."""

import struct
from itertools import count
from random import Random

from support import ROOT, Case

OPTIONS = ("--optimize", "--no-alias", "--scratch=10-79")

# Ways to store {v} through {p}, each with its element's size and alignment. $9 is all ones.
UNALIGNED = (
    "andi {a},{p},15; sfi {a},{a},0; rotqmby {b},$9,{a}; rotqby {a},{v},{a}; "
    "lqd {c},0({p}); selb {c},{c},{a},{b}; stqd {c},0({p}); lqd {c},16({p}); selb {c},{a},{c},{b}; stqd {c},16({p})"
)
STORES = [
    (16, 16, "stqd {v},0({p})"),
    (16, 1, UNALIGNED),
    (1, 1, "lqd {a},0({p}); cbd {b},0({p}); shufb {c},{v},{a},{b}; stqd {c},0({p})"),
    (2, 2, "lqd {a},0({p}); chd {b},0({p}); shufb {c},{v},{a},{b}; stqd {c},0({p})"),
    # The old quadword is spilled; the merged one is; the pointer is.
    (
        4,
        4,
        "lqd {a},0({p}); stqd {a},{s}; cwd {b},0({p}); lqd {c},{s}; shufb {c},{v},{c},{b}; stqd {c},0({p})",
    ),
    (
        4,
        4,
        "lqd {a},0({p}); cwd {b},0({p}); shufb {c},{v},{a},{b}; stqd {c},{s}; lqd {a},{s}; stqd {a},0({p})",
    ),
    (
        4,
        4,
        "stqd {p},{s}; lqd {a},0({p}); cwd {b},0({p}); shufb {c},{v},{a},{b}; lqd {b},{s}; stqd {c},0({b})",
    ),
    # A bit-field of 6 bits, merged with masks.
    (
        4,
        4,
        "il {a},63; il {c},0; cwd {b},0({p}); shufb {b},{a},{c},{b}; shufb {a},{v},{v},$8; and {a},{a},{b}; "
        "lqd {c},0({p}); andc {c},{c},{b}; or {c},{c},{a}; stqd {c},0({p})",
    ),
]
# Ways to make {q}, which is based on {p} and equal to it. {o} is another argument.
COPIES = [
    "ori {q},{p},0",
    "ori {q},{p},0",
    "selb {q},{o},{p},$9",
    "sf {q},{o},{p}; a {q},{q},{o}",
    "stqd {p},{s}; lqd {q},{s}",
    "rotmi {q},{p},-4; ai {q},{q},1; shli {q},{q},4; andi {t},{p},15; a {q},{q},{t}; ai {q},{q},-16",
]


def random_loop(random, stores):
    """$3 to $5 are written, $6 points to words that are read, and $7 counts."""
    registers = (f"${r}" for r in count(10))
    lines = []
    for pointer, (size, _, store) in enumerate(stores, 3):
        names = {key: next(registers) for key in "abcvqt"}
        names.update(p=f"${pointer}", o=f"${random.choice((3, 4, 5, 6))}", s=f"{-16 * pointer}($sp)")
        lines += ["lqd {v},0($6); rotqby {v},{v},$6; shufb {v},{v},{v},$8; ai $6,$6,4".format(**names)]
        lines += ["ai {v},{v},1".format(**names)] * random.choice((0, 1, 6))
        lines += [random.choice(COPIES).format(**names), store.format(**{**names, "p": names["q"]})]
        lines += [f"ai ${pointer},${pointer},{size}"]
    body = "; ".join(["ila $8,66051; il $9,-1; top:", *lines, "ai $7,$7,-1; brnz $7,top; bi $lr"])
    return ".global f\nf:\n" + body.replace("; ", "\n") + "\n"


class Restrict(Case):
    def memory_after(self, text, function, pointers, numbers, memory):
        """The pointers are offsets in the memory."""
        self.write("in.bin", memory)
        arguments = [f"--arg=m+{offset}" for offset in pointers] + [f"--arg={number}" for number in numbers]
        self.run_tool(
            f"--run={function}", "--buffer=m=@in.bin", "--save=m=out.bin", *arguments, "-", stdin=text
        )
        return (self.folder / "out.bin").read_bytes()

    def test_neighbours_in_one_quadword(self):
        text = self.run_tool(*OPTIONS, ROOT / "tests/analysis/restrict.s").stdout
        memory = struct.pack(">8h8h", *[0] * 8, 1, 2, 3, 4, 5, 6, 0, 0)
        after = self.memory_after(text, "split", (0, 6, 16), [3], memory)
        self.assertEqual(struct.unpack(">6h", after[:12]), (1, 3, 5, 2, 4, 6))
        after = self.memory_after(text, "widen", (4, 8), [5], struct.pack(">4i", 1, 20, 30, 4))
        self.assertEqual(struct.unpack(">4i", after), (1, 15, 35, 4))

    def test_random_loops_over_arrays_that_touch(self):
        rewritten = 0
        for seed in range(40):
            with self.subTest(seed=seed):
                random = Random(seed)
                stores = random.choices(STORES, (4, 3, 1, 1, 1, 1, 1, 1), k=random.choice((2, 3)))
                text = random_loop(random, stores)
                result = self.run_tool(*OPTIONS, "-", stdin=text)
                self.assertNotRegex(result.stderr, "left alone: (?!no gain)")
                rewritten += "left alone" not in result.stderr
                for trips in 1, 2, 3, 9:
                    arrays = [(i, size * trips, align) for i, (size, align, _) in enumerate(stores)]
                    arrays.append((3, 4 * trips * len(stores), 4))
                    arguments, end = [0, 0, 0, 0], random.choice((16, 16, 21, 28))
                    for i, length, align in random.sample(arrays, len(arrays)):
                        arguments[i] = -(-end // align) * align
                        end = arguments[i] + length
                    memory = random.randbytes(1024)
                    self.assertEqual(
                        self.memory_after(result.stdout, "f", arguments, [trips], memory),
                        self.memory_after(text, "f", arguments, [trips], memory),
                    )
        self.assertGreater(rewritten, 30)

    def cycles(self, body, *options, name="f"):
        steps = "ai $3,$3,16; ai $4,$4,16; ai $5,$5,16; ai $7,$7,-1"
        text = f".global {name}\n{name}:\ntop: {body}; {steps}; brnz $7,top; bi $lr\n"
        table = self.run_tool("--optimize", "--scratch=10-79", *options, "-", stdin=text).stderr
        return float(next(line for line in table.splitlines() if "iteration" in line).split()[3])

    def test_what_the_promise_still_gains(self):
        slow = "lqd $10,0($5); fm $10,$10,$10; fm $10,$10,$10; fm $10,$10,$10; "
        for body in (
            slow + "stqd $10,0($3); lqd $11,0($4); fa $11,$11,$10; stqd $11,0($4)",
            slow + "lqd $11,0($3); cwd $12,0($3); shufb $11,$10,$11,$12; stqd $11,0($3)",
        ):
            with self.subTest(body):
                self.assertLess(self.cycles(body, "--no-alias"), self.cycles(body) / 2)

    def test_what_the_source_cannot_have_promised(self):
        body = "lqd $10,0($5); fm $10,$10,$10; fm $10,$10,$10; stqd $10,0($3)"
        self.assertLess(self.cycles(body, "--no-alias"), self.cycles(body))
        self.assertEqual(self.cycles(body, "--no-alias", name="f.isra.0"), self.cycles(body))
        body = "ila $8,table; ila $9,part; lqx $10,$8,$4; fm $10,$10,$10; fm $10,$10,$10; stqx $10,$9,$6"
        self.assertLess(self.cycles(body, "--no-alias"), self.cycles(body))
        body += "; .data; table: .space 64; .set part,table+16; .text"
        self.assertEqual(self.cycles(body, "--no-alias"), self.cycles(body))
