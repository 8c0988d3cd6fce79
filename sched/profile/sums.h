/* Sums over instructions: by source line for the one pass, and by line, loop and function for a profile. */
#ifndef SCHED_PROFILE_SUMS_H
#define SCHED_PROFILE_SUMS_H

#include "timing.h"

/* Fills timing->lines and timing->line_of from the one pass. */
void sum_lines(Timing *timing);
/* Fills the second half of a profile. The timing has its lines and loops. */
void profile_sum(Profile *profile, const Timing *timing);
/* Adds each selected instruction to the line that `line_of` gives it. `breakdowns` is null for an estimate.
 */
void profile_sum_lines(const Profile *profile, const Timing *timing, const uint32_t *line_of, CostSum *costs,
                       Breakdown *breakdowns);

#endif
