/* `shlqbyi $3,$4,0` copies as `ori` does, but takes 4 cycles for 2. */
#include "optimize/block/balance.h"

#include "optimize/branches/speculation.h"
#include "optimize/memory/overlap_test.h"
#include "optimize/modulo/simple_loop.h"

enum { MAX_TRIES = 24 };

static bool is_even_copy(const Op *op)
{
    return is_copy(&op->code) && !opcode_pipe(op->code.opcode) && op->code.writes > STACK_REGISTER;
}

static Op odd_copy(Op copy)
{
    if (instruction_is(&copy.code, OP_LR)) /* its text has no third operand to keep */
        return op_with_number(OP_SHLQBYI, copy.code.writes, copy.code.reads[0], 0);
    copy.code.opcode = &opcode_table[OP_SHLQBYI];
    return copy;
}

/* A change stays if the block's rough schedule gets shorter. */
static bool balance_block(Plan *plan, Ops *ops)
{
    double first = cycles_of(plan, ops->items, ops->count), least = first;
    for (uint32_t i = 0, tries = 0; i < ops->count && tries < MAX_TRIES; i++) {
        Op copy = ops->items[i];
        if (!is_even_copy(&copy))
            continue;
        tries++;
        ops->items[i] = odd_copy(copy);
        double cycles = cycles_of(plan, ops->items, ops->count);
        if (cycles >= least)
            ops->items[i] = copy;
        least = MINIMUM(least, cycles);
    }
    return least < first;
}

/* A change stays if the loop's least interval falls. */
static bool balance_loop(Plan *plan, uint32_t region)
{
    Ops *ops = &plan_piece(plan, region)->ops;
    OverlapTest test = overlap_test_before(plan, region);
    int32_t first = 0, least = 0;
    for (uint32_t i = 0, tries = 0; i < ops->count && tries < MAX_TRIES; i++) {
        Op copy = ops->items[i];
        if (!is_even_copy(&copy))
            continue;
        if (!tries++)
            first = least = least_interval(plan, region, ops, test.distances);
        ops->items[i] = odd_copy(copy);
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
    for (uint32_t region = 0; region < plan->body.count; region++) {
        if (!plan->body.regions[region].loop || plan->body.regions[region].loop->is_fallback)
            continue;
        has_changed |= is_simple_loop(plan, region) ? balance_loop(plan, region)
                                                    : balance_block(plan, &plan_piece(plan, region)->ops);
    }
    return has_changed;
}
