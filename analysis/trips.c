/* Says when a loop's exit is taken: after so many trips, where it compares induction variables with a known
 * distance. */
#include "evaluation.h"

#include "static_data.h"

enum {
    MAX_ACCESSES = 32, /* of a loop, that are tried for its room */
    MAX_WRAPPING_TRIPS = 1 << 16,
    MAX_TRIPS_TO_WRAP = 1 << 24,
    GUESSED_BITS = 16, /* of a number that is shifted away: half of a word */
};

typedef enum { TEST_EQUAL, TEST_GREATER, TEST_GREATER_UNSIGNED } TestKind;

typedef struct {
    TestKind kind;
    Induction left, right;
    bool exits_if_true;
} ExitTest;

typedef struct {
    const Flow *flow;
    uint32_t loop;
    const uint32_t *blocks;
    uint32_t count;
} Tests;

/* Whether an iteration that runs a block has run one of the tests. Their paths may have joined again. */
static bool follows_tests(const Tests *tests, uint32_t b, bool may_look_back)
{
    const Flow *flow = tests->flow;
    for (uint32_t t = 0; t < tests->count; t++)
        if (flow->blocks[tests->blocks[t]].loop == tests->loop && flow_dominates(flow, tests->blocks[t], b))
            return true;
    if (!may_look_back || flow_is_header(flow, b))
        return false;
    for (uint32_t p = 0; p < flow->blocks[b].predecessor_count; p++)
        if (!follows_tests(tests, flow->blocks[b].predecessors[p], false))
            return false;
    return true;
}

