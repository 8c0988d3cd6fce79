"""Follows a cure as a user would, and makes random loops that need one."""

import re

EVEN = "a ${d},${a},${b}", "xor ${d},${a},${b}", "fm ${d},${a},${b}", "mpy ${d},${a},${b}", "shli ${d},${a},3"
ODD = "lqd ${d},{at}($3)", "stqd ${a},{at}($4)", "rotqbyi ${d},${a},4", "shufb ${d},${a},${b},$9", "lnop"


def edited(text, timing, cure):
    """The text with a cure's edits made. Each instruction must have a line of its own."""
    lines = text.splitlines()
    line_of = {i["id"]: i["line"] - 1 for f in timing["functions"] for i in f["instructions"] if i["line"]}
    result = list(lines)
    for edit in cure["edits"]:
        for instruction in range(edit["instruction"], edit["instruction"] + edit["count"]):
            result[line_of[instruction]] = ""
        result[line_of[edit["instruction"]]] = "\n".join(
            f"\t{item}" if isinstance(item, str) else lines[line_of[item]] for item in edit["code"]
        )
    return "\n".join(result) + "\n"


def optimizer_options(cure):
    return re.findall(r"--(?:optimize|abi|function=\S+)", cure["text"])


def random_work(rng, count):
    def statement():
        d, a, b = (rng.randrange(10, 22) for _ in range(3))
        return rng.choice(rng.choice((EVEN, ODD))).format(d=d, a=a, b=b, at=16 * rng.randrange(8))

    return [statement() for _ in range(count)]


def random_loop(rng):
    """A function f with one loop. It may have a hint, a branch on its counter and a call. It returns a
    checksum of its registers."""
    code = ["ila $3,data", "ila $4,data+4096", f"il $5,{rng.randrange(50, 200)}", "lr $30,$lr"]
    code += [f"il ${r},{rng.randrange(1000)}" for r in range(9, 22)] + ["lnop"] * rng.randrange(2)
    body = random_work(rng, rng.randrange(3, 40))
    if rng.random() < 0.4:
        body += [f"andi $6,$5,{rng.choice((1, 3, 7))}", f"{rng.choice(('brz', 'brnz'))} $6,skip"]
        body += [*random_work(rng, rng.randrange(1, 8)), "skip:", *random_work(rng, rng.randrange(1, 20))]
    if rng.random() < 0.2:
        body.insert(rng.randrange(len(body)), "brsl $lr,g")
    body += ["ai $3,$3,16", "ai $4,$4,16", "ai $5,$5,-1"]
    hint = rng.randrange(3)
    if hint:
        place = code if hint == 1 else body
        place.insert(rng.randrange(len(place)), "hbrr back,top")
    code += ["top:", *body, "back:", "brnz $5,top", "lqa $3,data+4096+256"]
    code += [f"xor $3,$3,${r}" for r in range(10, 22)] + ["bi $30"]
    code += [".balign 128", ".type g,@function", "g:", "ai $10,$10,1", "bi $lr"]
    code += [".data", ".balign 16", "data:", ".fill 2048,4,0x3f912345"]
    return ".text\n.balign 128\n.type f,@function\nf:\n" + "".join(f"\t{line}\n" for line in code)
