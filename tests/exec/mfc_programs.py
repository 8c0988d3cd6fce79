"""Pieces of assembly that drive the MFC. Main memory is the buffer `m`, whose address a program keeps in $80."""

from .running import RunCase, function

GET, GETB, GETF, PUT, PUTB, PUTF, GETL, GETLF, PUTL = 0x40, 0x41, 0x42, 0x20, 0x21, 0x22, 0x44, 0x46, 0x24
BARRIER, SYNC, GETLLAR, PUTLLC, PUTLLUC, SNDSIG = 0xC0, 0xCC, 0xD0, 0xB4, 0xB0, 0xA0
IMMEDIATE, ANY, ALL = 0, 1, 2
MAIN_ADDRESS = 0x10000000
STALL = 1 << 31


def prepare(code, local="b", main=0, size=128, tag=0):
    """Puts a command's parameters in $10 to $15. `main` is an offset in m, or the name of a list."""
    low = (
        f"ila $12,{main}"
        if isinstance(main, str)
        else f"ilhu $12,{main >> 16}; iohl $12,{main & 0xFFFF}; a $12,$12,$80"
    )
    return f"ila $10,{local}; il $11,0; {low}; ila $13,{size}; il $14,{tag}; il $15,{code}\n"


GIVE = "wrch $ch16,$10; wrch $ch17,$11; wrch $ch18,$12; wrch $ch19,$13; wrch $ch20,$14; wrch $ch21,$15\n"


def dma(*parameters, **named):
    return prepare(*parameters, **named) + GIVE


def ask(mask, update=ALL):
    return f"ila $16,{mask}; il $17,{update}; wrch $ch22,$16; wrch $ch23,$17\n"


def wait(mask, update=ALL):
    return ask(mask, update) + "rdch $18,$ch24\n"


def idle(cycles):
    """Takes at least that long."""
    return f"il $19,{cycles // 18 + 1}\n8: ai $19,$19,-1; brnz $19,8b\n"


def dma_list(name, *elements):
    """Each element is a size, maybe with STALL, and an offset in m."""
    return f".balign 16\n{name}:\n" + "".join(f".long {size},{MAIN_ADDRESS + at}\n" for size, at in elements)


class MfcCase(RunCase):
    def mfc(self, body, *arguments, data="", status=0, memory="random:1048576"):
        source = function("main", f"rotqbyi $80,$3,4\n{body}\nbi $0")
        source += f".data\n{data}\n.bss\n.balign 128\nb: .space 131072\n"
        return self.ran(source, f"--main-buffer=m={memory}", "--arg=m", *arguments, status=status)
