/* Mutation tests: the checker accepts right rewrites, and rejects each wrong one. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "lexer.h"
#include "optimize.h"
#include "optimize/check/check.h"

static bool read_text(const char *text, Program *program)
{
    ProgramList programs = {0};
    Input input = {.path = "test.s", .bytes = text, .size = strlen(text)};
    bool is_read =
        read_programs(&input, &(ReadOptions){.keep_statements = true}, &(Diagnostics){0}, &programs);
    if (is_read)
        *program = programs.items[--programs.count];
    program_list_free(&programs);
    return is_read;
}

/* Blocks, written by hand. $70 is scratch. */

/* Only the first function is said to be rewritten, with a cut point at its start and after each syscall. */
static bool accepts_under(const char *before, const char *after, Promises promises)
{
    Program old = {0}, new = {0};
    assert_true(read_text(before, &old));
    assert_true(read_text(after, &new));
    const bool scratch[REGISTER_COUNT] = {[70] = true};
    promises.scratch = scratch;
    CutPoints claims[4] = {0};
    const char *faults[COUNT_OF(claims)] = {0};
    VECTOR_PUSH(claims[0], (CutPoint){0, 0, 0});
    for (uint32_t i = 0; i < old.instructions.count; i++)
        if (instruction_is(&old.instructions.items[i], OP_SYSCALL))
            VECTOR_PUSH(claims[0], (CutPoint){i + 1, i + 1, 0});
    bool agrees = check_programs(&old, &new, claims, promises, check_rewritten, faults);
    free(claims[0].items);
    program_free(&old);
    program_free(&new);
    return agrees && !faults[0] && !faults[1];
}

static bool accepts_file(const char *before, const char *after, bool no_alias)
{
    return accepts_under(before, after, (Promises){.no_alias = &no_alias});
}

static bool accepts(const char *before, const char *after, bool no_alias)
{
    Arena arena = {0};
    bool is_accepted = accepts_file(arena_printf(&arena, "f: %s; bi $lr\n", before),
                                    arena_printf(&arena, "f: %s; bi $lr\n", after), no_alias);
    arena_free(&arena);
    return is_accepted;
}

static void only_independent_instructions_may_swap(void **state)
{
    (void)state;
    static const struct {
        const char *first, *second;
        bool plainly, with_no_alias;
    } pairs[] = {
        {"a $5,$3,$4", "fa $6,$3,$4", true, true},       {"a $5,$3,$4", "fa $6,$5,$4", false, false},
        {"a $5,$3,$4", "fa $3,$6,$4", false, false},     {"a $5,$3,$4", "fa $5,$6,$4", false, false},
        {"iohl $5,1", "iohl $5,2", false, false},        {"lqd $5,0($3)", "lqd $6,0($4)", true, true},
        {"stqd $5,0($3)", "lqd $6,16($3)", true, true},  {"stqd $5,0($3)", "lqd $6,0($3)", false, false},
        {"stqd $5,0($3)", "lqd $6,0($4)", false, true},  {"lqd $6,0($4)", "stqd $5,0($3)", false, true},
        {"stqd $5,0($3)", "stqd $6,0($4)", false, true}, {"stqx $5,$3,$7", "lqx $6,$3,$8", false, false},
        {"wrch $ch21,$3", "rdch $5,$ch3", false, false}, {"wrch $ch21,$3", "lqd $5,0($4)", false, false},
        {"stqd $5,0($4)", "dsync", false, false},        {"heq $3,$4", "lqd $5,0($4)", false, false},
        {"wrch $ch21,$3", "fa $5,$3,$4", true, true},    {"fscrrd $6", "fa $5,$3,$4", false, false},
        {"ai $1,$1,-64", "lqd $5,0($4)", false, false},  {"stqd $5,0($4)", "lr $1,$80", false, false},
        {"fscrwr $6", "dfa $5,$3,$4", false, false},     {"fscrrd $6", "a $5,$3,$4", true, true},
    };
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        const char *before = arena_printf(&arena, "%s; %s", pairs[i].first, pairs[i].second);
        const char *after = arena_printf(&arena, "%s; %s", pairs[i].second, pairs[i].first);
        assert_true(accepts(before, before, false));
        if (accepts(before, after, false) != pairs[i].plainly ||
            accepts(before, after, true) != pairs[i].with_no_alias)
            fail_msg("%s", before);
    }
    arena_free(&arena);
}

