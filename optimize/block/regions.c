/* Schedules every region of a function, or what lies between --from and --to. */
#include <stdlib.h>

#include "optimize/block/block.h"

bool is_within_stretch(const Plan *plan, uint32_t region)
{
    ChosenStretch stretch = plan->options->stretch;
    const Region *whole = &plan->regions[region];
    return !stretch.end || (whole->first >= stretch.first && whole->first + whole->count <= stretch.end);
}

/* Hints are left out, since restore_hints puts them back. */
static void copy_instructions(const Plan *plan, uint32_t region, uint32_t first, uint32_t end, Ops *ops)
{
    const Instruction *code = plan->code;
    for (uint32_t i = first; i < end; i++) {
        if (code[i].opcode->unit == UNIT_HBR)
            continue;
        Op op = opcode_is_nop(code[i].opcode) ? op_make(code[i].opcode->id) : op_copy_of(&code[i], i);
        if (opcode_is_branch(code[i].opcode))
            op = *branch_of(plan_piece(plan, region));
        op.pairs = i + 1 < end && code[i].address % 8 == 0 && !opcode_pipe(code[i].opcode) &&
                   opcode_pipe(code[i + 1].opcode) && code[i + 1].opcode->unit != UNIT_HBR &&
                   !ends_region(&code[i]);
        VECTOR_PUSH(*ops, op);
    }
}

/* Code outside the stretch keeps its order, its registers and its pairs. */
static void schedule_stretch(Plan *plan, uint32_t region)
{
    const Region *whole = &plan->regions[region];
    ChosenStretch stretch = plan->options->stretch;
    uint32_t region_end = whole->first + whole->count;
    uint32_t first = MINIMUM(MAXIMUM(stretch.first, whole->first), region_end),
             end = MAXIMUM(MINIMUM(stretch.end, region_end), first);
    Ops *written = &plan_piece(plan, region)->ops, chosen = {0}, scheduled = {0}, ops = {0};
    for (uint32_t i = 0; i < written->count; i++)
        if (written->items[i].origin >= first && written->items[i].origin < end)
            VECTOR_PUSH(chosen, written->items[i]);
    SchedulingTask task = plan_task(plan, region, &chosen);
    /* The rest of the region may read whatever the function names. */
    task.live_in = task.live_out =
        registers_union(task.live_out, registers_union(task.live_in, plan->mentioned));
    int32_t ready[REGISTER_COUNT + 1] = {0};
    schedule_block(&task, ready, &scheduled);

    copy_instructions(plan, region, whole->first, first, &ops);
    for (uint32_t i = 0; i < scheduled.count; i++)
        VECTOR_PUSH(ops, scheduled.items[i]);
    copy_instructions(plan, region, end, region_end, &ops);
    free(chosen.items);
    free(scheduled.items);
    free(written->items);
    *written = ops;
}

void schedule_regions(Plan *plan)
{
    int32_t ready[REGISTER_COUNT + 1] = {0};
    for (uint32_t i = 0; i < plan->region_count; i++) {
        const Region *region = &plan->regions[i];
        if (!is_within_stretch(plan, i)) {
            schedule_stretch(plan, i);
            continue;
        }
        Piece *piece = plan_piece(plan, i);
        Ops written = piece->ops;
        piece->ops = (Ops){0};
        SchedulingTask task = plan_task(plan, i, &written);
        /* A region waits for the results of the one before only if it surely follows that. */
        if (!i || piece->passes > 0 || region[-1].next != i ||
            (ends_region(region[-1].last) && region[-1].target == NO_INDEX))
            memset(ready, 0, sizeof ready);
        if (region->target == i) /* a first run finds what a loop waits for from its own last iteration */
            schedule_block(&task, ready, &piece->ops);
        BlockResult result = schedule_block(&task, ready, &piece->ops);
        plan->notes[i].bound = result.bound;
        plan->notes[i].is_proved = result.length == result.bound;
        plan->notes[i].registers_wanted = result.length > result.bound ? result.registers_wanted : 0;
        free(written.items);
    }
    Ops *last = &plan_piece(plan, plan->region_count - 1)->ops;
    if (!last->count) /* its labels must stay within the function */
        VECTOR_PUSH(*last, op_make(OP_LNOP));
}
