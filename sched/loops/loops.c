/* Times each loop of a function: its first iteration, its steady state and its exit. */
#include "sched/loops/loops.h"

#include <math.h>
#include <stdlib.h>

#include "sched/passes.h"
#include "sched/paths/forced.h"
#include "sched/paths/hint_flow.h"
#include "sched/transfers/loop_transfers.h"

enum {
    /* Enough instructions before a loop for every latency, hint and fetch to have played out. */
    LEAD_IN = 48,
    /* An outer loop's path runs through all those inside, so without a limit a nest would cost its square. */
    MAX_NEST_HEIGHT = 16,
    MAX_ROUTE_TRIES = 4,
};

/* Buffers that one loop after the other uses. */
typedef struct {
    IndexVector blocks;
    Route route, other;
    SlotVector slots;
} LoopBuffers;

/* Runs the instructions that usually lead to a header, for the state in which the loop is entered. It goes
 * back no further than another loop's header, where the active hint may come from that loop's own iterations.
 */
static void enter_loop(const FunctionContext *context, uint32_t header, Pipeline *pipeline)
{
    const Flow *flow = &context->flow;
    RouteStep steps[LEAD_IN];
    uint32_t count = 0, left = LEAD_IN;
    for (uint32_t to = header, from; left && (from = context->hints.usual_source[to]) != NO_INDEX;
         to = from) {
        RouteStep step = step_through(flow, from, open_edge(context, from, to));
        uint32_t length = MINIMUM(left, flow->blocks[from].count);
        step.first = step.last + 1 - length;
        left = flow_is_header(flow, from) ? 0 : left - length;
        steps[count++] = step;
    }
    pipeline_init(pipeline, context->timing->machine, flow->function->section, 0);
    if (count)
        assume_flow_hint(context, pipeline, steps[count - 1].first);
    while (count)
        step_run(context, pipeline, steps[--count], NULL);
}

static bool same_route(const Route *a, const Route *b)
{
    for (uint32_t i = 0; i < a->count && i < b->count; i++)
        if (a->items[i].edge != b->items[i].edge)
            return false;
    return a->count == b->count;
}

/* A branch's likely way depends on the hint that the iteration before left. So walk again until the route
 * repeats. */
static void choose_route(const AcyclicRegion *region, Pipeline pipeline, bool has_choice, LoopBuffers *work)
{
    for (unsigned try = 1; has_choice && try < MAX_ROUTE_TRIES; try++) {
        Route before = work->route;
        work->route = work->other;
        work->other = before;
        region_walk(region, &pipeline, &work->route, NULL);
        if (same_route(&work->route, &work->other))
            return;
    }
}

static const Edge *exit_of(const AcyclicRegion *region, RouteStep step)
{
    const Flow *flow = &region->context->flow;
    uint32_t b = flow_block_of(flow, step.last);
    for (uint32_t e = 0; e < flow->blocks[b].edge_count; e++) {
        const Edge *edge = &flow->blocks[b].edges[e];
        if (!flow_loop_holds(flow, region->loop, edge->to) && edge_is_allowed(region->context, b, edge))
            return edge;
    }
    return NULL;
}

/* The loop is left at the last exit on its path or, if that has none, by the likeliest way to one. */
static void time_exit(AcyclicRegion *region, Pipeline pipeline, uint32_t period_cycles, LoopBuffers *work,
                      LoopTiming *loop)
{
    int64_t start = pipeline.cycle;
    uint32_t position = loop->steady.path.instruction_count;
    for (uint32_t count = work->route.count; count && !loop->has_exit; count--) {
        RouteStep last = work->route.items[count - 1];
        const Slot *steady = &work->slots.items[position - 1];
        position -= last.last + 1 - last.first;
        last.edge = exit_of(region, last);
        if (!last.edge)
            continue;
        /* A steady slot has the miss for both ways of a direct branch, so nothing need run again. Its issue
         * lies one period before `start`. */
        if (region->context->instructions[last.last].opcode->kind == KIND_COND) {
            loop->has_exit = true;
            loop->last_iteration = (uint32_t)(steady->issue + 1 - start) + period_cycles +
                                   (last.edge->taken ? steady->miss_if_taken : steady->miss_if_not_taken);
            return;
        }
        route_run(region->context, &pipeline, &(Route){work->route.items, count - 1, 0}, NULL);
        step_run(region->context, &pipeline, last, NULL);
        loop->has_exit = true;
    }
    if (!loop->has_exit && region_aim(region, GOAL_LEAVE)) {
        region_walk(region, &pipeline, &work->other, NULL);
        loop->has_exit = true;
    }
    loop->last_iteration = (uint32_t)(pipeline.cycle - start);
}

