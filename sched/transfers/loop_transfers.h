/* What a loop's transfers take, without running it. */
#ifndef SCHED_LOOP_TRANSFERS_H
#define SCHED_LOOP_TRANSFERS_H

#include "sched/context.h"
#include "value_tracker.h"

/* Needs the loop's steady state. */
void time_loop_transfers(const FunctionContext *context, ValueTracker *tracker, LoopTiming *loop);

#endif
