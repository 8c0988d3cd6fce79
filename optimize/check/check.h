/* The checker: proves symbolically that a rewritten program does what the original does.
 * It uses nothing of the optimizer or of analysis/, and trusts nothing that the optimizer tells it. */
#ifndef OPTIMIZE_CHECK_H
#define OPTIMIZE_CHECK_H

#include "optimize/check/function.h"

/* `check` proves the functions that have a claim. Sets faults[f] to what is wrong with function f, or to
 * null. Returns false if the two programs differ in a way that is no one function's: in their sections, data,
 * symbols or relocations. */
bool check_programs(const Program *before, const Program *after, const Claim *claims, Promises promises,
                    FunctionCheck *check, const char **faults);

#endif