static double cycles_if_moved(const FunctionContext *context, Pipeline pipeline, const Route *route,
                              uint32_t bytes)
{
    uint32_t cycles;
    pipeline_shift_code(&pipeline, bytes);
    uint32_t period = route_settle(context, &pipeline, route, NULL, &cycles);
    return period ? (double)cycles / period : 0;
}

static void describe_path(const FunctionContext *context, uint32_t header, LoopTiming *loop)
{
    bool has_event = false, is_named = false;
    for (uint32_t i = 0; i < loop->steady.path.instruction_count; i++) {
        uint32_t index = loop->steady.instructions[i];
        loop->has_calls |=
            instruction_is_call(&context->instructions[index], context->flow.function->section);
        loop->may_block |= instruction_may_block(&context->instructions[index]);
        has_event |= is_hint_event(context, index);
        is_named |= context->hints.named_by[index - context->first] != NO_INDEX;
    }
    loop->hint_varies = context->hints.entry_varies[header] && is_named && !has_event;
}

static const char *time_loop(FunctionContext *context, AcyclicRegion *region, LoopBuffers *work,
                             LoopTiming *loop)
{
    Timing *timing = context->timing;
    const TimingOptions *options = context->whole->options;
    if (!region_aim(region, GOAL_ROUND))
        return "the forced branches leave no path round it";
    loop->has_other_paths = region_count_routes(region, 2) > 1;

    Pipeline entered;
    enter_loop(context, region->start, &entered);
    Pipeline pipeline = entered;
    region_walk(region, &pipeline, &work->route, NULL);
    loop->first_iteration = (uint32_t)(pipeline.cycle - entered.cycle);
    choose_route(region, pipeline, loop->has_other_paths, work);

    uint32_t cycles, period = route_settle(context, &pipeline, &work->route, &work->slots, &cycles);
    if (!period)
        return "its timing does not repeat within 512 iterations";
    loop->steady = route_schedule(&timing->arena, timing->program, &work->route, &work->slots, period);
    if (!options->counts_only || options->loop_details)
        schedule_keep_slots(&loop->steady, &timing->arena, &work->slots);
    describe_path(context, region->start, loop);
    if (!options->cycles_only)
        find_bounds(context, loop);

    if (options->loop_details) {
        find_extreme_paths(region, &entered, &pipeline, loop);
        loop->moved_one_word = cycles_if_moved(context, pipeline, &work->route, 4);
        loop->moved_half_line = cycles_if_moved(context, pipeline, &work->route, LINE_BYTES / 2);
    }
    time_exit(region, pipeline, cycles, work, loop);
    return NULL;
}

static void read_mark(const FunctionContext *context, LoopTiming *loop)
{
    Timing *timing = context->timing;
    loop->mark = program_loop_mark_at(timing->program, context->flow.function->section,
                                      context->instructions[loop->header].address);
    if (!loop->mark)
        return;
    for (uint32_t l = loop->parent; l != NO_INDEX && !timing->loops.items[l].holds_mark;
         l = timing->loops.items[l].parent)
        timing->loops.items[l].holds_mark = true;
    if (loop->mark->is_plain)
        return;
    loop->kernel = loop->mark;
    loop->unrolled = loop->kernel->unrolled;
    loop->prologue -= MINIMUM(loop->kernel->prologue_words, loop->header - context->first);
    timing->functions[context->index].kernel_count++;
}

/* The test's branch goes to the fallback, and runs on into the loop that this stands in for. */
static void pair_fallbacks(const FunctionContext *context)
{
    const Flow *flow = &context->flow;
    LoopTiming *fallback = NULL;
    for (uint32_t b = 0; b < flow->block_count; b++) {
        const Block *block = &flow->blocks[b];
        if (fallback && flow_is_header(flow, b) && context_loop(context, block->loop) != fallback) {
            context_loop(context, block->loop)->fallback =
                (uint32_t)(fallback - context->timing->loops.items);
            fallback->is_fallback = true;
            fallback = NULL;
        }
        if (!(context->instructions[block_last(block)].flags & INSTRUCTION_TESTS_OVERLAP) ||
            block->edge_count != 2)
            continue;
        uint32_t target = block->edges[1].to;
        if (target != NO_INDEX && target > b && flow_is_header(flow, target))
            fallback = context_loop(context, flow->blocks[target].loop);
    }
}

