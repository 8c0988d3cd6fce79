"""ELF files, archives and embedded images. tests/fixtures/build.sh makes the fixtures."""

import json
import struct

from fixtures.files import (
    FIXTURES,
    archive,
    extents,
    fixture,
    memory_dump,
    patched,
    ppu_file,
    schedules,
    section,
    with_field,
    without_sections,
)
from support import COMPILED, Case

RETURN, AI, NOP, LNOP, NO_INSTRUCTION = 0x35000000, 0x1C004183, 0x40200000, 0x00200000, 0x00800000
LINKED_NAMES = "main _start saxpy saxpy4 insertion_sort crc32 gcd fib interpret scale".split()


class BinaryCase(Case):
    def read(self, name, *arguments):
        return self.timing(*arguments, stdin=fixture(name))

    def inputs(self, data, *arguments, status=0):
        self.write("x", data)
        return json.loads(self.run_tool("--format=json", *arguments, "x", status=status).stdout)["inputs"]

    def assert_refused(self, data, words):
        self.write("x", data)
        message = self.run_tool("x", status=1).stderr
        self.assertRegex(message, r"\Ax\S*: error: [^\n]*\n\Z")
        self.assertIn(words, message)
        self.assertFalse((self.folder / "x.timing").exists())

    def has_libdw(self):
        return not any("libdw" in note for note in self.read("saxpy.o")["notes"])

    def lines(self, result):
        if not self.has_libdw():
            self.skipTest("built without libdw")
        return {
            f["name"]: [(i["source"] or {}).get("line") for i in f["instructions"]]
            for f in result["functions"]
        }


class Objects(BinaryCase):
    def test_an_object_is_timed_as_its_assembly_is(self):
        sources = self.has_libdw()
        names = "saxpy scalar stream stream-pic transform dot-celledp".split()
        for path in [COMPILED / f"{name}.s" for name in names] + [FIXTURES / "hand.s"]:
            for options in ["--march=celledp"], ["--march=celledp", "--classic"]:
                with self.subTest(path.name, options=options):
                    binary, text = self.read(f"{path.stem}.o", *options), self.timing(*options, path)
                    self.assertEqual(schedules(binary, sources), schedules(text, sources))
                    self.assertEqual(extents(binary), extents(text))

    def test_saxpy_takes_the_cycles_worked_by_hand(self):
        self.assertEqual([f["cycles"] for f in self.read("saxpy.o")["functions"]], [52, 63])

    def test_constants_and_tables_stay_out_of_the_code(self):
        result = self.read("hand.o")
        self.assertEqual([f["name"] for f in result["functions"]], ["first", "helper", "choose", "dispatch"])
        expected = [
            [*range(0x20, 0x54, 4)],
            [0x58, 0x5C, 0x60],
            [*range(0x68, 0x7C, 4), *range(0x84, 0x94, 4)],
        ]
        self.assertEqual(extents(result), [*expected, [*range(0x94, 0xAC, 4)]])
        self.assertEqual(result["notes"], [])

    def test_a_table_of_distances_is_followed(self):
        self.assertEqual([loop["address"] for loop in self.read("hand.o")["functions"][2]["loops"]], [0x68])

    def test_the_listing_is_a_disassembly_with_labels(self):
        listing = self.run_tool(stdin=fixture("hand.o")).stdout
        for text in (
            r"ilhu\s+\$6,elsewhere@h",
            r"iohl\s+\$6,elsewhere@l",
            r"hbrr\s+back,again",
            r"br\s+elsewhere\+8",
        ):
            self.assertRegex(listing, text)
        self.assertRegex(
            self.run_tool(stdin=fixture("saxpy.o")).stdout, r"(?s)\.L_2c:\n.*brn?z\s+\$\d+,\.L_2c"
        )

    def test_a_call_across_sections_finds_its_callee(self):
        main = self.read("stream.o")["functions"][1]
        self.assertEqual([call["name"] for call in main["calls"]], ["scale"])

    def test_an_instruction_of_celledp_is_refused_on_cell(self):
        data = fixture("saxpy.o")
        data = patched(data, section(data, ".text")["offset"], "I", 0x78600000)
        self.assert_refused(data, "'dfceq' at 0x0 in saxpy needs --march=celledp")
        (result,) = self.inputs(data, "--keep-going", status=1)
        self.assertEqual([f["name"] for f in result["functions"]], ["saxpy4"])

    def test_a_function_is_code_whatever_its_section_says(self):
        self.assertEqual(
            self.timing(stdin=with_field(fixture("saxpy.o"), ".text", "flags", 0))["cycles"], 115
        )

    def test_sonys_identifier_is_not_code(self):
        self.assertEqual(
            self.timing(stdin=fixture("hand.o").replace(b".text\0.data", b".SpuGUID\0ta"))["functions"], []
        )

    def test_the_section_count_may_be_in_section_0(self):
        data = fixture("saxpy.o")
        table, count = struct.unpack_from(">I", data, 32)[0], struct.unpack_from(">H", data, 48)[0]
        self.assertEqual(
            self.timing(stdin=patched(patched(data, 48, "H", 0), table + 20, "I", count))["cycles"], 115
        )


