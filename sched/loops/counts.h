/* How often each loop goes round. */
#ifndef SCHED_COUNTS_H
#define SCHED_COUNTS_H

#include "sched/analysis.h"

/* Gives each of the function's loops the count that the user gave, that the optimizer recorded, or the
 * default. */
void count_loops(Subject *subject);
/* Prefers a count that the code shows, unless it is 0 or the user gave one. */
void set_derived_trips(const Subject *subject, LoopTiming *loop, uint64_t trips);

#endif
