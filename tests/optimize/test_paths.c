/* Mutation tests of the proof for merged, copied and moved blocks. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "lexer.h"
#include "optimize/check/check.h"

static Program program_of(const char *text)
{
    ProgramList programs = {0};
    Input input = {.path = "test.s", .bytes = text, .size = strlen(text)};
    assert_true(read_programs(&input, &(ReadOptions){0}, &(Diagnostics){0}, &programs));
    Program program = programs.items[--programs.count];
    program_list_free(&programs);
    return program;
}

/* Labels such as .Lc1 and .Lc1b, whose first four characters are the same, mark a cut point, and .Li the
 * start of its invariants. $70 to $79 are scratch. */
static bool accepts_with(const char *before, const char *after, bool abi)
{
    Program old = program_of(before), new = program_of(after);
    bool scratch[REGISTER_COUNT] = {0};
    memset(scratch + 70, true, 10);
    CutPoints claim = {0};
    VECTOR_PUSH(claim, (CutPoint){0, 0, 0});
    for (const Symbol *a = old.symbols.items; a < old.symbols.items + old.symbols.count; a++)
        for (const Symbol *b = new.symbols.items; b < new.symbols.items + new.symbols.count; b++)
            if (!strncmp(a->name, ".Lc", 3) && !strncmp(a->name, b->name, 4))
                VECTOR_PUSH(claim, (CutPoint){a->address / 4, b->address / 4, 0});
    for (const Symbol *b = new.symbols.items; b < new.symbols.items + new.symbols.count; b++)
        if (!strcmp(b->name, ".Li"))
            claim.items[1].invariants = claim.items[1].after - b->address / 4;
    const char *fault = NULL;
    assert_true(
        check_programs(&old, &new, &claim, (Promises){.scratch = scratch, .abi = abi}, check_paths, &fault));
    free(claim.items);
    program_free(&old);
    program_free(&new);
    return !fault;
}

static bool accepts(const char *before, const char *after)
{
    return accepts_with(before, after, false);
}

/* `spoils` holds pairs: a part of the right rewrite, and something wrong in its place. */
static void accepts_only(const char *before, const char *after, const char *const *spoils)
{
    assert_true(accepts(before, after));
    Arena arena = {0};
    for (; *spoils; spoils += 2) {
        const char *at = strstr(after, spoils[0]);
        assert_non_null(at);
        const char *spoilt =
            arena_printf(&arena, "%.*s%s%s", (int)(at - after), after, spoils[1], at + strlen(spoils[0]));
        if (accepts(before, spoilt))
            fail_msg("%s", spoilt);
    }
    arena_free(&arena);
}

#define SPOILS(...) ((const char *const[]){__VA_ARGS__, NULL})

static void a_load_may_go_only_if_its_value_is_known(void **state)
{
    (void)state;
    accepts_only("f: stqd $5,0($3); stqd $6,16($3); lqd $7,0($3); lqd $8,0($4); lqd $9,0($4); bi $lr",
                 "f: stqd $5,0($3); stqd $6,16($3); lr $7,$5; lqd $8,0($4); lr $9,$8; bi $lr",
                 SPOILS("$7,$5", "$7,$6", "$9,$8", "$9,$5", "stqd $5,0($3);", ""));
    static const char *const between[] = {"stqd $6,0($4)", "stqd $6,0($3)", "ai $9,$3,8; stqd $6,0($9)",
                                          "rdch $6,$ch24", "dsync",         "ai $3,$3,1"};
    Arena arena = {0};
    for (size_t i = 0; i < 2 * COUNT_OF(between); i++) {
        const char *start =
            arena_printf(&arena, "f: %s $5,0($3); %s", i % 2 ? "lqd" : "stqd", between[i / 2]);
        assert_false(accepts(arena_printf(&arena, "%s; lqd $7,0($3); bi $lr", start),
                             arena_printf(&arena, "%s; lr $7,$5; bi $lr", start)));
    }
    arena_free(&arena);
}

