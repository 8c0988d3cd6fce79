/* Finds the stores and loads that a rewrite added only to save registers, and shows that they do nothing. */
#ifndef OPTIMIZE_CHECK_SAVES_H
#define OPTIMIZE_CHECK_SAVES_H

#include "optimize/check/provenance.h"

/* `floor` is the offset from the stack pointer below which the original keeps nothing. */
bool accesses_idle_stack(const Instruction *instruction, int32_t floor);
/* Whether each such load of the rewritten function gives a register the value that it has already. */
bool restores_are_idle(const FunctionProof *proof, int32_t floor);

#endif
