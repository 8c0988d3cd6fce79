"""Arguments, buffers, and the forms that a program comes in."""

import struct

from fixtures.files import fixture, memory_dump, ppu_file
from support import COMPILED

from .running import RunCase, function

SAXPY = [
    "--run=saxpy",
    "--buffer=x={1.0,2.0,3.0,4.0}",
    "--buffer=y={0.5,0.5,0.5,0.5}",
    "--arg=4",
    "--arg=2.5",
    "--arg=x",
    "--arg=y",
]


class Loading(RunCase):
    def saved(self, name="out"):
        return (self.folder / name).read_bytes()

    def test_values(self):
        for text, words in {
            "7": [7, 0, 0, 0],
            "010": [10, 0, 0, 0],
            "-1": [0xFFFFFFFF, 0, 0, 0],
            "0x1d": [29, 0, 0, 0],
            "7ll": [0, 7, 0, 0],
            "-2LL": [0xFFFFFFFF, 0xFFFFFFFE, 0, 0],
            "2.5": [0x40200000, 0, 0, 0],
            "-.5f": [0xBF000000, 0, 0, 0],
            "2.5d": [0x40040000, 0, 0, 0],
            "{1, 2, 3.0, 4}": [1, 2, 0x40400000, 4],
            "{1,2ll}": [1, 0, 0, 2],
            "main+8": [0x88, 0, 0, 0],
            "far+0x10": [0, 0x10000010, 0, 0],
        }.items():
            self.assertEqual(self.result_of("", "--main-buffer=far=64", f"--arg={text}"), words, text)

    def test_arguments_past_the_registers_are_on_the_stack(self):
        self.assertEqual(
            self.result_of("lqd $3,48($1)\na $3,$3,$74", *(f"--arg={n}" for n in range(1, 75)))[0], 74 + 72
        )

    def test_a_wrong_option_shows_the_right_form(self):
        self.write("a.s", function("main", "bi $0"))
        for option, words in {
            "--arg=2,5": "7ll",
            "--arg=": "missing",
            "--arg=5000000000": "ll after it",
            "--arg={1,2,3}": "four words",
            "--arg={1,2": "'}'",
            "--arg=nothing": "no buffer or symbol is named 'nothing'",
            "--buffer=x": "NAME=floats:SIZE",
            "--buffer=x=ints:4": "NAME=floats:SIZE",
            "--buffer=x=floats:6": "bytes",
            "--buffer=x=1M": "--main-buffer",
            "--main-buffer=x=2000M": "1 GB",
            "--mailbox=1.5d": "32 bits",
            "--save=x": "NAME=PATH",
            "--save=x=out": "no buffer or symbol",
            "--trace=9-1": "100-200",
        }.items():
            result = self.run_tool("--run", option, "a.s", status=2)
            self.assertIn(words, result.stderr)
            self.assertEqual(result.stdout, "")
        self.assertIn("needs --run", self.run_tool("--arg=1", "a.s", status=2).stderr)
        self.assertIn("it has main", self.run_tool("--run=mian", "a.s", status=1).stderr)
        self.assertIn("do not fit", self.run_tool("--run", "--buffer=x=256K", "a.s", status=1).stderr)

    def test_debug_information_names_the_parameters(self):
        path = COMPILED / "saxpy.s"
        self.assertRegex(
            self.run_tool(*SAXPY[:-1], path, status=2).stderr,
            r"takes 4 arguments \(int n, float a, .*x, .*y\), not 3",
        )
        self.assertEqual(self.run_tool(*SAXPY, path).stderr, "")
        wrong = [option.replace("=2.5", "=2") for option in SAXPY]
        self.assertIn("'float a' takes a value such as 2.0", self.run_tool(*wrong, path).stderr)

    def test_buffers(self):
        self.write("in=put", b"abc")
        buffers = {
            "s": "{1,far,2.5,{1,2,3,4},s+4}",
            "f": "floats:4000",
            "r": "random:7",
            "z": "5",
            "i": "@in=put",
        }
        options = [
            option
            for name, text in buffers.items()
            for option in (f"--buffer={name}={text}", f"--save={name}={name}")
        ]
        address = self.result_of("", *options, "--main-buffer=far=16", "--arg=s")[0]
        self.assertEqual(address % 128, 0)
        self.assertEqual(
            self.saved("s"), struct.pack(">I4xQf12x4II12x", 1, 0x10000000, 2.5, 1, 2, 3, 4, address + 4)
        )
        floats = struct.unpack(">1000f", self.saved("f"))
        self.assertTrue(-1 <= min(floats) < -0.9 and 0.9 < max(floats) < 1)
        self.assertEqual((len(set(self.saved("r"))), self.saved("z"), self.saved("i")), (7, bytes(5), b"abc"))

    def test_save_loses_no_file(self):
        source = self.write("a.s", function("main", "bi $0"))
        data = self.write("data", b"precious")
        for options in (
            ["--save=x=a.s"],
            ["--save=x=./data"],
            ["-o", "data"],
            ["--save=x=out", "-o", "out"],
            ["--save=x=out", "--save=main=./out"],
        ):
            self.run_tool("--run", "--buffer=x=@data", *options, "a.s", status=(1, 2))
            self.assertEqual(
                (data.read_bytes(), source.read_text()), (b"precious", function("main", "bi $0"))
            )
            self.assertFalse((self.folder / "out").exists())

    def test_sections_lie_on_lines_and_common_symbols_have_room(self):
        source = ".comm c,32,16\n.data\n.long 1\n.section .rodata\nr: .long c\n" + function(
            "main", "lqr $4,r\nil $5,9\nstqd $5,16($4)\nila $3,r\nbi $0"
        )
        self.assertEqual(int(self.ran(source, "--save=c=out")["result"][:8], 16) % 128, 0)
        self.assertEqual(self.saved(), struct.pack(">16x4I", 9, 9, 9, 9))

    def test_every_form_of_a_program_computes_the_same(self):
        forms = {
            "a.s": (COMPILED / "saxpy.s").read_bytes(),
            "a.o": fixture("saxpy.o"),
            "a.a": fixture("library.a"),
            "a.elf": fixture("program.elf"),
            "ppu.o": ppu_file(64, fixture("program.elf")),
        }
        for name, content in forms.items():
            with self.subTest(name):
                self.ran(content, *SAXPY, f"--save=y={name}.out", name=name)
                self.assertEqual(self.saved(f"{name}.out"), struct.pack(">4f", 3, 5.5, 8, 10.5))

    def test_an_entry_point_gets_64_bit_arguments(self):
        run = self.ran(memory_dump([0x2000], address=0x100), "--arg=7", name="a.elf")
        self.assertEqual((run["end"], run["result"][:16]), ("exited", "0000000000000007"))

    def test_what_cannot_run_is_refused_by_name(self):
        for name, words in {"overlay.elf": "overlays", "program.dump": "disassembly"}.items():
            self.assertIn(words, self.run_tool("--run", self.write(name, fixture(name)), status=1).stderr)
