/* Derives a loop's trip count, where its one exit compares induction variables with a known distance. */
#include "value_tracker.h"

typedef enum { TEST_EQUAL, TEST_GREATER, TEST_GREATER_UNSIGNED } TestKind;

typedef struct {
    TestKind kind;
    Induction left, right;
    bool exits_if_true;
} ExitTest;

/* The block with the loop's only exit, or null. */
static const Block *only_exit(const Flow *flow, uint32_t loop, bool *exit_is_taken)
{
    const Block *found = NULL;
    for (uint32_t m = 0; m < flow->loops[loop].member_count; m++) {
        const Block *block = &flow->blocks[flow->members[flow->loops[loop].first_member + m]];
        for (uint32_t e = 0; e < block->edge_count; e++) {
            if (flow_loop_holds(flow, loop, block->edges[e].to))
                continue;
            if (found)
                return NULL;
            found = block;
            *exit_is_taken = block->edges[e].taken;
        }
    }
    return found;
}

/* Whether every iteration runs the block once: it is in no inner loop, and dominates each back edge. */
static bool runs_once(const Flow *flow, uint32_t loop, const Block *block)
{
    for (uint32_t m = 0; m < flow->loops[loop].member_count; m++) {
        uint32_t member = flow->members[flow->loops[loop].first_member + m];
        for (uint32_t e = 0; e < flow->blocks[member].edge_count; e++)
            if (flow->blocks[member].edges[e].to == flow->loops[loop].header &&
                !flow_dominates(flow, (uint32_t)(block - flow->blocks), member))
                return false;
    }
    return block->loop == loop;
}

static bool is_word_compare(const Instruction *instruction, TestKind *kind)
{
    switch (instruction->opcode->id) {
    case OP_CEQ:
    case OP_CEQI:
        *kind = TEST_EQUAL;
        return true;
    case OP_CGT:
    case OP_CGTI:
        *kind = TEST_GREATER;
        return true;
    case OP_CLGT:
    case OP_CLGTI:
        *kind = TEST_GREATER_UNSIGNED;
        return true;
    default:
        return false;
    }
}

static bool read_exit_test(ValueTracker *tracker, uint32_t loop, uint32_t index, bool exit_is_taken,
                           ExitTest *test)
{
    const Instruction *code = tracker->ssa.flow->instructions, *branch = &code[index];
    if (branch->opcode->kind != KIND_COND && branch->opcode->kind != KIND_COND_IND)
        return false;
    bool exits_if_nonzero = instruction_has(branch, OPCODE_ON_NONZERO) == exit_is_taken;
    Affine left = tracker_operand(tracker, index, 0), right = {NO_BASE, 0};
    const Instruction *compare = left.offset ? NULL : tracker_base_instruction(tracker, left);
    *test = (ExitTest){TEST_EQUAL, .exits_if_true = !exits_if_nonzero};
    if (compare && is_word_compare(compare, &test->kind) && compare->immediate.section == SECTION_CONSTANT) {
        test->exits_if_true = exits_if_nonzero;
        left = tracker_operand(tracker, (uint32_t)(compare - code), 0);
        right = tracker_operand(tracker, (uint32_t)(compare - code), 1);
        right.offset += (uint32_t)compare->immediate.value;
    } else if (instruction_has(branch, OPCODE_ON_HALFWORD)) {
        return false; /* a halfword of a counter would wrap early */
    }
    return tracker_induction(tracker, loop, left, &test->left) &&
           tracker_induction(tracker, loop, right, &test->right);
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
    Affine left = test->left.start, right = test->right.start;
    if (left.base != right.base)
        return 0;
    int64_t left_step = (int32_t)test->left.step, right_step = (int32_t)test->right.step;
    int64_t step = left_step - right_step;
    if (test->kind == TEST_EQUAL || left.base != NO_BASE) /* addresses are taken not to wrap */
        return (uint64_t)(first_exit(test, (int32_t)(left.offset - right.offset), step) + 1);

    /* Moving signed numbers up by 2^31 lets one range serve both kinds of compare. */
    uint32_t bias = test->kind == TEST_GREATER ? UINT32_C(1) << 31 : 0;
    int64_t a = left.offset + bias, b = right.offset + bias, k = first_exit(test, a - b, step);
    bool wraps = (uint64_t)(a + k * left_step) > UINT32_MAX || (uint64_t)(b + k * right_step) > UINT32_MAX;
    return wraps ? 0 : (uint64_t)(k + 1);
}

uint64_t tracker_trip_count(ValueTracker *tracker, uint32_t loop)
{
    const Flow *flow = tracker->ssa.flow;
    bool exit_is_taken = false;
    const Block *exit = only_exit(flow, loop, &exit_is_taken);
    ExitTest test;
    if (!exit || flow->loops[loop].has_side_entry || !runs_once(flow, loop, exit) ||
        !read_exit_test(tracker, loop, block_last(exit), exit_is_taken, &test))
        return 0;
    return solve(&test);
}
