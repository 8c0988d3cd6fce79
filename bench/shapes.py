"""Generates the benchmark's inputs, each with about as many instructions as asked for."""

import random
from collections.abc import Callable, Iterator

# An SPU instruction, and one of its kind for llvm-mca, which has no SPU target.
MIX = [
    ("a\t${},${},${}", "add x{}, x{}, x{}"),
    ("ai\t${},${},16", "add x{}, x{}, #16"),
    ("fma\t${0},${1},${2},${0}", "fmadd s{0}, s{1}, s{2}, s{0}"),
    ("fm\t${},${},${}", "fmul s{}, s{}, s{}"),
    ("shli\t${},${},2", "lsl x{}, x{}, #2"),
    ("lqd\t${},32(${})", "ldr q{}, [x{}, #32]"),
    ("lqx\t${},${},${}", "ldr q{}, [x{}, x{}]"),
    ("stqd\t${},-16(${})", "str q{}, [x{}, #16]"),
    ("shufb\t${0},${1},${1},${2}", "tbl v{0}.16b, {{v{1}.16b}}, v{2}.16b"),
    ("rotqby\t${},${},${}", "ror x{}, x{}, x{}"),
]
FUNCTION_SIZE = 128
# A branch to a global label is left to the linker, so it may span more than a local store.
HUGE_LOOP = "\t.global top\nf:\tlnop\ntop:"


def instructions(generator: random.Random, count: int, column: int = 0) -> Iterator[str]:
    for _ in range(count):
        yield "\t" + generator.choice(MIX)[column].format(*generator.choices(range(3, 28), k=3))


def aarch64(count: int) -> Iterator[str]:
    return instructions(random.Random(1), count, column=1)


def compiled(count: int) -> Iterator[str]:
    """Functions as spu-gcc -O2 -g writes them: a hinted loop that holds a branch, a second loop, and a call."""
    generator = random.Random(1)
    line = 0

    def code(length: int) -> Iterator[str]:
        nonlocal line
        for position, instruction in enumerate(instructions(generator, length)):
            if position % 4 == 0:
                line += generator.randrange(2)
                yield f"\t.loc 1 {line + 1} 0"
            yield instruction

    yield '\t.file\t"bench.c"\n.text\n\t.file 1 "bench.c"'
    for f in range(count // FUNCTION_SIZE):
        yield f"\t.align\t3\n\t.global\tf{f}\n\t.type\tf{f}, @function\nf{f}:\n.LFB{f}:"
        yield from code(16)
        yield f"\thbrr\t.L{f}1,.L{f}0\n\til\t$40,64\n.L{f}0:"
        yield from code(20)
        yield f"\tbrz\t$3,.L{f}2"
        yield from code(12)
        yield f".L{f}2:\n\tai\t$40,$40,-1\n.L{f}1:\n\tbrnz\t$40,.L{f}0"
        yield from code(20)
        yield f"\thbrr\t.L{f}4,.L{f}3\n.L{f}3:"
        yield from code(32)
        yield f".L{f}4:\n\tbrnz\t$4,.L{f}3\n\tbrsl\t$lr,f{f // 2}"
        yield from code(19)
        yield f"\tbi\t$lr\n.LFE{f}:\n\t.size\tf{f}, .-f{f}"


def one_block(count: int) -> Iterator[str]:
    yield "f:"
    yield from instructions(random.Random(1), count)
    yield "\tbi $lr"


def one_loop(count: int) -> Iterator[str]:
    yield HUGE_LOOP
    yield from instructions(random.Random(1), count)
    yield "\tbrnz $3,top\n\tbi $lr"


def tiny_functions(count: int) -> Iterator[str]:
    for f in range(count // 3):
        yield f"\t.type f{f},@function\nf{f}:\tai $3,$3,1\n\tbrsl $lr,f{f + 1}\n\tbi $lr"


def branches_in_loop(count: int) -> Iterator[str]:
    yield HUGE_LOOP
    for n in range(count // 3):
        yield f"\tbrz $3,.L{n}\n\tai $4,$4,1\n.L{n}:\tlqd $3,0($4)"
    yield "\tbrnz $3,top\n\tbi $lr"


def deep_nest(count: int) -> Iterator[str]:
    yield "f:"
    for n in range(count // 3):
        yield f"\t.global l{n}\nl{n}:\til $3,{n % 100}"
    for n in reversed(range(count // 3)):
        yield f"\tai $3,$3,-1\n\tbrnz $3,l{n}"
    yield "\tbi $lr"


def many_loops(count: int) -> Iterator[str]:
    yield "f:"
    for n in range(count // 2):
        yield f".L{n}:\tai $3,$3,-1\n\tbrnz $3,.L{n}"
    yield "\tbi $lr"


def backward_chain(count: int) -> Iterator[str]:
    """Each block jumps to the one before it, so what is known of registers flows against the text."""
    blocks, reach = count // 3, 16384
    yield "f:\tbr .Lhop0\n.L0:\tbi $lr"
    for n in range(blocks):
        if n % reach == 0:  # The way to the last block is too far for one branch.
            yield f".Lhop{n}:\tbr " + (f".Lhop{n + reach}" if n + reach < blocks else f".L{blocks}")
        yield f".L{n + 1}:\tlqd ${3 + n % 70},0(${4 + n % 70})\n\tai $4,$4,1\n\tbr .L{n}"


def backward_branches(count: int) -> Iterator[str]:
    """The same with conditional branches, which makes each pair of blocks a loop."""
    yield "f:\n.L0:\tlnop"
    for n in range(1, count // 3):
        yield f".L{n}:\tai ${3 + n % 40},${4 + n % 40},1\n\tlqd $50,0($3)\n\tbrnz $50,.L{n - 1}"
    yield "\tbi $lr"


def many_symbols(count: int) -> Iterator[str]:
    yield "f:"
    for n in range(count):
        yield f"\t.set s{n},{n % 500}\nl{n}:\tai $3,$3,s{n}"
    yield "\tbi $lr"


def call_chain(count: int) -> Iterator[str]:
    """Each function loops as often as its argument says, and passes its counter on."""
    yield "main:\til $3,5"
    for f in range(count // 6):
        yield f"\t.type f{f},@function\nf{f}:\tlr $80,$3\n1:\tai $80,$80,-1\n\tai $3,$80,1"
        yield f"\tbrsl $lr,f{f + 1}\n\tbrnz $80,1b\n\tbi $lr"


def triangles(count: int) -> Iterator[str]:
    """One function of triangular nests, called with more counts than are told apart."""
    yield "main:"
    for trips in range(50, 64):
        yield f"\til $3,{trips}\n\tbrsl $lr,f"
    yield "\tbi $lr\n\t.type f,@function\nf:"
    for _ in range(count // 9):
        yield "\tlr $4,$3\n4:\tlr $5,$4\n5:\tlr $6,$5\n6:"
        yield from (f"\tai ${r},${r},-1\n\tbrnz ${r},{r}b" for r in (6, 5, 4))
    yield "\tbi $lr"


Shape = Callable[[int], Iterator[str]]
AWKWARD: list[Shape] = [
    one_block,
    one_loop,
    tiny_functions,
    branches_in_loop,
    deep_nest,
    many_loops,
    backward_chain,
    backward_branches,
    many_symbols,
    call_chain,
    triangles,
]