void describe_loops(FunctionContext *context)
{
    const Flow *flow = &context->flow;
    Timing *timing = context->timing;
    context->first_loop = timing->loops.count;
    for (uint32_t l = 0; l < flow->loop_count; l++) {
        const Loop *loop = &flow->loops[l];
        uint32_t header = flow->blocks[loop->header].first;

        VECTOR_PUSH(
            timing->loops,
            (LoopTiming){.function = context->index,
                         .header = header,
                         .name = place_name(&timing->arena, timing->program, header),
                         .parent = loop->parent == NO_INDEX ? NO_INDEX : context->first_loop + loop->parent,
                         .depth = loop->depth,
                         .has_inner_loops = loop->last_descendant > l,
                         .has_side_entry = loop->has_side_entry,
                         .prologue = header,
                         .unrolled = 1,
                         .fallback = NO_INDEX});
        read_mark(context, context_loop(context, l));
    }
    pair_fallbacks(context);
    timing->functions[context->index].first_loop = context->first_loop;
    timing->functions[context->index].loop_count = flow->loop_count;
    for (uint32_t i = 0; i < flow->function->count; i++) {
        uint32_t loop = flow->blocks[flow->block_of[i]].loop;
        timing->loop_of[context->first + i] = loop == NO_INDEX ? NO_INDEX : context->first_loop + loop;
    }
}

void time_loops(FunctionContext *context)
{
    Flow *flow = &context->flow;
    count_loops(context);
    if (!flow->loop_count)
        return;
    ValueTracker tracker = {0};
    LoopBuffers work = {0};
    uint32_t *heights = ARENA_NEW(&flow->arena, uint32_t, flow->loop_count);
    for (uint32_t l = flow->loop_count; l--;) {
        LoopTiming *loop = context_loop(context, l);
        uint32_t parent = flow->loops[l].parent;
        if (parent != NO_INDEX)
            heights[parent] = MAXIMUM(heights[parent], heights[l] + 1);
        if (heights[l] >= MAX_NEST_HEIGHT) {
            loop->problem = "it holds a nest of 16 loops or more";
            continue;
        }
        AcyclicRegion region = region_of_loop(context, l, &work.blocks);
        loop->problem = time_loop(context, &region, &work, loop);
        if (!loop->problem && loop->may_block)
            time_loop_transfers(context, open_tracker(context, &tracker), loop);
    }
    tracker_free(&tracker);
    free(work.blocks.items);
    free(work.route.items);
    free(work.other.items);
    free(work.slots.items);
}

double loop_iteration_cycles(const LoopTiming *loop)
{
    return loop->steady.cycles / loop->unrolled;
}

const char *loop_held_by(const LoopTiming *loop)
{
    if (loop->steady.cycles < loop->bounds.cycles[loop->bounds.binding] + 1)
        return bound_name(loop->bounds.binding);
    const double *causes = loop->steady.causes.cycles;
    double branches = causes[CAUSE_BRANCH_MISS] + causes[CAUSE_HINT_WAIT];
    double fetch = causes[CAUSE_FETCH], channels = causes[CAUSE_CHANNEL_RETRY];
    /* A recurrence's own stalls are part of the bound. What no stall explains is lost to instructions that
     * issue alone. */
    double rest =
        loop->steady.cycles - loop->bounds.cycles[loop->bounds.binding] - branches - fetch - channels;
    double latency = fmin(causes[CAUSE_DEPENDENCY] + causes[CAUSE_FP_CONFLICT], rest),
           pairing = rest - latency;
    double most = fmax(fmax(fmax(latency, branches), fmax(fetch, channels)), pairing);
    return most == latency    ? "latency"
           : most == branches ? "branches"
           : most == fetch    ? "fetch"
           : most == channels ? "channels"
                              : "pairing";
}

double loop_nest_cycles(const Timing *timing, uint32_t loop)
{
    const LoopProfile *estimate = &timing->estimate.loops[loop];
    return estimate->iterations > 0 ? estimate->cost.cycles / estimate->iterations
                                    : timing->loops.items[loop].steady.cycles;
}
