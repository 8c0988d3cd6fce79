/* The pass that pipelines loops. */
#ifndef OPTIMIZE_MODULO_LOOP_H
#define OPTIMIZE_MODULO_LOOP_H

#include "optimize/plan/plan.h"

/* Pipelines a region that is a whole loop, if that pays, and notes what holds it back. `loops_tried` counts
 * for the whole file. */
void pipeline_loop(Plan *plan, uint32_t region, uint32_t *loops_tried);
/* The fewest cycles of an iteration, without the hints and hbrp that a better schedule may not need. */
double loop_bound(const Program *program, const LoopTiming *loop);

#endif