static void addresses_less_than_a_quadword_apart_may_overlap(void **state)
{
    (void)state;
    assert_false(accepts("ai $4,$3,15; stqd $5,0($3); lqd $6,0($4)",
                         "ai $4,$3,15; lqd $6,0($4); stqd $5,0($3)", true));
    assert_true(accepts("ai $4,$3,16; stqd $5,0($3); lqd $6,0($4)",
                        "ai $4,$3,16; lqd $6,0($4); stqd $5,0($3)", false));
}

static void only_scratch_registers_may_be_lost(void **state)
{
    (void)state;
    assert_true(accepts("a $5,$3,$4; fa $5,$5,$5", "a $70,$3,$4; fa $5,$70,$70", false));
    assert_false(accepts("a $5,$3,$4; fa $5,$5,$5", "a $71,$3,$4; fa $5,$71,$71", false));
    assert_false(accepts("ai $5,$3,1", "ai $5,$3,2", false));
    assert_false(accepts("ila $5,x", "ila $5,y", false));
    assert_false(accepts("stqd $5,0($3)", "lnop", false));
}

static void a_pointer_that_may_be_a_number_may_point_anywhere(void **state)
{
    (void)state;
    static const struct {
        const char *pointer;
        bool is_apart;
    } cases[] = {
        {"ila $4,table", true},
        {"ila $4,table; shli $7,$7,4; a $4,$4,$7", true},
        {"ila $4,table; ai $7,$4,16; selb $4,$4,$7,$8", true},
        {"ila $4,table; ila $7,0x3000; selb $4,$4,$7,$8", false},
        {"ai $4,$sp,-16; shli $7,$7,4; selb $4,$4,$7,$8", false},
        {"ila $4,table; ai $7,$4,16; sf $4,$4,$7; il $7,0x3000; a $4,$4,$7", false},
    };
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *form = "f: %s; %s; bi $lr; .section .rodata; table: .space 32";
        if (accepts_under(arena_printf(&arena, form, cases[i].pointer, "stqd $5,0($3); lqd $6,0($4)"),
                          arena_printf(&arena, form, cases[i].pointer, "lqd $6,0($4); stqd $5,0($3)"),
                          (Promises){.abi = true}) != cases[i].is_apart)
            fail_msg("%s", cases[i].pointer);
    }
    arena_free(&arena);
}

static void a_weak_symbol_is_not_its_neighbour(void **state)
{
    (void)state;
    assert_true(
        accepts_file("f: ila $5,y; bi $lr; .data; x: y:", "f: ila $5,x; bi $lr; .data; x: y:", false));
    assert_false(accepts_file(
        "f: ila $5,y; bi $lr; .data; .weak y; x: y:", "f: ila $5,x; bi $lr; .data; .weak y; x: y:", false));
}

static void the_abi_frees_no_argument_or_result(void **state)
{
    (void)state;
    static const struct {
        const char *name, *ending;
        int reg;
        bool is_free;
    } cases[] = {
        {"f", "bi $lr", 2, true},
        {"f", "bi $lr", 74, false},
        {"f", "bi $lr", 75, true},
        {"f", "bi $lr", 79, true},
        {"f", "bi $lr", 80, false},
        {"main", "bi $lr", 3, false},
        {"main", "bi $lr", 6, true},
        {"main", "br other", 2, false},
        {"main", "br other", 74, false},
        {"main", "br other", 75, true},
        {"main", "bi $9", 6, false},
        {"main", "iret", 75, false},
        {"main", "br g; .type g,@function; g: bi $lr", 6, true},
        {"main", "br g; .type g,@function; g: lr $3,$6; bi $lr", 6, false},
        {"main", "br g; .type g,@function; g: br other", 6, false},
        {"main", "br g; .type g,@function; .weak g; g: bi $lr", 6, false},
    };
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *name = cases[i].name, *ending = cases[i].ending;
        const char *after = arena_printf(&arena, "%s: il $%d,1; %s\n", name, cases[i].reg, ending);
        if (accepts_under(arena_printf(&arena, "%s: nop; %s\n", name, ending), after,
                          (Promises){.abi = true}) != cases[i].is_free)
            fail_msg("%s", after);
    }
    arena_free(&arena);
}

