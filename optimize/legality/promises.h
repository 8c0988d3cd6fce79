/* Narrows the user's promises where the file itself contradicts them, or where they cannot have been meant.
 */
#ifndef OPTIMIZE_LEGALITY_PROMISES_H
#define OPTIMIZE_LEGALITY_PROMISES_H

#include "optimize.h"
#include "registers.h"

/* Takes out of `scratch` the link register, the stack pointer, and every register in which the file passes a
 * value from one function to another or keeps one across a call. Returns those last two kinds, and adds
 * warnings to `result`. */
Registers narrow_scratch(bool scratch[REGISTER_COUNT], const Program *program, const bool *is_entered,
                         Optimized *result);

bool promises_no_alias(const OptimizeOptions *options, const Function *function);
/* Warns of each --no-alias that names no function. */
void warn_of_idle_promises(const OptimizeOptions *options, const Program *program, Optimized *result);

/* By function: whether it continues another, as a cold path out of line does. It may then hold one pointer in
 * two incoming registers, so --no-alias does not apply to it. Release the result with free(). */
bool *find_function_parts(const Program *program);

#endif
