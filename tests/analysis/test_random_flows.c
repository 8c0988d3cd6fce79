/* On seeded random functions, tangled ones too, each analysis agrees with a search or a run. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "evaluation.h"
#include "lexer.h"
#include "liveness.h"

enum { FUNCTIONS = 1500, LENGTH = 14, FIRST_USED = 3, USED = 3, STEPS = 300 };

typedef struct {
    ProgramList programs;
    Arena arena;
    Flow flow;
    uint64_t seed;
} Sample;

static uint32_t pick(Sample *sample, uint32_t limit)
{
    sample->seed = sample->seed * UINT64_C(6364136223846793005) + 1;
    return (uint32_t)(sample->seed >> 33) % limit;
}

/* A branch on $9 goes either way. */
static const char *random_line(Sample *sample)
{
    unsigned t = FIRST_USED + pick(sample, USED), a = FIRST_USED + pick(sample, USED);
    unsigned b = FIRST_USED + pick(sample, USED), number = pick(sample, LENGTH);
    Arena *arena = &sample->arena;
    switch (pick(sample, 12)) {
    case 0:
    case 1:
        return arena_printf(arena, "brz $9,.L%u", number);
    case 2:
        return arena_printf(arena, "brnz $%u,.L%u", t, number);
    case 3:
    case 4:
        return arena_printf(arena, "ai $%u,$%u,-1", t, t);
    case 5:
        return arena_printf(arena, "a $%u,$%u,$%u", t, a, b);
    case 6:
        return arena_printf(arena, "sf $%u,$%u,$%u", t, a, b);
    case 7:
        return arena_printf(arena, "shli $%u,$%u,1", t, a);
    case 8:
        return arena_printf(arena, "ai $%u,$%u,%u", t, a, number);
    default:
        return arena_printf(arena, "il $%u,%u", t, number);
    }
}

static void sample_open(Sample *sample, uint64_t seed)
{
    *sample = (Sample){.seed = seed * 7919};
    /* Every second function has a counted loop, which the other lines may spoil. */
    static const char *const counted[LENGTH] = {[2] = "il $3,5", [5] = "ai $3,$3,-1", [8] = "brnz $3,.L4"};
    const char *text = "f:\n";
    for (unsigned i = 0; i < LENGTH; i++)
        text = arena_printf(&sample->arena, "%s.L%u: %s\n", text, i,
                            seed % 2 && counted[i] ? counted[i] : random_line(sample));
    text = arena_printf(&sample->arena, "%sbi $lr\n", text);
    Input input = {.path = "test.s", .bytes = text, .size = strlen(text)};
    assert_true(read_programs(&input, &(ReadOptions){0}, &(Diagnostics){0}, &sample->programs));
    flow_build(&sample->flow, sample->programs.items, sample->programs.items->functions.items);
}

static void sample_close(Sample *sample)
{
    flow_free(&sample->flow);
    program_list_free(&sample->programs);
    arena_free(&sample->arena);
}

static bool reaches(const Flow *flow, uint32_t from, uint32_t to, bool *is_closed)
{
    if (from == NO_INDEX || is_closed[from])
        return false;
    is_closed[from] = true;
    bool found = from == to;
    for (uint32_t e = 0; e < flow->blocks[from].edge_count && !found; e++)
        found = reaches(flow, flow->blocks[from].edges[e].to, to, is_closed);
    return found;
}

static void dominators_cut_every_way(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < FUNCTIONS; seed++) {
        Sample sample;
        sample_open(&sample, seed);
        const Flow *flow = &sample.flow;
        bool is_reducible = true;
        for (uint32_t l = 0; l < flow->loop_count; l++)
            is_reducible &= !flow->loops[l].has_side_entry;
        for (uint32_t a = 0; a < flow->block_count; a++) {
            for (uint32_t b = 0; b < flow->block_count; b++) {
                bool is_closed[LENGTH + 1] = {0};
                is_closed[a] = true;
                if (is_reducible || flow_dominates(flow, a, b))
                    assert_int_equal(flow_dominates(flow, a, b), !reaches(flow, 0, b, is_closed));
            }
        }
        sample_close(&sample);
    }
}

static bool is_read_from(const Flow *flow, uint32_t index, unsigned reg, bool *is_seen)
{
    if (index > LENGTH || is_seen[index])
        return false;
    is_seen[index] = true;
    const Instruction *at = &flow->instructions[index];
    if (at->reads[0] == reg || at->reads[1] == reg)
        return true;
    return at->writes != reg && (is_read_from(flow, index + 1, reg, is_seen) ||
                                 (at->opcode->kind == KIND_COND &&
                                  is_read_from(flow, (uint32_t)at->immediate.value / 4, reg, is_seen)));
}

