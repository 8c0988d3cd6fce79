/* The preferred word of the instructions that compilers work out counts with. */
#ifndef ANALYSIS_FOLD_H
#define ANALYSIS_FOLD_H

#include "opcode.h"

typedef struct {
    bool is_known; /* the instruction is one of those */
    uint32_t word;
} Folded;

/* `b` is the second operand or the immediate. */
Folded fold(OpcodeId id, uint32_t a, uint32_t b);

#endif
