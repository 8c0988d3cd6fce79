"""The command line, and files: no failure may lose an input or an earlier output, or leave a temporary file."""

import json
import os
import pty
import re
import resource
import shutil
import signal
import subprocess
import time

from support import COMPILED, ENVIRONMENT, PROGRAM, ROOT, Case

CODE = "f: lqa $3,0\nfsm $4,$3\nbi $lr\n"


class Usage(Case):
    def test_each_file_gets_its_listing_and_nothing_is_said(self):
        self.write("a.s", CODE)
        self.write("sub/b.s", "nop\n")
        result = self.run_tool("a.s", "sub/b.s")
        self.assertEqual(result.stdout + result.stderr, "")
        self.assertEqual((self.folder / "a.s.timing").read_text(), self.run_tool(stdin=CODE).stdout)
        self.assertIn("nop", (self.folder / "sub/b.s.timing").read_text())

    def test_one_output_holds_several_inputs(self):
        self.write("a.s", CODE)
        self.assertEqual(self.run_tool("-o-", "a.s", "-", stdin="nop").stdout.count(" ==> "), 2)
        inputs = json.loads(self.run_tool("--format=json", "a.s", "-", stdin="nop").stdout)["inputs"]
        self.assertEqual([i["cycles"] for i in inputs], [25, 1])

    def test_a_bad_input_stops_only_what_would_cover_it(self):
        self.write("good.s", CODE)
        self.write("bad.s", "frob $3\n")
        self.write("bad.s.timing", "earlier")
        self.run_tool("bad.s", "good.s", status=1)
        self.assertEqual((self.folder / "bad.s.timing").read_text(), "earlier")
        self.assertTrue((self.folder / "good.s.timing").exists())
        self.assertEqual(self.run_tool("--format=summary", "bad.s", "good.s", status=1).stdout, "")

    def test_ibms_spellings(self):
        result = self.run_tool("-march=cell_edp", "-running-count", "-format=json", stdin="dfceq $3,$4,$5")
        self.assertEqual(json.loads(result.stdout)["march"], "celledp")

    def test_wrong_usage_is_status_2_and_names_the_option(self):
        for arguments in [
            "--frobnicate", "--march=ppu", "--format=xml", "--color=red", "--function", "--trips=x", "--trips=x=0",
            "--trips==3", "--default-trips=-1", "--budget=f", "--budget=f=nan", "--defsym x", "--output=",
            "--threshold=101 --format=summary", "--sort=name", "--from=a", "--to=a", "--compare a", "--no-alias",
            "--scratch=x --optimize", "--scratch=9-8 --optimize", "--scratch=2-128 --optimize",
            "--scratch=2, --optimize", "--optimize a b", "--loops --classic", "--format=html --optimize",
            "--compare --format=html a b", "--with-instructions",
        ]:  # fmt: skip
            with self.subTest(arguments):
                result = self.run_tool(*arguments.split(), status=2)
                self.assertIn(re.match(r"[-\w]+", arguments)[0], result.stderr)

    def test_help_and_the_man_page_know_every_option(self):
        options = re.findall(r"^  (?:-\w, )?--([-a-z]+)", self.run_tool("--help=all").stdout, re.M)
        self.assertGreater(len(options), 30)
        manual = (ROOT / "share/spu-timing.1").read_text().replace("\\-", "-")
        for text in self.run_tool("--help").stdout, manual:
            self.assertEqual([name for name in options if f"--{name}" not in text], [])
        self.assertRegex(self.run_tool("--version").stdout, r"^spu-timing \d+\.\d+\.\d+\n$")

    def test_help_fits_two_screens(self):
        lines = self.run_tool("--help").stdout.splitlines()
        self.assertLessEqual(len(lines), 2 * 25)
        self.assertEqual([line for line in lines if len(line) > 80], [])

    def test_output_is_the_same_in_every_run_and_locale(self):
        for format in "listing", "json", "summary", "source", "html", "callgrind":
            arguments = f"--format={format}", "-o-", COMPILED / "scalar.s"
            outputs = {
                self.run_tool(*arguments, env={"LC_ALL": x}).stdout for x in ("C", "C.UTF-8", "de_DE.UTF-8")
            }
            self.assertEqual(len(outputs), 1, format)


