/* Works out which accesses of a loop cannot overlap, given that the branch before the loop was not taken. */
#ifndef OPTIMIZE_CHECK_OVERLAP_H
#define OPTIMIZE_CHECK_OVERLAP_H

#include "optimize/check/terms.h"

typedef struct OverlapProof OverlapProof;

/* For a block that branches to itself, and the state from which its proof starts. Sets the table's
 * `are_apart` if anything is shown. Release the result when that proof is done. */
OverlapProof *prove_no_overlap(TermTable *table, const ProofBlock *loop, const SymbolicState *start);
void overlap_proof_free(OverlapProof *proof);

#endif
