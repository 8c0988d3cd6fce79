/* The registers that --abi frees. docs/optimizer.md states the promise. */
#ifndef OPTIMIZE_LEGALITY_ABI_H
#define OPTIMIZE_LEGALITY_ABI_H

#include "liveness.h"
#include "optimize.h"

/* By function: what other code may read, by the ABI and by `options->scratch`. `passed` holds the registers
 * in which the file itself hands values on. Release the result with free(). */
VisibleRegisters *find_visible_registers(const Program *program, const OptimizeOptions *options,
                                         Registers passed);

/* False, with a warning, if the file holds code that no compiler emits and that the promise would break. */
bool may_follow_abi(const Program *program, Optimized *result);

#endif
