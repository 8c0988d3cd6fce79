/* Straight code with a value tracker of its own. */
#ifndef ANALYSIS_TRACKED_RUN_H
#define ANALYSIS_TRACKED_RUN_H

#include "alias.h"

typedef struct {
    VECTOR(Instruction) code; /* the loads of the constants that the run reads, then the run */
    uint32_t start;           /* of the run */
    Flow flow;
    ValueTracker tracker;
} TrackedRun;

/* The run is tracked by itself, since the checker must be able to confirm each offset from one block. The
 * result must not move. */
void track_run(TrackedRun *tracked, const Aliases *aliases, CodeRun run);
void tracked_run_free(TrackedRun *tracked);

#endif
