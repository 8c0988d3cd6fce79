/* What a plan costs, by the same analysis that times any program. */
#ifndef OPTIMIZE_PLAN_COST_H
#define OPTIMIZE_PLAN_COST_H

#include "optimize/plan/plan.h"

typedef struct {
    double total;       /* cycles, with the price of its words */
    double loop_cycles; /* for each original iteration of a loop that starts in the focus; or 0 */
    uint32_t overlaps;  /* hints that stand just before another hinted branch of a loop */
} PlanCost;

PlanCost plan_cost(Plan *plan, Window window);
/* Sets the trips and the branches' ways along which a plan is timed, by word of the latest layout. */
void plan_guides(const Plan *plan, Window window, Guide *guides);

#endif