/* Whether the first function's rewrite is proved, with a cut point after each branch. */
static bool accepts_blocks(const char *before, const char *after)
{
    Program programs[2] = {0};
    IndexVector starts[2] = {0};
    for (size_t p = 0; p < 2; p++) {
        assert_true(read_text(p ? after : before, &programs[p]));
        for (uint32_t i = 0; programs[p].functions.items && i < programs[p].functions.items[0].count; i++)
            if (!i || opcode_is_branch(programs[p].instructions.items[i - 1].opcode))
                VECTOR_PUSH(starts[p], i);
    }
    CutPoints claims[2] = {0};
    for (uint32_t i = 0; i < MINIMUM(starts[0].count, starts[1].count); i++)
        VECTOR_PUSH(claims[0], (CutPoint){starts[0].items[i], starts[1].items[i], 0});
    const char *faults[2] = {0};
    const bool scratch[REGISTER_COUNT] = {[70] = true};
    bool agrees = check_programs(programs, programs + 1, claims, (Promises){.scratch = scratch},
                                 check_rewritten, faults);
    free(claims[0].items);
    for (size_t p = 0; p < 2; p++) {
        free(starts[p].items);
        program_free(&programs[p]);
    }
    return agrees && !faults[0];
}

static void inner_addresses_must_follow(void **state)
{
    (void)state;
#define JUMP ".type f,@function; f: ila $5,.Lt; lqx $5,$5,$3; "
#define CASES ".L1: lr $3,$70; bi $0; .L2: il $3,2; bi $0; "
#define SWITCH JUMP "il $70,1; bi $5; .Lt: .long .L1,.L2; " CASES ".size f,.-f"
#define PIC "sf $9,$8,$9; bi $0"
#define HANDLER                                                                                              \
    "bi $0; .L3: lr $3,$70; bi $0; .size f,.-f; .section .gcc_except_table; .uleb128 .LEHB0-f,.L3-f"
#define THROWS ".type f,@function; f: il $70,1; .LEHB0: brsl $0,g; " HANDLER
    static const struct {
        const char *before, *after;
        bool is_right;
    } cases[] = {
        {SWITCH, JUMP "il $70,1; bi $5; " CASES ".Lt: .long .L1,.L2; .size f,.-f", true},
        {SWITCH, JUMP "il $70,1; bi $5; " CASES ".Lt: .long .L2,.L1; .size f,.-f", false},
        {SWITCH, JUMP "il $70,1; bi $5; " CASES ".long .L1; .Lt: .long .L2; .size f,.-f", false},
        {SWITCH, JUMP "il $70,1; bi $5; " CASES ".Lt: .long .L1,0; .size f,.-f", false},
        {SWITCH, JUMP "il $70,2; bi $5; " CASES ".Lt: .long .L1,.L2; .size f,.-f", false},
        {SWITCH, JUMP "il $70,1; nop; bi $5; " CASES ".Lt: .long .L1,.L2; .size f,.-f", false},
        {"f: ila $8,.+8; brsl $9,4; " PIC, "f: ila $8,.+12; lnop; brsl $9,4; nop; " PIC, true},
        {"f: ila $8,.+8; brsl $9,4; " PIC, "f: ila $8,.+8; lnop; brsl $9,4; nop; " PIC, false},
        {"f: ila $8,.+8; brsl $9,4; " PIC, "f: ila $8,.+16; lnop; brsl $9,4; nop; " PIC, false},
        {"f: ila $8,.+8; brsl $9,4; " PIC, "f: ila $8,.+8; brsl $9,8; nop; " PIC, false},
        {THROWS, ".type f,@function; f: .LEHB0: nop; il $70,1; brsl $0,g; " HANDLER, true},
        {THROWS, ".type f,@function; f: il $70,1; brsl $0,g; .LEHB0: " HANDLER, false},
        {THROWS, ".type f,@function; f: il $70,2; .LEHB0: brsl $0,g; " HANDLER, false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (accepts_blocks(cases[i].before, cases[i].after) != cases[i].is_right)
            fail_msg("%s", cases[i].after);
}

static void the_abi_keeps_objects_apart(void **state)
{
    (void)state;
    static const struct {
        const char *store, *load;
        bool may_swap;
    } pairs[] = {
        {"stqd $5,-16($sp)", "lqd $6,0($4)", true},   {"stqd $5,0($3)", "lqd $6,0($4)", false},
        {"stqx $5,$20,$22", "lqa $6,b", true},        {"stqx $5,$20,$22", "lqa $6,a+32", false},
        {"stqx $5,$20,$4", "lqa $6,b", false},        {"stqx $5,$20,$22", "lqd $6,0($4)", false},
        {"stqx $5,$20,$22", "lqa $6,other", false},   {"stqx $5,$20,$22", "lqa $6,weak", false},
        {"stqx $5,$20,$22", "lqa $6,label", false},   {"stqd $5,0($21)", "lqa $6,table", true},
        {"stqd $5,0($21)", "lqd $6,-16($sp)", false}, {"stqd $5,0($21)", "lqa $6,b", false},
    };
    const char *start = "f: ila $20,a; lqd $21,0($7); shli $22,$8,4";
    const char *end =
        "bi $lr; .data; .type a,@object; .size a,64; a: .space 48; label: .space 16; .comm b,64,16\n"
        ".weak weak; .type weak,@object; .size weak,16; weak: .space 16\n"
        ".section .rodata; table: .space 16\n";
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        const char *before =
            arena_printf(&arena, "%s; %s; %s; %s", start, pairs[i].store, pairs[i].load, end);
        const char *after = arena_printf(&arena, "%s; %s; %s; %s", start, pairs[i].load, pairs[i].store, end);
        if (accepts_under(before, after, (Promises){.abi = true}) != pairs[i].may_swap ||
            accepts_under(before, after, (Promises){0}))
            fail_msg("%s", before);
    }
    arena_free(&arena);
}

static void control_flow_must_stay(void **state)
{
    (void)state;
    assert_false(accepts("il $3,1", "il $3,1; biz $4,$lr", false));
    assert_false(accepts("il $3,1", "il $3,1; bi $4", false));
    assert_false(accepts("il $3,1", "il $3,1; stop", false));
    assert_false(accepts("il $3,1; biz $4,$lr; il $5,1", "il $5,1; il $3,1; biz $4,$lr", false));
    assert_false(accepts("il $3,1", "il $3,1; .data; .long 1; .text", false));
}

static void partial_stores_may_share_a_quadword(void **state)
{
    (void)state;
    assert_false(accepts(
        "lqd $7,0($3); shufb $7,$5,$7,$6; stqd $7,0($3); lqd $8,0($4); shufb $8,$5,$8,$6; stqd $8,0($4)",
        "lqd $7,0($3); lqd $8,0($4); shufb $7,$5,$7,$6; stqd $7,0($3); shufb $8,$5,$8,$6; stqd $8,0($4)",
        true));
    assert_true(accepts("lqd $7,0($3); fa $7,$5,$7; stqd $7,0($3); lqd $8,0($4); fa $8,$5,$8; stqd $8,0($4)",
                        "lqd $7,0($3); lqd $8,0($4); fa $7,$5,$7; stqd $7,0($3); fa $8,$5,$8; stqd $8,0($4)",
                        true));
}

static void nothing_leaves_a_timed_region_or_passes_a_syscall(void **state)
{
    (void)state;
    const char *timed = "rdch $8,$ch8; fm $5,$5,$5; fm $6,$6,$6; rdch $9,$ch8";
    assert_true(accepts(timed, "rdch $8,$ch8; fm $6,$6,$6; fm $5,$5,$5; rdch $9,$ch8", false));
    assert_false(accepts(timed, "fm $5,$5,$5; rdch $8,$ch8; fm $6,$6,$6; rdch $9,$ch8", false));
    assert_false(accepts(timed, "rdch $8,$ch8; fm $5,$5,$5; rdch $9,$ch8; fm $6,$6,$6", false));
    const char *call = "il $70,1; il $6,2; syscall $3,$4,1; il $7,3";
    assert_true(accepts(call, "il $6,2; il $70,1; syscall $3,$4,1; il $7,3", false));
    assert_false(accepts(call, "il $70,1; il $7,3; syscall $3,$4,1; il $6,2", false));
    assert_false(accepts(call, "lnop; il $6,2; syscall $3,$4,1; il $7,3", false));
}

/* The function grows by 16 bytes, which each row's text after it can see in another way. */
static void all_that_the_object_exposes_must_stay(void **state)
{
    (void)state;
    static const struct {
        const char *before, *after;
        bool is_right;
    } rests[] = {
        {".global g; g: br f; .data; .long f, g, x+4", NULL, true},
        {".size f,.-f; .section .debug_info; .long e-f", NULL, true},
        {".data; .long e-f", NULL, false},
        {".data; .space e-f", NULL, false},
        {".long e-f", NULL, false},
        {".global n; n = e-f", NULL, false},
        {".size f,8", NULL, false},
        {".data; .long f+4", NULL, false},
        {".global g; g: il $3,e-f; bi $lr", NULL, false},
        {".global g; g: br -8", NULL, false},
        {".global g; g: brsl $lr,f; lr $3,$70; bi $80", NULL, false},
        {"", ".balign 8", false},
        {".data; .long x", ".data; .long y", false},
        {".global g; g: bi $lr", ".weak g; g: bi $lr", false},
        {".comm c,4", ".comm c,8", false},
        {".section .a,\"a\"", ".section .a,\"aw\"", false},
    };
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(rests); i++) {
        const char *before = arena_printf(&arena, "f: il $3,1; bi $lr; e: %s\n", rests[i].before);
        const char *after = arena_printf(&arena, "f: il $70,1; lr $3,$70; nop; nop; nop; bi $lr; e: %s\n",
                                         rests[i].after ? rests[i].after : rests[i].before);
        if (accepts_file(before, after, false) != rests[i].is_right)
            fail_msg("%s", before);
    }
    arena_free(&arena);
    assert_false(
        accepts_file("f: il $3,1\n", "f: il $3,1; lnop\n", false)); /* the next piece may be aligned */
}

