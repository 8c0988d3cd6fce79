/* Mutation tests: a load may pass a store only if the code before their loop rules out an overlap. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "lexer.h"
#include "optimize/check/check.h"

/* The two accesses take the place of the @. */
static Program program_with(Arena *arena, const char *text, const char *accesses)
{
    const char *at = strchr(text, '@');
    text = arena_printf(arena, "%.*s%s%s\n", (int)(at - text), text, accesses, at + 1);
    ProgramList programs = {0};
    Input input = {.path = "test.s", .bytes = text, .size = strlen(text)};
    assert_true(read_programs(&input, &(ReadOptions){0}, &(Diagnostics){0}, &programs));
    Program program = programs.items[--programs.count];
    program_list_free(&programs);
    return program;
}

/* Every label is a cut point. $70 to $79 are scratch. */
static bool accepts(const char *text, const char *accesses)
{
    Arena arena = {0};
    Program old = program_with(&arena, text, "stqd $9,0($4); lqd $10,0($3)");
    Program new = program_with(&arena, text, accesses);
    bool scratch[REGISTER_COUNT] = {0};
    memset(scratch + 70, true, 10);
    CutPoints claim = {0};
    for (uint32_t i = 0; i < old.instructions.count; i++)
        if (program_label_at(&old, old.functions.items[0].section, 4 * i))
            VECTOR_PUSH(claim, (CutPoint){i, i, 0});
    const char *fault = NULL;
    assert_true(check_programs(&old, &new, &claim, (Promises){.scratch = scratch}, check_rewritten, &fault));
    free(claim.items);
    program_free(&old);
    program_free(&new);
    arena_free(&arena);
    return !fault;
}

/* `spoils` holds pairs: a part of the text, and something in its place with which the swap is wrong. */
static void swaps_only(const char *text, const char *const *spoils)
{
    static const char swapped[] = "lqd $10,0($3); stqd $9,0($4)";
    assert_true(accepts(text, swapped));
    Arena arena = {0};
    for (; *spoils; spoils += 2) {
        const char *at = strstr(text, spoils[0]);
        assert_non_null(at);
        const char *spoilt =
            arena_printf(&arena, "%.*s%s%s", (int)(at - text), text, spoils[1], at + strlen(spoils[0]));
        if (!accepts(spoilt, "stqd $9,0($4); lqd $10,0($3)") || accepts(spoilt, swapped))
            fail_msg("%s", spoilt);
    }
    arena_free(&arena);
}

#define SPOILS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define ENDING "; ai $6,$6,-1; brnz $6,.Lloop; .Ldone: bi $lr; .Lslow: bi $lr"

static void equal_steps_need_their_distance_tested(void **state)
{
    (void)state;
    swaps_only(
        "f: ila $71,0x3ffff; sf $72,$4,$3; ai $72,$72,15; and $72,$72,$71; il $73,31; clgt $70,$73,$72;"
        "brnz $70,.Lslow; .Lloop: @; ai $3,$3,16; ai $4,$4,16" ENDING,
        SPOILS("$72,15", "$72,14", "$72,15", "$72,16", "$73,31", "$73,30", "0x3ffff", "0x3fffe", "$72,$4,$3",
               "$72,$4,$5", "sf $72", "a $72", "clgt $70,$73,$72", "clgt $70,$72,$73", "and $72", "or $72",
               "brnz $70", "brz $70", "brnz $70", "brhnz $70", "brnz $70", "ai $3,$3,32; brnz $70",
               "$3,$3,16", "$3,$3,32", "ai $3,$3,16", "a $3,$3,$5", ".Lslow: bi $lr", ".Lslow: br .Lloop",
               "$70,.Lslow", "$70,.Lloop"));
}

#define LAST_ITERATION "f: ai $74,$6,-1; ila $71,0xffff; and $75,$74,$71; sf $76,$75,$74; ila $71,0x3ffff;"
#define COMPARISON "and $72,$72,$71; clgt $70,$73,$72; or $70,$70,$76; brnz $70,.Lslow; .Lloop:"

static void other_steps_need_the_whole_loop_tested(void **state)
{
    (void)state;
    swaps_only(LAST_ITERATION "sf $72,$4,$3; ai $72,$72,15; shli $77,$75,5; a $72,$72,$77;"
                              "shli $73,$75,4; a $73,$73,$77; ai $73,$73,31;" COMPARISON
                              "@; ai $3,$3,32; ai $4,$4,16" ENDING,
               SPOILS("$72,15", "$72,14", "$73,31", "$73,30", "$77,$75,5", "$77,$75,4", "$73,$75,4",
                      "$73,$75,3", "$74,$6,-1", "$74,$6,-2", "or $70,$70,$76;", "", "or $70", "and $70",
                      "$75,$74,$71", "$75,$74,$5", "$3,$3,32", "$3,$3,48", "$4,$4,16", "$4,$4,-16",
                      "$6,$6,-1", "$6,$6,1", "brnz $6", "brz $6", "brnz $6", "brnz $5"));
}

static void an_index_counts_with_its_greatest_value(void **state)
{
    (void)state;
    swaps_only(LAST_ITERATION
               "sf $72,$4,$5; ai $72,$72,127; shli $73,$75,4; ai $73,$73,143;" COMPARISON
               "andi $7,$10,7; rotqbyi $7,$7,4; shli $7,$7,4; a $3,$5,$7; @; ai $4,$4,16" ENDING,
               SPOILS("$72,127", "$72,126", "$73,143", "$73,142", "$10,7", "$10,8", "$10,7", "$10,-8",
                      "rotqbyi $7,$7,4", "rotqbyi $7,$7,1", "shli $7,$7,4", "shli $7,$7,5", "a $3", "sf $3"));
}

static void a_select_counts_with_both_its_operands(void **state)
{
    (void)state;
    swaps_only(
        LAST_ITERATION "sf $72,$4,$3; ai $72,$72,15; shli $73,$75,4; ai $73,$73,31;" COMPARISON
                       "@; cgt $7,$10,$9; ai $8,$4,16; selb $4,$4,$8,$7" ENDING,
        SPOILS("$8,$4,16", "$8,$4,32", "$8,$4,16", "$8,$4,-16", "$8,$4,16", "$8,$5,16", "cgt $7", "cgtb $7"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_steps_need_their_distance_tested),
        cmocka_unit_test(other_steps_need_the_whole_loop_tested),
        cmocka_unit_test(an_index_counts_with_its_greatest_value),
        cmocka_unit_test(a_select_counts_with_both_its_operands),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
