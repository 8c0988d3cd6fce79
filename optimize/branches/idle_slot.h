/* A quadword that a store can go to when it must have no effect. */
#ifndef OPTIMIZE_BRANCHES_IDLE_SLOT_H
#define OPTIMIZE_BRANCHES_IDLE_SLOT_H

#include "optimize/plan/plan.h"

/* Its offset from the stack pointer, or 0 if none is known. */
int32_t find_idle_slot(const Plan *plan);

#endif
