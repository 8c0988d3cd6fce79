/* What pipelining could achieve, for the rounds that prepare a loop for it. */
#ifndef OPTIMIZE_MODULO_INTERVAL_H
#define OPTIMIZE_MODULO_INTERVAL_H

#include "optimize/plan/plan.h"

/* Whether a region is a loop of one block, of a kind that can be pipelined. */
bool is_simple_loop(const Plan *plan, uint32_t region);
/* The fewest cycles for an iteration of these ops in such a region, if registers were no object. */
int32_t least_interval(Plan *plan, uint32_t region, const Ops *ops, const uint8_t *tested_distances);

#endif
