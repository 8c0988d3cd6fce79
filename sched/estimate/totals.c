/* Carries the estimates of one call up the call graph, and turns them into those of the whole program. */
#include "sched/estimate/call_graph.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sched/estimate/estimate.h"
#include "sched/passes.h"
#include "sched/profile/sums.h"

/* One pass through a function, with its shares of its callees'. */
typedef struct {
    double selected_calls; /* how often the selected functions call it */
    double pass_cycles, pass_causes[CAUSE_COUNT];
} PassShare;

/* `weight` is the invocation's share of its function's figures for one call. */
static void add_callees(Profile *profile, CallGraph *graph, uint32_t f, Invocation *invocation, double weight)
{
    FunctionProfile *function = &profile->functions[f];
    invocation->inclusive += invocation->self;
    for (uint32_t c = 0; c < function->call_count; c++) {
        Call *call = &profile->calls.items[function->first_call + c];
        CallLink link = graph->links.items[invocation->first_link + c];
        call->count += weight * link.count;
        function->lower |=
            call->is_recursive && !(call->callee == f && graph->nodes[f].is_unfolded) ? LOWER_RECURSION : 0;
        if (link.callee == NO_INDEX || graph->nodes[call->callee].shown == SHOWN_NOWHERE)
            continue;
        const FunctionProfile *callee = &profile->functions[call->callee];
        double cycles = link.count * graph->invocations.items[link.callee].inclusive;
        Basis basis = link.is_guess ? BASIS_ASSUMED : callee->inclusive_basis;
        function->lower |= callee->lower;
        function->inclusive_basis = basis_least_sure(function->inclusive_basis, basis);
        invocation->inclusive = fmin(invocation->inclusive + cycles, MAX_COUNT * MAX_COUNT);
        if (graph->nodes[call->callee].shown == SHOWN_IN_CALLERS) {
            function->self += weight * cycles;
            profile->instructions[call->instruction].cycles += weight * cycles;
            function->self_basis = basis_least_sure(function->self_basis, basis);
        } else {
            call->total_cycles += weight * cycles;
        }
    }
}

static void sum_invocations(Profile *profile, CallGraph *graph, uint32_t f)
{
    FunctionProfile *function = &profile->functions[f];
    bool are_hidden;
    double calls = counted_calls(graph, f, &are_hidden);
    FOR_EACH_INVOCATION (id, graph, f) {
        Invocation *invocation = &graph->invocations.items[id];
        double weight = invocation->is_hidden == are_hidden ? invocation->calls / calls : 0;
        add_callees(profile, graph, f, invocation, weight);
        /* Each cycle counts once, in the call from outside. That comes later in the list. */
        Invocation *outer = &graph->invocations.items[invocation->outer];
        if (invocation->is_inner)
            outer->inclusive += invocation->inclusive * invocation->calls / outer->calls;
        else
            function->inclusive += weight * invocation->inclusive;
        if (!invocation->is_hidden)
            function->calls_basis = basis_least_sure(function->calls_basis, invocation->basis);
    }
    function->self = round(function->self * 100) / 100;
    function->inclusive = round(function->inclusive * 100) / 100;
    function->inclusive_basis = basis_least_sure(function->inclusive_basis, function->self_basis);
    function->calls = are_hidden ? 0 : tidy(calls);
    function->lower |=
        function->calls >= MAX_COUNT || function->inclusive >= MAX_COUNT * MAX_COUNT ? LOWER_CAPPED : 0;
    for (uint32_t c = function->first_call; c < function->first_call + function->call_count; c++) {
        profile->calls.items[c].total_count = profile->calls.items[c].count * function->calls;
        profile->calls.items[c].total_cycles = round(profile->calls.items[c].total_cycles * function->calls);
    }
}

/* What the selected functions' figures rest on, and what they leave out. */
static void gather_caveats(Timing *timing)
{
    Profile *profile = &timing->estimate;
    for (uint32_t f = 0; f < timing->program->functions.count; f++) {
        const FunctionProfile *estimate = &profile->functions[f];
        if (!timing->functions[f].selected || estimate->calls == 0)
            continue;
        profile->lower |= estimate->lower;
        profile->basis =
            basis_least_sure(profile->basis, basis_least_sure(estimate->self_basis, estimate->calls_basis));
    }
}

