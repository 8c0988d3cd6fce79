"""Input that could exhaust time or memory is refused in a few lines that name the limit."""

from support import ROOT, Case

MILLION = 1_000_000


class Limits(Case):
    def test_refusals(self):
        for text, words in [
            (".macro m\nm\n.endm\nm\n", "limit"),
            (".macro m a\nm \\a\\a\n.endm\nm x\n", "limit"),
            (".rept 1<<30\n.rept 1<<30\n.endr\n.endr\n", "limit"),
            (".rept 1<<30\nnop\n.endr\n", "limit"),
            (".rept 3000\n.rept 1000\nnop\n.endr\n.endr\n", "limit of 2097152 instructions"),
            ("nop\n.balign 1<<30\nnop\n", "limit"),
            (".space 1<<40\n", "limit"),
            (".fill 1<<30,8,1\n", "limit"),
            ('.include "x.s"\n', "limit"),
            ("a = b\nb = c\nc = a\nil $3,a\n", "circle"),
            (".eqv a,a+1\nil $3,a\n", "circle"),
            ("il $3," + "(" * MILLION + "1" + ")" * MILLION + "\n", "limit"),
            ("il $3," + "-" * MILLION + "1\n", "limit"),
            ("x" * MILLION + " $3\n", "unknown"),
        ]:
            with self.subTest(text=text[:40]):
                self.write("x.s", text)
                message = self.run_tool("x.s", status=1).stderr
                self.assertIn(words, message)
                self.assertLess(len(message.splitlines()), 30)
                self.assertLess(len(message), 2400)

    def test_long_chains_below_the_limits_are_read(self):
        chain = "".join(f"s{i} = s{i + 1}\n" for i in range(100_000))
        for text in chain + "s100000 = 1\nil $3,s0\n", "il $3,x" + "+x" * 100_000 + "\nx = 0\n":
            self.assertEqual(self.timing(stdin=text)["instruction_count"], 1)

    def test_what_the_fuzzers_found(self):
        findings = sorted(ROOT.glob("tests/fuzz/findings/*"))
        self.assertTrue(findings)
        for path in findings:
            with self.subTest(name=path.name):
                self.run_tool("--optimize", "--no-alias", "--scratch=37-79", path, status=(0, 1))
            for format in "listing", "json", "summary", "source", "html", "callgrind":
                with self.subTest(name=path.name, format=format):
                    self.run_tool("--keep-going", f"--format={format}", "-o", "-", path, status=(0, 1))
