"""Calls a function `f` under --run, to compare all that its callers and callees can see of two versions of it."""

import json

# Each of three areas has this many bytes on either side of its middle. A window around that is hashed at every call
# and return; the rest is compared at the end.
REACH, WINDOW = 16384, 768
MIDDLES = ("near", "second", "third")
CODE_BYTES = 98304  # every version is padded to this, so that the data has the same addresses
VOLATILE = range(2, 80)


def hashing(start, size):
    return f"ila $3,{start}; il $4,{size // 16}; brsl $5,hash_range\n"


def recorder(name, registers):
    """Folds these registers and the windows into the digest. It overwrites $2 to $6 and $0."""
    text = f"{name}:\n" + "".join(f"stqa ${r},seen+{16 * i}\n" for i, r in enumerate(registers))
    text += "lqa $2,digest\n" + hashing("seen", 16 * len(registers))
    return text + "".join(hashing(f"{m}-{WINDOW}", 2 * WINDOW) for m in MIDDLES) + "stqa $2,digest\n"


def noise(registers, shift):
    return "".join(f"lqa ${r},noise+{16 * ((r + shift) % 128)}\n" for r in registers)


def driver(random, calls, at_return, at_call):
    """A call gives arguments by register, as `ila` takes them; the other registers hold random bits.

    `elsewhere` is a callee for `f`. It looks at the registers `at_call`, and overwrites the volatile ones."""
    text = f".text\n.org {CODE_BYTES}\n"
    text += '.section .text.driver,"ax",@progbits\n.global driver\ndriver: stqa $0,link\n'
    for index, call in enumerate(calls):
        text += noise(range(2, 128), random.randrange(128))
        text += "".join(f"ila ${r},{value}\n" for r, value in call.items())
        text += f"brsl $0,f; brsl $0,returned; stqa $2,digests+{16 * index}\n"
    text += "lqa $0,link; bi $0\n"
    text += recorder("returned", at_return) + "bi $0\n"
    text += recorder("elsewhere", at_call) + noise(VOLATILE, 7) + "bi $0\n"
    text += "hash_range: lqd $6,0($3); rotqbii $2,$2,5; a $2,$2,$6; ai $3,$3,16; ai $4,$4,-1\n"
    text += "brnz $4,hash_range; bi $5\n"
    text += f".data\n.balign 16\nlink: .space 16\ndigest: .space 16\nseen: .space 2048\nnoise: {data(random, 2048)}\n"
    text += f"state:\ndigests: .space {16 * len(calls)}\n"
    for middle in MIDDLES:
        half = data(random, 256)
        text += f".rept {REACH // 256}; {half}; .endr\n{middle}: {data(random, 2048)}\n"
        text += f".rept {(REACH - 2048) // 256}; {half}; .endr\n"
    return text + ".size state,.-state\nfar = near+64\n"


def data(random, size):
    """Random words that are also floats of moderate size, so that arithmetic on them keeps their bits alive."""
    words = (random.getrandbits(32) & 0x81FFFFFF | 0x3E000000 for _ in range(size // 4))
    return ".long " + ",".join(map(str, words))


def observe(case, text, driver_text, call_count):
    """Gives a digest for each call, the memory at the end, and the mail that was sent."""
    options = "--run=driver", "--save=state=state.bin", "--function=driver", "--max-cycles=50000000"
    run = json.loads(case.run_tool("--format=json", *options, "-", stdin=f"{text}\n{driver_text}").stdout)
    state = (case.folder / "state.bin").read_bytes()
    digests = [state[16 * i : 16 * i + 16] for i in range(call_count)]
    return digests, state[16 * call_count :], run["inputs"][0]["run"]["mail"]
