/* Estimates one call of a function: one path from its start to a return, which passes each loop once, and
 * for each loop the rest of its trips at its steady cost. */
#include "sched/passes.h"
#include "sched/paths/region.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void add_runs(FunctionContext *context, const Schedule *schedule, double runs)
{
    Profile *estimate = &context->timing->estimate;
    uint32_t length = schedule->path.instruction_count;
    for (uint32_t i = 0; i < length; i++) {
        unsigned cycles = 0;
        for (uint32_t pass = 0; pass < schedule->period; pass++)
            cycles += slot_cycles(&schedule->slots[pass * length + i]);
        uint32_t index = schedule->instructions[i];
        InstructionProfile *instruction = &estimate->instructions[index];
        instruction->cycles +=
            schedule->period == 1 ? runs * cycles : round(runs * cycles / schedule->period);
        instruction->count += runs;
        bool is_call = opcode_links(context->instructions[index].opcode);
        if (schedule->slots[i].taken && !is_call && (i + 1 < length || schedule != &context->call_path))
            VECTOR_PUSH(estimate->edges,
                        (EdgeProfile){index, schedule->instructions[(i + 1) % length], runs});
    }
}

static void time_call_path(FunctionContext *context)
{
    AcyclicRegion region = region_of_function(context);
    context->call_path_leaves = region_aim(&region, GOAL_LEAVE);
    if (!context->call_path_leaves)
        region_aim(&region, GOAL_BACK_EDGE);
    Pipeline pipeline;
    pipeline_init(&pipeline, context->timing->machine, context->flow.function->section, 0);
    Route route = {0};
    SlotVector slots = {0};
    region_walk(&region, &pipeline, &route, &slots);
    context->call_path = route_schedule(&context->flow.arena, context->timing->program, &route, &slots, 1);
    free(route.items);
    free(slots.items);
}

static double header_runs(const FunctionContext *context, uint32_t loop)
{
    return runs_per_call(context, context_loop(context, loop)->header);
}

/* Outer loops come first, so a header's runs so far are the times that its loop is entered. */
static void add_loops(FunctionContext *context, FunctionProfile *estimate)
{
    Flow *flow = &context->flow;
    bool *on_outer_path = ARENA_NEW(&flow->arena, bool, flow->loop_count);
    for (uint32_t l = 0; l < flow->loop_count; l++) {
        LoopTiming *loop = context_loop(context, l);
        uint32_t parent = flow->loops[l].parent;
        double passes = header_runs(context, l), entries = passes;
        loop->count_basis = loop->trips_basis;
        if (parent != NO_INDEX)
            loop->count_basis =
                basis_least_sure(loop->count_basis, context_loop(context, parent)->count_basis);
        if (!context->is_open[flow->loops[l].header])
            continue;
        if (parent == NO_INDEX ? passes == 0 : !on_outer_path[l]) {
            entries = parent == NO_INDEX ? 1 : MAXIMUM(passes, header_runs(context, parent));
            loop->count_basis = BASIS_ASSUMED;
        }
        estimate->self_basis = basis_least_sure(estimate->self_basis, loop->count_basis);
        if (loop->problem) {
            estimate->lower |= LOWER_NOT_ANALYSED;
            continue;
        }
        const Guide *guides = context->whole->options->guides;
        bool is_guided = guides && guides[loop->header].passes > 0;
        double runs = entries * (is_guided ? guides[loop->header].passes : loop->passes);
        estimate->lower |= runs > MAX_COUNT ? LOWER_CAPPED : 0;
        add_runs(context, &loop->steady, fmax(fmin(runs, MAX_COUNT) - passes, 0));
        for (uint32_t i = 0; i < loop->steady.path.instruction_count && loop->has_inner_loops; i++) {
            uint32_t inner = context->timing->loop_of[loop->steady.instructions[i]] - context->first_loop;
            on_outer_path[inner] |= flow->loops[inner].parent == l &&
                                    context_loop(context, inner)->header == loop->steady.instructions[i];
        }
    }
}

static void sum_up(const FunctionContext *context, FunctionProfile *estimate)
{
    for (uint32_t i = context->first; i < context->first + context->flow.function->count; i++) {
        estimate->self += context->timing->estimate.instructions[i].cycles;
        if (instruction_may_block(&context->instructions[i]))
            estimate->lower |= LOWER_BLOCKING_CHANNEL;
    }
}

void estimate_function(FunctionContext *context)
{
    Timing *timing = context->timing;
    FunctionTiming *function = &timing->functions[context->index];
    FunctionProfile *estimate = &timing->estimate.functions[context->index];
    time_call_path(context);
    add_runs(context, &context->call_path, 1);
    add_loops(context, estimate);
    sum_up(context, estimate);

    if (!context->call_path_leaves && memchr(context->is_open, false, context->flow.block_count)) {
        estimate->lower |= LOWER_NOT_ANALYSED;
        function->problem =
            "the forced branches leave no way to a return, so what they cut off is not counted";
    }
    uint32_t unknown = context->flow.unknown_branch;
    if (unknown == NO_INDEX)
        return;
    estimate->lower |= LOWER_NOT_ANALYSED;
    function->problem = arena_printf(
        &timing->arena, "the jump at %s %s, so it is taken to leave the function",
        place_name(&timing->arena, timing->program, unknown),
        opcode_is_indirect(context->instructions[unknown].opcode) ? "has a computed target and no known table"
                                                                  : "aims at no instruction");
}