static void a_register_is_restored_only_from_where_it_was_saved(void **state)
{
    (void)state;
    const char *loop = ".Lc1: stqd $5,-16($sp); ai $6,$6,-1; brnz $6,.Lc1";
    static const struct {
        const char *test, *save, *restore;
        bool is_right;
    } cases[] = {
        {"", "stqd $80,-48($sp)", "lqd $80,-48($sp)", true},
        {"", "stqd $80,-2000($sp)", "lqd $80,-2000($sp)", true},
        {"", "stqd $80,-2016($sp)", "lqd $80,-2016($sp)", false},
        {"", "stqd $80,-16($sp)", "lqd $80,-16($sp)", false},
        {"", "stqd $80,-48($sp)", "lqd $81,-48($sp)", false},
        {"", "stqd $80,-48($sp)", "lqd $80,-64($sp)", false},
        {"", "stqd $6,-48($sp)", "lqd $6,-48($sp)", false},
        {"", "stqd $80,-48($sp); stqd $81,-48($sp)", "lqd $80,-48($sp)", false},
        {"", "", "lqd $80,-48($sp)", false},
        {"brz $7,.Lc1", "stqd $80,-48($sp)", "lqd $80,-48($sp)", false},
    };
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *before = arena_printf(&arena, "f: il $9,0; %s; %s; .Lc2: bi $lr", cases[i].test, loop);
        const char *after = arena_printf(&arena, "f: il $9,0; %s; %s; %s; %s; .Lc2: bi $lr", cases[i].test,
                                         cases[i].save, loop, cases[i].restore);
        if (accepts_with(before, after, true) != cases[i].is_right || accepts(before, after))
            fail_msg("%s", after);
    }
    arena_free(&arena);
}

static void a_select_must_take_the_arm_that_counts(void **state)
{
    (void)state;
    accepts_only(
        "f: brz $4,.La; a $3,$3,$5; br .Lc1; .La: sf $3,$5,$3; .Lc1: bi $lr",
        "f: a $70,$3,$5; sf $71,$5,$3; ceqi $72,$4,0; fsm $73,$72; selb $3,$70,$71,$73; .Lc1: bi $lr",
        SPOILS("$3,$70,$71", "$3,$71,$70", "ceqi $72,$4,0", "ceqi $72,$4,1", "ceqi", "ceqhi", "ceqi", "ceqbi",
               "ceqi", "cgti", "$72,$4", "$72,$5", "fsm $73,$72", "fsm $73,$4", "fsm", "fsmh", "$71,$73",
               "$71,$72", "a $70,$3,$5;", "a $70,$3,$5; il $6,0;", "selb $3", "selb $74"));
}

static void a_comparison_is_a_mask_only_as_far_as_it_is_tested(void **state)
{
    (void)state;
    static const struct {
        const char *comparison, *branch;
        bool is_right;
    } cases[] = {{"cgt", "brz", true},   {"fcgt", "brhz", true},  {"cgth", "brhz", true},
                 {"cgth", "brz", false}, {"cgtb", "brhz", false}, {"and", "brz", false}};
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(
            accepts(arena_printf(&arena, "f: %s $6,$4,$5; %s $6,.Lc1; ai $3,$3,1; .Lc1: bi $lr",
                                 cases[i].comparison, cases[i].branch),
                    arena_printf(&arena,
                                 "f: %s $6,$4,$5; fsm $70,$6; ai $71,$3,1; selb $3,$3,$71,$70; .Lc1: bi $lr",
                                 cases[i].comparison)),
            cases[i].is_right);
    arena_free(&arena);
}

static void only_loads_and_arithmetic_may_run_in_vain(void **state)
{
    (void)state;
    accepts_only("f: brz $4,.Lc1; lqd $70,0($5); stqd $70,0($6); .Lc1: bi $lr",
                 "f: lqd $70,0($5); brz $4,.Lc1; stqd $70,0($6); .Lc1: bi $lr",
                 SPOILS("brz $4,.Lc1; stqd $70,0($6)", "stqd $70,0($6); brz $4,.Lc1", "brz", "brnz",
                        "lqd $70,0($5); brz $4,.Lc1; stqd $70", "lqd $7,0($5); brz $4,.Lc1; stqd $7", "brz",
                        "brhz"));
    assert_false(accepts("f: brz $4,.Lc1; rdch $70,$ch3; .Lc1: bi $lr", "f: rdch $70,$ch3; .Lc1: bi $lr"));
    assert_false(accepts("f: brz $4,.Lc1; heqi $5,0; .Lc1: bi $lr", "f: heqi $5,0; .Lc1: bi $lr"));
    assert_true(accepts("f: brz $4,.Lc1; fa $70,$5,$5; .Lc1: bi $lr", "f: fa $70,$5,$5; .Lc1: bi $lr"));
    assert_false(accepts("f: brz $4,.Lc1; fa $70,$5,$5; .Lc1: fscrrd $3; bi $lr",
                         "f: fa $70,$5,$5; .Lc1: fscrrd $3; bi $lr"));
    assert_true(accepts("f: fscrwr $6; brz $4,.Lc1; fa $70,$5,$5; .Lc1: bi $lr",
                        "f: fscrwr $6; fa $70,$5,$5; .Lc1: bi $lr"));
    assert_false(accepts("f: fscrwr $6; dfa $3,$5,$5; bi $lr", "f: dfa $3,$5,$5; fscrwr $6; bi $lr"));
    assert_false(accepts("f: dfa $3,$5,$5; fscrwr $6; bi $lr", "f: fscrwr $6; dfa $3,$5,$5; bi $lr"));
}

