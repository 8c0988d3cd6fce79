/* Room for code just before a loop of one block. */
#include "optimize/modulo/loop.h"

/* A call just before the loop must return to the loop's own start. */
bool may_get_preheader(const Plan *plan, uint32_t region)
{
    const Region *whole = &plan->regions[region];
    if (!whole->loop || whole->target != region || whole->next == NO_INDEX || whole->count > MAX_KERNEL)
        return false;
    for (uint32_t i = whole->first; i < whole->first + whole->count; i++)
        if (is_barrier(&plan->code[i]))
            return false;
    return whole->is_on_path && !whole->loop->is_fallback && !plan->flow.blocks[region].is_entry &&
           !instruction_calls_out(whole[-1].last);
}

uint32_t plan_add_preheader(Plan *plan, uint32_t region)
{
    uint32_t before = region - 1;
    while (plan_piece(plan, before)->next != region)
        before = plan_piece(plan, before)->next;
    uint32_t preheader = plan_add_piece(plan, before, ROLE_REGION);
    const Block *header = &plan->flow.blocks[region];
    for (uint32_t p = 0; p < header->predecessor_count; p++) {
        Piece *from = plan_piece(plan, header->predecessors[p]);
        if (header->predecessors[p] != region && branches_to(from) == region)
            branch_of(from)->piece = preheader;
    }
    return preheader;
}
