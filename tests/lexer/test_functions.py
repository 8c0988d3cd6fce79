"""Telling code from data, and finding functions, in assembly."""

from support import Case

NOP, AI = "0x40200000", "0x1c004183"


class FunctionCase(Case):
    def layout(self, text, *arguments):
        """Each function's name, with the addresses of its instructions."""
        functions = self.timing(*arguments, stdin=text.replace("|", "\n"))["functions"]
        return {f["name"]: [i["address"] for i in f["instructions"]] for f in functions}

    def names(self, text):
        return list(self.layout(text))


class Starts(FunctionCase):
    def test_labels_after_a_return_start_functions(self):
        self.assertEqual(self.layout("f: il $3,1|bi $lr|g: bi $lr"), {"f": [0, 4], "g": [8]})

    def test_a_label_that_code_runs_into_starts_none(self):
        self.assertEqual(self.names("f: il $3,1|loop: ai $3,$3,-1|brnz $3,loop|done: bi $lr"), ["f"])

    def test_a_label_that_code_branches_into_starts_none(self):
        self.assertEqual(self.names("f: brz $3,out|bi $lr|out: il $3,1|bi $lr"), ["f"])
        self.assertEqual(self.names("f: br test|body: ai $3,$3,-1|test: brnz $3,body|bi $lr"), ["f"])

    def test_a_label_after_a_call_starts_none(self):
        self.assertEqual(self.names("f: brsl $lr,other|.global after|after: bi $lr"), ["f"])

    def test_a_label_after_a_call_that_never_returns_starts_one(self):
        self.assertEqual(self.layout("f: brsl $lr,abort|.align 4|g: bi $lr"), {"f": [0], "g": [16]})

    def test_a_function_may_begin_with_its_loop(self):
        self.assertEqual(self.names("f: bi $lr|g: ai $3,$3,-1|brnz $3,g|bi $lr"), ["f", "g"])

    def test_a_tail_call_goes_to_a_function_that_is_called_or_global(self):
        self.assertEqual(self.names("f: brsl $lr,g|br g|g: bi $lr"), ["f", "g"])
        self.assertEqual(self.names("f: br g|.global g|g: bi $lr"), ["f", "g"])
        self.assertEqual(self.names("f: br g|g: bi $lr"), ["f"])

    def test_an_unused_label_does_not_cut_a_loop(self):
        self.assertEqual(self.names("f: br skip|unused: il $4,1|skip: brnz $3,f|bi $lr"), ["f"])

    def test_a_label_after_a_stop_starts_one(self):
        self.assertEqual(self.names("_start: stop 0x2000|helper: bi $lr"), ["_start", "helper"])

    def test_the_cases_of_a_jump_table_start_none(self):
        text = "f: lqr $3,table|bi $3|table: .word one,two|one: bi $lr|two: bi $lr"
        self.assertEqual(self.layout(text), {"f": [0, 4, 16, 20]})

    def test_functions_in_a_table_of_pointers_are_functions(self):
        self.assertEqual(self.names("f: bi $lr|g: bi $lr|.data|.word f,g"), ["f", "g"])

    def test_a_type_starts_one_even_where_code_runs_in(self):
        self.assertEqual(self.names("f: il $3,1|.type g,@function|g: bi $lr"), ["f", "g"])

    def test_a_size_holds_a_function_together_and_ends_it(self):
        text = "f: bi $lr|inner: bi $lr|.size f,.-f|il $3,1|bi $lr"
        self.assertEqual(self.layout(text), {"f": [0, 4], ".text+0x8": [8, 12]})

    def test_code_without_a_label_gets_a_name(self):
        self.assertEqual(self.names("il $3,1|.Lx: bi $lr|1: bi $lr"), [".text+0x0"])

    def test_functions_are_in_file_order(self):
        text = 'f: bi $lr|.section .text.g,"ax"|g: bi $lr|.text|h: bi $lr'
        self.assertEqual(self.names(text), ["f", "g", "h"])