static void code_may_be_added_after_a_conditional_return(void **state)
{
    (void)state;
    accepts_only("f: biz $6,$lr; .Lc1: ai $6,$6,-1; brnz $6,.Lc1; bi $lr",
                 "f: biz $6,$lr; il $70,1; .Lc1: ai $6,$6,-1; brnz $6,.Lc1; bi $lr",
                 SPOILS("biz", "binz", "biz", "bihz", "biz", "bize", "biz $6", "biz $7", "$6,$lr", "$6,$7",
                        "biz $6,$lr", "lnop", "biz $6,$lr", "bi $lr", "biz $6,$lr", "brz $6,g", "il $70",
                        "il $7", "il $70,1", "biz $7,$lr"));
}

static void an_idle_store_goes_below_all_that_the_function_keeps(void **state)
{
    (void)state;
    static const struct {
        const char *start, *slot, *choice;
        bool abi, is_right;
    } cases[] = {
        {"nop", "$sp,-16", "$71,$73", true, true},
        {"nop", "$sp,-16", "$71,$73", false, false},
        {"nop", "$sp,-16", "$73,$71", true, false},
        {"nop", "$sp,0", "$71,$73", true, false},
        {"nop", "$5,-16", "$71,$73", true, false},
        {"stqd $80,-16($sp)", "$sp,-16", "$71,$73", true, false},
        {"stqd $80,-16($sp)", "$sp,-32", "$71,$73", true, true},
        {"stqx $80,$sp,$7", "$sp,-16", "$71,$73", true, false},
        {"ori $7,$sp,0", "$sp,-16", "$71,$73", true, false},
    };
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *before =
            arena_printf(&arena, "f: %s; brz $4,.Lc1; stqx $3,$5,$6; .Lc1: bi $lr", cases[i].start);
        const char *after = arena_printf(&arena,
                                         "f: %s; ceqi $75,$4,0; fsm $76,$75; a $71,$5,$6; ai $73,%s;"
                                         "selb $77,%s,$76; stqd $3,0($77); .Lc1: bi $lr",
                                         cases[i].start, cases[i].slot, cases[i].choice);
        if (accepts_with(before, after, cases[i].abi) != cases[i].is_right)
            fail_msg("%s", after);
    }
    arena_free(&arena);
}

static void merged_exits_must_leave_as_the_first_that_is_due(void **state)
{
    (void)state;
    accepts_only(
        "f: lqd $70,0($3); brhz $70,.Lc1; ai $3,$3,16; ceq $71,$3,$4; brz $71,f; il $3,0; .Lc1: bi $lr",
        "f: lqd $70,0($3); xshw $72,$70; ceqi $73,$72,0; ori $74,$3,0; ai $3,$3,16; ceq $71,$3,$4;"
        "or $75,$73,$71; brz $75,f; brz $73,.Lb; ori $3,$74,0; br .Lc1; .Lb: il $3,0; .Lc1: bi $lr",
        SPOILS("xshw", "xsbh", "$73,$72", "$73,$70", "or $75", "and $75", "or $75", "xor $75", "brz $75",
               "brz $71", "brz $73", "brnz $71", "ori $3,$74,0", "nop", "br .Lc1", "nop"));
}

static void a_copied_block_must_go_on_like_its_model(void **state)
{
    (void)state;
    accepts_only("f: brz $4,.La; il $3,1; br .Lc1; .La: il $3,2; .Lc1: ai $5,$5,-1; brnz $5,f; .Lc2: bi $lr",
                 "f: brz $4,.La; il $3,1; .Lc1b: ai $5,$5,-1; brnz $5,f; br .Lc2;"
                 ".La: il $3,2; .Lc1: ai $5,$5,-1; brnz $5,f; .Lc2: bi $lr",
                 SPOILS("br .Lc2", "nop", "$5,-1", "$5,-2", "brnz $5,f", "brnz $5,.La", "bi $lr", "bi $3"));
}

static void work_that_moves_to_the_end_of_a_loop_must_be_on_every_way_in(void **state)
{
    (void)state;
    accepts_only(
        "f: il $3,0; .La: lqd $70,0($4); .Lc1: a $3,$3,$70; stqd $3,16($4); ai $4,$4,16; brnz $3,.La; bi $lr",
        "f: il $3,0; lqd $70,0($4); .Lc1: a $3,$3,$70; stqd $3,16($4); ai $4,$4,16; lqd $70,0($4);"
        "brnz $3,.Lc1; bi $lr",
        SPOILS("0; lqd $70,0($4)", "0", "16; lqd $70,0($4)", "16",
               "stqd $3,16($4); ai $4,$4,16; lqd $70,0($4)", "lqd $70,16($4); stqd $3,16($4); ai $4,$4,16"));
}