/* Turns the figures for one call of each function into those for the whole program. */
static void scale_by_calls(Timing *timing)
{
    const Program *program = timing->program;
    Profile *profile = &timing->estimate;
    for (uint32_t f = 0; f < program->functions.count; f++) {
        const Function *code = &program->functions.items[f];
        FunctionProfile *estimate = &profile->functions[f];
        estimate->total_inclusive = round(estimate->inclusive * estimate->calls);
        estimate->total_basis = basis_least_sure(estimate->inclusive_basis, estimate->calls_basis);
        /* Cycles are whole. Each instruction gets what the running sum has grown by, so the total is the
         * nearest. */
        double sum = 0;
        for (uint32_t i = code->first; i < code->first + code->count; i++) {
            double before = round(sum);
            sum += profile->instructions[i].cycles * estimate->calls;
            profile->instructions[i].count *= estimate->calls;
            profile->instructions[i].cycles = round(sum) - before;
        }
    }
    for (uint32_t e = 0; e < profile->edges.count; e++) {
        EdgeProfile *edge = &profile->edges.items[e];
        edge->count *= profile->functions[program_function_of(program, edge->from)].calls;
    }
}

/* A loop's cycles rest on its own count, those of the loops inside it, and its function's. */
static void find_loop_bases(Timing *timing)
{
    Profile *profile = &timing->estimate;
    for (uint32_t l = timing->loops.count; l--;) {
        const LoopTiming *loop = &timing->loops.items[l];
        Basis own = basis_least_sure(loop->count_basis, profile->functions[loop->function].calls_basis);
        Basis basis = profile->loops[l].basis = basis_least_sure(profile->loops[l].basis, own);
        if (loop->parent != NO_INDEX)
            profile->loops[loop->parent].basis = basis_least_sure(profile->loops[loop->parent].basis, basis);
    }
}

static bool shares_pass(const Timing *timing, const Call *call)
{
    return call->total_count > 0 && !call->is_recursive && call->callee != NO_INDEX &&
           timing->functions[call->caller].selected && timing->functions[call->callee].selected;
}

/* Shares each function's one pass among its calls, so that they add up to it. `order` has callees first. */
static void share_passes(Timing *timing, const IndexVector *order)
{
    PassShare *passes = alloc_zeroed(timing->program->functions.count, sizeof *passes);
    Profile *profile = &timing->estimate;
    for (uint32_t c = 0; c < profile->calls.count; c++)
        if (shares_pass(timing, &profile->calls.items[c]))
            passes[profile->calls.items[c].callee].selected_calls += profile->calls.items[c].total_count;
    for (uint32_t i = 0; i < order->count; i++) {
        uint32_t f = order->items[i];
        passes[f].pass_cycles = (double)timing->functions[f].totals.cycles;
        memcpy(passes[f].pass_causes, timing->functions[f].totals.causes.cycles,
               sizeof passes[f].pass_causes);
        for (uint32_t c = 0; c < profile->functions[f].call_count; c++) {
            Call *call = &profile->calls.items[profile->functions[f].first_call + c];
            if (!shares_pass(timing, call))
                continue;
            const PassShare *callee = &passes[call->callee];
            double share = call->total_count / callee->selected_calls;
            passes[f].pass_cycles += call->pass_cycles = callee->pass_cycles * share;
            for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
                passes[f].pass_causes[cause] += call->causes[cause] = callee->pass_causes[cause] * share;
        }
    }
    free(passes);
}

void estimate_program(const ProgramContext *whole)
{
    Timing *timing = whole->timing;
    CallGraph *graph = whole->calls;
    for (uint32_t i = 0; i < graph->order.count; i++)
        sum_invocations(&timing->estimate, graph, graph->order.items[i]);
    gather_caveats(timing);
    if (whole->options->counts_only)
        return;
    scale_by_calls(timing);
    profile_sum(&timing->estimate, timing);
    find_loop_bases(timing);
    share_passes(timing, &graph->order);
}
