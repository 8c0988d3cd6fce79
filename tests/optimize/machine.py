"""Runs simple assembly, to compare what two versions of it do. It shares nothing with the product.

A register is one word. Instructions that steer addresses and branches have their real meaning; any other is a
hash of its name and operands, so a wrong operand changes all that follows from it."""

import re
import zlib

MASK = 0xFFFFFFFF
IDLE = {"nop", "lnop", "hbr", "hbra", "hbrr", "hbrp"}
# Where the pointers lie when they may overlap.
ADDRESSES = {"near": 0x8000, "near+16": 0x8010, "far": 0x8040}
CODE = 0x20000  # the address of the first instruction
READS_TARGET = {"iohl", "addx", "mpyhha", "dfma"}
EXACT = {
    "a": lambda a, b: a + b,
    "ai": lambda a, b: a + b,
    "sf": lambda a, b: b - a,
    "il": lambda a: a,
    "ila": lambda a: a,
    "ori": lambda a, b: a | b,
    "lr": lambda a: a,
    "andi": lambda a, b: a & b,
    "shli": lambda a, b: a << b,
    "ceq": lambda a, b: -(a == b),
    "ceqi": lambda a, b: -(a == b & MASK),
}
TESTS = {
    "brz": lambda value: value == 0,
    "brnz": lambda value: value != 0,
    "brhz": lambda value: value & 0xFFFF == 0,
    "brhnz": lambda value: value & 0xFFFF != 0,
}


def digest(*parts):
    return zlib.crc32(repr(parts).encode())


def parse(text):
    code, labels = [], {}
    for line in text.splitlines():
        line = line.split("#")[0].strip()
        if line.endswith(":"):
            labels[line[:-1]] = len(code)
        elif line and not line.startswith("."):
            name, *operands = re.findall(r"[^\s,()]+", line.replace("$lr", "$0").replace("$sp", "$1"))
            code.append((name, operands))
    return code, labels


def run(program, registers, visible):
    """Gives all that other code could see: the effects in order, each with the memory then, and the end state."""
    code, labels = program
    registers, memory, effects, at = list(registers), {}, [], 0

    return_address = registers[0]

    def value(operand):
        if operand in labels and operand not in ADDRESSES:
            return CODE + labels[operand]
        return registers[int(operand[1:])] if operand[0] == "$" else int(ADDRESSES.get(operand, operand))

    def seen():
        return [registers[r] for r in visible]

    for _ in range(200_000):
        name, operands = code[at]
        at += 1
        result = None
        if name in IDLE:
            continue
        if name == "bi" and value(operands[0]) == return_address:
            return effects, seen(), memory
        if name == "bi":
            at = value(operands[0]) - CODE
            if at not in labels.values():
                raise AssertionError("a jump goes to neither a label nor the caller")
        elif name == "br" or name in TESTS:
            at = labels[operands[-1]] if name == "br" or TESTS[name](value(operands[0])) else at
        elif name == "brsl":
            effects.append((operands[1], seen()[1:], dict(memory)))
            registers[0], registers[10] = 0, digest(len(effects))
        elif name[:2] == "lq" or name[:3] == "stq":
            address = sum(map(value, operands[1:])) & 0x3FFF0
            if name[0] == "s":
                memory[address] = value(operands[0])
            else:
                result = memory.get(address, digest(address))
        elif name in ("wrch", "heq", "dsync"):
            effects.append((name, [o if "ch" in o else value(o) for o in operands], dict(memory)))
        elif name == "rdch":
            effects.append((name, operands[1], dict(memory)))
            result = digest(len(effects))
        elif name in EXACT:
            result = EXACT[name](*map(value, operands[1:]))
        else:
            result = digest(name, *map(value, operands[name not in READS_TARGET :]))
        if result is not None:
            registers[int(operands[0][1:])] = result & MASK
    raise AssertionError("the code does not end")
