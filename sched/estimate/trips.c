/* How often each loop goes round for one set of arguments: as its exits say, or else by a guess. */
#include "sched/estimate/estimate.h"

#include <math.h>
#include <string.h>

#include "sched/estimate/call_graph.h"
#include "sched/paths/forced.h"
#include "stack_variables.h"

enum {
    /* A count that varies is the mean over this many iterations of the loops around it, evenly spaced. */
    MAX_SAMPLES = 512,
    MAX_SAMPLES_OF_ONE_LOOP = 64,
    MAX_OVERDRAFT = 64 * MAX_SAMPLES, /* of exit readings, to finish a nest */
    MAX_OUTER_LOOPS = 16,
    MAX_COPIES_OF_TEST = 8, /* a compiler gives each path round a loop its own */
    /* A guess from a limit, which may be a timeout, stays within the quadwords of the local store. */
    MAX_ASSUMED_TRIPS = LOCAL_STORE_SIZE / QUADWORD_BYTES,
};

/* The chance that an exit on data is passed by: Wu and Larus's loop branch heuristic, and that with the
 * opcode heuristic against it. */
static const double passes_exit = 0.88, passes_mismatch = 0.58;

/* What all the exits of a loop say together. */
typedef struct {
    double trips; /* the least that one gives, or 0 if the counter never meets its limit */
    bool has_trips, has_limit, has_mismatch;
    double shifts;                                  /* the guess of an exit on a shift, or 0 */
    uint32_t tests[MAX_COPIES_OF_TEST], test_count; /* the blocks that give those trips */
    bool is_sure;                                   /* one of them runs in each iteration */
    double stays; /* the chance that an iteration passes all exits on data */
} Exits;

static void start_tracking(Estimator *estimator)
{
    const FunctionContext *context = estimator->context;
    ValueTracker *tracker = open_tracker(context, &estimator->tracker);
    if (!may_have_stack_variables(&context->flow))
        return;
    CallGraph *graph = context->whole->calls;
    if (!graph->promoted)
        graph->promoted = alloc_zeroed(context->whole->program->instructions.count, sizeof(Instruction));
    memcpy(&graph->promoted[context->first], &context->instructions[context->first],
           context->flow.function->count * sizeof(Instruction));
    promote_stack_variables(tracker, graph->promoted);
    SsaOptions options = tracker->ssa.options;
    tracker_free(tracker);
    estimator->promoted = context->flow;
    estimator->promoted.instructions = graph->promoted;
    tracker_init(tracker, &estimator->promoted, options);
}

Evaluation estimator_evaluation(Estimator *estimator, bool may_guess)
{
    if (!estimator->tracker.ssa.flow)
        start_tracking(estimator);
    return (Evaluation){&estimator->tracker, estimator->arguments, estimator->iterations,
                        estimator->ends,     &estimator->use,      may_guess};
}

static void add_exit(Exits *exits, LoopExit exit, uint32_t block)
{
    if (exit.kind == EXIT_AFTER_TRIPS && (exits->trips == 0 || (double)exit.trips < exits->trips)) {
        exits->trips = (double)exit.trips;
        exits->test_count = 0;
    }
    if (exit.kind == EXIT_AFTER_TRIPS && (double)exit.trips == exits->trips &&
        exits->test_count < MAX_COPIES_OF_TEST)
        exits->tests[exits->test_count++] = block;
    if (exit.kind == EXIT_ON_SHIFT)
        exits->shifts = (double)exit.trips;
    exits->has_trips |= exit.kind == EXIT_AFTER_TRIPS || exit.kind == EXIT_NEVER;
    exits->has_limit |= exit.kind == EXIT_AT_LIMIT;
    exits->has_mismatch |= exit.kind == EXIT_ON_MISMATCH;
    exits->stays *= exit.kind == EXIT_ON_DATA       ? passes_exit
                    : exit.kind == EXIT_ON_MISMATCH ? passes_mismatch
                                                    : 1;
}

static Exits read_exits(Estimator *estimator, uint32_t loop, bool may_guess)
{
    const Flow *flow = &estimator->context->flow;
    Evaluation evaluation = estimator_evaluation(estimator, may_guess);
    Exits exits = {.stays = 1};
    if (flow->loops[loop].parent != NO_INDEX &&
        estimator->iterations[flow->loops[loop].parent] != ANY_ITERATION)
        estimator->context->whole->calls->exit_readings_left -= 1 + flow->loops[loop].member_count / 8;
    for (uint32_t m = 0; m < flow->loops[loop].member_count; m++) {
        uint32_t b = flow->members[flow->loops[loop].first_member + m];
        const Block *block = &flow->blocks[b];
        for (const Edge *edge = block->edges; edge < block->edges + block->edge_count; edge++) {
            if (flow_loop_holds(flow, loop, edge->to) || !edge_is_allowed(estimator->context, b, edge))
                continue;
            add_exit(&exits, evaluate_exit(&evaluation, loop, b, edge), b);
        }
    }
    exits.is_sure = exits.test_count && each_iteration_runs(flow, loop, exits.tests, exits.test_count);
    return exits;
}

/* A search that has a limit is taken to end half way. */
static double expected_trips(Exits exits)
{
    if (exits.stays == 1 || exits.trips == 0)
        return exits.trips;
    double half = (exits.trips + 1) / 2;
    return exits.has_mismatch ? fmin(half, 1 / (1 - exits.stays)) : half;
}

/* Iterations of the loops around one */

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

/* Of tests that would leave in the same iteration, the first does. */
static const Block *first_test(const Flow *flow, const Exits *exits)
{
    for (uint32_t t = 0; t < exits->test_count; t++) {
        uint32_t dominated = 0;
        for (uint32_t other = 0; other < exits->test_count; other++)
            dominated += flow_dominates(flow, exits->tests[t], exits->tests[other]);
        if (dominated == exits->test_count)
            return &flow->blocks[exits->tests[t]];
    }
    return NULL;
}

static LoopCount count_of(const Estimator *estimator, Exits exits, bool may_guess)
{
    bool is_derived =
        exits.is_sure && !exits.has_limit && exits.shifts == 0 && exits.stays == 1 && !may_guess;
    return (LoopCount){expected_trips(exits), is_derived ? BASIS_DERIVED : BASIS_ASSUMED,
                       .exit = is_derived ? first_test(&estimator->context->flow, &exits) : NULL};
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

/* No trips if the code does not give them. */
static LoopCount count_in_nest(Estimator *estimator, uint32_t loop, bool may_guess)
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
