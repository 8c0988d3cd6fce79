#include "optimize/block/regions.h"

#include <stdlib.h>

#include "optimize/block/block.h"
#include "optimize/block/stretch.h"

void schedule_regions(Plan *plan)
{
    int32_t ready[REGISTER_COUNT + 1] = {0};
    for (uint32_t i = 0; i < plan->body.count; i++) {
        const Region *region = &plan->body.regions[i];
        if (!is_within_stretch(plan, i)) {
            schedule_stretch(plan, i);
            continue;
        }
        Ops written = plan->pieces.items[i].ops;
        plan->pieces.items[i].ops = (Ops){0};
        Task task = plan_task(plan, i, &written);
        /* A region waits for the results of the one before only if it surely follows that. */
        if (!i || plan->pieces.items[i].passes > 0 || region[-1].next != i ||
            (ends_region(region_last(&plan->body, region - 1)) && region[-1].target == NO_INDEX))
            memset(ready, 0, sizeof ready);
        if (region->target == i) /* a first run finds what a loop waits for from its own last iteration */
            schedule_block(&task, ready, &plan->pieces.items[i].ops);
        BlockResult result = schedule_block(&task, ready, &plan->pieces.items[i].ops);
        plan->notes[i].bound = result.bound;
        plan->notes[i].is_proved = result.length == result.bound;
        plan->notes[i].registers_wanted = result.length > result.bound ? result.registers_wanted : 0;
        free(written.items);
    }
    Ops *last = &plan->pieces.items[plan->body.count - 1].ops;
    if (!last->count) /* its labels must stay within the function */
        VECTOR_PUSH(*last, op_make(OP_LNOP));
}
