/* Functions' parameters, from assembly and from ELF, against their declarations in samples/compiled. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "lexer.h"

/* Each parameter is written as "type name:KIND SIZE;", with a letter for the kind. */
static void check(const char *path, const char *function, const char *expected)
{
    enum { MAX_SIZE = 1024 * 1024 };
    if (!WITH_LIBDW)
        skip();
    Arena arena = {0};
    char *bytes = arena_alloc(&arena, MAX_SIZE + 1, 1);
    FILE *stream = fopen(path, "rb");
    assert_non_null(stream);
    Input input = {.path = path, .bytes = bytes, .size = fread(bytes, 1, MAX_SIZE, stream)};
    fclose(stream);
    ProgramList programs = {0};
    assert_true(read_programs(&input, &(ReadOptions){0}, &(Diagnostics){0}, &programs));
    const char *text = "";
    for (uint32_t f = 0; f < programs.items[0].functions.count; f++) {
        const Function *at = &programs.items[0].functions.items[f];
        for (uint32_t i = 0; strstr(at->name, function) && at->signature && i < at->signature->count; i++) {
            FunctionParameter parameter = at->signature->parameters[i];
            text = arena_printf(&arena, "%s%s %s:%c%u;", text, parameter.type, parameter.name,
                                "ifpvo"[parameter.kind], parameter.size);
        }
    }
    assert_string_equal(text, expected);
    program_list_free(&programs);
    arena_free(&arena);
}

/* The const of a vector is not in the records that spu-gcc writes. */
static void test_every_form_of_input_gives_the_same(void **state)
{
    (void)state;
    const char *paths[] = {"samples/compiled/saxpy.s", "tests/fixtures/saxpy.o",
                           "tests/fixtures/program.elf"};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        check(paths[i], "saxpy4",
              "int n:i4;float a:f4;vector float *restrict x:p4;vector float *restrict y:p4;");
}

static void test_vectors_and_long_numbers(void **state)
{
    (void)state;
    check("samples/compiled/stream.s", "scale", "vector float * v:p4;vector float factor:v16;");
    check("tests/fixtures/stream.o", "main", "long long unsigned int id:i8;long long unsigned int ea:i8;");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_every_form_of_input_gives_the_same),
                                       cmocka_unit_test(test_vectors_and_long_numbers)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
