/* Asks the value tracker when each exit of a loop is taken. */
#include "sched/estimate/exits.h"

#include <string.h>

#include "sched/estimate/call_graph.h"
#include "sched/paths/forced.h"
#include "stack_variables.h"

/* The chance that an exit on data is passed by: Wu and Larus's loop branch heuristic, and that with the
 * opcode heuristic against it. */
static const double passes_exit = 0.88, passes_mismatch = 0.58;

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

Exits read_exits(Estimator *estimator, uint32_t loop, bool may_guess)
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
double expected_trips(Exits exits)
{
    if (exits.stays == 1 || exits.trips == 0)
        return exits.trips;
    double half = (exits.trips + 1) / 2;
    return exits.has_mismatch ? fmin(half, 1 / (1 - exits.stays)) : half;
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

LoopCount count_of(const Estimator *estimator, Exits exits, bool may_guess)
{
    bool is_derived =
        exits.is_sure && !exits.has_limit && exits.shifts == 0 && exits.stays == 1 && !may_guess;
    return (LoopCount){expected_trips(exits), is_derived ? BASIS_DERIVED : BASIS_ASSUMED,
                       .exit = is_derived ? first_test(&estimator->context->flow, &exits) : NULL};
}