class Terminal(Case):
    def on_terminal(self, *arguments, **env):
        self.write("a.s", CODE)
        reader, writer = pty.openpty()
        inherited = {k: v for k, v in ENVIRONMENT.items() if k not in ("MAKELEVEL", "NO_COLOR")}
        subprocess.run(
            [PROGRAM, *arguments, "a.s"], stdout=writer, stderr=writer, cwd=self.folder, check=True,
            env={**inherited, "TERM": "xterm", **env},
        )  # fmt: skip
        os.write(writer, b"\0")
        shown = b""
        while not shown.endswith(b"\0"):
            shown += os.read(reader, 65536)
        os.close(reader)
        os.close(writer)
        return shown[:-1].decode()

    def test_says_what_it_wrote_unless_under_make(self):
        self.assertIn("wrote a.s.timing: 3 instructions, 25 cycles in one pass", self.on_terminal())
        self.assertNotIn("\033", (self.folder / "a.s.timing").read_text())
        self.assertEqual(self.on_terminal(MAKELEVEL="1"), "")

    def test_colour(self):
        self.assertIn("\033[", self.on_terminal("--classic", "-o-"))
        self.assertNotIn("\033", self.on_terminal("--classic", "-o-", NO_COLOR="1"))
        self.assertNotIn("\033", self.on_terminal("--classic", "-o-", "--color=never"))
        coloured = self.run_tool("--color", stdin=CODE, env={"NO_COLOR": "1"}).stdout
        self.assertIn("\033[", coloured)
        self.assertEqual(re.sub("\033\\[[0-9;]*m", "", coloured), self.run_tool(stdin=CODE).stdout)


