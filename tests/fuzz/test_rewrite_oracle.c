/* The optimizer's fuzz target can fail: its oracle rejects each kind of wrong rewrite. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "lexer.h"
#include "tests/fuzz/rewrite_oracle.h"

static void assert_verdict(const char *rewritten, const char *expected)
{
    const char *texts[] = {"f: ai $3,$3,1; a $3,$3,$3; bi $lr; .data; .long 1\n", rewritten};
    ProgramList programs = {0};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        Input input = {.path = "test.s", .bytes = texts[i], .size = strlen(texts[i])};
        assert_true(read_programs(&input, &(ReadOptions){0}, &(Diagnostics){0}, &programs));
    }
    const char *fault = rewrite_fault(&programs.items[0], &programs.items[1]);
    assert_string_equal(fault ? fault : "right", expected);
    program_list_free(&programs);
}

static void each_kind_of_fault_is_found(void **state)
{
    (void)state;
    assert_verdict("f: ai $9,$3,1; lnop; a $3,$9,$9; bi $lr; .data; .long 1\n", "right");
    assert_verdict("f: a $3,$3,$3; ai $3,$3,1; bi $lr; .data; .long 1\n", "the result differs");
    assert_verdict("f: ai $3,$3,1; bi $lr; .data; .long 1\n", "an instruction is lost");
    assert_verdict("f: ai $3,$3,1; a $3,$3,$3; bi $lr; .data; .long 2\n", "a section differs");
    assert_verdict(".align 3; f: ai $3,$3,1; a $3,$3,$3; bi $lr; .data; .long 1\n", "a section differs");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_kind_of_fault_is_found)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