class Linked(BinaryCase):
    def test_functions_are_at_their_load_addresses(self):
        result = self.read("program.elf")
        self.assertEqual([f["name"] for f in result["functions"]], LINKED_NAMES)
        self.assertEqual(result["functions"][0]["address"], 0x80)
        self.assertEqual([c["name"] for c in result["functions"][1]["calls"]], ["main", "saxpy", "interpret"])

    def test_a_jump_table_is_found_without_relocations(self):
        linked, text = (
            self.read("program.elf")["functions"][8],
            self.functions(COMPILED / "scalar.s")["interpret"],
        )
        self.assertEqual(
            *(
                [[x["address"] - f["address"] for x in f[key]] for key in ("instructions", "loops")]
                for f in (linked, text)
            )
        )

    def test_tables_of_distances_and_among_the_data_are_followed(self):
        result = self.read("hand.elf")
        self.assertEqual(schedules(result), schedules(self.read("hand.o")))
        self.assertEqual([len(f["loops"]) for f in result["functions"]], [1, 1, 1, 1])

    def test_text_is_not_taken_for_code(self):
        words = struct.unpack(">3I", b"\0\x80\0\0abcd012\0")
        self.assertEqual(extents(self.timing(stdin=memory_dump([RETURN, *words]))), [[0]])

    def test_a_stripped_file_has_the_same_functions(self):
        whole = self.read("program.elf")
        for data in fixture("stripped.elf"), without_sections(fixture("stripped.elf")):
            result = self.timing(stdin=data)
            self.assertEqual(list(schedules(result).values()), list(schedules(whole, False).values()))
            self.assertEqual(result["functions"][0]["name"], "sub_80")
            self.assertIn("The file has no s", result["notes"][0])

    def test_what_does_not_look_like_code_is_left_out_with_a_note(self):
        result = self.timing(stdin=memory_dump([AI, RETURN, AI, NO_INSTRUCTION, AI, 0, 0, 0, AI, RETURN]))
        self.assertEqual(extents(result), [[0, 4], [32, 36]])
        self.assertIn("the first at 0x8, were taken for data", result["notes"][1])

    def test_execution_goes_on_after_a_stop(self):
        self.assertEqual(extents(self.timing(stdin=memory_dump([AI, 0, 0, AI, RETURN]))), [[0, 4, 8, 12, 16]])

    def test_the_padding_at_the_end_is_dropped(self):
        self.assertEqual(extents(self.timing(stdin=memory_dump([AI, LNOP, NOP, LNOP]))), [[0]])

    def test_a_branch_wraps_round_local_store(self):
        back_by_8 = 0x327FFF00
        words = [back_by_8] + [0] * 65533 + [AI, RETURN]
        self.assertEqual(extents(self.timing(stdin=memory_dump(words))), [[0, 0x3FFF8, 0x3FFFC]])


class SourceLines(BinaryCase):
    def test_each_section_of_an_object_has_its_own(self):
        lines = self.lines(self.read("stream.o"))
        self.assertEqual((lines["scale"][0], lines["main"][0]), (9, 21))

    def test_overlays_and_discarded_code_are_kept_apart(self):
        expected = {"_start": [10] * 5 + [11], "left": [30, 31], "right": [40] * 7 + [41]}
        self.assertEqual(self.lines(self.read("overlay.elf")), expected)

    def test_a_linked_file_has_those_of_its_objects(self):
        linked = self.lines(self.read("program.elf"))
        for name in "saxpy", "scalar", "stream":
            for function, lines in self.lines(self.timing(COMPILED / f"{name}.s")).items():
                self.assertEqual(linked[function], lines)

    def test_a_compressed_table_is_read(self):
        self.assertEqual(self.lines(self.read("compressed.o")), self.lines(self.timing(COMPILED / "saxpy.s")))

    def test_inlined_code_names_the_call_that_it_came_through(self):
        """As objdump --inlines has it: main's first channel write comes from mfc_get at line 23."""
        if not self.has_libdw():
            self.skipTest("built without libdw")
        for path in COMPILED / "stream.s", FIXTURES / "stream.o", FIXTURES / "program.elf":
            main = self.functions(path)["main"]["instructions"]
            write = next(i for i in main if i["mnemonic"] == "wrch")
            self.assertEqual(write["inlined_at"], [{"file": "stream.c", "line": 23}])
            self.assertNotIn("inlined_at", main[0])

    def test_stabs_in_assembly_get_a_note(self):
        self.assertIn("stabs", self.timing(stdin="f: .stabn 68,0,7,0\nbi $lr\n")["notes"][0])

    def test_split_debug_information_gets_a_note(self):
        skeleton = """
            f: bi $lr
            .section .debug_abbrev
            .byte 1,0x4a,0, 0x76,0x08, 0,0, 0  # a skeleton unit with the name of its .dwo
            .section .debug_info
            .long 2f-1f
            1: .byte 0,5,4,4, 0,0,0,0, 0,0,0,0,0,0,0,7, 1
            .asciz "a.dwo"
            2:
        """
        self.assertIn("-gsplit-dwarf", self.timing(stdin=skeleton)["notes"][0])

    def test_a_damaged_table_costs_only_the_lines(self):
        data = fixture("saxpy.o")
        result = self.timing(stdin=patched(data, section(data, ".debug_line")["offset"] + 4, "H", 99))
        self.assertEqual((result["cycles"], set(self.lines(result)["saxpy"])), (115, {None}))
        self.assertIn("line table cannot be read", result["notes"][0])


