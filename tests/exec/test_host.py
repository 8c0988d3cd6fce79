"""Printing under newlib and lv2, and that the program reaches nothing else."""

import struct

from .running import RunCase, function


def quadwords(*values):
    """Each value in its preferred slot. A tuple is a 64-bit integer."""
    lines = []
    for value in values:
        if isinstance(value, float):
            value = struct.unpack(">Q", struct.pack(">d", value))
        lines.append(
            f".long {value[0] >> 32 & 0xFFFFFFFF},{value[0] & 0xFFFFFFFF},0,0"
            if isinstance(value, tuple)
            else f".long {value},0,0,0"
        )
    return "\n".join(lines)


def host_call(code, operation, arguments, data="", after="lqr $3,arguments\nbi $0"):
    body = f"again: stop {code}\n.long arguments+({operation}<<24)\n{after}"
    return function("main", body) + f".data\n.balign 16\narguments:\n{quadwords(*arguments)}\n{data}\n"


def printf(text, *values):
    return host_call(
        0x2100,
        37,
        ["format", "values", 0],
        f'values:\n{quadwords(*values)}\nformat: .asciz "{text}"\nword: .asciz "word"',
    )


class Host(RunCase):
    def test_printf(self):
        """The expected text is what the shell's printf gives."""
        for text, values, expected in [
            ("%d|%5d|%-5d|%05d|%+d|% d", [-1, 2, 3, -4, 5, 6], "-1|    2|3    |-0004|+5| 6"),
            ("%u|%x|%#X|%#o|%.3d|%.0d|%#x", [-1, 255, 255, 8, 7, 0, 0], "4294967295|ff|0XFF|010|007||0"),
            (
                "%lld|%llx|%ld|%hd|%hhu|%zu",
                [(-(2**63),), (2**40,), -5, 65535, 257, 9],
                "-9223372036854775808|10000000000|-5|-1|1|9",
            ),
            (
                "%f|%8.2f|%-+9.1e|%g|%08.2f|%G",
                [2.5, -3.14159, 1250.0, 1e-5, -1.5, float("inf")],
                "2.500000|   -3.14|+1.2e+03 |1e-05|-0001.50|INF",
            ),
            (
                "%s|%6s|%-6.2s|%c|%%|%*d|%.*f",
                ["word", "word", "word", 65, -3, 1, 1, 0.25],
                "word|  word|wo    |A|%|1  |0.2",
            ),
            ("%y %", [], "%y %"),
        ]:
            run = self.ran(printf(text, *values))
            self.assertEqual(
                (run["output"], self.stderr, int(run["result"][:8], 16)),
                (expected, expected + "\n", len(expected)),
            )

    def test_a_list_skips_the_head_of_the_callers_frame(self):
        data = f'values:\n{quadwords(1, 8, 9, 2)}\nformat: .asciz "%d %d"'
        self.assertEqual(
            self.ran(host_call(0x2100, 37, ["format", "values", "values+16"], data))["output"], "1 2"
        )

    def test_other_ways_to_print(self):
        for code, operation, arguments, expected in [
            (0x2100, 25, ["text"], "abc\n"),
            (0x2100, 12, ["text", 3], "abc"),
            (0x2100, 12, ["text", 7], ""),
            (0x2100, 24, [66], "B"),
            (0x2100, 11, [67, 2], "C"),
            (0x2100, 18, ["text", 1, 2, 2], "ab"),
            (0x2100, 35, [3, "text", 0, 0], "abc"),
            (0x2101, 27, [1, "text", 2], "ab"),
            (0x2101, 27, [5, "text", 2], ""),
        ]:
            self.assertEqual(
                self.ran(host_call(code, operation, arguments, 'text: .asciz "abc"'))["output"], expected
            )

    def test_snprintf_keeps_to_its_size(self):
        data = f'to: .fill 16,1,0xff\nvalues:\n{quadwords(123456)}\nformat: .asciz "%d"'
        run = self.ran(host_call(0x2100, 39, ["to", 4, "format", "values", 0], data), "--save=to=to.bin")
        self.assertEqual(
            (run["result"][:8], (self.folder / "to.bin").read_bytes()), ("00000006", b"123\0" + b"\xff" * 12)
        )

    def test_lv2_printf(self):
        body = "ila $4,block\nwrch $ch28,$4\nilhu $4,0x100\nwrch $ch30,$4\nrdch $4,$ch29\nrdch $3,$ch29\na $3,$3,$4\nbi $0"
        run = self.ran(
            function("main", body) + f'.data\nblock:\n{quadwords("format", 42)}\nformat: .asciz "n=%d"'
        )
        self.assertEqual((run["output"], run["result"][:8]), ("n=42", "00000004"))

    def test_files_and_commands_fail(self):
        data = 'path: .asciz "made"\nmode: .asciz "w"\ncommand: .asciz "touch made"'
        for code, operation, arguments, result in [
            (0x2101, 15, ["path", 0o101, 0o644], "ffffffff"),
            (0x2100, 10, ["path", "mode"], "00000000"),
            (0x2100, 31, ["command"], "ffffffff"),
        ]:
            run = self.ran(host_call(code, operation, arguments, data))
            self.assertEqual((run["result"][:8], run["result"][-2:]), (result, "0d"))
            self.assertFalse((self.folder / "made").exists())

    def test_the_time_of_day_is_the_runs_own(self):
        self.assertEqual(
            self.ran(host_call(0x2101, 7, ["time", 0], "time: .long 9,9,0,0", "lqr $3,time\nbi $0"))[
                "result"
            ],
            "0" * 32,
        )

    def test_output_is_bounded_and_stays_text(self):
        run = self.ran(printf("%2000000000d%.2000000000f", 1, 1.0))
        self.assertEqual(len(run["output"]), 256 * 1024)
        run = self.ran(
            host_call(
                0x2101,
                27,
                [1, "text", 9000],
                "text: .fill 9000,1,0xff",
                "il $4,1\nstqr $4,arguments\nbr again",
            ),
            "--max-cycles=20000",
            status=1,
        )
        self.assertEqual(run["output"], "\ufffd" * 1024 * 1024)
        self.assertGreater(run["output_lost"], 0)
