/* Estimates one call of a function: the frequencies for each set of arguments that it is called with, their
 * mean, and the cycles of that. It passes the counts and the arguments of its own calls on. */
#include "sched/estimate/estimate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sched/estimate/call_graph.h"
#include "sched/passes.h"
#include "sched/paths/forced.h"

/* Sums over the invocations, by loop. */
typedef struct {
    double entries, iterations;
    LoopCount count;
    bool differs, is_weighed_by_guess;
} LoopSum;

static void estimator_open(Estimator *estimator, FunctionContext *context)
{
    Flow *flow = &context->flow;
    *estimator = (Estimator){.context = context,
                             .iterations = ARENA_NEW(&flow->arena, int64_t, flow->loop_count),
                             .ends = ARENA_NEW(&flow->arena, LoopEnd, flow->loop_count),
                             .callee_nesting = ARENA_NEW(&flow->arena, uint8_t, flow->loop_count),
                             .counts = ARENA_NEW(&flow->arena, LoopCount, flow->loop_count),
                             .odds = ARENA_NEW(&flow->arena, double, flow->edge_count),
                             .is_guessed = ARENA_NEW(&flow->arena, bool, flow->block_count),
                             .runs = frequencies_new(flow),
                             .block_basis = ARENA_NEW(&flow->arena, uint8_t, flow->block_count),
                             .entry_basis = ARENA_NEW(&flow->arena, uint8_t, flow->loop_count)};
    for (uint32_t l = 0; l < flow->loop_count; l++)
        estimator->iterations[l] = ANY_ITERATION;
    estimator->has_addresses =
        flow->loop_count && context->whole->calls->nodes[context->index].makes_addresses;
    const Profile *profile = &context->timing->estimate;
    for (uint32_t c = 0; c < profile->functions[context->index].call_count; c++) {
        const Call *call = &profile->calls.items[profile->functions[context->index].first_call + c];
        uint32_t loop = flow->blocks[flow_block_of(flow, call->instruction)].loop;
        if (loop != NO_INDEX && call->callee != NO_INDEX)
            estimator->callee_nesting[loop] =
                MAXIMUM(estimator->callee_nesting[loop], context->whole->calls->nodes[call->callee].nesting);
    }
}

static void add_to_mean(const Estimator *estimator, double weight, Basis weight_basis, Frequencies *mean,
                        LoopSum *loops)
{
    const FunctionContext *context = estimator->context;
    const Flow *flow = &context->flow;
    FunctionProfile *function = &context->timing->estimate.functions[context->index];
    for (uint32_t b = 0; b < flow->block_count; b++) {
        mean->blocks[b] += weight * estimator->runs.blocks[b];
        if (estimator->runs.blocks[b] == 0)
            continue;
        function->self_basis = basis_least_sure(function->self_basis, estimator->block_basis[b]);
        if (flow->blocks[b].loop != NO_INDEX) {
            LoopTiming *loop = context_loop(context, flow->blocks[b].loop);
            loop->count_basis = basis_least_sure(loop->count_basis, estimator->block_basis[b]);
        }
        function->lower |= estimator->runs.blocks[b] >= MAX_COUNT ? LOWER_CAPPED : 0;
    }
    for (uint32_t e = 0; e < flow->edge_count; e++)
        mean->edges[e] += weight * estimator->runs.edges[e];
    for (uint32_t l = 0; l < flow->loop_count; l++) {
        LoopSum *sum = &loops[l];
        double entries = weight * estimator->runs.entries[l];
        mean->entries[l] += entries;
        sum->differs |= entries > 0 && sum->entries > 0 && estimator->counts[l].trips != sum->count.trips;
        sum->is_weighed_by_guess |=
            entries > 0 && basis_least_sure(weight_basis, estimator->entry_basis[l]) == BASIS_ASSUMED;
        if (sum->entries == 0 || (entries > 0 && estimator->counts[l].basis > sum->count.basis))
            sum->count = estimator->counts[l];
        sum->entries += entries;
        sum->iterations += entries * estimator->counts[l].trips;
    }
}

static void record_trips(const FunctionContext *context, const LoopSum *sums)
{
    for (uint32_t l = 0; l < context->flow.loop_count; l++) {
        LoopTiming *loop = context_loop(context, l);
        if (loop->problem && context->is_open[context->flow.loops[l].header])
            context->timing->estimate.functions[context->index].lower |= LOWER_NOT_ANALYSED;
        if (loop->trips_basis == BASIS_ASSUMED && !loop->trips_are_marked) {
            loop->passes =
                tidy(sums[l].entries > 0 ? sums[l].iterations / sums[l].entries : sums[l].count.trips);
            loop->trips = loop->original_trips = (uint64_t)fmax(round(loop->passes), 1);
            loop->trips_basis =
                sums[l].differs && sums[l].is_weighed_by_guess ? BASIS_ASSUMED : sums[l].count.basis;
            loop->trips_are_guessed = sums[l].count.is_guess;
        }
        loop->count_basis = basis_least_sure(loop->count_basis, loop->trips_basis);
    }
}

/* Each invocation's blocks cost what they do in the mean. `blocks` has their frequencies, one after the
 * other. */