class Containers(BinaryCase):
    def test_each_member_of_an_archive_is_an_input(self):
        inputs = self.inputs(fixture("library.a"))
        self.assertEqual([i["path"] for i in inputs], ["x(saxpy.o)", "x(position-independent.o)"])
        self.assertEqual(schedules(inputs[1]), schedules(self.read("stream-pic.o")))

    def test_images_in_a_ppu_file_are_inputs(self):
        first, second = fixture("stripped.elf"), fixture("saxpy.o")
        for bits, start in (32, 52), (64, 64):
            inputs = self.inputs(ppu_file(bits, b"\x7f" + first + first[:20] + bytes(50) + second))
            offsets = start + 1, start + 1 + len(first) + 70
            self.assertEqual([i["path"] for i in inputs], [f"x(spu@{offset:#x})" for offset in offsets])
            self.assertEqual([i["cycles"] for i in inputs], [self.read("stripped.elf")["cycles"], 115])

    def test_an_archive_may_hold_ppu_files_and_others(self):
        members = [
            ("a.o", ppu_file(64, b"odd")),
            ("b.o", ppu_file(64, fixture("saxpy.o"))),
            ("c.txt", b"hello"),
        ]
        self.assertEqual([i["path"] for i in self.inputs(archive(members))], ["x(b.o)(spu@0x40)"])
        self.assertIn("warning: left out 1 member that is", self.run_tool("x").stderr)

    def test_a_bsd_archive_has_its_names_in_its_members(self):
        def member(name, data):
            return f"{name:16}{0:<32}{len(data):<10}`\n".encode() + data + b"\n" * (len(data) % 2)

        data = b"!<arch>\n" + member("#1/20", b"__.SYMDEF SORTED" + bytes(12))
        data += member("#1/12", b"a name.o\0\0\0\0" + fixture("saxpy.o")) + member("b.o", fixture("saxpy.o"))
        self.assertEqual(
            [(i["path"], i["cycles"]) for i in self.inputs(data)], [("x(a name.o)", 115), ("x(b.o)", 115)]
        )
        self.assertEqual(self.run_tool("x").stderr, "")

    def test_a_bad_member_stops_all_unless_told_to_go_on(self):
        data = archive([("good.o", fixture("saxpy.o")), ("bad.o", fixture("saxpy.o")[:200])])
        self.assert_refused(data, "x(bad.o): error: truncated SPU ELF file")
        self.assertEqual([i["path"] for i in self.inputs(data, "--keep-going", status=1)], ["x(good.o)"])


class RawDumps(BinaryCase):
    CODE = struct.pack(">3I", AI, AI, RETURN)

    def test_one_line_says_what_it_seems_to_be(self):
        stqr = struct.pack(">I", 0x23800103)
        for data in self.CODE, stqr + self.CODE, bytes(256 * 1024), bytes(4096) + self.CODE:
            self.assert_refused(data, "seems to be a raw dump of a local store; give --raw")
        self.assert_refused(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "a binary file in no format")
        self.assert_refused(bytes(256 * 1024 + 4), "too large for a dump")

    def test_text_is_not_taken_for_one(self):
        self.assertEqual(self.timing(stdin=b"bi $lr # \1\2\3\4\n/* \5\n\6 */\n")["cycles"], 18)
        for encoding in "utf-16", "utf-16-be", "utf-32":
            self.assert_refused("bi $lr\n".encode(encoding), "UTF-16")

    def test_it_is_read_at_its_address(self):
        self.assertEqual(extents(self.timing("--raw", stdin=self.CODE)), [[0, 4, 8]])
        self.assertEqual(
            extents(self.timing("--raw=0x3fff4", stdin=self.CODE)), [[0x3FFF4, 0x3FFF8, 0x3FFFC]]
        )
        self.assertIn("does not fit", self.run_tool("--raw=0x3fff8", stdin=self.CODE, status=1).stderr)
        for address in "2", "0x40000", "-4", "x":
            self.run_tool(f"--raw={address}", stdin=self.CODE, status=2)

    def test_a_program_keeps_its_functions(self):
        data = fixture("stripped.elf")
        text = section(data, ".text")
        result = self.timing("--raw=0x80", stdin=data[text["offset"] :][: text["size"]])
        self.assertEqual(schedules(result), schedules(self.read("stripped.elf")))


