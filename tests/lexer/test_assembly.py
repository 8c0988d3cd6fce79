"""Reading assembly: the language, files that it pulls in, and errors."""

from lexer import syntax
from support import COMPILED, Case


class Language(Case):
    def test_what_is_accepted(self):
        for text, expected in syntax.ACCEPTED:
            with self.subTest(text=text):
                self.assertEqual(syntax.spell(self.timing(stdin=text)), expected)

    def test_expanded_text_reads_the_same(self):
        for text, expected in syntax.ACCEPTED:
            with self.subTest(text=text):
                expanded = self.run_tool("--expand", stdin=text).stdout
                self.assertEqual(syntax.spell(self.timing(stdin=expanded)), expected)

    def test_code_in_a_data_section_is_reported_as_skipped(self):
        result = self.timing(stdin="f: bi $lr\n.section .mine\ng: ai $3,$3,1\n")
        self.assertEqual((result["complete"], [s["name"] for s in result["skipped"]]), (False, [".mine"]))

    def test_what_is_refused(self):
        for text, words in syntax.REFUSED:
            with self.subTest(text=text):
                result = self.run_tool(stdin=text, status=1)
                self.assertRegex(result.stderr, r"^<stdin>:\d+:(\d+:)? error: ")
                self.assertIn(words, result.stderr.splitlines()[0].split("error:")[1])
                self.assertEqual(result.stdout, "")

    def test_an_error_among_operands_has_its_column(self):
        for text, column, words in [
            ("a $3, $128,$5", 7, "register 128 is out of range"),
            ("a $3,$4,$5,  $6", 14, "too many operands"),
            ("a $3,$4  ", 8, "too few operands"),
            ("a $3,$4,  ", 9, "an operand is missing"),
            ("a $3,,$5", 6, "an operand is missing"),
            ("a $3,$4 $5,$6", 9, "unexpected '$5'"),
            ("a $3,$4,$5x", 9, "expected a register"),
            ("lqd $3,0($4,$5)", 12, "unexpected ','"),
            ("il $3,$4", 7, "expected a number"),
            (".loc 1  2 3 4", 13, "unexpected '4'"),
            (".loc 1 08", 8, "not a whole number"),
        ]:
            with self.subTest(text=text):
                message = self.run_tool(stdin=text, status=1).stderr
                self.assertTrue(message.startswith(f"<stdin>:1:{column}: error: "), message)
                self.assertIn(words, message)

    def test_gccs_nop_is_one_instruction(self):
        self.assertEqual(syntax.spell(self.timing(stdin="nop 127\nlnop\n")), "nop lnop")

    def test_a_file_as_it_is_saved_or_typed(self):
        text = (COMPILED / "stream-pic.s").read_text()
        for variant in (
            text.replace("\n", "\r\n"),
            "\ufeff" + text,
            text.replace("\n", " # caf\udce9 \0;'\n"),
            text.replace("\tlqd", "\tLQD").replace("$sp", "$SP").rstrip(),
        ):
            self.assertEqual(syntax.spell(self.timing(stdin=variant)), syntax.spell(self.timing(stdin=text)))
        self.assertIn("UTF-16", self.run_tool(stdin=text.encode("utf-16"), status=1).stderr)


