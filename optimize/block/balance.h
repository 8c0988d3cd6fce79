/* Moves a loop's copies from the even pipe to the odd, where that is less busy. */
#ifndef OPTIMIZE_BLOCK_BALANCE_H
#define OPTIMIZE_BLOCK_BALANCE_H

#include "optimize/plan/plan.h"

/* The edit of a round. */
bool balance_pipes(Plan *plan);

#endif