/* Pipelined loops: the optimizer's own output is spoilt on its way to the checker. */

typedef enum { DROP, OTHER_TARGET, OTHER_SOURCE, OTHER_TEST, MUTATION_COUNT } Mutation;

typedef struct {
    Arena arena;
    Mutation mutation;
    uint32_t victim; /* counts the instructions that it could be done to */
    bool is_done;
} Saboteur;

static const char *mutated(Arena *arena, Mutation mutation, const char *line)
{
    const char *first = strchr(line, '$'), *last = strrchr(line, '$');
    if (line[0] != '\t' || !first || strstr(line, "hbr"))
        return NULL;
    if (mutation == DROP)
        return "\tlnop";
    if (mutation == OTHER_TEST)
        return !strncmp(line, "\tbrz", 4)    ? arena_printf(arena, "\tbrnz%s", line + 4)
               : !strncmp(line, "\tbrnz", 5) ? arena_printf(arena, "\tbrz%s", line + 5)
                                             : NULL;
    const char *at = mutation == OTHER_TARGET ? first : last;
    return arena_printf(arena, "%.*s$99%s", (int)(at - line), line, at + strcspn(at, ",)"));
}

static bool read_spoilt(void *context, const char *text, size_t size, Program *program)
{
    Saboteur *saboteur = context;
    uint32_t seen = 0;
    for (const char *line = text; strstr(text, "pipelined") && line < text + size;
         line += strcspn(line, "\n") + 1) {
        size_t length = strcspn(line, "\n");
        const char *wrong =
            mutated(&saboteur->arena, saboteur->mutation, arena_string(&saboteur->arena, line, length));
        if (wrong && seen++ == saboteur->victim) {
            saboteur->is_done = true;
            return read_text(
                arena_printf(&saboteur->arena, "%.*s%s%s", (int)(line - text), text, wrong, line + length),
                program);
        }
    }
    return read_text(text, program);
}

