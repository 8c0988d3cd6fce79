/* Loop versioning: a loop gets a test for overlap, and a copy that runs when the test fails. */
#ifndef OPTIMIZE_MEMORY_VERSIONING_H
#define OPTIMIZE_MEMORY_VERSIONING_H

#include "optimize/plan/plan.h"

/* The edit of a round. Both copies are the same here; the scheduler later relies on the test. */
bool version_loops(Plan *plan);

#endif
