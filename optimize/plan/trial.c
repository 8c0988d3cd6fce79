#include "optimize/plan/trial.h"

#include <stdlib.h>

PlanSnapshot plan_save(const Plan *plan, Window window)
{
    PlanSnapshot snapshot = {window, .piece_count = plan->pieces.count, .unseen_gain = plan->unseen_gain};
    FOR_EACH_PIECE (id, plan, window) {
        SavedPiece saved = {id, *plan_piece(plan, id)};
        saved.piece.ops = ops_copy(&saved.piece.ops);
        VECTOR_PUSH(snapshot.pieces, saved);
    }
    return snapshot;
}

void plan_restore(Plan *plan, const PlanSnapshot *snapshot)
{
    FOR_EACH_PIECE (id, plan, snapshot->window)
        free(plan_piece(plan, id)->ops.items);
    plan->pieces.count = snapshot->piece_count;
    plan->unseen_gain = snapshot->unseen_gain;
    for (uint32_t i = 0; i < snapshot->pieces.count; i++) {
        const SavedPiece *saved = &snapshot->pieces.items[i];
        *plan_piece(plan, saved->id) = saved->piece;
        plan_piece(plan, saved->id)->ops = ops_copy(&saved->piece.ops);
    }
}

void snapshot_free(PlanSnapshot *snapshot)
{
    for (uint32_t i = 0; i < snapshot->pieces.count; i++)
        free(snapshot->pieces.items[i].piece.ops.items);
    free(snapshot->pieces.items);
}

void trial_begin(Trial *trial, Plan *plan, Window window)
{
    *trial = (Trial){.plan = plan, .cost = plan_cost(plan, window)};
    trial->start = plan_save(plan, window);
}

bool trial_offer(Trial *trial)
{
    PlanCost cost = plan_cost(trial->plan, trial->start.window);
    bool is_best = cost.total < trial->cost.total && cost.overlaps <= trial->cost.overlaps;
    if (is_best) {
        trial->cost = cost;
        snapshot_free(&trial->best);
        trial->best = plan_save(trial->plan, trial->start.window);
    }
    plan_restore(trial->plan, &trial->start);
    return is_best;
}

void trial_end(Trial *trial, bool adopt)
{
    if (trial->best.piece_count && adopt)
        plan_restore(trial->plan, &trial->best);
    snapshot_free(&trial->start);
    snapshot_free(&trial->best);
}
