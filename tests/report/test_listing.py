"""The listing's rows, which scripts depend on, and its totals."""

import re

from support import BUILD, COMPILED, Case


def row(prefix, text):
    return prefix.ljust(54) + text


class Rows(Case):
    def listing(self, code, *options):
        return self.run_tool(*options, stdin=code).stdout.split("\n")

    def charts(self, code, *options):
        return [r[:54].rstrip() for r in self.listing(code.replace(";", "\n"), *options) if r[:1].isdigit()]

    def test_pairs_waits_and_latencies(self):
        code = "il $3,0\nlqa $4,0\nfa $5,$4,$4\nstqa $5,0\n# note\nnop\n"
        self.assertEqual(
            self.listing(code, "--classic"),
            [
                row("0D 01", "il $3,0"),
                row("1D 012345", "lqa $4,0"),
                row("0d  -----678901", "fa $5,$4,$4"),
                row("1d       ------234567", "stqa $5,0"),
                row("", "# note"),
                row("0               3", "nop"),
                "",
            ],
        )

    def test_the_chart_wraps_at_50(self):
        self.assertEqual(self.charts("nop;" * 48 + "fa $3,$4,$4")[-1], "0  0123" + " " * 44 + "89")

    def test_each_kind_of_wait_has_its_mark(self):
        self.assertEqual(self.charts("dfa $3,$4,$4;nop")[1], "0   ------7")
        self.assertEqual(self.charts("mpy $3,$4,$4;fa $5,$4,$4")[1], "0   -234567")
        self.assertEqual(self.charts("br 1f;1: nop")[1], "0   " + "b" * 17 + "8")
        self.assertEqual(self.charts("wrch $ch16,$3;wrch $ch16,$3")[1], "1   " + "c" * 18 + "901234")
        self.assertEqual(self.charts("hbr 1f,$lr;" + "lnop;" * 7 + "1: bi $lr")[2], "1    " + "h" * 9 + "1")
        self.assertEqual(
            self.charts("lqa $3,0;" * 96 + "nop")[-1], "0  " + "f" * 10 + "0" + " " * 35 + "ffff"
        )

    def test_the_running_count_moves_every_row(self):
        rows = self.listing("x:\nlqa $3,0\nfsm $4,$3\n", "--classic", "-running-count")
        self.assertEqual(rows[0], " " * 61 + "x:")
        self.assertEqual(rows[2], "000006 " + row("1   -----6789", "fsm $4,$3"))

    def test_past_a_million_cycles_the_count_widens(self):
        rows = self.listing(".rept 80000\ndfa $3,$3,$3\n.endr\n", "--classic", "--running-count")
        self.assertEqual([r[:9] for r in rows if r[:1].isdigit()][-1], f"{79999 * 13} 0")

    def test_an_instruction_without_a_line_gets_a_row(self):
        rows = self.listing("il $3,0; il $4,0; il $5,0\n.align 3\nnop\n", "--classic")
        self.assertEqual(
            [(r[0], r[54:].strip()) for r in rows if r],
            [
                ("0", "il $3,0; il $4,0; il $5,0"),
                ("0", "il $4,0"),
                ("0", "il $5,0"),
                (" ", ".align 3"),
                ("1", "lnop\t# padding"),
                ("0", "nop"),
            ],
        )

    def test_lines_keep_their_order_when_sections_take_turns(self):
        code = 'f: il $3,0\n.section .text.g,"ax"\ng: il $4,0\n.text\nil $5,0\n'
        self.assertEqual([r[54:] for r in self.listing(code, "--classic")], code.split("\n"))

    def test_branches_and_blocking_channels_are_marked(self):
        code = "hbrr 1f,2f\n" + "lnop\n" * 16 + "1: brz $3,2f\nbrz $4,2f\n2: rdch $3,$ch29\nbi $lr\n"
        self.assertEqual(
            [r.strip() for r in self.listing(code) if r.startswith("   ^ ") and "under a" not in r],
            [
                "^ taken +0 (not taken +18), hint at line 1",
                "^ not taken +0 (taken +18), no hint",
                "^ may block on SPU_RdInMbox",
                "^ taken +17, no hint",
            ],
        )

    def test_how_a_file_was_saved_changes_nothing(self):
        clean = (COMPILED / "saxpy.s").read_bytes()
        for saved in clean.replace(b"\n", b"\r\n"), b"\xef\xbb\xbf" + clean, clean.rstrip(b"\n"):
            self.assertEqual(self.listing(saved), self.listing(clean))

    def test_a_line_longer_than_any_buffer_is_kept(self):
        line = "nop # " + "x" * 100000
        self.assertEqual(self.listing(line)[0][54:], line)


