/* Under --abi, a loop that is short of registers saves some below the stack pointer. */
#ifndef OPTIMIZE_MEMORY_SAVES_H
#define OPTIMIZE_MEMORY_SAVES_H

#include "optimize/plan/plan.h"

/* The edit of a round. It only stores and reloads them. That makes them dead in the loop, where the
 * scheduler later finds them. */
bool save_registers(Plan *plan);
/* A round: the same around a whole function that calls nothing, if its loops need them to lose their
 * branches. */
bool save_registers_for_branches(Plan *plan);

#endif
