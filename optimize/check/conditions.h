/* What follows from the ways that the branches of one path went. */
#ifndef OPTIMIZE_CHECK_CONDITIONS_H
#define OPTIMIZE_CHECK_CONDITIONS_H

#include "optimize/check/terms.h"

typedef enum { TRUTH_ZERO, TRUTH_NONZERO, TRUTH_UNKNOWN } Truth;

/* That a term's preferred word, or the low half of that, is or is not zero. */
typedef struct {
    uint32_t term;
    bool on_halfword;
    Truth truth;
} Condition;

typedef struct {
    const TermTable *table;
    VECTOR(Condition) known;
    VECTOR(const Instruction *) makers; /* by term: an instruction that gave it, or null */
} PathConditions;

void conditions_note_maker(PathConditions *conditions, uint32_t term, const Instruction *maker);
Truth truth_of(const PathConditions *conditions, uint32_t term, bool on_halfword);
/* Whether all 128 bits of a term are zeros, or all are ones. */
Truth truth_of_mask(const PathConditions *conditions, uint32_t term);

#endif
