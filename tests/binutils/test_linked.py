"""What the linker and the archiver make of objects: overlays, merged files and archives."""

import json
import re

from binutils.tools import ToolCase
from fixtures.files import schedules
from support import COMPILED, PROGRAMS


def function(name, body, section=".text", scope=".global"):
    return (
        f'.section {section},"ax",@progbits\n.align 3\n{scope} {name}\n.type {name},@function\n'
        f"{name}:\n{body}\n.size {name},.-{name}\n"
    )


class Estimates(ToolCase):
    def test_a_linked_file_is_estimated_as_its_source(self):
        """Its pointers are plain numbers: that to a function in the data, and that to an array."""
        source = (
            function(
                "_start",
                "il $80,8\n1: ila $3,v\nlqr $2,method\nbisl $lr,$2\nai $80,$80,-1\nbrnz $80,1b\nbi $lr",
            )
            + ".space 128\n"
            + function("scan", "1: lqd $5,0($3)\nai $3,$3,16\nai $9,$9,-1\nbrnz $9,1b\nbi $lr")
            + ".data\n.align 4\nmethod: .long scan\n.comm v,640,16\n"
        )
        self.tool("ld", "-N", "-o", "x.elf", self.assemble(source))
        for path in self.write("source.s", source), "x.elf":
            scan = self.read(path)["functions"][-1]
            estimate = scan["estimate"]
            self.assertEqual(
                (estimate["calls"], estimate["calls_basis"], scan["loops"][0]["trips"]), (8, "assumed", 40)
            )


class Overlays(ToolCase):
    """The two overlays have their functions at the same address, so only a stub's number tells them apart."""

    SCRIPT = """SECTIONS { .text 0x80 : { *(.text) *(.stub) }
        OVERLAY 0x1000 : { .ovl.init { *(.ovl.init) } .one { *(.one) } .two { *(.two) } }
        .data 0x4000 : { *(.data) *(.ovtab) } .bss : { *(.bss) } .toe : { *(.toe) } }"""
    SOURCE = (
        function("_start", "brsl $lr,right\nbrsl $lr,left\nbi $lr")
        + function("left", "hbrr 1f,right\n.rept 20\nfa $3,$3,$3\n.endr\n1: br right", ".one")
        + function("right", "bi $lr", ".two")
        + "".join(
            function(name, "bi $79")
            for name in ("__ovly_load", "__ovly_return", "__icache_br_handler", "__icache_call_handler")
        )
    )

    def check(self, *options):
        self.write("x.ld", self.SCRIPT)
        self.tool("ld", "-N", *options, "-T", "x.ld", "-o", "x.elf", self.assemble(self.SOURCE))
        result = self.read("x.elf")
        calls = {f["name"]: [call["name"] for call in f["calls"]] for f in result["functions"]}
        self.assertEqual((calls["_start"], calls["left"]), (["right", "left"], ["right"]))
        self.assertEqual([note[:30] for note in result["notes"]], ["A call through an overlay stub"])
        self.assertRegex(self.run_tool("-o-", "x.elf").stdout, r"hbrr\s+\S+,right\b")

        self.tool("strip", "x.elf")
        start = self.read("x.elf")["functions"][0]
        self.assertEqual([call["name"] for call in start["calls"]], [".two+0x1000", ".one+0x1000"])

    def test_the_usual_stubs(self):
        self.check()

    def test_compact_stubs(self):
        self.check("--compact-stubs")

    def test_the_software_cache(self):
        self.check("--soft-icache", "--num-lines=1", "--non-ia-text")


class SameNames(ToolCase):
    def setUp(self):
        super().setUp()
        for name, count in ("a", 20), ("b", 0):
            helper = function("helper", "fa $3,$3,$3\n" * count + "bi $lr", scope=".local")
            self.assemble(f'.file "{name}.c"\n' + helper + function(name, "br helper"), name)

    def helpers(self, *arguments):
        inputs = json.loads(self.run_tool("--format=json", "--function=helper", *arguments).stdout)["inputs"]
        return [(f["name"], f["display_name"]) for i in inputs for f in i["functions"]]

    def test_each_has_the_name_of_its_file(self):
        self.tool("ld", "-e", "a", "-o", "x.elf", "a.o", "b.o")
        self.tool("ld", "-r", "-o", "x.o", "a.o", "b.o")
        self.tool("ar", "rc", "x.a", "a.o", "b.o")
        for name in "x.elf", "x.o", "x.a":
            self.assertEqual(self.helpers(name), [("helper", "helper@a.c"), ("helper", "helper@b.c")])
        self.assertEqual(list(self.functions("--function=helper@b.c", "x.elf")), ["helper"])

    def test_callgrind_keeps_those_of_two_inputs_apart(self):
        text = self.run_tool("--format=callgrind", "a.o", "b.o").stdout
        self.assertEqual(re.findall(r"fn=\(\d+\) (helper.*)", text), ["helper@a.c", "helper@b.c"])

    def test_members_of_one_name_are_numbered(self):
        self.tool("ar", "qc", "x.a", "a.o", "a.o")
        self.assertEqual([shown for _, shown in self.helpers("x.a")], ["helper@1", "helper@2"])


