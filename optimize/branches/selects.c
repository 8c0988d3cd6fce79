/* If-conversion. A miss costs 18 cycles, in which both arms of a short branch could have run. The arms must
 * meet again, or end in tests that go to the same places, as those of `a && b` do. */
#include <math.h>
#include <stdlib.h>

#include "optimize/branches/arms.h"
#include "optimize/edits.h"

/* An innermost loop may then be pipelined, which hides the latency of what is added. */
static const double tolerance_in_loop = 1.5;

/* Adds a region to an arm, if all of it may run in vain. */
static bool extend(Arm *arm, const Routes *routes, uint32_t region)
{
    const Piece *piece = plan_piece(routes->plan, region);
    const Op *test = test_of(routes, region);
    Successors ways = ways_from(routes, region);
    bool jumps = ends_in(piece, KIND_JUMP);
    uint32_t count = piece->ops.count - (test || jumps);
    if (!is_private(routes, region) || ways.to[jumps] == NO_INDEX || arm->count + count > MAX_ARM ||
        arm->region_count == MAX_ARM_REGIONS)
        return false;
    for (uint32_t i = 0; i < count; i++)
        if (!may_speculate(routes->plan, &piece->ops.items[i]) &&
            !(routes->plan->idle_slot && may_divert(&piece->ops.items[i])))
            return false;
    for (uint32_t i = 0; i < count; i++)
        arm->ops[arm->count++] = piece->ops.items[i];
    arm->regions[arm->region_count++] = region;
    arm->test = test;
    arm->to[0] = ways.to[jumps];
    arm->to[1] = ways.to[jumps || test];
    arm->jumps += test ? 0 : ways.jumps[jumps];
    return true;
}

/* The arm up to any test that follows it, and the same with that test. */
static void find_arm(const Routes *routes, uint32_t head, bool taken, Arm *before_test, Arm *with_test)
{
    Successors ways = ways_from(routes, head);
    *with_test = (Arm){.to = {ways.to[taken], ways.to[taken]}, .jumps = ways.jumps[taken] - taken};
    do
        *before_test = *with_test;
    while (with_test->to[0] != head && extend(with_test, routes, with_test->to[0]) && !with_test->test);
}

static bool can_go_to(const Arm *arm, uint32_t region)
{
    return arm->to[0] == region || arm->to[1] == region;
}

static bool do_meet(const Arm *first, const Arm *second)
{
    return can_go_to(second, first->to[0]) && can_go_to(second, first->to[1]) &&
           (second->test || !first->test) && (!second->test || second->to[0] != second->to[1]);
}

static Registers busy_registers(const Routes *routes, uint32_t head, const Arm *arms[2])
{
    Successors ways = ways_from(routes, head);
    Registers busy = registers_union(live_into(routes, ways.to[0]), live_into(routes, ways.to[1]));
    registers_add(&busy, test_of(routes, head)->code.reads[0]);
    for (size_t i = 0; i < 2; i++)
        for (uint32_t k = 0; k < arms[i]->region_count; k++)
            busy = registers_union(busy, ops_named(&plan_piece(routes->plan, arms[i]->regions[k])->ops));
    return busy;
}

static bool is_in_plain_loop(const Plan *plan, uint32_t region)
{
    const LoopTiming *loop = plan->regions[region].loop;
    return loop && !loop->has_inner_loops && !loop->has_calls;
}

/* An exit is seldom taken, and merge_exits deals with it at less cost. */
static bool leaves_loop(const Plan *plan, uint32_t head, const Arm *arm)
{
    return plan->regions[head].loop && !loop_holds(plan, head, arm->to[0]) &&
           !loop_holds(plan, head, arm->to[1]);
}

