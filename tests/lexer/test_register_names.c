/* Registers keep the names that their instruction gave them. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "lexer.h"

static void test_names_belong_to_their_instruction(void **state)
{
    (void)state;
    static const char text[] =
        "acc = 5\nbase = 6\n.text 1\nbi $lr\n.text\nf: a $acc,$5,$7\nlqd acc,0(base)\nil $5,0\n";
    Input input = {.path = "x.s", .bytes = text, .size = sizeof text - 1};
    ProgramList programs = {0};
    assert_true(read_programs(&input, &(ReadOptions){0}, &(Diagnostics){0}, &programs));
    Program *program = &programs.items[0];
    assert_string_equal(program_register_name(&program->arena, program, 0, 5), "$acc");
    assert_string_equal(program_register_name(&program->arena, program, 0, 7), "$7");
    assert_string_equal(program_register_name(&program->arena, program, 1, 5), "acc");
    assert_string_equal(program_register_name(&program->arena, program, 1, 6), "base");
    assert_string_equal(program_register_name(&program->arena, program, 2, 5), "$5");
    assert_string_equal(program_register_name(&program->arena, program, 3, 0), "$lr");
    program_list_free(&programs);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_names_belong_to_their_instruction)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