static unsigned rejected_mutants(const char *text)
{
    Program program = {0};
    assert_true(read_text(text, &program));
    unsigned count = 0;
    for (Mutation mutation = 0; mutation < MUTATION_COUNT; mutation++) {
        bool is_done = true;
        for (uint32_t victim = 0; is_done; victim++) {
            Saboteur saboteur = {.mutation = mutation, .victim = victim};
            const TimingOptions timing = {0};
            OptimizeOptions options = {.timing = &timing,
                                       .no_alias = {(const char *[]){"*"}, 1, 1},
                                       .heading = "",
                                       .read = read_spoilt,
                                       .context = &saboteur};
            memset(options.scratch + 40, true, 8);
            Optimized result;
            optimize(&result, &program, &options);
            is_done = saboteur.is_done;
            if (is_done == (strcmp(strchr(result.text, '\n') + 1, text) != 0))
                fail_msg("mutation %u of instruction %u", mutation, victim);
            count += is_done;
            optimized_free(&result);
            arena_free(&saboteur.arena);
        }
    }
    program_free(&program);
    return count;
}

static void every_mutant_of_an_indexed_loop_is_rejected(void **state)
{
    (void)state;
    assert_in_range(rejected_mutants("f:\n\tlqx $8,$3,$6\n\tfa $9,$8,$5\n\tstqx $9,$4,$6\n\tai $6,$6,16\n"
                                     "\tceq $10,$6,$7\n\tbrz $10,f\n\tbi $lr\n"),
                    40, 1000);
}

