"""Seeded functions that keep the ABI. $3, $4 and $5 point to data, $6 gives the trips of loops, $8 is an index."""

VALUES = range(10, 22)
POINTERS = (3, 4, 5)
SYMBOLS = ("near", "near+16", "far")
CALCULATIONS = (
    "a {t},{a},{b}|xor {t},{a},{b}|fa {t},{a},{b}|fm {t},{a},{b}|fma {t},{a},{b},{c}|fma {t},{a},{b},{t}|"
    "mpy {t},{a},{b}|shufb {t},{a},{b},{c}|rotqby {t},{a},{b}|rotmi {t},{a},-3|selb {t},{a},{b},{c}|il {t},7|"
    "ori {t},{a},0|lr {t},{a}|iohl {t},9|addx {t},{a},{b}|mpyhha {t},{a},{b}|ai {t},{t},16|nop|lnop|"
    "a {t},{t},{a}|sf {t},{a},{t}|xor {t},{t},{a}|roti {t},{a},7"
).split("|")
ACCESSES = (
    "lqd {t},{o}({p})|lqd {t},{o}({p})|stqd {a},{o}({p})|lqx {t},{p},$8|stqx {a},{p},$8|"
    "andi {t},{a},48\n\tlqx {t},{p},{t}|andi {t},{a},48\n\tstqx {b},{p},{t}|"
    "lqr {t},{s}|lqa {t},{s}|stqr {a},{s}|lqd {t},0({p})\n\trotqby {t},{t},{p}|"
    "lqd $22,0({p})\n\tc{w}d $23,0({p})\n\tshufb $22,{a},$22,$23\n\tstqd $22,0({p})"
).split("|")
RARE = (
    "wrch $ch28,{a}|wrch $ch22,{a}|rdch {t},$ch12|heqi {a},-123|dsync|dfa {t},{a},{b}|dfma {t},{a},{b}|ai {p},{p},16|"
    "ai {p},{p},-4|stqd {a},-32($sp)|lqd {t},-32($sp)"
).split("|")
# Each sets $2, and names the branch that tests it.
CONDITIONS = (
    ("andi $2,{a},1", "brz"),
    ("andi $2,{a},14", "brnz"),
    ("cgt $2,{a},{b}", "brz"),
    ("clgth $2,{a},{b}", "brhnz"),
    ("andi $2,{a},6", "brhz"),
    ("andi $2,$9,2", "brnz"),
)
SHAPES = ("block", "choice", "call", "loop", "loop", "loop", "nest")
KEPT = {3: 80, 4: 81, 5: 82, 6: 83}


def straight(random, count):
    values = random.sample(VALUES, random.randint(3, len(VALUES)))
    weights = (6, random.choice((0, 3, 6)), random.choice((0, 0, 1)))
    lines = []
    for _ in range(count):
        forms = random.choices((CALCULATIONS, ACCESSES, RARE), weights)[0]
        names = {key: f"${random.choice(values)}" for key in "tabc"}
        lines.append(
            random.choice(forms).format(
                **names,
                p=f"${random.choice(POINTERS)}",
                s=random.choice(SYMBOLS),
                o=16 * random.randint(-2, 2),
                w=random.choice("bhw"),
            )
        )
    return lines


def branch_on_data(random, target):
    test, branch = random.choice(CONDITIONS)
    return [
        test.format(a=f"${random.choice(VALUES)}", b=f"${random.choice(VALUES)}"),
        f"{branch} $2,{target}",
    ]


def choice(random, label, sizes):
    """An `if`, with or without an `else`."""
    lines = [*branch_on_data(random, label), *straight(random, random.choice(sizes))]
    if random.randrange(2):
        return [*lines, f"{label}:"]
    return [*lines, f"br {label}_end", f"{label}:", *straight(random, random.choice(sizes)), f"{label}_end:"]


def switch(random, label):
    """A jump table as GCC writes it, in the code or apart."""
    table = [f"{label}_table:", *(f".long {label}_case{random.randrange(3)}" for _ in range(4))]
    if random.randrange(3) == 0:
        table = [".section .rodata", ".align 2", *table, ".text"]
    lines = [
        f"andi $2,${random.choice(VALUES)},12",
        f"ila $22,{label}_table",
        "lqx $23,$22,$2",
        "a $22,$22,$2",
    ]
    lines += ["rotqby $23,$23,$22", "il $22,0", "bi $23", ".align 2", *table]
    for case in range(3):
        lines += [
            f"{label}_case{case}:",
            "il $23,0",
            *straight(random, 4),
            *[f"br {label}_end"] * random.randrange(2),
        ]
    return [*lines, f"{label}_end:"]


