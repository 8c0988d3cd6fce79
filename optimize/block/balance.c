/* `shlqbyi $3,$4,0` copies as `ori` does, but takes 4 cycles for 2. So each is tried in turn, and stays if the
 * loop's least interval falls. */
#include "optimize/block/balance.h"

#include "optimize/memory/overlap_test.h"
#include "optimize/modulo/interval.h"

enum { MAX_TRIES = 24 };

static bool balance_loop(Plan *plan, uint32_t region)
{
    Ops *ops = &plan_piece(plan, region)->ops;
    OverlapTest test = overlap_test_before(plan, region);
    int32_t first = 0, least = 0;
    for (uint32_t i = 0, tries = 0; i < ops->count && tries < MAX_TRIES; i++) {
        Op copy = ops->items[i];
        if (!is_copy(&copy.code) || opcode_pipe(copy.code.opcode) || copy.code.writes <= STACK_REGISTER)
            continue;
        if (!tries++)
            first = least = least_interval(plan, region, ops, test.distances);
        if (instruction_is(&copy.code, OP_ORI))
            ops->items[i].code.opcode = &opcode_table[OP_SHLQBYI];
        else
            ops->items[i] = op_with_number(OP_SHLQBYI, copy.code.writes, copy.code.reads[0], 0);
        int32_t interval = least_interval(plan, region, ops, test.distances);
        if (interval >= least)
            ops->items[i] = copy;
        least = MINIMUM(least, interval);
    }
    overlap_test_free(&test);
    return least < first;
}

bool balance_pipes(Plan *plan)
{
    bool has_changed = false;
    for (uint32_t region = 0; region < plan->body.count; region++)
        if (is_simple_loop(plan, region) && !is_fallback_loop(plan, region))
            has_changed |= balance_loop(plan, region);
    return has_changed;
}
