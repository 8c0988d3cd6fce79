"""Seeded functions for the optimizer. $3, $4 and $5 point to data, $6 and $7 count loops, $8 is an index."""

VALUES = range(10, 22)
POINTERS = (3, 4, 5)
SYMBOLS = ("near", "near+16", "far")
CALCULATIONS = (
    "a {t},{a},{b}|xor {t},{a},{b}|fa {t},{a},{b}|fm {t},{a},{b}|fma {t},{a},{b},{c}|fma {t},{a},{b},{t}|"
    "mpy {t},{a},{b}|shufb {t},{a},{b},{c}|rotqby {t},{a},{b}|rotmi {t},{a},-3|selb {t},{a},{b},{c}|il {t},7|"
    "ori {t},{a},0|lr {t},{a}|iohl {t},9|addx {t},{a},{b}|mpyhha {t},{a},{b}|ai {t},{t},16|nop|lnop"
).split("|")
ACCESSES = (
    "lqd {t},{o}({p})|lqd {t},{o}({p})|stqd {a},{o}({p})|lqx {t},{p},$8|stqx {a},{p},$8|"
    "andi {t},{a},48\n\tlqx {t},{p},{t}|andi {t},{a},48\n\tstqx {b},{p},{t}|"
    "lqr {t},{s}|lqa {t},{s}|stqr {a},{s}"
).split("|")
RARE = (
    "wrch $ch21,{a}|wrch $ch16,{a}|rdch {t},$ch3|heq {a},{b}|dsync|dfa {t},{a},{b}|dfma {t},{a},{b}|ai {p},{p},16|"
    "ai {p},{p},-4|stqd {a},-32($sp)|lqd {t},-32($sp)"
).split("|")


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
            )
        )
    return lines


def loop(random, label):
    lines = straight(random, random.choice((1, 3, 6, 10, 24)))
    for register in random.sample((*POINTERS, 8), random.randint(0, 4)):
        lines.insert(
            random.randint(0, len(lines)), f"ai ${register},${register},{random.choice((16, 16, 32, -16))}"
        )
    lines.insert(random.randint(0, len(lines)), "ai $9,$9,-1")
    test = random.choice((["brnz $9,{}"], ["brhnz $9,{}"], ["ceqi $2,$9,0", "brz $2,{}"]))
    return [
        "ori $9,$6,0",
        f"brz $9,{label}_end",
        f"{label}:",
        *lines,
        *(t.format(label) for t in test),
        f"{label}_end:",
    ]


def part(random, label):
    shape = random.choice(("block", "choice", "call", "loop", "loop", "loop", "nest"))
    lines = straight(random, random.choice((2, 8, 30)))
    if shape == "choice":
        other = straight(random, 5)
        return [
            "andi $2,$10,1",
            f"brz $2,{label}",
            *lines,
            f"br {label}_end",
            f"{label}:",
            *other,
            f"{label}_end:",
        ]
    if shape == "call":
        return ["ori $80,$lr,0", *lines, "brsl $lr,elsewhere", "ori $lr,$80,0"]
    if shape == "nest":
        return [
            "il $7,2",
            f"{label}_outer:",
            *loop(random, label),
            *lines[:3],
            "ai $7,$7,-1",
            f"brnz $7,{label}_outer",
        ]
    return loop(random, label) if shape == "loop" else lines


def function(random, most_parts):
    lines = [line for index in range(random.randint(1, most_parts)) for line in part(random, f".L{index}")]
    body = "".join(line + "\n" if line.endswith(":") else f"\t{line}\n" for line in [*lines, "bi $lr"])
    return f"\t.text\n\t.align 3\n\t.global f\nf:\n{body}\t.data\n\t.align 4\nnear:\n\t.space 32\n"
