/* What the rounds share that prepare a loop of one block for pipelining. */
#ifndef OPTIMIZE_MODULO_SIMPLE_LOOP_H
#define OPTIMIZE_MODULO_SIMPLE_LOOP_H

#include "optimize/plan/plan.h"

/* Whether a region is a loop of one block, of a kind that can be pipelined. */
bool is_simple_loop(const Plan *plan, uint32_t region);
/* Whether it is such a loop, is on the timed path, and can have code put before it. */
bool may_get_preheader(const Plan *plan, uint32_t region);
/* Adds an empty piece through which all ways into such a loop lead. */
uint32_t plan_add_preheader(Plan *plan, uint32_t region);

Task loop_task(Plan *plan, uint32_t region, const Ops *ops, const uint8_t *tested_distances);
/* The fewest cycles for an iteration of these ops in such a region, if registers were no object. */
int32_t least_interval(Plan *plan, uint32_t region, const Ops *ops, const uint8_t *tested_distances);

#endif
