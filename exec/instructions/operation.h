/* What the instructions compute from registers alone: all but loads, stores, branches, halts and channels.
 * Nothing here knows of time, and nothing uses the host's floating point. */
#ifndef EXEC_OPERATION_H
#define EXEC_OPERATION_H

#include "instruction.h"
#include "quadword.h"

typedef struct Operation Operation;
typedef void OperationFunction(const Operation *operation);

/* An instruction, decoded once and bound to its registers. It may point into itself, so it must not be moved.
 */
struct Operation {
    OperationFunction *perform;
    const Quadword *a;
    const Quadword *b; /* rb; or the immediate in every lane, so that `ai` is `a` */
    const Quadword *c; /* rc; or the old rt, which has the same field */
    Quadword *result;
    Quadword *fpscr;
    Quadword immediate;
    OpcodeId id;
    March march;
};

void operation_bind(Operation *operation, const Instruction *instruction, March march,
                    Quadword registers[REGISTER_COUNT], Quadword *fpscr);

/* The size of the pieces of a register that the instruction computes apart, or a multiple of that. */
size_t element_bytes(const Opcode *opcode);

/* Whether a branch on a register is taken. */
static inline bool operation_passes_test(const Operation *operation, const Instruction *branch)
{
    uint32_t tested =
        operation->c->word[0] & (instruction_has(branch, OPCODE_ON_HALFWORD) ? 0xffff : UINT32_MAX);
    return (tested != 0) == instruction_has(branch, OPCODE_ON_NONZERO);
}

/* The families, one to a file. */
OperationFunction perform_integer, perform_permute, perform_single, perform_double;

#endif
