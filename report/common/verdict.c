/* The one sentence on a run's transfers. */
#include "verdict.h"

const char *transfers_verdict(Arena *arena, const Execution *execution)
{
    static const char *const bounds[] = {[RUN_BOUND_COMPUTING] = "computing",
                                         [RUN_BOUND_LATENCY] = "the transfers' latency",
                                         [RUN_BOUND_BANDWIDTH] = "the transfers' bandwidth"};
    const Transfers *transfers = &execution->transfers;
    return arena_printf(
        arena, "The %s is bound by %s: with free transfers it would take %llu cycles, not %llu.",
        execution->cycles == execution->whole_cycles ? "run" : "stretch", bounds[transfers->bound],
        (unsigned long long)transfers->free_cycles, (unsigned long long)execution->cycles);
}
