/* How often each loop goes round for one set of arguments: as its exits say, or else by a guess. */
#include "sched/estimate/exits.h"

/* A guess from a limit, which may be a timeout, stays within the quadwords of the local store. */
enum { MAX_ASSUMED_TRIPS = LOCAL_STORE_SIZE / QUADWORD_BYTES };

/* For a loop whose exits give no count. */
static LoopCount guess_count(Estimator *estimator, uint32_t loop, Exits exits)
{
    const FunctionContext *context = estimator->context;
    LoopCount count = {(double)context->timing->default_trips, BASIS_ASSUMED, .is_guess = true};
    if (context->whole->options->default_trips)
        return count;
    if ((estimator->arguments || estimator->has_addresses) && !exits.has_mismatch && exits.shifts == 0 &&
        !context->whole->is_joined[context->index]) {
        Evaluation evaluation = estimator_evaluation(estimator, false);
        exits.trips = (double)evaluate_room(&evaluation, loop);
        if (exits.trips > 0)
            return (LoopCount){fmin(expected_trips(exits), MAX_ASSUMED_TRIPS), BASIS_ASSUMED,
                               .fills_array = true};
    }
    /* An outermost loop that counts is a function's work, and its other exits are for errors. */
    bool counts = exits.has_limit && context->flow.loops[loop].parent == NO_INDEX;
    count.is_search = exits.has_mismatch || (exits.stays < 1 && !counts);
    if (count.is_search)
        count.trips = fmax(round(1 / (1 - exits.stays)), 2);
    else if (exits.shifts > 0)
        count = (LoopCount){exits.shifts, .basis = BASIS_ASSUMED};
    return count;
}

static LoopCount derive_count(Estimator *estimator, uint32_t loop)
{
    const FunctionContext *context = estimator->context;
    const TimingOptions *options = context->whole->options;
    Exits exits = read_exits(estimator, loop, false);
    LoopCount count = count_of(estimator, exits, false);
    if (!exits.has_trips && context->flow.loops[loop].parent != NO_INDEX)
        count = count_in_nest(estimator, loop, false);
    if (!exits.has_trips && count.trips == 0)
        count = count_in_nest(estimator, loop, true);
    if (count.basis == BASIS_ASSUMED)
        count.trips = options->default_trips ? 0 : fmin(count.trips, MAX_ASSUMED_TRIPS);
    if (count.trips > 0 && !context->whole->is_joined[context->index])
        return count;
    return guess_count(estimator, loop, exits);
}

/* Guesses must not multiply until they drown the counts that are known. So a guess around another, or around
 * a call of code with loops, counts as its square root: 100, 10, 3, 2. */
static void shrink_outer_guesses(Estimator *estimator)
{
    const Flow *flow = &estimator->context->flow;
    uint8_t *inside =
        arena_copy(&estimator->context->flow.arena, estimator->callee_nesting, flow->loop_count, 1);
    for (uint32_t l = flow->loop_count; l--;) {
        LoopCount *count = &estimator->counts[l];
        if (count->is_guess && inside[l] && !context_loop(estimator->context, l)->trips_are_marked)
            count->trips = fmax(round(pow(count->trips, pow(0.5, inside[l]))), 2);
        uint32_t parent = flow->loops[l].parent;
        if (parent != NO_INDEX)
            inside[parent] = (uint8_t)MAXIMUM(
                inside[parent], MINIMUM(inside[l] + (count->is_guess || count->fills_array), UINT8_MAX));
    }
}

static void count_loop(Estimator *estimator, uint32_t l)
{
    const FunctionContext *context = estimator->context;
    const Guide *guides = context->whole->options->guides;
    const LoopTiming *loop = context_loop(context, l);
    LoopCount *count = &estimator->counts[l];
    *count = (LoopCount){loop->passes, loop->trips_basis, .is_guess = loop->trips_are_guessed};
    if (guides && guides[loop->header].passes > 0) {
        *count = (LoopCount){guides[loop->header].passes, .basis = loop->trips_basis};
    } else if (loop->trips_basis == BASIS_ASSUMED && !loop->trips_are_marked && !loop->problem) {
        estimator->ends[l].trips = 0; /* its count must not rest on itself */
        *count = derive_count(estimator, l);
        estimator->ends[l].trips = (uint64_t)fmax(round(count->trips), 1);
        estimator->ends[l].is_exact = count->basis == BASIS_DERIVED && !count->varies;
    }
}

/* A loop's counter may be what a loop inside it leaves behind, and that is counted later. A search stays one
 * if the loop around it now rests on it, as where both step through the same text. */
static void count_again(Estimator *estimator)
{
    Flow *flow = &estimator->context->flow;
    for (uint32_t l = 0, searches_stay_until = 0; l < flow->loop_count; l++) {
        LoopCount old = estimator->counts[l], *count = &estimator->counts[l];
        if ((!old.is_guess && !old.fills_array && !old.varies) || (old.is_search && l < searches_stay_until))
            continue;
        count_loop(estimator, l);
        if (!old.varies && !count->is_guess && !count->fills_array && count->basis == BASIS_ASSUMED)
            searches_stay_until = MAXIMUM(searches_stay_until, flow->loops[l].last_descendant + 1);
    }
}

void count_trips(Estimator *estimator)
{
    uint32_t loops = estimator->context->flow.loop_count;
    for (uint32_t l = 0; l < loops; l++)
        estimator->ends[l] = (LoopEnd){0};
    for (uint32_t l = 0; l < loops; l++)
        count_loop(estimator, l);
    bool was_missed = false;
    for (uint32_t l = 0; l < loops; l++)
        was_missed |= estimator->ends[l].was_missed;
    if (was_missed)
        count_again(estimator);
    if (!estimator->context->whole->options->default_trips)
        shrink_outer_guesses(estimator);
}
