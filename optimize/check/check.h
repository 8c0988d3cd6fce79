/* The checker: proves symbolically that a rewritten program does what the original does.
 * It uses nothing of the optimizer, and trusts nothing that the optimizer tells it. */
#ifndef OPTIMIZE_CHECK_H
#define OPTIMIZE_CHECK_H

#include "program.h"

/* An instruction of the original and one of the rewritten program at which both are said to be in the same
 * state. */
typedef struct {
    uint32_t before, after;
} Cut;

/* A function's cuts in order, from its start. None says that the function is unchanged. */
typedef VECTOR(Cut) Claim;

typedef struct {
    const bool *scratch; /* by register */
    bool no_alias;
} Promises;

/* Sets faults[f] to what is wrong with function f, or to null. False if the two programs differ in a way that
 * is no one function's: in their functions, their data or their pointers to code. */
bool check_programs(const Program *before, const Program *after, const Claim *claims, Promises promises,
                    const char **faults);

#endif
