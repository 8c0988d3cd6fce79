/* The phrases that several formats share. */
#ifndef REPORT_PHRASES_H
#define REPORT_PHRASES_H

#include "execution.h"
#include "timing.h"

/* "single issue 7, dependency 12", from `first` on; empty if there are none. */
const char *describe_causes(Arena *arena, const double cycles[CAUSE_COUNT], Cause first);
/* The cause that stalled most, which has no cycles if nothing stalled. */
Cause worst_stall(const double cycles[CAUSE_COUNT]);
/* "ran 64 times, 82 cycles (branch miss 18); taken 63, missed 1", or "never ran". */
const char *describe_runs(Arena *arena, const Program *program, const Profile *run, uint32_t instruction);

/* A piece of advice: the problem, and what it costs. */
const char *advice_problem_words(Arena *arena, const Advice *advice);
/* One of its cures, and what that saved. Null past the last. */
const char *advice_cure_words(Arena *arena, const Advice *advice, uint32_t index);

/* A sentence on what bounds a run that has transfers. */
const char *transfers_verdict(Arena *arena, const Execution *execution);

/* What a loop's transfers take by the static model, as a phrase. */
const char *describe_loop_transfers(Arena *arena, const LoopTransfers *transfers);

#endif
