/* What the checker is told: where to look, and what the user has promised. */
#ifndef OPTIMIZE_CHECK_CLAIM_H
#define OPTIMIZE_CHECK_CLAIM_H

#include "program.h"

/* An instruction of the original and one of the rewritten program at which both are said to be in the same
 * state. */
typedef struct {
    uint32_t before, after;
    /* So many instructions just before `after` are said to change nothing if they are run again there. */
    uint32_t invariants;
} CutPoint;

/* A function's cut points in order, from its start. None says that the function is unchanged. */
typedef VECTOR(CutPoint) Claim;

typedef struct {
    const bool *scratch;  /* by register */
    const bool *no_alias; /* by function; null if it is promised for none */
    bool abi;
} Promises;

#endif
