"""Runs the few instructions that scalar and unaligned accesses are made of, exact to the byte."""

import re

IDLE = {"nop", "lnop", "hbr", "hbra", "hbrr", "hbrp"}
SIZES = {"b": 1, "h": 2, "w": 4}


def splat(word):
    return (word & 0xFFFFFFFF).to_bytes(4) * 4


def words(quadword):
    return [int.from_bytes(quadword[i : i + 4]) for i in range(0, 16, 4)]


def by_word(function):
    return lambda *operands: b"".join(
        splat(function(*column))[:4] for column in zip(*map(words, operands), strict=True)
    )


def rotate(quadword, count):
    return quadword[count[3] % 16 :] + quadword[: count[3] % 16]


def insertion(size, a, b):
    at = (a[3] + b[3]) % 16 // size * size
    return bytes(range(16, 16 + at)) + bytes(range(4 - size, 4)) + bytes(range(16 + at + size, 32))


# An immediate is a quadword with that number in each word.
OPERATIONS = {
    **dict.fromkeys(("il", "ila", "lr"), lambda a: a),
    **dict.fromkeys(("a", "ai"), by_word(lambda a, b: a + b)),
    **dict.fromkeys(("or", "ori"), by_word(lambda a, b: a | b)),
    **dict.fromkeys(("and", "andi"), by_word(lambda a, b: a & b)),
    **dict.fromkeys(("ceq", "ceqi"), by_word(lambda a, b: -(a == b))),
    **dict.fromkeys(("rotqby", "rotqbyi"), rotate),
    **{f"c{s}{form}": lambda a, b, s=s: insertion(SIZES[s], a, b) for s in SIZES for form in "dx"},
    "andc": by_word(lambda a, b: a & ~b),
    "sf": by_word(lambda a, b: b - a),
    "sfi": by_word(lambda a, b: b - a),
    "shli": by_word(lambda a, b: a << b),
    "rotmi": by_word(lambda a, b: a >> (-b % 64)),
    "cgti": by_word(lambda a, b: -(a ^ 1 << 31 > b ^ 1 << 31)),
    "selb": by_word(lambda a, b, mask: a & ~mask | b & mask),
    "shufb": lambda a, b, pattern: bytes((a + b)[i] for i in pattern),
    "rotqmby": lambda a, count: (bytes(-count[3] % 32) + a)[:16],
}


def run(text, entry, arguments, memory):
    """Gives the memory after a call. The stack lies above it."""
    code, labels = [], {}
    for line in text.replace("$lr", "$0").replace("$sp", "$1").splitlines():
        line = line.split("#")[0].strip()
        if line.endswith(":"):
            labels[line[:-1]] = len(code)
        elif line and not line.startswith("."):
            code.append(re.findall(r"[^\s,()]+", line))
    registers = {f"${r}": splat(0xDEAD0000 + r) for r in range(128)}
    registers.update({f"${3 + i}": splat(argument) for i, argument in enumerate(arguments)})
    registers["$1"] = splat(len(memory) + 512)
    store, at = bytearray(memory) + bytes(1024), labels[entry]
    for _ in range(100_000):
        name, *operands = code[at]
        at += 1
        if name == "bi":
            return bytes(store[: len(memory)])
        if name in ("br", "brz", "brnz"):
            if name == "br" or (words(registers[operands[0]])[0] == 0) == (name == "brz"):
                at = labels[operands[-1]]
        elif name not in IDLE:
            values = [registers[o] if o[0] == "$" else splat(int(o)) for o in operands[1:]]
            address = sum(words(value)[0] for value in values) & 0x3FFF0
            if name in ("stqd", "stqx"):
                store[address : address + 16] = registers[operands[0]]
            elif name in ("lqd", "lqx"):
                registers[operands[0]] = bytes(store[address : address + 16]).ljust(16, b"\0")
            else:
                registers[operands[0]] = OPERATIONS[name](*values)
    raise AssertionError("the code does not end")
