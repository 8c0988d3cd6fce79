/*         test; brnz slow
 *   loop: ...;  brz  loop
 *   next: ...
 *   slow: ...;  brz  slow      behind the function's last instruction
 *         br next
 */
#include "optimize/edits.h"

#include <stdlib.h>

#include "optimize/memory/overlap_test.h"
#include "optimize/modulo/loop.h"

/* The cycles that are saved must be this many times the test's instructions, and this share of the loop's. */
static const double least_return = 8, least_share = 0.125;

static bool pays(Plan *plan, uint32_t region, const OverlapTest *test)
{
    const Ops *ops = &plan_piece(plan, region)->ops;
    double limit = plan->regions[region].loop->steady.cycles;
    double untested = least_interval(loop_task(plan, region, ops, NULL), limit);
    double gain = untested - least_interval(loop_task(plan, region, ops, test->distances), limit);
    return gain >= least_share * untested &&
           gain * (plan_piece(plan, region)->passes - 1) >= least_return * test->ops.count;
}

/* Returns the last of the two pieces that it adds after `end`. */
static uint32_t add_fallback(Plan *plan, uint32_t region, uint32_t end)
{
    uint32_t copy = plan_add_copy(plan, end, region);
    branch_of(plan_piece(plan, copy))->piece = copy;
    plan_piece(plan, copy)->passes = plan_piece(plan, region)->passes;
    return plan_add_jump(plan, copy, plan->regions[region].next);
}

static void add_test(Plan *plan, uint32_t region, Ops test, uint32_t fallback)
{
    Op *branch = &test.items[test.count - 1];
    branch->piece = fallback;
    branch->has_probability = true; /* of 0 */
    branch->code.flags |= INSTRUCTION_TESTS_OVERLAP;
    uint32_t preheader = plan_add_preheader(plan, region);
    plan_piece(plan, preheader)->ops = test;
}

bool version_loops(Plan *plan)
{
    uint32_t last = plan->region_count - 1, end = last;
    if (!opcode_ends_flow(plan->regions[last].last->opcode))
        return false;
    for (uint32_t region = 1; region < last; region++) {
        if (!may_get_preheader(plan, region))
            continue;
        OverlapTest test = overlap_test_for(plan, region);
        if (test.ops.count && pays(plan, region, &test)) {
            uint32_t fallback = plan->pieces.count;
            end = add_fallback(plan, region, end);
            add_test(plan, region, ops_copy(&test.ops), fallback);
        }
        overlap_test_free(&test);
    }
    return end != last;
}