/* Says whether the block is the faster, and notes what the estimate will not show of that. */
static bool pays(const Routes *routes, uint32_t head, const Arm *arms[2], bool is_first_taken,
                 const Ops *merged)
{
    Plan *plan = routes->plan;
    const Op *branch = branch_of(plan_piece(plan, head));
    double share = is_first_taken ? taken_share_of(routes, head) : 1 - taken_share_of(routes, head),
           cycles[2];
    for (size_t i = 0; i < 2; i++)
        cycles[i] = 1 + cycles_of(plan, arms[i]->ops, arms[i]->count) + SHORT_MISS * arms[i]->jumps;
    /* A test that remains takes over some of the misses. */
    double misses = fmin(share, 1 - share) * (arms[1]->test && !arms[0]->test ? 0.5 : 1);
    double expected = share * cycles[0] + (1 - share) * cycles[1] + misses * SHORT_MISS;
    if (cycles_of(plan, merged->items, merged->count) >
        expected * (is_in_plain_loop(plan, head) ? tolerance_in_loop : 1))
        return false;
    double taken = branch->has_probability ? branch->probability : branch->taken;
    double shown = taken * cycles[!is_first_taken] + (1 - taken) * cycles[is_first_taken] +
                   fmin(taken, 1 - taken) * SHORT_MISS;
    plan->unseen_gain += plan->regions[head].weight * fmax(expected - shown, 0);
    return true;
}

static void replace(Routes *routes, uint32_t head, const Arm *arms[2], bool is_first_taken, const Ops *merged)
{
    Ops ops = ops_copy(&plan_piece(routes->plan, head)->ops);
    const Arm *timed = arms[ops.items[--ops.count].taken != is_first_taken];
    for (uint32_t i = 0; i < merged->count; i++)
        VECTOR_PUSH(ops, merged->items[i]);
    if (arms[1]->test) {
        ops.items[ops.count - 1].has_probability = false;
        ops.items[ops.count - 1].taken = timed->to[timed->test && timed->test->taken] == arms[1]->to[1];
    }
    uint32_t regions[2 * MAX_ARM_REGIONS + 1] = {head}, count = 1;
    for (size_t i = 0; i < 2; i++)
        for (uint32_t k = 0; k < arms[i]->region_count; k++)
            regions[count++] = arms[i]->regions[k];
    routes_absorb(routes, regions, count);
    routes_fill(routes, head, ops, arms[1]->to[0]);
}

static bool try_arms(Routes *routes, uint32_t head, const Arm *first, const Arm *second, bool is_first_taken)
{
    const Arm *arms[2] = {first, second};
    if (!do_meet(first, second) ||
        leaves_loop(routes->plan, head, first) != leaves_loop(routes->plan, head, second))
        return false;
    MergedBlock block = merged_block(busy_registers(routes, head, arms));
    merge_arms(&block, routes, head, arms, is_first_taken);
    bool is_made = !block.has_failed && pays(routes, head, arms, is_first_taken, &block.ops);
    if (is_made)
        replace(routes, head, arms, is_first_taken, &block.ops);
    free(block.ops.items);
    return is_made;
}

static bool convert(Routes *routes, uint32_t head)
{
    if (!test_of(routes, head))
        return false;
    Arm plain[2], tested[2];
    for (size_t taken = 0; taken < 2; taken++)
        find_arm(routes, head, taken, &plain[taken], &tested[taken]);
    return try_arms(routes, head, &plain[0], &plain[1], false) ||
           try_arms(routes, head, &tested[1], &tested[0], true) ||
           try_arms(routes, head, &plain[1], &tested[0], true) ||
           try_arms(routes, head, &plain[0], &tested[1], false);
}

/* Inner branches come later in the flow's order, and are converted first. */
bool make_selects(Plan *plan)
{
    Routes routes;
    routes_begin(&routes, plan);
    bool has_changed = false;
    for (uint32_t rank = plan->region_count; rank--;)
        while (convert(&routes, plan->flow.order[rank]))
            has_changed = true;
    routes_end(&routes);
    return has_changed;
}
