/* Derives a loop's trip count, where its one exit compares values that step by constants from known starts.
 */
#include "values.h"

#include <string.h>

/* A value in iteration k is start + k * step. */
typedef struct {
    Value start;
    int64_t step;
} Series;

typedef enum { TEST_EQUAL, TEST_GREATER, TEST_GREATER_UNSIGNED } TestKind;

typedef struct {
    TestKind kind;
    Series left, right;
    bool exits_if_true;
} ExitTest;

static Series series_at(Tracer *tracer, Position at, uint8_t reg)
{
    Value value = tracer_value_at(tracer, at, reg);
    if (value.origin != ORIGIN_ITERATION)
        return (Series){value, 0};
    uint8_t counter = (uint8_t)value.which;
    uint32_t last = tracer->certain.count - 1;
    Position end = {last, block_last(&tracer->subject->flow.blocks[tracer->certain.items[last]]) + 1};
    Value next = tracer_value_at(tracer, end, counter);
    if (next.origin != ORIGIN_ITERATION || next.which != counter)
        return (Series){0};
    Value start = tracer_value_on_entry(tracer, counter);
    start.offset += value.offset;
    return (Series){start, (int32_t)next.offset};
}

/* The block with the loop's only exit, or NO_INDEX. */
static uint32_t only_exit(const Region *region, bool *exit_is_taken)
{
    const Flow *flow = &region->subject->flow;
    uint32_t found = NO_INDEX;
    for (uint32_t i = 0; i < region->block_count; i++) {
        const Block *block = &flow->blocks[region->blocks[i]];
        for (uint32_t e = 0; e < block->edge_count; e++) {
            if (flow_loop_holds(flow, region->loop, block->edges[e].to))
                continue;
            if (found != NO_INDEX)
                return NO_INDEX;
            found = region->blocks[i];
            *exit_is_taken = block->edges[e].taken;
        }
    }
    return found;
}

static bool read_compare(Tracer *tracer, Position at, ExitTest *test)
{
    static const struct {
        const char *mnemonic;
        TestKind kind;
    } compares[] = {{"ceq", TEST_EQUAL},
                    {"ceqi", TEST_EQUAL},
                    {"cgt", TEST_GREATER},
                    {"cgti", TEST_GREATER},
                    {"clgt", TEST_GREATER_UNSIGNED},
                    {"clgti", TEST_GREATER_UNSIGNED}};
    const Instruction *compare = &tracer->subject->instructions[at.instruction];
    for (size_t i = 0; i < COUNT_OF(compares); i++) {
        if (strcmp(compare->opcode->mnemonic, compares[i].mnemonic) != 0)
            continue;
        test->kind = compares[i].kind;
        test->left = series_at(tracer, at, compare->reads[0]);
        test->right = compare->reads[1] == NO_REGISTER ? (Series){value_of_immediate(compare), 0}
                                                       : series_at(tracer, at, compare->reads[1]);
        return true;
    }
    return false;
}

static bool read_exit_test(Tracer *tracer, Position branch_at, bool exit_is_taken, ExitTest *test)
{
    const Instruction *branch = &tracer->subject->instructions[branch_at.instruction];
    if (branch->opcode->kind != KIND_COND && branch->opcode->kind != KIND_COND_IND)
        return false;
    const char *mnemonic = branch->opcode->mnemonic;
    bool on_nonzero = strchr(mnemonic, 'n') || mnemonic[strlen(mnemonic) - 1] == 't';
    bool exits_if_nonzero = on_nonzero == exit_is_taken;
    uint8_t condition = (uint8_t)operand_decode(OPERAND_RT, branch->word);

    Position writer = branch_at;
    test->exits_if_true = exits_if_nonzero;
    if (tracer_find_writer(tracer, &writer, condition) && read_compare(tracer, writer, test))
        return true;
    *test = (ExitTest){
        TEST_EQUAL, series_at(tracer, branch_at, condition), {{ORIGIN_ZERO, 0, 0}, 0}, !exits_if_nonzero};
    return !strchr(mnemonic, 'h'); /* a halfword of a counter would wrap early */
}

/* The first k >= 0 at which gap + k * step passes the test, or -1. */
static int64_t first_exit(const ExitTest *test, int64_t gap, int64_t step)
{
    if ((test->kind == TEST_EQUAL ? gap == 0 : gap > 0) == test->exits_if_true)
        return 0;
    if (!step)
        return -1;
    if (test->kind == TEST_EQUAL)
        return !test->exits_if_true ? 1 : gap % step == 0 && -gap / step > 0 ? -gap / step : -1;
    if (test->exits_if_true)
        return step > 0 ? -gap / step + 1 : -1;
    return step < 0 ? (gap - step - 1) / -step : -1;
}

static uint64_t solve(const ExitTest *test)
{
    Value left = test->left.start, right = test->right.start;
    if (!left.origin || left.origin != right.origin || left.which != right.which)
        return 0;
    int64_t step = test->left.step - test->right.step;
    if (test->kind == TEST_EQUAL || left.origin != ORIGIN_ZERO) /* addresses are taken not to wrap */
        return (uint64_t)(first_exit(test, (int32_t)(left.offset - right.offset), step) + 1);

    /* Moving signed numbers up by 2^31 lets one range serve both kinds of compare. */
    uint32_t bias = test->kind == TEST_GREATER ? UINT32_C(1) << 31 : 0;
    int64_t a = left.offset + bias, b = right.offset + bias, k = first_exit(test, a - b, step);
    bool wraps =
        (uint64_t)(a + k * test->left.step) > UINT32_MAX || (uint64_t)(b + k * test->right.step) > UINT32_MAX;
    return wraps ? 0 : (uint64_t)(k + 1);
}

uint64_t derive_trips(Subject *subject, const Region *region)
{
    bool exit_is_taken = false;
    uint32_t exit = only_exit(region, &exit_is_taken);
    if (exit == NO_INDEX || subject->flow.loops[region->loop].has_side_entry ||
        subject->analysis->is_joined[subject->index])
        return 0;
    Tracer tracer;
    tracer_open(&tracer, subject, region);
    uint64_t trips = 0;
    for (uint32_t i = 0; i < tracer.certain.count; i++) {
        ExitTest test;
        if (tracer.certain.items[i] == exit &&
            read_exit_test(&tracer, (Position){i, block_last(&subject->flow.blocks[exit])}, exit_is_taken,
                           &test))
            trips = solve(&test);
    }
    tracer_close(&tracer);
    return trips;
}
