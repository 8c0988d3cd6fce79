/* The code that tests, once before a loop, that its pointers do not overlap; and what the loop gains by it.
 */
#ifndef OPTIMIZE_MEMORY_OVERLAP_TEST_H
#define OPTIMIZE_MEMORY_OVERLAP_TEST_H

#include "optimize/plan/plan.h"

typedef struct {
    Ops ops;            /* the last branches if they may overlap, and has no target yet */
    uint8_t *distances; /* for SchedulingTask.tested_distances */
} OverlapTest;

/* For a region that branches to itself. It is empty if none can be made. */
OverlapTest overlap_test_for(const Plan *plan, uint32_t region);
/* The same, but empty unless the code before the loop is that test. */
OverlapTest overlap_test_before(const Plan *plan, uint32_t region);
void overlap_test_free(OverlapTest *test);

#endif
