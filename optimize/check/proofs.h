/* The parts of the checker's proofs. A part that returns a string returns the fault, or null. */
#ifndef OPTIMIZE_CHECK_PROOFS_H
#define OPTIMIZE_CHECK_PROOFS_H

#include "optimize/check/terms.h"

/* object.c */

/* The same sections, with the same flags and alignment, and the same functions in each. */
bool same_outline(const Program *before, const Program *after);
/* The same bytes, relocations and symbols, but for the shifts of the map. Tables for debugging and unwinding
 * are left out, since they describe the new code. So are instructions that name an address: see
 * check_unchanged. */
bool same_object(const AddressMap *map);

/* inner_addresses.c */

/* What is wrong with the gaps in the original, or with the addresses that the result loads; or null. */
const char *check_inner_addresses(const AddressMap *map, uint32_t function);

/* Tables of exceptions hold distances, so their bytes change. They must be made of the same statements, whose
 * labels have followed the code. Sets the faults of the functions where one has not. False if the statements
 * differ. */
bool check_exception_tables(const AddressMap *map, const char **faults);

/* function.c */

/* For a function that was not rewritten. It looks at the instructions that name an address; the others are
 * compared as bytes. */
const char *check_unchanged(const AddressMap *map, uint32_t function);
/* Parts of every proof: the result is unbroken code that ends as the original does, and two instructions that
 * hand over control do the same. */
const char *check_outline(const FunctionProof *proof);
const char *check_ending(const AddressMap *map, const Instruction *old, const SymbolicState *old_state,
                         const Instruction *new, const SymbolicState *new_state);

/* loop.c */

/* For a block that branches to its own start. */
const char *check_loop(TermTable *table, const ProofBlock *block);

/* overlap.c */

typedef struct OverlapProof OverlapProof;

/* Works out which accesses of such a loop cannot overlap, given that the branch before it was not taken. Sets
 * the table's `are_apart` if anything is shown. Release the result when that proof is done. */
OverlapProof *prove_no_overlap(TermTable *table, const ProofBlock *loop, const SymbolicState *start);
void overlap_proof_free(OverlapProof *proof);

/* saves.c: the stores and loads that a rewrite added only to save registers. */

/* `floor` is the offset from the stack pointer below which the original keeps nothing. */
bool accesses_idle_stack(const Instruction *instruction, int32_t floor);
/* Whether each such load of the rewritten function gives a register the value that it has already. */
bool restores_are_idle(const FunctionProof *proof, int32_t floor);

#endif
