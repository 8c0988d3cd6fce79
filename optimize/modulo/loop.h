/* The pass that pipelines loops, and what the rounds that prepare a loop for it need to know. */
#ifndef OPTIMIZE_MODULO_LOOP_H
#define OPTIMIZE_MODULO_LOOP_H

#include "optimize/plan/plan.h"

enum { MAX_KERNEL = 256 }; /* instructions */

/* loop.c */

/* Pipelines a region that is a whole loop, if that pays, and notes what holds it back. `loops_tried` counts
 * for the whole file. */
void pipeline_loop(Plan *plan, uint32_t region, uint32_t *loops_tried);
/* The fewest cycles of an iteration, without the hints and hbrp that a better schedule may not need. */
double loop_bound(const Program *program, const LoopTiming *loop);

/* search.c */

typedef struct {
    double cycles;      /* for each iteration */
    Registers borrowed; /* the spare registers that it uses */
} Pipelining;

SchedulingTask loop_task(const Plan *plan, uint32_t region, const Ops *ops, const uint8_t *tested_distances);
/* What pipelining would give if these registers were dead too. The plan stays as it is. */
Pipelining try_pipelining(Plan *plan, uint32_t region, SchedulingTask task, Registers freed);
/* The fewest cycles for an iteration if registers were no object, or `limit` rounded up. */
int32_t least_interval(SchedulingTask task, double limit);

/* preheader.c */

/* Whether a region is a loop of one block on the timed path that can be pipelined, and can have code put
 * before it. */
bool may_get_preheader(const Plan *plan, uint32_t region);
/* Adds an empty piece through which all ways into such a loop lead. */
uint32_t plan_add_preheader(Plan *plan, uint32_t region);

#endif
