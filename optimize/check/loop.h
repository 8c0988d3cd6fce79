/* The proof for a block that branches to its own start. */
#ifndef OPTIMIZE_CHECK_LOOP_H
#define OPTIMIZE_CHECK_LOOP_H

#include "optimize/check/terms.h"

/* Returns the fault, or null. */
const char *check_loop(TermTable *table, const ProofBlock *block);

#endif
