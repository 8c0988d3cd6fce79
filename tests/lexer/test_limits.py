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

    def test_each_limit_allows_what_it_says_and_no_more(self):
        def formulas(n):
            return (
                ".eqv e1,x+x\n"
                + "".join(f".eqv e{i + 1},e{i}*1+x\n" for i in range(1, n))
                + f"x = 0\nil $3,e{n}"
            )

        def includes(n):
            for i in range(1, n + 1):
                self.write(f"{i}.inc", f'.include "{i + 1}.inc"\n' if i < n else "nop\n")
            return '.include "1.inc"'

        for limit, make in [
            (4096, lambda n: "il $3," + "(" * n + "1" + ")" * n),
            (4096, lambda n: "il $3," + "~" * n + "1"),
            (4096, lambda n: "il $3," + "1||1&&1<1+1|1*[" * n + "1" + "]" * n),
            (1000, formulas),
            (101, lambda n: ".rept 1\n" * n + "nop\n" + ".endr\n" * n),
            (101, lambda n: f".macro m\nn = n-1\n.if n\nm\n.endif\n.endm\nn = {n}\nm\nnop"),
            (100, includes),
            (1 << 30, lambda n: f'nop\n.section ._ea,"w"\n.space {n}'),
        ]:
            with self.subTest(text=make(1)):
                self.run_tool(stdin=make(limit))
                self.assertIn("limit", self.run_tool(stdin=make(limit + 1), status=1).stderr)

    def test_zero_bytes_get_one_error(self):
        message = self.run_tool(stdin="nop\n" * 5000 + "\0" * 100, status=1).stderr
        self.assertEqual(message.count("error"), 1)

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
