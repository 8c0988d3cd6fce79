/* Blocks are scheduled without their hints. This pass puts the original's hints back. */
#include "optimize/hints/hints.h"

/* Among the original's instructions from `first` up to `end`. */
static uint32_t count_barriers(const Plan *plan, uint32_t first, uint32_t end)
{
    uint32_t count = 0;
    for (uint32_t i = first; i < end; i++)
        count += is_barrier(&plan->code[i]);
    return count;
}

static bool target_changes(const Plan *plan, uint32_t from, uint32_t piece)
{
    for (uint32_t id = from + 1; id <= piece; id++)
        if (hint_range_across_barriers(plan, id, piece).is_closed)
            return true;
    return false;
}

/* `index` and `branch` are the original's instructions. */
static void restore_hint(Plan *plan, uint32_t index, uint32_t branch)
{
    uint32_t id = flow_block_of(&plan->flow, index);
    uint32_t piece = flow_block_of(&plan->flow, branch);
    if (!can_be_hinted(branch_of(plan_piece(plan, piece))) ||
        &plan->code[branch] != plan->regions[piece].last)
        return;
    bool is_indirect = opcode_is_indirect(plan->code[branch].opcode);
    uint32_t barriers = count_barriers(plan, index, plan->regions[id].first + plan->regions[id].count);
    bool is_anchored = count_barriers(plan, MINIMUM(index, branch), MAXIMUM(index, branch)) > 0;
    if (is_indirect && (id > piece || target_changes(plan, id, piece))) {
        if (is_anchored)
            return;
        id = piece;
        barriers = 0;
    }
    const Ops *ops = &plan_piece(plan, id)->ops;
    HintRange range = hint_range_between_barriers(ops, hint_range_across_barriers(plan, id, piece), barriers);
    if (range.first > range.last)
        return;
    uint32_t old = index > plan->regions[id].first ? index - plan->regions[id].first : 0;
    uint32_t near = MAXIMUM(range.first, MINIMUM(old, range.last)), at = near;
    while (at > range.first && near - at < HINT_LEAD && !hint_is_free(ops, at))
        at--;
    at -= at && ops->items[at - 1].pairs;
    put_hint(plan, (HintPosition){id, at}, piece)->anchored = is_anchored;
    if (branch >= index + HINT_LEAD && id <= piece)
        pad_lead(plan, (HintPosition){id, at}, piece);
}

void restore_hints(Plan *plan)
{
    for (uint32_t i = plan->function->first; i < plan->function->first + plan->function->count; i++) {
        const Instruction *hint = &plan->code[i];
        uint32_t branch = hint->opcode->kind == KIND_HINT
                              ? program_instruction_at(plan->program, plan->function, hint->hinted_branch)
                              : NO_INDEX;
        if (branch != NO_INDEX)
            restore_hint(plan, i, branch);
    }
}
