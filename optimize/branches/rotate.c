/* A short block at the end of a loop waits for the hint of its branch back. The first ops of the next
 * iteration can run meanwhile, so they move from the header to the end of each block that leads there. */
#include <stdlib.h>

#include "optimize/branches/routes.h"
#include "optimize/branches/speculation.h"
#include "optimize/edits.h"

/* The cycles from a hint to its branch (H4). */
enum { HINT_CYCLES = HINT_STALL_CYCLES + HINT_STALL_WORDS / 2 + 1 };
enum { MAX_MOVED = 8, MAX_WAYS_IN = 16, MAX_HEADER = 128, LEAST_GAIN = 4 };

/* How long a block would wait for the hint of its branch to the header, if no earlier block can hold that. */
static double hint_wait(const Routes *routes, uint32_t latch, uint32_t header)
{
    const Plan *plan = routes->plan;
    const Piece *piece = plan_piece(plan, latch);
    if (branches_to(piece) != header || !loop_holds(plan, header, latch) || is_private(routes, latch) ||
        piece->stands_for == NO_INDEX)
        return 0;
    return HINT_CYCLES - cycles_of(plan, piece->ops.items, piece->ops.count);
}

/* Adds the registers that a block's test or its other way needs. False if ops cannot be put on its way. */
static bool can_host(const Routes *routes, uint32_t host, uint32_t header, Registers *kept)
{
    const Piece *piece = plan_piece(routes->plan, host);
    if (host == header || routes->is_touched[host])
        return false;
    if (!ends_in(piece, KIND_COND) || branch_of(piece)->piece != header)
        return true;
    if (piece->next == NO_INDEX || piece->next == header || routes->is_touched[piece->next])
        return false;
    *kept = registers_union(*kept, live_into(routes, piece->next));
    registers_add(kept, branch_of(piece)->code.reads[0]);
    return true;
}

/* What is left of a header that ends in a call must still cover the hint for that. */
static uint32_t ops_to_move(const Plan *plan, const Piece *header, Registers kept, double wait)
{
    const Op *ops = header->ops.items;
    bool calls = instruction_calls_out(&ops[header->ops.count - 1].code);
    uint32_t count = 0;
    while (count < MAX_MOVED && count + 2 < header->ops.count && may_speculate(plan, &ops[count]) &&
           !registers_have(&kept, ops[count].code.writes) &&
           cycles_of(plan, ops, count) < wait + LEAST_GAIN &&
           (!calls || cycles_of(plan, ops + count + 1, header->ops.count - count - 1) >= HINT_CYCLES))
        count++;
    return cycles_of(plan, ops + count, header->ops.count - count) + LEAST_GAIN <=
                   cycles_of(plan, ops, header->ops.count)
               ? count
               : 0;
}

static void put_on_way(Plan *plan, uint32_t host, uint32_t header, uint32_t count)
{
    bool is_before_branch = branches_to(plan_piece(plan, host)) == header;
    if (!is_before_branch)
        host = plan_add_piece(plan, host, ROLE_REGION);
    Ops *ops = &plan_piece(plan, host)->ops;
    for (uint32_t i = 0; i < count; i++)
        ops_insert(ops, ops->count - is_before_branch, plan_piece(plan, header)->ops.items[i]);
}

static bool rotate(Routes *routes, uint32_t header)
{
    Plan *plan = routes->plan;
    const Block *block = &plan->flow.blocks[header];
    if (routes->is_fixed[header] || routes->is_touched[header] || block->predecessor_count > MAX_WAYS_IN ||
        plan_piece(plan, header)->stands_for == NO_INDEX || plan_piece(plan, header)->ops.count > MAX_HEADER)
        return false;
    Registers kept = NO_REGISTERS;
    double wait = 0;
    for (uint32_t i = 0; i < block->predecessor_count; i++) {
        if (!can_host(routes, block->predecessors[i], header, &kept))
            return false;
        wait = MAXIMUM(wait, hint_wait(routes, block->predecessors[i], header));
    }
    uint32_t count = wait >= LEAST_GAIN ? ops_to_move(plan, plan_piece(plan, header), kept, wait) : 0;
    if (!count)
        return false;
    for (uint32_t i = 0; i < block->predecessor_count; i++) {
        put_on_way(plan, block->predecessors[i], header, count);
        routes->is_touched[block->predecessors[i]] = true;
    }
    Piece *piece = plan_piece(plan, header);
    ops_remove(&piece->ops, 0, count);
    piece->skipped = piece->ops.items[0].origin - block->first;
    return routes->is_touched[header] = true;
}

bool rotate_loops(Plan *plan)
{
    Routes routes;
    routes_begin(&routes, plan);
    bool has_changed = false;
    for (uint32_t i = 0; i < plan->region_count; i++)
        if (plan->regions[i].is_header && plan_piece(plan, i)->ops.count)
            has_changed |= rotate(&routes, i);
    routes_end(&routes);
    return has_changed;
}