static void only_invariant_work_may_leave_a_loop(void **state)
{
    (void)state;
    const char *before = "f: brz $6,.La; .Lc1: ilhu $70,1; iohl $70,2; a $71,$70,$5; a $3,$3,$71; ai "
                         "$4,$4,-1; brnz $4,.Lc1; .La: bi $lr";
    accepts_only(before,
                 "f: brz $6,.La; .Li: ilhu $70,1; iohl $70,2; a $71,$70,$5; .Lc1: a $3,$3,$71; ai $4,$4,-1; "
                 "brnz $4,.Lc1; .La: bi $lr",
                 SPOILS(".Li:", "", "$70,2", "$70,3", "$71,$70,$5", "$71,$70,$4", "ai $4,$4,-1;",
                        "ai $4,$4,-1; il $71,0;", ".Li: ilhu $70,1;",
                        "ilhu $70,1; .Li:", "brz $6,.La; .Li:", ".Li: brz $6,.La;"));
    assert_false(
        accepts("f: il $3,0; .Lc1: ai $70,$4,1; a $3,$3,$70; ai $4,$4,-1; brnz $4,.Lc1; bi $lr",
                "f: il $3,0; .Li: ai $70,$4,1; .Lc1: a $3,$3,$70; ai $4,$4,-1; brnz $4,.Lc1; bi $lr"));
    assert_false(accepts("f: il $3,0; .Lc1: lqd $70,0($4); brz $70,.Lc1; bi $lr",
                         "f: il $3,0; .Li: lqd $70,0($4); .Lc1: brz $70,.Lc1; bi $lr"));
    assert_false(accepts("f: brz $6,.Lc1; il $3,0; .Lc1: il $70,1; a $3,$3,$70; brnz $3,.Lc1; bi $lr",
                         "f: brz $6,.Lc1; il $3,0; .Li: il $70,1; .Lc1: a $3,$3,$70; brnz $3,.Lc1; bi $lr"));
    assert_false(accepts(".global g; f: il $3,0; g: .Lc1: il $70,1; a $3,$3,$70; brnz $3,.Lc1; bi $lr; .size "
                         "f,.-f; .type f,@function",
                         ".global g; f: il $3,0; .Li: il $70,1; g: .Lc1: a $3,$3,$70; brnz $3,.Lc1; bi $lr; "
                         ".size f,.-f; .type f,@function"));
}

static void calls_keep_their_order(void **state)
{
    (void)state;
    accepts_only("f: brz $4,.La; brsl $lr,g; .Lc1: bi $80; .La: brsl $lr,h; .Lc2: bi $81",
                 "f: brz $4,.La; brsl $lr,g; .Lc1: bi $80; .La: brsl $lr,h; .Lc2: bi $81",
                 SPOILS("brz $4,.La; brsl $lr,g; .Lc1: bi $80; .La: brsl $lr,h; .Lc2: bi $81",
                        "brnz $4,.La; brsl $lr,h; .Lc2: bi $81; .La: brsl $lr,g; .Lc1: bi $80"));
}

static void calls_and_endless_loops_stay(void **state)
{
    (void)state;
    accepts_only("f: il $3,1; brsl $lr,g; .Lc1: br .Lc1; .Lc2: bi $lr",
                 "f: il $3,1; brsl $lr,g; .Lc1: br .Lc1; .Lc2: bi $lr",
                 SPOILS("br .Lc1;", "nop;", "br .Lc1;", "", "brsl $lr,g", "nop", "$lr,g", "$lr,h",
                        "il $3,1; brsl $lr,g;", "brsl $lr,g; il $3,1;", "brsl $lr,g;",
                        "brsl $lr,g; il $3,1;"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_load_may_go_only_if_its_value_is_known),
        cmocka_unit_test(a_register_is_restored_only_from_where_it_was_saved),
        cmocka_unit_test(a_select_must_take_the_arm_that_counts),
        cmocka_unit_test(a_comparison_is_a_mask_only_as_far_as_it_is_tested),
        cmocka_unit_test(only_loads_and_arithmetic_may_run_in_vain),
        cmocka_unit_test(code_may_be_added_after_a_conditional_return),
        cmocka_unit_test(an_idle_store_goes_below_all_that_the_function_keeps),
        cmocka_unit_test(merged_exits_must_leave_as_the_first_that_is_due),
        cmocka_unit_test(a_copied_block_must_go_on_like_its_model),
        cmocka_unit_test(work_that_moves_to_the_end_of_a_loop_must_be_on_every_way_in),
        cmocka_unit_test(only_invariant_work_may_leave_a_loop),
        cmocka_unit_test(calls_keep_their_order),
        cmocka_unit_test(calls_and_endless_loops_stay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
