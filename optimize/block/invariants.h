#ifndef OPTIMIZE_BLOCK_INVARIANTS_H
#define OPTIMIZE_BLOCK_INVARIANTS_H

#include "optimize/plan/plan.h"

/* A round: moves what each iteration of a loop of one block calculates alike to just before the loop. */
bool move_invariants(Plan *plan);

#endif
