/* Takes the trips and the branches' ways from a run of the input. */
#ifndef OPTIMIZE_COUNTS_H
#define OPTIMIZE_COUNTS_H

#include "compute_timing.h"

/* `run` times the same functions as `program` has, and perhaps more after them. */
void guide_by_run(const Program *program, const Timing *run, Guide *guides);
/* Gives the branches within functions that have no probability yet that of the estimate. */
void guide_by_estimate(const Timing *timing, Guide *guides);
bool function_ran(const Function *function, const Timing *run);

#endif
