"""Every mnemonic's registers, pipe and latency."""

import re
from pathlib import Path

from sched.timed import TimedCase

REGISTERS = {"rt": 11, "ra": 22, "rb": 33, "rc": 44}


def registers(names):
    return sorted(REGISTERS[name] for name in names.split(",") if name != "-")


def rows():
    for line in Path(__file__).with_name("opcodes.txt").read_text().splitlines():
        if not line.startswith("#"):
            operands, reads, writes, pipe, cell, celledp, *mnemonics = line.split()
            operands = re.sub(r"r[tabc]", lambda name: f"${REGISTERS[name[0]]}", operands.strip("-"))
            operands = operands.replace("ch", "$ch3").replace("spr", "$sp3")
            for mnemonic in mnemonics:
                yield mnemonic, operands, registers(reads), registers(writes), int(pipe), cell, celledp


class Opcodes(TimedCase):
    def test_all_231_on_both_processors(self):
        self.assertEqual(len({row[0] for row in rows()}), 231)
        for march, column in ("cell", 5), ("celledp", 6):
            known = [row for row in rows() if march == "celledp" or row[5] != "-"]
            code = "".join(f"{mnemonic} {operands}\n" for mnemonic, operands, *_ in known)
            functions = self.timing(f"--march={march}", stdin=code)["functions"]
            timed = [i for f in functions for i in f["instructions"]]
            for row, instruction in zip(known, timed, strict=True):
                with self.subTest(march=march, mnemonic=row[0]):
                    found = sorted(instruction["reads"]), instruction["writes"], instruction["pipe"]
                    self.assertEqual(found, row[2:5])
                    self.assertEqual(instruction["latency"], int(row[column].replace("-", "0")))

    def test_a_target_that_is_also_read_is_waited_for(self):
        for reader in "iohl $3,1", "addx $3,$4,$5", "mpyhha $3,$4,$5", "dfma $3,$4,$5":
            self.assertEqual(self.issues(f"lqa $3,0; {reader}"), [0, 6], reader)
        for writer in "ilhu $3,1", "a $3,$4,$5", "mpyhh $3,$4,$5", "dfm $3,$4,$5":
            self.assertEqual(self.issues(f"lqa $3,0; {writer}"), [0, 1], writer)