class DebuggingRecords(ToolCase):
    def test_sequences_that_touch_keep_their_first_rows(self):
        bodies = [f".loc 1 {10 * n}\nai $3,$3,1\n.loc 1 {10 * n + 1}\nbi $lr\n.loc 1 99" for n in (1, 2, 3)]
        self.assemble(
            '.file 1 "x.c"\n' + "".join(function(f"f{n}", b, f".text.{n}") for n, b in enumerate(bodies))
        )
        for order in "012", "210":
            self.write("x.ld", "SECTIONS { .text : { " + " ".join(f"*(.text.{n})" for n in order) + " } }")
            self.tool("ld", "-r", "-T", "x.ld", "-o", "y.o", "x.o")
            lines = {
                n: [i["source"]["line"] for i in f["instructions"]] for n, f in self.functions("y.o").items()
            }
            self.assertEqual(lines, {"f0": [10, 11], "f1": [20, 21], "f2": [30, 31]})

    def test_zdebug_sections_are_read(self):
        self.assemble((COMPILED / "stream.s").read_text())
        self.tool("objcopy", "--compress-debug-sections=zlib-gnu", "x.o", "z.o")
        self.assertIn(b".zdebug_line", (self.folder / "z.o").read_bytes())
        self.assertEqual(schedules(self.read("z.o")), schedules(self.read("x.o")))

    def test_what_is_not_read_is_named(self):
        self.assemble("f: bi $lr\n", "x", "--gstabs")
        self.assertIn("stabs", self.read("x.o")["notes"][0])
        self.assemble("f: bi $lr\n", "x", "-g")
        self.tool("objcopy", "--strip-debug", "--add-gnu-debuglink=x.o", "x.o", "y.o")
        self.assertIn("in another file", self.read("y.o")["notes"][0])

    def inlined_calls(self, path):
        return {
            (f["name"], i["address"] - f["address"]): [(c["file"], c["line"]) for c in i["inlined_at"]]
            for f in self.read(path)["functions"]
            for i in f["instructions"]
            if "inlined_at" in i
        }

    def test_inlined_calls_are_those_that_objdump_gives(self):
        for path in PROGRAMS / "dma.s", PROGRAMS / "skin.s", COMPILED / "stream.s", COMPILED / "transform.s":
            self.assemble(path.read_text())
            self.tool("ld", "-N", "-Ttext=0x80", "--unresolved-symbols=ignore-all", "-o", "x.elf", "x.o")
            expected, chain = {}, []
            for line in self.tool("objdump", "-dlz", "--inlines", "x.elf").splitlines():
                if match := re.match(r"(\w+) <(.*)>:", line):
                    start, name = int(match[1], 16), match[2]
                elif match := re.match(r"inlined by (?:\./)?(\S+):(\d+)", line):
                    chain.append((match[1], int(match[2])))
                elif chain and (match := re.match(r" *(\w+):\t", line)):
                    expected[name, int(match[1], 16) - start], chain = chain, []
            self.assertGreater(len(expected), 5)
            for form in "x.elf", "x.o", path:
                with self.subTest(path.name, form=form):
                    self.assertEqual(self.inlined_calls(form), expected)


class Archives(ToolCase):
    def paths(self, name):
        inputs = json.loads(self.run_tool("--format=json", name).stdout)["inputs"]
        return [i["path"] for i in inputs]

    def test_members_keep_their_folders(self):
        members = [self.assemble("f: bi $lr\n", name) for name in ("d/a", "d/a-name-that-is-long")]
        members.append(str(self.folder / "d/a.o"))
        self.tool("ar", "qcP", "x.a", *members)
        self.assertEqual(self.paths("x.a"), [f"x.a({name})" for name in members])

    def test_a_thin_archive_leads_to_its_members(self):
        self.tool("ar", "rcs", "d.a", self.assemble("g: bi $lr\n", "a-name-that-is-long"))
        self.tool("ar", "rcsT", "d/x.a", self.assemble("f: bi $lr\n", "d/a"), "d.a")
        self.assertEqual(self.paths("d/x.a"), ["d/x.a(a.o)", "d/x.a(a-name-that-is-long.o)"])
        self.run_tool("-o", "d/a.o", "d/x.a", status=1)
        (self.folder / "d/a.o").unlink()
        self.assertIn("cannot read 'd/a.o', a member", self.run_tool("d/x.a", status=1).stderr)
