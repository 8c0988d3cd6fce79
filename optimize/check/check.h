/* The checker: proves symbolically that a rewritten program does what the original does.
 * It uses nothing of the optimizer or of analysis/, and trusts nothing that the optimizer tells it. */
#ifndef OPTIMIZE_CHECK_CHECK_H
#define OPTIMIZE_CHECK_CHECK_H

#include "program.h"

/* An instruction of the original and one of the rewritten program at which both are said to be in the same
 * state. */
typedef struct {
    uint32_t before, after;
    /* So many instructions just before `after` are said to change nothing if they are run again there. */
    uint32_t invariants;
} CutPoint;

/* A function's cut points in order, from its start. None says that the function is unchanged. */
typedef VECTOR(CutPoint) CutPoints;

typedef struct {
    const bool *scratch;  /* by register */
    const bool *no_alias; /* by function; null if it is promised for none */
    bool abi;
} Promises;

/* A proof of one rewritten function. It returns the fault, or null. */
typedef struct FunctionProof FunctionProof;
typedef const char *FunctionCheck(FunctionProof *proof, bool no_alias);

/* For code that was scheduled block by block. */
const char *check_rewritten(FunctionProof *proof, bool no_alias);
/* For a function whose blocks were merged, copied or moved. The cut points may come in any order, and several
 * may share an instruction. Every loop, entry and place that a call returns to needs one. */
const char *check_paths(FunctionProof *function, bool no_alias);

/* `check` proves the functions that have a claim. Sets faults[f] to what is wrong with function f, or to
 * null. Returns false if the two programs differ in a way that is no one function's: in their sections, data,
 * symbols or relocations. */
bool check_programs(const Program *before, const Program *after, const CutPoints *claims, Promises promises,
                    FunctionCheck *check, const char **faults);

#endif
