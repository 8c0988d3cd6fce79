/* The pass that schedules every region of a function. */
#ifndef OPTIMIZE_BLOCK_REGIONS_H
#define OPTIMIZE_BLOCK_REGIONS_H

#include "optimize/plan/plan.h"

void schedule_regions(Plan *plan);

#endif