bool each_iteration_runs(const Flow *flow, uint32_t loop, const uint32_t *blocks, uint32_t count)
{
    const Block *header = &flow->blocks[flow->loops[loop].header];
    for (uint32_t p = 0; p < header->predecessor_count; p++)
        if (flow_loop_holds(flow, loop, header->predecessors[p]) &&
            !follows_tests(&(Tests){flow, loop, blocks, count}, header->predecessors[p], true))
            return false;
    return true;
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

/* A test of bytes or halfwords is widened before the branch. */
static bool compares_for_equality(ValueTracker *tracker, const Instruction *compare)
{
    if (compare && (instruction_is(compare, OP_XSBH) || instruction_is(compare, OP_XSHW)))
        compare = tracker_base_instruction(
            tracker, tracker_operand(tracker, (uint32_t)(compare - tracker->ssa.flow->instructions), 0));
    return compare && instruction_tests_equality(compare);
}

/* Gives EXIT_AFTER_TRIPS if it could fill in the test. */
static ExitKind read_exit_test(const Evaluation *evaluation, uint32_t loop, uint32_t index,
                               bool exit_is_taken, ExitTest *test)
{
    ValueTracker *tracker = evaluation->tracker;
    const Instruction *code = tracker->ssa.flow->instructions, *branch = &code[index];
    bool exits_if_nonzero = instruction_has(branch, OPCODE_ON_NONZERO) == exit_is_taken;
    Affine left = tracker_operand(tracker, index, 0), right = {NO_BASE, 0};
    const Instruction *compare = left.offset ? NULL : tracker_base_instruction(tracker, left);
    *test = (ExitTest){TEST_EQUAL, .exits_if_true = !exits_if_nonzero};
    bool is_whole =
        !instruction_has(branch, OPCODE_ON_HALFWORD); /* a halfword of a counter would wrap early */
    if (compare && is_word_compare(compare, &test->kind) && compare->immediate.section == SECTION_CONSTANT) {
        test->exits_if_true = exits_if_nonzero;
        left = tracker_operand(tracker, (uint32_t)(compare - code), 0);
        right = tracker_operand(tracker, (uint32_t)(compare - code), 1);
        right.offset += (uint32_t)compare->immediate.value;
        is_whole = true;
    }
    ValueCourse left_course = evaluate(evaluation, loop, index, left, &test->left);
    ValueCourse right_course = evaluate(evaluation, loop, index, right, &test->right);
    if (left_course == VALUE_FROM_DATA || right_course == VALUE_FROM_DATA)
        return !exits_if_nonzero && compares_for_equality(tracker, compare) ? EXIT_ON_MISMATCH : EXIT_ON_DATA;
    if (left_course == VALUE_SHIFTS || right_course == VALUE_SHIFTS)
        return EXIT_ON_SHIFT;
    bool is_known =
        is_whole && !left_course && !right_course && test->left.start.base == test->right.start.base;
    return is_known ? EXIT_AFTER_TRIPS : EXIT_AT_LIMIT;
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

/* A counter with a large step may wrap many times before it meets its limit: GCC ends a cipher's rounds on
 * the sum of its constant. Gives the least k with gap + k * step = 0 modulo 2^32, or -1 if that is not small.
 */
static int64_t first_meeting(uint32_t gap, uint32_t step)
{
    if (!step)
        return -1;
    int twos = __builtin_ctz(step);
    uint32_t odd = step >> twos, inverse = odd;
    for (int bits = 3; bits < 32; bits *= 2) /* Newton's method */
        inverse *= 2 - odd * inverse;
    uint32_t k = (-gap >> twos) * inverse & UINT32_MAX >> twos;
    return gap + k * step == 0 && k < MAX_WRAPPING_TRIPS ? (int64_t)k : -1;
}

/* The first k at which start + k * step is no longer from 0 to 2^32 - 1. */
static int64_t first_wrap(int64_t start, int64_t step)
{
    return step > 0 ? (UINT32_MAX - start) / step + 1 : step < 0 ? start / -step + 1 : INT64_MAX;
}

static uint64_t solve(const ExitTest *test)
{
    Affine left = test->left.start, right = test->right.start;
    int64_t left_step = (int32_t)test->left.step, right_step = (int32_t)test->right.step;
    int64_t step = left_step - right_step;
    int64_t meeting = test->kind == TEST_EQUAL && test->exits_if_true
                          ? first_meeting(left.offset - right.offset, (uint32_t)step)
                          : -1;
    if (meeting >= 0)
        return (uint64_t)meeting + 1;
    if (test->kind == TEST_EQUAL || left.base != NO_BASE) /* addresses are taken not to wrap */
        return (uint64_t)(first_exit(test, (int32_t)(left.offset - right.offset), step) + 1);

    /* Moving signed numbers up by 2^31 lets one range serve both kinds of compare. */
    uint32_t bias = test->kind == TEST_GREATER ? UINT32_C(1) << 31 : 0;
    int64_t a = left.offset + bias, b = right.offset + bias, k = first_exit(test, a - b, step);
    int64_t wrap = MINIMUM(first_wrap(a, left_step), first_wrap(b, right_step));
    if (k >= 0 && k < wrap)
        return (uint64_t)k + 1;
    /* The wrap itself may end it, as in for (i = 9; i < 10u; i--). */
    bool ends = wrap < MAX_TRIPS_TO_WRAP &&
                ((uint32_t)(a + wrap * left_step) > (uint32_t)(b + wrap * right_step)) == test->exits_if_true;
    return ends ? (uint64_t)wrap + 1 : 0;
}

/* A counter that doubles or halves has no step, but a closed form for each iteration, and 32 bits end it. */
static uint64_t solve_by_shifts(const Evaluation *evaluation, uint32_t loop, uint32_t branch,
                                bool exit_is_taken)
{
    uint64_t trips = 0;
    IterationUse use = *evaluation->use;
    for (int64_t k = 0; k <= 32 && !trips; k++) {
        bool is_taken;
        evaluation->iterations[loop] = k;
        if (!evaluate_branch(evaluation, branch, &is_taken))
            break;
        trips = is_taken == exit_is_taken ? (uint64_t)k + 1 : 0;
    }
    evaluation->iterations[loop] = ANY_ITERATION;
    evaluation->use->is_uneven = use.is_uneven || trips;
    return trips;
}

LoopExit evaluate_exit(const Evaluation *evaluation, uint32_t loop, uint32_t block, const Edge *edge)
{
    const Flow *flow = evaluation->tracker->ssa.flow;
    uint32_t branch = block_last(&flow->blocks[block]);
    OpcodeKind branch_kind = flow->instructions[branch].opcode->kind;
    if (branch_kind != KIND_COND && branch_kind != KIND_COND_IND)
        return (LoopExit){EXIT_ON_DATA, 0};
    if (flow->loops[loop].has_side_entry)
        return (LoopExit){EXIT_AT_LIMIT, 0};
    ExitTest test;
    LoopExit exit = {read_exit_test(evaluation, loop, branch, edge->taken, &test), 0};
    if ((exit.kind == EXIT_ON_SHIFT || (exit.kind == EXIT_ON_DATA && !evaluation->may_guess)) &&
        evaluation->iterations)
        exit.trips = solve_by_shifts(evaluation, loop, branch, edge->taken);
    if (exit.kind == EXIT_ON_SHIFT && !exit.trips)
        return (LoopExit){EXIT_ON_SHIFT,
                          MAXIMUM(GUESSED_BITS / MAXIMUM(MAXIMUM(test.left.step, test.right.step), 1), 2)};
    if (exit.kind != EXIT_AFTER_TRIPS)
        return exit.trips ? (LoopExit){EXIT_AFTER_TRIPS, exit.trips} : exit;
    if (evaluation->may_guess && test.left.step == test.right.step) /* a guess made it look constant */
        return (LoopExit){EXIT_ON_DATA, 0};
    if (evaluation->may_guess && test.kind == TEST_EQUAL) { /* a typical limit need not be met exactly */
        int64_t gap = (int32_t)(test.left.start.offset - test.right.start.offset);
        test.left.start.offset -= (uint32_t)(gap % (int32_t)(test.left.step - test.right.step));
    }
    exit.trips = solve(&test);
    return exit.trips ? exit : (LoopExit){EXIT_NEVER, 0};
}

static uint64_t room_of_access(const Evaluation *evaluation, uint32_t loop, uint32_t access)
{
    Induction pointer;
    Immediate start;
    if (evaluate(evaluation, loop, access, tracker_address(evaluation->tracker, access), &pointer) ||
        !pointer.step || !tracker_immediate(evaluation->tracker, pointer.start, &start))
        return 0;
    ObjectRoom room = room_in_object(evaluation->tracker->ssa.flow->program, start);
    if (!room.after)
        return 0;
    return 1 + ((int32_t)pointer.step > 0 ? (room.after - 1) / pointer.step : room.before / -pointer.step);
}

uint64_t evaluate_room(const Evaluation *evaluation, uint32_t loop)
{
    const Flow *flow = evaluation->tracker->ssa.flow;
    uint64_t least = 0;
    for (uint32_t m = 0, tried = 0; m < flow->loops[loop].member_count; m++) {
        const Block *block = &flow->blocks[flow->members[flow->loops[loop].first_member + m]];
        for (uint32_t i = block->first; block->loop == loop && i <= block_last(block); i++) {
            OpcodeKind kind = flow->instructions[i].opcode->kind;
            if ((kind != KIND_LOAD && kind != KIND_STORE) || tried++ >= MAX_ACCESSES)
                continue;
            uint64_t room = room_of_access(evaluation, loop, i);
            least = room && (!least || room < least) ? room : least;
        }
    }
    return least;
}