class OtherFiles(Case):
    def test_include_incbin_and_defsym(self):
        self.write("inc/m.inc", ".macro m\nil $N,0\n.endm\n")
        self.write("inc/blob", bytes(24))
        self.write("x.s", '.include "m.inc"\nf: m\nbr 1f\n.incbin "blob",4,8\n1: bi $0\n')
        self.assertEqual(syntax.spell(self.timing("-I", "inc", "--defsym", "N=3+4", "x.s")), "il7 br @16 bi")

    def test_the_preprocessor_knows_the_spu_and_not_the_host(self):
        self.write("inc/r.h", "#define acc $9\n")
        text = (
            '#include "r.h"\n#if !defined __SPU__ || defined __linux__ || defined __x86_64__ || defined GONE\n'
            "#error wrong\n#endif\nil acc, \\\n 0 // one\nil R,0\n"
        )
        for name, options in ("x.S", ()), ("$(x) y.s", ("--cpp",)):
            self.write(name, text)
            result = self.timing("-Iinc", "-DR=$5", "-DGONE", "-UGONE", *options, name)
            self.assertEqual(syntax.spell(result), "il9 il5")
            self.assertEqual([i["line"] for i in result["functions"][0]["instructions"]], [5, 7])

    def test_an_error_after_preprocessing_names_the_users_line(self):
        self.write("r.h", "\n\n\n#define x 1\n")
        self.write("x.S", '#include "r.h"\n\nbad $3\n')
        self.assertRegex(self.run_tool("x.S", status=1).stderr, r"^x\.S:3:")


class LinesOfExpansions(Case):
    LOOPS = "1: fm $5,$5,$5\nbrnz $5,1b\n1: fa $6,$6,$6\nbrnz $6,1b\n"

    def test_loops_point_into_the_body_and_at_the_call(self):
        self.write("k.inc", self.LOOPS)
        for name, text, file, first, call in [
            ("x.s", f".macro m\n{self.LOOPS}.endm\nf: m\n", "x.s", 2, 7),
            ("x.s", f"f:\n.rept 1\n{self.LOOPS}.endr\n", "x.s", 3, 2),
            ("x.s", f"f:\n.irp r,1\n\n{self.LOOPS}.endr\n", "x.s", 4, 2),
            ("x.s", 'f:\n.include "k.inc"\n', "k.inc", 1, 2),
            ("x.S", 'f:\n#include "k.inc"\n', "k.inc", 1, 2),
            ("x.S", f"#define A\n.macro m\n{self.LOOPS}.endm\nf: m\n", "x.S", 3, 8),
        ]:
            with self.subTest(text=text):
                self.write(name, text + "bi $lr\n")
                instructions = self.functions(name)["f"]["instructions"][:4]
                self.assertEqual(
                    [(i["line"], i["body"]) for i in instructions],
                    [(call, {"file": file, "line": first + i}) for i in range(4)],
                )
                summary = self.run_tool("--format=summary", name).stdout
                self.assertIn(f"{file}:{first} (from ", summary)
                self.assertIn(f"{file}:{first + 2} (from ", summary)


class Errors(Case):
    def test_place_line_and_caret(self):
        self.write("x.s", "nop\n  ai $3,$4,999\n")
        self.write("x.s.timing", "earlier")
        message, line, caret = self.run_tool("x.s", status=1).stderr.splitlines()[:3]
        self.assertTrue(message.startswith("x.s:2:12: error: "), message)
        self.assertEqual(caret.index("^"), line.index("999"))
        self.assertEqual((self.folder / "x.s.timing").read_text(), "earlier")

    def test_twenty_at_most(self):
        self.assertEqual(self.run_tool(stdin="bad\n" * 50, status=1).stderr.count(": error: unknown"), 20)

    def test_the_chain_of_calls(self):
        text = ".macro inner\nbad\n.endm\n.macro outer\ninner\n.endm\nouter\n"
        self.assertRegex(
            self.run_tool(stdin=text, status=1).stderr, r"(?s):2:.*error.*:5:.*'inner'.*:7:.*'outer'"
        )

    def test_celledp_instructions_on_cell(self):
        self.assertIn("--march=celledp", self.run_tool(stdin="dfceq $3,$4,$5\n", status=1).stderr)

    def test_keep_going_times_the_sound_functions(self):
        result = self.timing("--keep-going", stdin="f: bad $3\nbi $0\n.global g\ng: bi $0\n", status=1)
        self.assertEqual([f["name"] for f in result["functions"]], ["g"])
        self.assertEqual(([s["name"] for s in result["skipped"]], result["complete"]), (["f"], False))
