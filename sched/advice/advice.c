/* Looks for every kind of advice on a function's timed paths. */
#include "sched/advice/findings.h"
#include "sched/passes.h"

static void advise_on_path(const TimedPath *timed)
{
    for (uint32_t i = 0; i < timed->schedule->path.instruction_count; i++) {
        if (!slot_stall_cycles(&timed->schedule->slots[i]) || !is_judged_here(timed, i))
            continue;
        advise_on_waits(timed, i);
        advise_on_miss(timed, i);
    }
    advise_on_longest_stalls(timed);
    advise_on_pairs(timed);
    if (timed->loop)
        advise_on_hint_in_loop(timed);
}

void advise_function(const FunctionContext *context)
{
    advise_on_path(&(TimedPath){context, &context->call_path, NULL});
    for (uint32_t l = 0; l < context->flow.loop_count; l++) {
        const LoopTiming *loop = context_loop(context, l);
        if (!loop->problem)
            advise_on_path(&(TimedPath){context, &loop->steady, loop});
    }
    advise_on_hints(context);
}
