#include "tracked_run.h"

#include <stdlib.h>

/* Copies the instructions that give the run's incoming registers constant values. */
static void add_constant_loads(const Aliases *aliases, CodeRun run, TrackedRun *tracked)
{
    Registers seen = NO_REGISTERS;
    for (uint32_t i = 0; i < run.count; i++) {
        for (unsigned k = 0; k < COUNT_OF(run.code[i].reads) && run.origins[i] != NO_INDEX; k++) {
            uint32_t load = aliases->constant_loads[run.origins[i] - aliases->flow->function->first][k];
            uint8_t reg = run.code[i].reads[k];
            if (load != NO_INDEX && aliases->flow->instructions[load].writes == reg &&
                !registers_have(&seen, reg))
                VECTOR_PUSH(tracked->code, aliases->flow->instructions[load]);
            registers_add(&seen, reg);
        }
        registers_add(&seen, run.code[i].writes);
    }
}

void track_run(TrackedRun *tracked, const Aliases *aliases, CodeRun run)
{
    *tracked = (TrackedRun){0};
    if (aliases)
        add_constant_loads(aliases, run, tracked);
    tracked->start = tracked->code.count;
    for (uint32_t i = 0; i < run.count; i++)
        VECTOR_PUSH(tracked->code, run.code[i]);
    flow_build_straight(&tracked->flow, tracked->code.items, tracked->code.count,
                        run.is_loop ? tracked->start : NO_INDEX);
    tracker_init(&tracked->tracker, &tracked->flow, (SsaOptions){0});
}

void tracked_run_free(TrackedRun *tracked)
{
    tracker_free(&tracked->tracker);
    flow_free(&tracked->flow);
    free(tracked->code.items);
}
