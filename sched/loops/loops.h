/* The steps by which loops.c times a loop. */
#ifndef SCHED_LOOPS_H
#define SCHED_LOOPS_H

#include "sched/paths/region.h"

/* counts.c */

/* Gives each of the function's loops the count that the user gave, that the optimizer recorded, or the
 * default. */
void count_loops(FunctionContext *context);

/* bounds.c: needs the steady state. */
void find_bounds(const FunctionContext *context, LoopTiming *loop);

/* extreme_paths.c: finds the cheapest and the dearest path, from the states at the header on entry and once
 * steady. */
void find_extreme_paths(const AcyclicRegion *region, const Pipeline *entered, const Pipeline *steady,
                        LoopTiming *loop);

#endif
