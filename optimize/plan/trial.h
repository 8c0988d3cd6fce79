/* Choosing among changes to a plan. A pass makes a change and offers it. The trial times it, remembers it if
 * it is the best so far, and puts the plan back as it was. */
#ifndef OPTIMIZE_PLAN_TRIAL_H
#define OPTIMIZE_PLAN_TRIAL_H

#include "optimize/plan/cost.h"

typedef struct {
    uint32_t id;
    Piece piece;
} SavedPiece;

typedef struct {
    VECTOR(SavedPiece) window;
    uint32_t piece_count; /* of the whole plan, so that the pieces of a withdrawn offer are reused */
} PlanSnapshot;

typedef struct {
    Plan *plan;
    Window window;
    PlanSnapshot start, best;
    PlanCost cost; /* of the best */
} Trial;

void trial_begin(Trial *trial, Plan *plan, Window window);
/* Says whether the change is the best so far. */
bool trial_offer(Trial *trial);
void trial_withdraw(Trial *trial);
/* With `adopt`, the plan becomes the best offer, if any was better than the start. */
void trial_end(Trial *trial, bool adopt);

#endif
