/* Drops work that repeats within a block: copies, equal calculations, and loads of what is already known. */
#ifndef OPTIMIZE_MEMORY_REDUNDANCY_H
#define OPTIMIZE_MEMORY_REDUNDANCY_H

#include "optimize/plan/plan.h"

/* The edit of a round. */
bool drop_redundancy(Plan *plan);

#endif
