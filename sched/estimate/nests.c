/* Samples the iterations of a nest, for a count or a branch that changes with them. */
#include "sched/estimate/exits.h"

#include "sched/estimate/call_graph.h"

enum {
    /* A count that varies is the mean over this many iterations of the loops around it, evenly spaced. */
    MAX_SAMPLES = 512,
    MAX_SAMPLES_OF_ONE_LOOP = 64,
    MAX_OVERDRAFT = 64 * MAX_SAMPLES, /* of exit readings, to finish a nest */
    MAX_OUTER_LOOPS = 16,
};

/* A figure, over the iterations that come to a block: a loop's trips, or else whether a branch is taken. */
typedef struct {
    Estimator *estimator;
    uint32_t block, loop; /* `loop` has `block` as its header, or is NO_INDEX */
    bool may_guess;
    uint32_t outer[MAX_OUTER_LOOPS], outer_count; /* the innermost first */
    double samples;                               /* of each */
    double visits, sum, least, most;
    bool skips;     /* some iterations are no sample */
    bool has_doubt; /* in some sample the figure is not derived */
    const Block *exit;
} Nest;

/* `share` runs from 0, the first iteration, to 1, the last. */
static void pin(Estimator *estimator, uint32_t loop, double share)
{
    if (!is_timed_loop(estimator->context, loop))
        return;
    pin(estimator, estimator->context->flow.loops[loop].parent, share);
    estimator->iterations[loop] = ANY_ITERATION;
    double trips = estimator->counts[loop].varies ? expected_trips(read_exits(estimator, loop, false)) : 0;
    estimator->iterations[loop] =
        (int64_t)(share * fmax((trips > 0 ? trips : estimator->counts[loop].trips) - 1, 0));
}

void pin_middle(Estimator *estimator, uint32_t loop)
{
    pin(estimator, loop, 0.5);
}

void unpin(Estimator *estimator, uint32_t loop)
{
    for (; is_timed_loop(estimator->context, loop); loop = estimator->context->flow.loops[loop].parent)
        estimator->iterations[loop] = ANY_ITERATION;
}

/* Whether a branch is known to keep the iteration that a loop is in from a block. */
static bool is_bypassed(Estimator *estimator, uint32_t loop, uint32_t b)
{
    const Flow *flow = &estimator->context->flow;
    Evaluation evaluation = estimator_evaluation(estimator, false);
    for (uint32_t above; b != flow->loops[loop].header && (above = flow->blocks[b].dominator) != NO_INDEX;
         b = above) {
        const Block *test = &flow->blocks[above];
        estimator->context->whole->calls->exit_readings_left--;
        if (test->loop != loop || test->edge_count != 2 || test->edges[0].taken ||
            test->edges[0].to == test->edges[1].to || !is_only_way_into(flow, above, b))
            continue;
        bool is_taken;
        if (!estimator->context->whole->forced[block_last(test)] &&
            evaluate_branch(&evaluation, block_last(test), &is_taken) && test->edges[is_taken].to != b)
            return true;
    }
    return false;
}

static void measure(Nest *nest, double weight)
{
    Estimator *estimator = nest->estimator;
    double figure;
    if (nest->loop != NO_INDEX) {
        LoopCount count = count_of(estimator, read_exits(estimator, nest->loop, nest->may_guess), false);
        figure = count.trips;
        nest->has_doubt |= count.basis != BASIS_DERIVED;
        nest->exit = nest->visits == 0 || nest->exit == count.exit ? count.exit : NULL;
    } else {
        Evaluation evaluation = estimator_evaluation(estimator, false);
        bool is_taken;
        estimator->context->whole->calls->exit_readings_left--;
        nest->has_doubt |= !evaluate_branch(
            &evaluation, block_last(&estimator->context->flow.blocks[nest->block]), &is_taken);
        figure = is_taken;
    }
    nest->least = nest->visits > 0 ? fmin(nest->least, figure) : figure;
    nest->most = fmax(nest->most, figure);
    nest->visits += weight;
    nest->sum += weight * figure;
}

/* Adds up the figure over the `left` innermost loops around it. Samples lie in pairs about the middle, so the
 * mean of a count that grows evenly is exact. */
static void sample(Nest *nest, uint32_t left, double weight)
{
    Estimator *estimator = nest->estimator;
    if (estimator->context->whole->calls->exit_readings_left < -MAX_OVERDRAFT) {
        nest->has_doubt = true;
        return;
    }
    if (!left) {
        measure(nest, weight);
        return;
    }
    uint32_t outer = nest->outer[left - 1];
    uint32_t next = left > 1 ? estimator->context->flow.loops[nest->outer[left - 2]].header : nest->block;
    double trips =
        round(estimator->counts[outer].varies ? expected_trips(read_exits(estimator, outer, nest->may_guess))
                                              : estimator->counts[outer].trips);
    uint32_t samples = (uint32_t)fmin(trips, nest->samples);
    nest->skips |= samples < trips;
    for (uint32_t s = 0; s < samples; s++) {
        uint32_t mirror = samples - 1 - s;
        double from_end = floor((MINIMUM(s, mirror) + 0.5) * trips / samples);
        estimator->iterations[outer] = (int64_t)(s <= mirror ? from_end : trips - 1 - from_end);
        if (!is_bypassed(estimator, outer, next))
            sample(nest, left - 1, weight * trips / samples);
    }
    estimator->iterations[outer] = ANY_ITERATION;
}

