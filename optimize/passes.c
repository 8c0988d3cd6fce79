/* The order in which a function is improved: its blocks, then its loops and hints from the hottest down. */
#include <math.h>
#include <stdlib.h>

#include "optimize/block/block.h"
#include "optimize/plan/plan.h"

static void schedule_regions(Plan *plan)
{
    int32_t ready[REGISTER_COUNT + 1] = {0};
    for (uint32_t i = 0; i < plan->body.count; i++) {
        const Region *region = &plan->body.regions[i];
        Ops written = plan->pieces.items[i].ops;
        plan->pieces.items[i].ops = (Ops){0};
        Task task = plan_task(plan, i, &written);
        if (!i || plan->pieces.items[i].passes > 0 || region[-1].next != i || region[-1].leaves)
            memset(ready, 0, sizeof ready);
        if (region->target == i) /* its own last iteration is what it waits for */
            schedule_block(&task, ready, &plan->pieces.items[i].ops);
        BlockResult result = schedule_block(&task, ready, &plan->pieces.items[i].ops);
        plan->notes[i].bound = result.bound;
        plan->notes[i].is_proved = result.length == result.bound;
        plan->notes[i].registers_wanted = result.length > result.bound ? result.registers_wanted : 0;
        free(written.items);
    }
    Ops *last = &plan->pieces.items[plan->body.count - 1].ops;
    if (!last->count) /* its labels must stay within the function */
        VECTOR_PUSH(*last, op_make("lnop"));
}

void improve_plan(Plan *plan, uint32_t *loops_tried, void (*advance)(void *context, uint32_t instructions),
                  void *context)
{
    const Body *body = &plan->body;
    schedule_regions(plan);
    restore_hints(plan);

    int32_t *coldness = alloc_zeroed(body->count, sizeof *coldness);
    for (uint32_t i = 0; i < body->count; i++)
        coldness[i] = -ilogb(body->regions[i].weight);
    uint32_t *order = order_by(coldness, body->count);
    for (uint32_t i = 0; i < body->count; i++) {
        improve_hint(plan, window_around(plan, order[i]), order[i]);
        improve_loop(plan, order[i], loops_tried);
        advance(context, body->regions[order[i]].count);
    }
    free(order);
    free(coldness);
}