class Samples(Case):
    def test_every_line_appears_once_and_only_instructions_start_with_a_digit(self):
        for path in COMPILED.glob("*.s"):
            rows = self.run_tool("--march=celledp", "--loops", "-o-", path).stdout.splitlines()
            timing = self.timing("--march=celledp", path)
            self.assertEqual(sum(r[0] != " " for r in rows), timing["instruction_count"])
            body = [r[54:] for r in rows[: rows.index(" Legend") - 1] if r[3] != "^" and "# padding" not in r]
            self.assertEqual(body, path.read_text().splitlines(), path)

    def test_instructions_lines_and_functions_add_up(self):
        paths = list(COMPILED.glob("*.s"))
        self.assertEqual(len(paths), 9)
        for path in paths:
            timing = self.timing("--march=celledp", path)
            instructions = [i for f in timing["functions"] for i in f["instructions"]]
            for parts in instructions, timing["functions"], timing["source_lines"] or timing["labels"]:
                self.assertEqual(sum(part["cycles"] for part in parts), timing["cycles"], path)
            self.assertEqual(sum(timing["causes"].values()), timing["cycles"], path)

    def test_saxpy_as_worked_by_hand(self):
        listing = self.run_tool("--running-count", "-o", "-", COMPILED / "saxpy.s").stdout
        issues = [int(count) for count in re.findall(r"^\d{6}", listing, re.M)]
        self.assertEqual(
            issues[:20], [0, 0, 1, 2, 3, 4, 5, 9, 11, 12, 13, 15, 16, 22, 28, 29, 31, 33, 34, 52]
        )
        for pattern in [
            r" 52 +19 +2\.74 +1\.9% +saxpy\n",
            r" 63 .* saxpy4\n",
            r" 115 .* total\n",
            r" 2 +0 +1\.7% +saxpy\.c:6\n",
            r" 16 +11 +13\.9% +saxpy\.c:8\n",
            r" 19 +3 +4 +2 +latency +20 +37 +100 assumed +\.L3 in saxpy\n",
            "for one pass",
        ]:
            self.assertRegex(listing, pattern)

    def test_inlined_headers_have_their_own_lines(self):
        self.assertRegex(self.run_tool("-o-", COMPILED / "distance.s").stdout, r"% +vecmath\.h:\d+\n")

    def test_without_loc_the_totals_are_by_label(self):
        listing = self.run_tool("-o-", COMPILED / "stream-pic.s").stdout
        self.assertIn("-g", listing[listing.index(" Labels") :].splitlines()[0])
        self.assertRegex(listing, r"% +\.L2\n")

    def test_one_function_shows_its_own_lines_and_counts_from_zero(self):
        rows = self.run_tool(
            "--function=*4", "--running-count", "-o-", COMPILED / "saxpy.s"
        ).stdout.splitlines()
        self.assertEqual(rows[0].strip(), "saxpy4:")
        self.assertEqual(next(r for r in rows if r[0] != " ")[:6], "000000")
        self.assertRegex("\n".join(rows), r" 63 .* total\n")

    def test_the_old_name_is_classic(self):
        path = COMPILED / "saxpy.s"
        old = self.run_tool("-o-", path, program=BUILD / "spu_timing").stdout
        self.assertEqual(old, self.run_tool("--classic", "-o-", path).stdout)
        self.assertNotIn("Legend", old)
        self.assertNotIn("^", old)

    def test_loop_details_and_a_stretch(self):
        listing = self.run_tool("--loops", "--from=.L15", "--to=.L18", "-o-", COMPILED / "scalar.s").stdout
        self.assertRegex(listing, r"longest recurrence: andi \(line \d+\) > sfi .* > and .* > xor ")
        self.assertRegex(listing, r"dearest path: \d+ cycles, lines \d+-\d+")
        self.assertRegex(listing, r"Stretch, once.*\n +\d+  cycles for lines")