class CodeAndData(FunctionCase):
    def test_data_that_execution_runs_into_is_decoded(self):
        instructions = self.functions(stdin=f"f: il $3,1\n.long {AI}\nbi $lr\n")["f"]["instructions"]
        self.assertEqual([i["mnemonic"] for i in instructions], ["il", "ai", "bi"])
        self.assertEqual((instructions[1]["reads"], instructions[1]["writes"]), ([3], [3]))

    def test_data_that_a_branch_goes_to_is_decoded(self):
        self.assertEqual(self.layout(f"f: br 1f|.long {AI}|1: .long {AI}|bi $lr"), {"f": [0, 8, 12]})

    def test_a_function_may_begin_with_data(self):
        self.assertEqual(self.layout(f"f: bi $lr|g: .long {AI}|bi $lr"), {"f": [0], "g": [4, 8]})

    def test_zeros_on_the_way_are_stops(self):
        self.assertEqual(self.layout("f: il $3,1|.skip 12|bi $lr"), {"f": [0, 4, 8, 12, 16]})

    def test_data_after_the_end_is_left_out(self):
        for end in "bi $lr", "stop", "br f":
            self.assertEqual(self.layout(f"f: {end}|.long {AI},0,{NOP}"), {"f": [0]})

    def test_constants_before_a_function_are_left_out(self):
        self.assertEqual(self.layout("k: .float 1,1,1,1|f: lqr $3,k|bi $lr"), {"f": [16, 20]})

    def test_instructions_are_kept_though_nothing_leads_to_them(self):
        self.assertEqual(self.layout("f: bi $lr|lnop|il $3,1"), {"f": [0, 4, 8]})

    def test_running_into_no_instruction_is_noted(self):
        result = self.timing(stdin="f: il $3,1\n.long 0x00800000\nbi $lr\n")
        self.assertEqual([i["address"] for i in result["functions"][0]["instructions"]], [0, 8])
        self.assertIn("0x00800000 at line 2, which is no instruction", result["notes"][0])

    def test_a_file_of_data_has_no_functions(self):
        self.assertEqual(self.layout(".data|x: .long 1|.text|table: .long 1,2,3"), {})


class Padding(FunctionCase):
    def test_padding_that_runs_is_listed(self):
        self.assertEqual(self.layout("f: il $3,1|.align 4|bi $lr"), {"f": [0, 4, 8, 12, 16]})

    def test_padding_after_a_label_is_its_start(self):
        self.assertEqual(self.layout("f: bi $lr|g: .align 3|bi $lr"), {"f": [0], "g": [4, 8]})

    def test_padding_between_two_functions_goes_to_the_first_if_it_runs(self):
        text = "f: il $3,1|.size f,.-f|.align 3|.type g,@function|g: bi $lr"
        self.assertEqual(self.layout(text), {"f": [0, 4], "g": [8]})

    def test_padding_that_nothing_reaches_is_dropped(self):
        text = "f: br 1f|.align 3|1: bi $lr|.align 4|g: bi $lr|.align 4"
        self.assertEqual(self.layout(text), {"f": [0, 8], "g": [16]})
        self.assertEqual(self.layout(text, "--classic"), {"f": [0, 4, 8, 12], "g": [16]})


class KeepGoing(FunctionCase):
    def test_only_the_function_with_the_error_is_skipped(self):
        text = "f: bi $lr\ng: il $3,1\nbogus $lr\nbi $lr\nh: bi $lr\n"
        result = self.timing("--keep-going", stdin=text, status=1)
        self.assertEqual([f["name"] for f in result["functions"]], ["f", "h"])
        self.assertEqual([s["name"] for s in result["skipped"]], ["g"])

    def test_a_word_of_data_is_checked_against_the_processor(self):
        text = "f: il $3,1\n.long 0x78600000\nbi $lr\n"
        self.assertIn(":2: error: 'dfceq' at 0x4 in f needs", self.run_tool(stdin=text, status=1).stderr)
        self.assertEqual(self.layout(text, "--march=celledp"), {"f": [0, 4, 8]})


class Names(FunctionCase):
    def display_name(self, name):
        result = self.timing(stdin=f"{name}: bi $lr\n")
        if any("libiberty" in note for note in result["notes"]):
            self.skipTest("built without libiberty")
        return result["functions"][0]["display_name"]

    def test_a_mangled_name_is_demangled(self):
        self.assertEqual(self.display_name("_ZN1a1bEif"), "a::b(int, float)")

    def test_a_name_that_only_looks_mangled_stays(self):
        self.assertEqual(self.display_name("_Z9"), "_Z9")

    def test_a_name_that_would_grow_without_bound_stays(self):
        name = "_Z1f1pIiiE" + "".join(f"S_IS{n}_S{n}_E" for n in "0123456789ABCDEFGHIJKLMNOPQRSTUVWXY")
        self.assertEqual(self.display_name(name), name)