static void every_mutant_of_a_reduction_is_rejected(void **state)
{
    (void)state;
    assert_in_range(rejected_mutants("f:\n\tlqd $8,0($3)\n\tfm $8,$8,$8\n\tfa $5,$5,$8\n\tai $3,$3,16\n"
                                     "\tai $4,$4,-1\n\tbrnz $4,f\n\tbi $lr\n"),
                    30, 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_independent_instructions_may_swap),
        cmocka_unit_test(addresses_less_than_a_quadword_apart_may_overlap),
        cmocka_unit_test(a_pointer_that_may_be_a_number_may_point_anywhere),
        cmocka_unit_test(a_weak_symbol_is_not_its_neighbour),
        cmocka_unit_test(the_abi_frees_no_argument_or_result),
        cmocka_unit_test(inner_addresses_must_follow),
        cmocka_unit_test(the_abi_keeps_objects_apart),
        cmocka_unit_test(control_flow_must_stay),
        cmocka_unit_test(only_scratch_registers_may_be_lost),
        cmocka_unit_test(partial_stores_may_share_a_quadword),
        cmocka_unit_test(nothing_leaves_a_timed_region_or_passes_a_syscall),
        cmocka_unit_test(all_that_the_object_exposes_must_stay),
        cmocka_unit_test(every_mutant_of_an_indexed_loop_is_rejected),
        cmocka_unit_test(every_mutant_of_a_reduction_is_rejected),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