def counting(random):
    """What sets a loop up, its step, and its test."""
    tests = (["brnz $9,{}"], ["brhnz $9,{}"], ["ceqi $2,$9,0", "brz $2,{}"])
    return random.choice(
        (
            *((["ori $9,$6,0"], "ai $9,$9,-1", test) for test in tests),
            (["il $9,0"], "ai $9,$9,1", ["cgt $2,$6,$9", "brnz $2,{}"]),
            (["il $9,0", "shli $24,$6,4"], "ai $9,$9,16", ["ceq $2,$9,$24", "brz $2,{}"]),
            ([f"il $9,{random.randint(1, 17)}"], "ai $9,$9,-1", tests[0]),
        )
    )


def loop(random, label):
    """Its body may hold choices, a second exit, and a path that lies out of line."""
    steps = [[line] for line in straight(random, random.choice((1, 3, 6, 10, 24)))]
    start, step, test = counting(random)
    extras = [[step]]
    for register in random.sample((*POINTERS, 8), random.randint(0, 4)):
        extras.append([f"ai ${register},${register},{random.choice((16, 16, 32, -16, 4))}"])
    extras += [choice(random, f"{label}_if{i}", (1, 2, 4)) for i in range(random.choice((0, 0, 0, 0, 1, 2)))]
    if not random.randrange(6):
        extras.append([f"andi $2,${random.choice(VALUES)},28", f"brz $2,{label}_end"])
    aside = []
    if not random.randrange(6):
        extras.append([*branch_on_data(random, f"{label}_aside"), f"{label}_back:"])
        aside = [f"br {label}_end", f"{label}_aside:", *straight(random, 3), f"br {label}_back"]
    for extra in extras:
        steps.insert(random.randint(0, len(steps)), extra)
    body = [line for lines in steps for line in lines]
    ending = [t.format(label) for t in test]
    return [*start, f"brz $6,{label}_end", f"{label}:", *body, *ending, *aside, f"{label}_end:"]


def arguments_again():
    return [f"ori ${argument},${kept},0" for argument, kept in KEPT.items()] + ["il $8,0"]


def part(random, label, shapes=SHAPES):
    shape = random.choice(shapes)
    lines = straight(random, random.choice((2, 8, 30)))
    if shape == "choice":
        return choice(random, label, (1, 2, 8, 30))
    if shape == "switch":
        return switch(random, label)
    if shape == "call":
        reloads = [f"lqd ${r},{16 * (r % 7)}(${random.choice(POINTERS)})" for r in (9, *VALUES)]
        call = [*lines, "ori $3,$10,0", "ori $4,$11,0", "brsl $lr,elsewhere"]
        return [*call, *arguments_again(), *reloads, "stqd $10,-32($sp)"]
    if shape == "nest":
        inner = loop(random, label)
        return ["il $7,2", f"{label}_outer:", *inner, *lines[:3], "ai $7,$7,-1", f"brnz $7,{label}_outer"]
    return loop(random, label) if shape == "loop" else lines


def with_frame(lines):
    saved = {"$lr": 16} | {f"${kept}": -16 * (kept - 79) for kept in KEPT.values()}
    enter = [f"stqd {r},{offset}($sp)" for r, offset in saved.items()] + [
        "stqd $sp,-96($sp)",
        "ai $sp,$sp,-96",
    ]
    enter += [f"ori ${kept},${argument},0" for argument, kept in KEPT.items()]
    return [*enter, *lines, "ai $sp,$sp,96", *(f"lqd {r},{offset}($sp)" for r, offset in saved.items())]


def function(random, name, most_parts, shapes=SHAPES):
    """It returns the sum of some of its values. In a long one the pointers start afresh, so that they stay in bounds."""
    lines = ["stqd $10,-32($sp)"]
    for index in range(random.randint(1, most_parts)):
        lines += arguments_again() * (index > 2) + part(random, f".L{index}", shapes)
    lines += ["il $3,0", *(f"a $3,$3,${r}" for r in random.sample(VALUES, random.choice((1, 4, 12))))]
    if "ori $3,$80,0" in lines:
        lines = with_frame(lines)
    body = "".join(line + "\n" if line.endswith(":") else f"\t{line}\n" for line in [*lines, "bi $lr"])
    head = f"\t.text\n\t.align 3\n\t.global {name}\n\t.type {name},@function\n{name}:\n"
    return f"{head}{body}\t.size {name},.-{name}\n" + f"f = {name}\n" * (name != "f")
