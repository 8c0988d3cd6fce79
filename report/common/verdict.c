/* The sentences on transfers that several formats share. */
#include "verdict.h"

#include "text.h"

const char *transfers_verdict(Arena *arena, const Execution *execution)
{
    static const char *const bounds[] = {[RUN_BOUND_COMPUTING] = "computing",
                                         [RUN_BOUND_LATENCY] = "the transfers' latency",
                                         [RUN_BOUND_BANDWIDTH] = "the transfers' bandwidth"};
    const Transfers *transfers = &execution->transfers;
    const char *subject = execution->cycles == execution->whole_cycles ? "run" : "stretch";
    if (transfers->free_cycles == execution->cycles)
        return arena_printf(arena, "The %s is bound by computing: it loses no cycle to transfers.", subject);
    return arena_printf(arena,
                        "The %s is bound by %s: with free transfers it would take %llu cycles, not %llu.",
                        subject, bounds[transfers->bound], (unsigned long long)transfers->free_cycles,
                        (unsigned long long)execution->cycles);
}

const char *describe_loop_transfers(Arena *arena, const LoopTransfers *transfers)
{
    const char *uncounted =
        arena_printf(arena, "%u command%s not counted (a list, an atomic or no constant size)",
                     transfers->uncounted, plural(transfers->uncounted));
    if (!transfers->count)
        return uncounted;
    return arena_printf(
        arena,
        "%llu bytes in %u command%s take %.0f cycles one by one, %.0f overlapped, if aligned to 128%s%s",
        (unsigned long long)transfers->bytes, transfers->count, plural(transfers->count),
        transfers->one_by_one, transfers->overlapped, transfers->uncounted ? "; " : "",
        transfers->uncounted ? uncounted : "");
}
