/* Choosing among changes to a plan. A pass makes a change and offers it. The trial times it, remembers it if
 * it is the best so far, and puts the plan back as it was. */
#ifndef OPTIMIZE_PLAN_TRIAL_H
#define OPTIMIZE_PLAN_TRIAL_H

#include "optimize/plan/cost.h"

typedef struct {
    uint32_t id;
    Piece piece;
} SavedPiece;

/* A copy of the pieces of a window; {0} is an empty one. */
typedef struct {
    Window window;
    VECTOR(SavedPiece) pieces;
    uint32_t piece_count; /* of the whole plan, so that the pieces of a withdrawn offer are reused */
    double unseen_gain;
} PlanSnapshot;

PlanSnapshot plan_save(const Plan *plan, Window window);
/* Undoes all edits of the window since then. The snapshot can be used again. */
void plan_restore(Plan *plan, const PlanSnapshot *snapshot);
void snapshot_free(PlanSnapshot *snapshot);

typedef struct {
    Plan *plan;
    PlanSnapshot start, best;
    PlanCost cost; /* of the best */
} Trial;

void trial_begin(Trial *trial, Plan *plan, Window window);
/* Says whether the change is the best so far. */
bool trial_offer(Trial *trial);
/* With `adopt`, the plan becomes the best offer, if any was better than the start. */
void trial_end(Trial *trial, bool adopt);

#endif