class Files(Case):
    def setUp(self):
        super().setUp()
        self.write("a.s", CODE)
        self.write("a.s.timing", "earlier")

    def assert_nothing_changed(self, code=CODE):
        files = {path.name: path.read_text() for path in self.folder.iterdir()}
        self.assertEqual(files, {"a.s": code, "a.s.timing": "earlier"})

    def start(self, *arguments, program=PROGRAM, **settings):
        return subprocess.Popen(
            [program, *arguments],
            cwd=self.folder,
            env=ENVIRONMENT,
            stderr=subprocess.PIPE,
            text=True,
            **settings,
        )

    def assert_fails(self, process, message):
        self.assertIn(message, process.communicate()[1])
        self.assertEqual(process.returncode, 1)
        self.assert_nothing_changed()

    def test_a_full_disk(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

        self.assert_fails(self.start("a.s", preexec_fn=limit), "a.s.timing: error: cannot write")
        self.assert_fails(self.start("a.s", "-o", "/dev/full"), "No space left")
        with open("/dev/full", "w") as full:
            self.assert_fails(self.start("--help", stdout=full), "No space left")

    def test_a_closed_pipe_ends_the_program_quietly(self):
        reader, writer = os.pipe()
        os.close(reader)
        for output in "-", "/dev/stdout":
            for inherits_ignored_signal in False, True:
                process = self.start(
                    "a.s", "-o", output, stdout=writer, restore_signals=not inherits_ignored_signal
                )
                self.assertEqual((process.communicate()[1], process.returncode), ("", -signal.SIGPIPE))
        os.close(writer)

    def test_a_read_only_file_is_kept(self):
        (self.folder / "a.s.timing").chmod(0o444)
        for options in [], ["-o", "a.s.timing"], ["--optimize", "-o", "a.s.timing"]:
            self.assert_fails(
                self.start("a.s", *options), "a.s.timing: error: cannot write: Permission denied"
            )

    def test_an_open_descriptor_is_appended_to(self):
        (self.folder / "link").symlink_to("/dev/fd/7")
        for output in "/dev/stdout >>", "/dev/stderr 2>>", "/dev/fd/7 7>>", "link 7>>", "log 2>>":
            log = self.write("log", "old\n")
            self.run_tool("-c", f'"$0" a.s -o {output}log', PROGRAM, program="sh")
            self.assertEqual(log.read_text(), "old\n" + self.run_tool(stdin=CODE).stdout, output)

    def test_a_descriptor_that_is_not_open_for_writing(self):
        for output in "/dev/fd/7 7<a.s.timing", "/dev/fd/7 7>&-", "- >&-":
            result = self.run_tool("-c", f'"$0" a.s -o {output}', PROGRAM, program="sh", status=1)
            self.assertIn("cannot write", result.stderr)
            self.assert_nothing_changed()

    def test_a_circle_of_links_is_refused(self):
        (self.folder / "link").symlink_to("link")
        self.assertIn("cannot write", self.run_tool("a.s", "-o", "link", status=1).stderr)
        self.assertTrue((self.folder / "link").is_symlink())

    def test_an_unwritable_folder(self):
        elsewhere = Case()
        elsewhere.setUp()
        self.addCleanup(elsewhere.doCleanups)
        self.addCleanup(self.folder.chmod, 0o700)
        for folder in self.folder, elsewhere.folder:
            folder.chmod(0o555 if folder == self.folder else 0o755)
        # Permissions do not bind root, and another user may not reach the build folder.
        program = shutil.copy(PROGRAM, elsewhere.folder)
        user = {"user": 65534} if os.geteuid() == 0 else {}
        self.assert_fails(self.start("a.s", program=program, **user), "Permission denied")

    def test_paths_that_are_no_files(self):
        self.assert_fails(self.start("a.s", "-o", "missing/out"), "No such file")
        self.assert_fails(self.start("a.s", "-o", "."), "Is a directory")
        self.assert_fails(self.start("."), "Is a directory")
        self.assert_fails(self.start("missing.s"), "missing.s: error: cannot read")

    def test_an_empty_input_has_no_cycles(self):
        self.assertEqual(self.timing(stdin="")["cycles"], 0)
        self.assertRegex(self.run_tool(stdin="").stdout, r" 0 +0 .* total\n")

    def test_an_input_past_the_limit_is_refused(self):
        with open(self.folder / "huge.s", "wb") as huge:
            huge.truncate(256 * 2**20 + 1)
        self.assertIn("limit of 256 MiB", self.run_tool("huge.s", status=1).stderr)
        self.assertIn("limit of 256 MiB", self.run_tool("/dev/zero", status=1).stderr)

    def test_the_input_is_never_the_output(self):
        for options in [], ["--optimize"], ["--format=json"]:
            self.assert_fails(self.start(*options, "a.s", "-o", "./a.s"), "is an input")
        with open(self.folder / "a.s") as source:
            self.assert_fails(self.start("-o", "a.s", stdin=source), "is an input")
        with open(self.folder / "a.s", "a") as source:
            self.assert_fails(self.start("--optimize", "a.s", stdout=source), "is an input")

    def test_nor_is_a_file_that_it_includes_or_was_compiled_from(self):
        for name, text in (
            ("b.s", '.include "kept"'),
            ("b.S", '#include "kept"'),
            ("c.s", '.file 1 "kept"\n.loc 1 1'),
        ):
            self.write(name, f"{text}\nbi $lr\n")
            for options in [], ["--optimize"], ["--expand"], ["--format=source"]:
                kept = self.write("kept", "lnop\n")
                self.assertIn("is an input", self.run_tool(*options, name, "-o", "kept", status=1).stderr)
                self.assertEqual(kept.read_text(), "lnop\n")

    def test_a_link_to_nothing_stays_a_link(self):
        (self.folder / "link").symlink_to("target")
        self.run_tool("a.s", "-o", "link")
        self.assertTrue((self.folder / "link").is_symlink() and (self.folder / "target").is_file())

    def test_a_comparison_names_an_include_that_both_read(self):
        for name in "old.s", "new.s":
            self.write(name, '.include "a.s"\n')
        self.assertIn("both include a.s", self.run_tool("--compare", "old.s", "new.s").stderr)

    def test_an_interrupt_while_writing(self):
        code = ".rept 300000\nlqa $3,0\n.endr\n"
        self.write("a.s", code)
        process = self.start(
            "--format=json",
            "a.s",
            "-o",
            "a.s.timing",
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        while len(os.listdir(self.folder)) == 2 and process.poll() is None:
            time.sleep(0.001)
        process.send_signal(signal.SIGINT)
        process.communicate()
        self.assertEqual(process.returncode, -signal.SIGINT)
        self.assert_nothing_changed(code)

    def test_a_link_and_permissions_survive(self):
        (self.folder / "a.s.timing").chmod(0o640)
        (self.folder / "link").symlink_to("a.s.timing")
        self.run_tool("a.s", "-o", "link")
        self.assertTrue((self.folder / "link").is_symlink())
        self.assertEqual((self.folder / "a.s.timing").stat().st_mode & 0o777, 0o640)
        self.assertIn("Legend", (self.folder / "a.s.timing").read_text())

    def test_a_pipe_or_device_is_written_directly(self):
        os.mkfifo(self.folder / "pipe")
        process = self.start("a.s", "-o", "pipe")
        self.assertIn("Legend", (self.folder / "pipe").read_text())
        process.communicate()
        self.assertIn("Legend", self.run_tool("a.s", "-o", "/dev/stdout").stdout)
        self.assertIn("Legend", self.run_tool("/dev/stdin", stdin=CODE).stdout)