class Names(BinaryCase):
    def shown(self, *names):
        result = self.timing(stdin="".join(f"{name}: bi $lr\n" for name in names))
        if any("libiberty" in note for note in result["notes"]):
            self.skipTest("built without libiberty")
        return [f["display_name"] for f in result["functions"]]

    def test_constructors_that_demangle_alike_are_told_apart(self):
        self.assertEqual(self.shown("_ZN1AC1Ev", "_ZN1AC2Ev"), ["A::A()@.text+0x0", "A::A()@.text+0x4"])

    def test_a_name_is_demangled_up_to_4096_bytes(self):
        longest, too_long = "_Z4089" + "a" * 4089 + "v", "_Z4090" + "a" * 4090 + "v"
        self.assertEqual(self.shown(longest, too_long), ["a" * 4089 + "()", too_long])

    def test_a_name_that_nests_deeply_stays_mangled(self):
        names = "_Z1f" + "P" * 4091 + "i", "_Z1f" + "F" * 4092
        self.assertEqual(self.shown(*names), list(names))


class Refusals(BinaryCase):
    def test_a_foreign_file_is_named(self):
        x86 = b"\x7fELF\2\1\1" + bytes(9) + b"\1\0\x3e\0" + bytes(44)
        self.assert_refused(x86, "ELF file for x86-64")
        self.assert_refused(patched(fixture("saxpy.o"), 18, "H", 999), "another processor (machine 999)")
        self.assert_refused(ppu_file(64, b"text"), "64-bit PowerPC (machine 21), with no SPU image")
        self.assert_refused(archive([("a.o", x86)]), "archive of files for x86-64")
        self.assert_refused(archive([]), "archive with no SPU code")
        self.assert_refused(b"SCE\0" + bytes(60), "signed PS3 file")
        self.assert_refused(b"!<thin>\n", "archive with no SPU code")

    def test_a_file_cut_anywhere_is_called_truncated(self):
        whole = [fixture(name) for name in ("saxpy.o", "stripped.elf", "library.a")]
        for data in *whole, memory_dump([AI] * 40), ppu_file(32, whole[0]), ppu_file(64, whole[0]):
            for size in 10, 30, 60, len(data) // 2, len(data) - 2:
                with self.subTest(start=data[:20], size=size):
                    self.assert_refused(data[:size], "truncated")

    def test_no_size_or_index_is_trusted(self):
        data = fixture("scalar.o")
        symbol, relocation = section(data, ".symtab")["offset"] + 32, section(data, ".rela.text")["offset"]
        for damaged, words in [
            (with_field(data, ".text", "size", 0xFFFFFFF0), "truncated"),
            (with_field(data, ".text", "offset", 0xFFFFFFF0), "truncated"),
            (with_field(data, ".text", "size", len(data) - 100), "sections overlap"),
            (with_field(data, ".rela.text", "info", 999), "relocations for a section that it does not have"),
            (with_field(data, ".symtab", "link", 999), "name lies outside"),
            (with_field(data, ".symtab", "size", 17), "symbols cannot be read"),
            (with_field(data, ".text", "flags", 0x806), "code cannot be read"),
            (patched(data, symbol + 14, "H", 999), "symbol lies in a section"),
            (patched(data, relocation + 4, "I", 0xFFFF05), "unknown type or symbol"),
            (patched(data, relocation + 7, "B", 99), "unknown type or symbol"),
            (patched(data, 5, "B", 3), "not 32-bit and big-endian"),
            (patched(data, 6, "B", 9), "header cannot be read"),
            (without_sections(data), "neither sections nor segments"),
            (memory_dump([RETURN], address=2), "impossible address"),
        ]:
            with self.subTest(words):
                self.assert_refused(damaged, words)

    def test_the_limits_are_named(self):
        self.assert_refused(memory_dump([0] * (4 * 1024 * 1024 + 1)), "limit of 16 MiB")
        empty = patched(patched(memory_dump([0]), 16, "H", 1), 52 + 24, "I", 4)
        self.assert_refused(ppu_file(32, empty * 10001), "limit of 10000 SPU files")