static void live_registers_are_those_that_a_way_reads(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < FUNCTIONS; seed++) {
        Sample sample;
        sample_open(&sample, seed);
        LiveRegisters *live = find_live_registers(&sample.flow, (VisibleRegisters){0});
        for (uint32_t b = 0; b < sample.flow.block_count; b++)
            for (unsigned reg = FIRST_USED; reg < FIRST_USED + USED; reg++)
                assert_int_equal(
                    registers_have(&live[b].in, reg),
                    is_read_from(&sample.flow, sample.flow.blocks[b].first, reg, (bool[LENGTH + 1]){0}));
        free(live);
        sample_close(&sample);
    }
}

/* Gives the next instruction. */
static uint32_t execute(Sample *sample, uint32_t index, uint32_t *registers)
{
    const Instruction *at = &sample->flow.instructions[index];
    uint32_t a = registers[at->reads[0]], b = registers[at->reads[1]], number = (uint32_t)at->immediate.value;
    if (at->opcode->kind == KIND_COND)
        return (instruction_is(at, OP_BRZ) ? pick(sample, 2) : a) ? number / 4 : index + 1;
    if (instruction_is(at, OP_SF))
        registers[at->writes] = b - a;
    else
        registers[at->writes] = instruction_is(at, OP_SHLI) ? a << number : a + b + number;
    return index + 1;
}

typedef struct {
    unsigned constants, differences, trip_counts;
} Confirmed;

static void check_operands(ValueTracker *tracker, uint32_t index, const uint32_t *registers,
                           Confirmed *confirmed)
{
    const uint8_t *reads = tracker->ssa.flow->instructions[index].reads;
    Affine a = tracker_operand(tracker, index, 0), b = tracker_operand(tracker, index, 1);
    if (a.base != b.base || reads[0] == reads[1])
        return;
    assert_int_equal(registers[reads[0]] - registers[reads[1]], a.offset - b.offset);
    confirmed->constants += a.base == NO_BASE;
    confirmed->differences += a.base != NO_BASE;
}

/* The trips that a loop's only exit gives, or 0. */
static uint64_t derived_trips(ValueTracker *tracker, uint32_t loop)
{
    const Flow *flow = tracker->ssa.flow;
    LoopExit exit = {EXIT_ON_DATA, 0};
    uint32_t exits = 0;
    for (uint32_t b = 0; b < flow->block_count; b++) {
        for (uint32_t e = 0; e < flow->blocks[b].edge_count && flow_loop_holds(flow, loop, b); e++) {
            const Edge *edge = &flow->blocks[b].edges[e];
            if (!flow_loop_holds(flow, loop, edge->to) && !exits++ && each_iteration_runs(flow, loop, &b, 1))
                exit = evaluate_exit(&(Evaluation){.tracker = tracker, .use = &(IterationUse){0}}, loop, b,
                                     edge);
        }
    }
    return exits == 1 && exit.kind == EXIT_AFTER_TRIPS ? exit.trips : 0;
}

static void check_trips(ValueTracker *tracker, uint32_t index, uint64_t *trips, Confirmed *confirmed)
{
    const Flow *flow = tracker->ssa.flow;
    for (uint32_t l = 0; l < flow->loop_count; l++) {
        trips[l] += flow->blocks[flow->loops[l].header].first == index;
        uint64_t derived = trips[l] ? derived_trips(tracker, l) : 0;
        assert_true(!derived || trips[l] <= derived);
        if (flow_loop_holds(flow, l, flow_block_of(flow, index)))
            continue;
        assert_true(!derived || trips[l] == derived);
        confirmed->trip_counts += derived > 1;
        trips[l] = 0;
    }
}

static void values_and_trip_counts_are_those_of_a_run(void **state)
{
    (void)state;
    Confirmed confirmed = {0};
    for (uint64_t seed = 0; seed < FUNCTIONS; seed++) {
        Sample sample;
        sample_open(&sample, seed);
        ValueTracker tracker;
        tracker_init(&tracker, &sample.flow, (SsaOptions){0});
        uint32_t registers[REGISTER_COUNT + 1] = {[FIRST_USED] = 1000, 20000, 300000};
        uint64_t trips[LENGTH] = {0};
        for (uint32_t step = 0, index = 0; step < STEPS && index < LENGTH; step++) {
            check_operands(&tracker, index, registers, &confirmed);
            check_trips(&tracker, index, trips, &confirmed);
            index = execute(&sample, index, registers);
        }
        tracker_free(&tracker);
        sample_close(&sample);
    }
    assert_in_range(confirmed.constants, 1000, UINT32_MAX);
    assert_in_range(confirmed.differences, 30, UINT32_MAX);
    assert_in_range(confirmed.trip_counts, 50, UINT32_MAX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(dominators_cut_every_way),
                                       cmocka_unit_test(live_registers_are_those_that_a_way_reads),
                                       cmocka_unit_test(values_and_trip_counts_are_those_of_a_run)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
