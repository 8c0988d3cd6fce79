/* Cycles by cause, in words. */
#ifndef REPORT_CAUSES_H
#define REPORT_CAUSES_H

#include "profile.h"

/* "single issue 7, dependency 12", from `first` on; empty if there are none. */
const char *describe_causes(Arena *arena, const double cycles[CAUSE_COUNT], Cause first);
/* The cause that stalled most, which has no cycles if nothing stalled. */
Cause worst_stall(const double cycles[CAUSE_COUNT]);
/* "ran 64 times, 82 cycles (branch miss 18); taken 63, missed 1", or "never ran". */
const char *describe_runs(Arena *arena, const Program *program, const Profile *run, uint32_t instruction);

#endif
