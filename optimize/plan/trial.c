#include "optimize/plan/trial.h"

#include <stdlib.h>

static void discard(PlanSnapshot *snapshot)
{
    for (uint32_t i = 0; i < snapshot->window.count; i++)
        free(snapshot->window.items[i].piece.ops.items);
    free(snapshot->window.items);
    *snapshot = (PlanSnapshot){0};
}

static void save(const Trial *trial, PlanSnapshot *snapshot)
{
    discard(snapshot);
    snapshot->piece_count = trial->plan->pieces.count;
    FOR_EACH_PIECE (id, trial->plan, trial->window) {
        SavedPiece saved = {id, trial->plan->pieces.items[id]};
        saved.piece.ops = ops_copy(&saved.piece.ops);
        VECTOR_PUSH(snapshot->window, saved);
    }
}

static void restore(const Trial *trial, const PlanSnapshot *snapshot)
{
    Piece *pieces = trial->plan->pieces.items;
    FOR_EACH_PIECE (id, trial->plan, trial->window)
        free(pieces[id].ops.items);
    trial->plan->pieces.count = snapshot->piece_count;
    for (uint32_t i = 0; i < snapshot->window.count; i++) {
        const SavedPiece *saved = &snapshot->window.items[i];
        pieces[saved->id] = saved->piece;
        pieces[saved->id].ops = ops_copy(&saved->piece.ops);
    }
}

void trial_begin(Trial *trial, Plan *plan, Window window)
{
    *trial = (Trial){.plan = plan, .window = window, .cost = plan_cost(plan, window)};
    save(trial, &trial->start);
}

void trial_withdraw(Trial *trial)
{
    restore(trial, &trial->start);
}

bool trial_offer(Trial *trial)
{
    PlanCost cost = plan_cost(trial->plan, trial->window);
    bool is_best = cost.total < trial->cost.total && cost.overlaps <= trial->cost.overlaps;
    if (is_best) {
        trial->cost = cost;
        save(trial, &trial->best);
    }
    trial_withdraw(trial);
    return is_best;
}

void trial_end(Trial *trial, bool adopt)
{
    if (trial->best.piece_count && adopt)
        restore(trial, &trial->best);
    discard(&trial->start);
    discard(&trial->best);
}
