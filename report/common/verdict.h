/* What transfers take, in words: those of a run, and those of a loop. */
#ifndef REPORT_VERDICT_H
#define REPORT_VERDICT_H

#include "execution.h"
#include "loop_timing.h"

/* One sentence. */
const char *transfers_verdict(Arena *arena, const Execution *execution);

/* What a loop's transfers take by the static model, as a phrase. */
const char *describe_loop_transfers(Arena *arena, const LoopTransfers *transfers);

#endif
