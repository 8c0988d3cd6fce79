"""Each way that a run can end badly says what happened and where, and still gets its report."""

import json
import os
import pty
import signal
import subprocess

from support import ENVIRONMENT, PROGRAM, PROGRAMS, ROOT

from .running import RunCase, framed, function


class Endings(RunCase):
    def fails(self, body, end, *words, arguments=()):
        run = self.ran(function("inner", body) + framed("main", "brsl $0,inner"), *arguments, status=1)
        self.assertEqual(run["end"], end)
        self.assertEqual([frame["function"] for frame in run["backtrace"]], ["inner", "main"])
        for word in words:
            self.assertIn(word, self.stderr)
        return run

    def test_halt(self):
        self.fails(
            '.file 1 "a.c"\n.loc 1 9\nil $7,-1\nhgti $7,5\nheqi $7,0\nhlgti $7,5\nbi $0',
            "halted",
            "a.c:9: error:",
            "'hlgti'",
            "$7   = ffffffff",
            "from main+0xc",
        )

    def test_invalid_instruction(self):
        self.fails("nop\n.long 0x00800000\nbi $0", "invalid_instruction", "0x00800000")
        self.fails(
            "ila $9,word\nbi $9\n.data\nword: .long 0x78600000\n.text",
            "invalid_instruction",
            "--march=celledp",
        )

    def test_an_invalid_word_is_named_by_its_label(self):
        self.ran("main: .long 0x00800000\nbi $0", status=1)
        self.assertIn("at 0x80 (main+0x0)", self.stderr)
        self.fails(
            "br table+4\n.data\ntable: .long 0,0x00800000\n.text", "invalid_instruction", "(table+0x4)"
        )

    def test_a_call_through_a_null_pointer_shows_the_pointer(self):
        self.assertEqual(self.ran("main: il $5,0\nbisl $0,$5", status=1)["end"], "stopped")
        self.assertIn("$5   = 00000000", self.stderr)

    def test_constructors_that_did_not_run_are_noted(self):
        for words, is_noted in (("main", True), ("-1,0", False)):
            run = self.ran(f'main: bi $0\n.section .ctors,"aw"\n.long {words}')
            self.assertEqual(any("constructors" in note for note in run["notes"]), is_noted)

    def test_buffers_leave_a_stripped_program_room_for_a_heap(self):
        def address(name):
            arguments = ("--run", "--format=json", "--buffer=x=16", "--arg=x", "--max-cycles=1")
            report = json.loads(self.run_tool(*arguments, ROOT / "tests/fixtures" / name, status=1).stdout)
            return int(report["inputs"][0]["run"]["result"][8:16], 16)

        self.assertLess(address("program.elf"), 0x10000)
        self.assertGreater(address("stripped.elf"), 0x20000 - 128)

    def test_a_run_of_no_instructions_has_every_report(self):
        self.assertEqual(self.ran("main: .long 0x00800000\nbi $0", status=1)["end"], "invalid_instruction")
        for name in ("summary", "listing", "source", "html", "callgrind"):
            self.assertTrue(self.run_tool("--run", f"--format={name}", "-o-", "a.s", status=1).stdout)

    def test_stop(self):
        self.assertEqual(self.fails("stop 0x123", "stopped", "0x123")["stop_code"], 0x123)

    def test_exit(self):
        self.assertEqual(self.fails("stop 0x2003", "exited", "status 3")["status"], 3)
        self.assertEqual(self.fails("il $3,-2\nwrch $ch28,$3\nstop 0x102", "exited")["status"], -2)
        for body in ("stop 0x2000", "stop 0x100\nwrch $ch28,$3\nstop 0x101"):
            self.assertEqual(self.ran(function("main", body))["end"], "exited")

    def test_a_result_is_no_status(self):
        self.assertEqual(self.result_of("il $3,3")[0], 3)

    def test_undefined_symbol(self):
        for body in (
            "br gone",
            "ila $9,gone\nbisl $0,$9",
            "lqr $3,gone+32",
            "ila $9,gone\nstqd $3,4096($9)",
            "ilhu $9,gone@h\niohl $9,gone@l\nlqd $3,0($9)",
        ):
            self.fails(body + "\nbi $0", "undefined_symbol", "'gone'", "run the linked program")

    def test_an_undefined_symbol_that_is_not_used_does_no_harm(self):
        self.assertEqual(
            self.result_of(".weak maybe\nila $9,gone\nhbrr 1f,gone\nila $3,maybe\n1: brnz $3,gone")[0], 0
        )

    def test_stack_overflow(self):
        run = self.ran(framed("main", "brsl $0,main"), status=1)
        self.assertEqual((run["end"], len(run["backtrace"])), ("stack_overflow", 64))
        self.assertLess(len(self.stderr.splitlines()), 15)
        self.fails("ilhu $2,-5\na $1,$1,$2\nbi $0", "stack_overflow")

    def test_a_stack_of_its_own_is_no_overflow(self):
        self.assertEqual(
            self.result_of("ila $1,top\nstqd $0,-16($1)\nai $1,$1,-32\nil $3,1", data=".skip 64\ntop:")[0], 1
        )

    def test_deadlock(self):
        self.fails("rdch $3,$ch29\nrdch $3,$ch29\nbi $0", "deadlock", "--mailbox", arguments=["--mailbox=1"])
        for channel in (0, 3, 4, 24, 25, 27):
            self.fails(f"rdch $3,$ch{channel}\nbi $0", "deadlock", f"channel {channel},")

    def test_dma_error(self):
        run = self.ran(
            (PROGRAMS / "dma.s").read_bytes(), "--run=misaligned", "--main-buffer=d=4096", "--arg=d", status=1
        )
        self.assertEqual((run["end"], [f["kind"] for f in run["findings"]]), ("dma_error", ["dma_alignment"]))
        self.assertRegex(self.stderr, r"^dma\.c:87: error:")

    def test_limit(self):
        run = self.fails("br .", "limit", "--max-cycles", arguments=["--max-cycles=1000"])
        self.assertTrue(1000 <= run["cycles"] < 1018)
        wait = "il $3,0x20\nwrch $ch1,$3\nrdch $3,$ch0\nbi $0"
        self.assertEqual(self.fails(wait, "limit", "1000000000 cycles")["cycles"], 1000000001)

    def test_progress_on_a_terminal_and_ctrl_c(self):
        self.write("a.s", function("main", "br ."))
        terminal, child_end = pty.openpty()
        self.addCleanup(os.close, terminal)
        command = [PROGRAM, "--run", "--format=json", "--max-cycles=1000000000000", "a.s"]
        with subprocess.Popen(
            command, cwd=self.folder, env=ENVIRONMENT, stdout=subprocess.PIPE, stderr=child_end
        ) as child:
            os.close(child_end)
            progress = os.read(terminal, 1000)
            child.send_signal(signal.SIGINT)
            report = json.load(child.stdout)
        self.assertIn(b"running:", progress)
        self.assertEqual((child.returncode, report["inputs"][0]["run"]["end"]), (1, "interrupted"))
