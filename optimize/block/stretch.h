/* --from and --to: the code outside the stretch keeps its order, its registers and its pairs. */
#ifndef OPTIMIZE_BLOCK_STRETCH_H
#define OPTIMIZE_BLOCK_STRETCH_H

#include "optimize/plan/plan.h"

/* Whether all of a region may be rewritten, as it may if there is no stretch. */
bool is_within_stretch(const Plan *plan, uint32_t region);
/* For any other region: schedules those of its instructions that are chosen, and copies the rest. */
void schedule_stretch(Plan *plan, uint32_t region);

#endif
