/* The two arms of a branch, and the block that does the work of both. */
#ifndef OPTIMIZE_BRANCHES_ARMS_H
#define OPTIMIZE_BRANCHES_ARMS_H

#include "optimize/branches/routes.h"
#include "optimize/branches/speculation.h"

enum { MAX_ARM = 24, MAX_ARM_REGIONS = 8 };

/* The code that only one way of a branch leads to. */
typedef struct {
    Op ops[MAX_ARM]; /* without branches */
    uint32_t count;
    uint32_t regions[MAX_ARM_REGIONS], region_count;
    uint32_t jumps; /* that are taken after the branch itself */
    const Op *test; /* in which it ends, or null */
    uint32_t to[2]; /* where it goes if that is not taken, and if it is; the same without one */
} Arm;

/* Whether it is a store whose address can be selected. */
bool may_divert(const Op *op);

/* Adds to `block` what the arms do, for the branch in which `head` ends. If the second ends in a test, so
 * does the block, with the same ways; the first arm must then go where the second can. */
void merge_arms(MergedBlock *block, const Routes *routes, uint32_t head, const Arm *arms[2],
                bool is_first_taken);

#endif