static void sum_up(const FunctionContext *context, const Frequencies *mean, const double *blocks)
{
    const Flow *flow = &context->flow;
    CallGraph *graph = context->whole->calls;
    FunctionProfile *function = &context->timing->estimate.functions[context->index];
    FOR_EACH_INVOCATION (id, graph, context->index) {
        for (uint32_t b = 0; b < flow->block_count; b++) {
            double cycles = 0;
            for (uint32_t i = flow->blocks[b].first; i <= block_last(&flow->blocks[b]); i++)
                cycles += context->timing->estimate.instructions[i].cycles;
            graph->invocations.items[id].self +=
                mean->blocks[b] > 0 ? cycles * (blocks[b] / mean->blocks[b]) : 0;
        }
        blocks += flow->block_count;
    }
    for (uint32_t i = context->first; i < context->first + flow->function->count; i++)
        function->self += context->timing->estimate.instructions[i].cycles;
}

static void note_problems(const FunctionContext *context)
{
    const Flow *flow = &context->flow;
    Timing *timing = context->timing;
    const char **problem = &timing->functions[context->index].problem;
    bool leaves = false;
    for (uint32_t b = 0; b < flow->block_count; b++)
        for (uint32_t e = 0; e < flow->blocks[b].edge_count && context->is_open[b]; e++)
            leaves |= flow->blocks[b].edges[e].to == NO_INDEX &&
                      edge_is_allowed(context, b, &flow->blocks[b].edges[e]);
    if (!leaves && memchr(context->is_open, false, flow->block_count))
        *problem = "the forced branches leave no way to a return, so what they cut off is not counted";
    uint32_t unknown = flow->unknown_branch;
    if (unknown != NO_INDEX)
        *problem = arena_printf(&timing->arena, "the jump at %s %s, so it is taken to leave the function",
                                place_name(&timing->arena, timing->program, unknown),
                                opcode_is_indirect(context->instructions[unknown].opcode)
                                    ? "has a computed target and no known table (--jump names its targets)"
                                    : "aims at no instruction");
    timing->estimate.functions[context->index].lower |= *problem ? LOWER_NOT_ANALYSED : 0;
}

/* A function that nothing calls is called once. But in a whole program, one whose calls are known not to run
 * has only its figures for one call. */
static void call_as_root(const FunctionContext *context)
{
    CallGraph *graph = context->whole->calls;
    const CallNode *node = &graph->nodes[context->index];
    bool is_hidden = node->shown == SHOWN_NOWHERE || (graph->is_whole_program && node->has_dead_call &&
                                                      !node->has_unlikely_call && !node->is_pointed_at);
    context->timing->estimate.functions[context->index].is_root = !is_hidden;
    invoke(graph, context->index,
           (Invocation){.is_hidden = is_hidden,
                        .basis = node->is_pointed_at ? BASIS_ASSUMED : BASIS_NONE,
                        .calls = 1});
}

/* The arguments of a recursion's level are a mean, so nothing is derived from them. */
static void doubt_counts(Estimator *estimator)
{
    const Flow *flow = &estimator->context->flow;
    memset(estimator->block_basis, BASIS_ASSUMED, flow->block_count);
    for (uint32_t l = 0; l < flow->loop_count; l++)
        if (estimator->counts[l].basis == BASIS_DERIVED)
            estimator->counts[l].basis = BASIS_ASSUMED;
}

void estimate_function(FunctionContext *context)
{
    Flow *flow = &context->flow;
    CallGraph *graph = context->whole->calls;
    if (graph->nodes[context->index].first_invocation == NO_INDEX)
        call_as_root(context);
    Estimator estimator;
    estimator_open(&estimator, context);
    CallNode *node = &graph->nodes[context->index];
    node->is_unfolded = node->calls_itself && !node->has_unseen_calls && unfold_recursion(&estimator);
    Frequencies mean = frequencies_new(flow);
    LoopSum *loops = ARENA_NEW(&flow->arena, LoopSum, flow->loop_count);
    size_t invocations = 0, filled = 0;
    FOR_EACH_INVOCATION (id, graph, context->index)
        invocations++;
    double *blocks = ARENA_NEW(&flow->arena, double, invocations * flow->block_count);
    bool are_hidden;
    double calls = counted_calls(graph, context->index, &are_hidden);
    FOR_EACH_INVOCATION (id, graph, context->index) {
        if (node->has_unseen_calls || (node->calls_itself && !node->is_unfolded)) {
            arguments_regard_as(&graph->invocations.items[id].arguments, ARGUMENT_TYPICAL);
            graph->invocations.items[id].basis = BASIS_ASSUMED;
        }
        Invocation invocation = graph->invocations.items[id];
        estimate_frequencies(&estimator, &invocation.arguments);
        if (invocation.is_inner)
            doubt_counts(&estimator);
        pass_calls_on(&estimator, id);
        if (invocation.is_hidden == are_hidden)
            add_to_mean(&estimator, invocation.calls / calls, invocation.basis, &mean, loops);
        for (uint32_t b = 0; b < flow->block_count; b++)
            blocks[filled++] = estimator.runs.blocks[b];
    }
    tracker_free(&estimator.tracker);
    record_trips(context, loops);
    note_problems(context);
    if (context->whole->options->counts_only)
        return;
    charge_cycles(context, &mean);
    sum_up(context, &mean, blocks);
}
