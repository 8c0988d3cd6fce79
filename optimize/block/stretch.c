#include "optimize/block/stretch.h"

#include <stdlib.h>

#include "optimize/block/block.h"

bool is_within_stretch(const Plan *plan, uint32_t region)
{
    ChosenStretch stretch = plan->options->stretch;
    const Region *whole = &plan->body.regions[region];
    return !stretch.end || (whole->first >= stretch.first && whole->first + whole->count <= stretch.end);
}

/* Hints are left out, since restore_hints puts them back. */
static void copy_instructions(const Plan *plan, const Region *region, uint32_t first, uint32_t end, Ops *ops)
{
    const Instruction *code = plan->body.program->instructions.items;
    for (uint32_t i = first; i < end; i++) {
        if (code[i].opcode->unit == UNIT_HBR)
            continue;
        Op op = opcode_is_nop(code[i].opcode) ? op_make(code[i].opcode->id) : op_copy_of(&code[i], i);
        if (opcode_is_branch(code[i].opcode))
            op = *branch_of(plan_piece(plan, (uint32_t)(region - plan->body.regions)));
        op.pairs = i + 1 < end && code[i].address % 8 == 0 && !opcode_pipe(code[i].opcode) &&
                   opcode_pipe(code[i + 1].opcode) && code[i + 1].opcode->unit != UNIT_HBR &&
                   !ends_region(&code[i]);
        VECTOR_PUSH(*ops, op);
    }
}

void schedule_stretch(Plan *plan, uint32_t region)
{
    const Region *whole = &plan->body.regions[region];
    ChosenStretch stretch = plan->options->stretch;
    uint32_t region_end = whole->first + whole->count;
    uint32_t first = MINIMUM(MAXIMUM(stretch.first, whole->first), region_end),
             end = MAXIMUM(MINIMUM(stretch.end, region_end), first);
    Ops *written = &plan_piece(plan, region)->ops, chosen = {0}, scheduled = {0}, ops = {0};
    for (uint32_t i = 0; i < written->count; i++)
        if (written->items[i].origin >= first && written->items[i].origin < end)
            VECTOR_PUSH(chosen, written->items[i]);
    Task task = plan_task(plan, region, &chosen);
    /* The rest of the region may read whatever the function names. */
    task.live_in = task.live_out =
        registers_union(task.live_out, registers_union(task.live_in, plan->body.mentioned));
    int32_t ready[REGISTER_COUNT + 1] = {0};
    if (chosen.count)
        schedule_block(&task, ready, &scheduled);

    copy_instructions(plan, whole, whole->first, first, &ops);
    for (uint32_t i = 0; i < scheduled.count; i++)
        VECTOR_PUSH(ops, scheduled.items[i]);
    copy_instructions(plan, whole, end, region_end, &ops);
    free(chosen.items);
    free(scheduled.items);
    free(written->items);
    *written = ops;
}
