/* The passes that place branch hints. */
#ifndef OPTIMIZE_HINTS_HINTS_H
#define OPTIMIZE_HINTS_HINTS_H

#include "optimize/plan/plan.h"

/* Puts the original's hints back, each as near to its old place as it is free. */
void restore_hints(Plan *plan);
/* Gives a piece's branch the hint that pays best, if any does. */
void improve_hint(Plan *plan, Window window, uint32_t piece);
/* Takes out the hints for a piece's branch, and the padding that they needed. */
void remove_hints(Plan *plan, Window window, uint32_t piece);

/* The rest is what those passes share. `piece` is always the piece whose branch is hinted. */

/* Before op `at` of a piece. */
typedef struct {
    uint32_t piece, at;
} HintPosition;

/* The positions in one piece at which a hint may stand. Empty if `first` is above `last`. */
typedef struct {
    uint32_t first, last;
    bool is_closed; /* no earlier piece will do */
} HintRange;

static inline bool is_hint_for(const Op *op, uint32_t piece)
{
    return op->code.opcode->kind == KIND_HINT && op->piece == piece;
}

bool can_be_hinted(const Op *branch);
Op hint_for(const Plan *plan, uint32_t piece);
/* Whether a hint here would share the cycle of the op before it. */
bool hint_is_free(const Ops *ops, uint32_t at);
Op *put_hint(Plan *plan, HintPosition position, uint32_t piece);
/* Pads the way from a hint to its branch up to HINT_LEAD words (H3). */
void pad_lead(Plan *plan, HintPosition hint, uint32_t piece);

/* Where in piece `id` a hint would work: after any call, return or sync, and after the branch's target is
 * set. */
HintRange hint_range_across_barriers(const Plan *plan, uint32_t id, uint32_t piece);
/* Narrows a range to the positions that have this many of the ops' barriers after them. */
HintRange hint_range_between_barriers(const Ops *ops, HintRange range, uint32_t barriers);
/* Where a new hint may stand. No barrier lies between it and its branch, so it enters no timed region. */
HintRange hint_range(const Plan *plan, uint32_t id, uint32_t piece);

#endif