/* `around` is the innermost loop to sample, and `most` the most samples of one loop. */
static Nest sample_nest(Nest nest, uint32_t around, double most)
{
    const FunctionContext *context = nest.estimator->context;
    double iterations = 1;
    for (uint32_t l = around; is_timed_loop(context, l); l = context->flow.loops[l].parent) {
        nest.outer[nest.outer_count++] = l;
        iterations *= nest.estimator->counts[l].trips;
    }
    nest.samples = iterations <= MAX_SAMPLES && most == MAX_SAMPLES_OF_ONE_LOOP
                       ? MAX_SAMPLES
                       : fmin(2 * floor(pow(MAX_SAMPLES + 0.5, 1.0 / nest.outer_count) / 2), most);
    sample(&nest, nest.outer_count, 1);
    return nest;
}

bool sample_branch(Estimator *estimator, uint32_t block, double *chance, bool *is_exact)
{
    const Block *test = &estimator->context->flow.blocks[block];
    Evaluation evaluation = estimator_evaluation(estimator, false);
    bool is_taken;
    pin_middle(estimator, test->loop);
    estimator->use = (IterationUse){0};
    bool is_known = evaluate_branch(&evaluation, block_last(test), &is_taken);
    unpin(estimator, test->loop);
    *chance = is_taken;
    *is_exact = true;
    if (!is_known || !estimator->use.reads)
        return is_known;
    if (estimator->context->whole->calls->exit_readings_left <= 0)
        return false;
    Nest nest = sample_nest((Nest){estimator, block, .loop = NO_INDEX}, test->loop, MAX_SAMPLES_OF_ONE_LOOP);
    *chance = nest.visits > 0 ? nest.sum / nest.visits : 0;
    *is_exact = !nest.skips;
    return !nest.has_doubt && nest.visits > 0;
}

static Exits exits_at(Estimator *estimator, uint32_t loop, bool may_guess, double share)
{
    uint32_t parent = estimator->context->flow.loops[loop].parent;
    pin(estimator, parent, share);
    Exits exits = read_exits(estimator, loop, may_guess);
    unpin(estimator, parent);
    return exits;
}

LoopCount count_in_nest(Estimator *estimator, uint32_t loop, bool may_guess)
{
    if (estimator->context->flow.loops[loop].parent != NO_INDEX &&
        estimator->context->whole->calls->exit_readings_left <= 0)
        return (LoopCount){.basis = BASIS_ASSUMED};
    estimator->use = (IterationUse){0};
    Exits middle = exits_at(estimator, loop, may_guess, 0.5);
    LoopCount count = count_of(estimator, middle, may_guess);
    const Loop *loops = estimator->context->flow.loops;
    uint32_t parent = loops[loop].parent;
    if (!middle.has_trips || !is_timed_loop(estimator->context, parent))
        return count;
    Exits first = exits_at(estimator, loop, may_guess, 0), last = exits_at(estimator, loop, may_guess, 1);
    Nest nest = {estimator, loops[loop].header, loop, .may_guess = may_guess};
    /* Three iterations lie on one line through the nest, and the count may change across it. */
    bool is_line = !estimator->use.is_uneven;
    for (uint32_t l = parent; is_timed_loop(estimator->context, l); l = loops[l].parent)
        is_line &= estimator->counts[l].trips >= 2;
    if (first.trips == middle.trips && last.trips == middle.trips &&
        (count.basis == BASIS_ASSUMED || is_line)) {
        bool is_deep =
            count.basis == BASIS_DERIVED && is_timed_loop(estimator->context, loops[parent].parent);
        Nest corners = is_deep ? sample_nest(nest, parent, 2) : nest;
        if (corners.least == corners.most)
            return count;
    }

    nest = sample_nest(nest, parent, MAX_SAMPLES_OF_ONE_LOOP);
    if (nest.visits == 0)
        return nest.has_doubt || nest.skips ? (LoopCount){count.trips, .basis = BASIS_ASSUMED} : count;
    count = (LoopCount){nest.sum / nest.visits, nest.has_doubt || may_guess ? BASIS_ASSUMED : BASIS_DERIVED,
                        nest.exit, .varies = true};
    for (uint32_t l = 0; l < nest.outer_count; l++)
        count.basis = basis_least_sure(count.basis, estimator->counts[nest.outer[l]].basis);
    /* The middle iteration may lie half a step off. */
    double rise = fabs(last.trips - first.trips), outer = estimator->counts[parent].trips;
    if (nest.skips && (estimator->use.is_uneven ||
                       fabs(first.trips + last.trips - 2 * middle.trips) > 2 + 2 * rise / outer))
        count.basis = BASIS_ASSUMED;
    return count;
}
