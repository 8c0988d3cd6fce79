/* Times each loop of a function: its first iteration, its steady state and its exit. */
#include "sched/loops/counts.h"
#include "sched/paths/route.h"
#include "value_tracker.h"

#include <stdlib.h>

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
} Workspace;

/* The state in which the usual way there leaves the pipeline. That way starts at another loop's header at the
 * earliest, as the hint there may be the one that its own iterations bring. */
static void enter_loop(const Subject *subject, uint32_t header, Pipeline *pipeline)
{
    const Flow *flow = &subject->flow;
    Step steps[LEAD_IN];
    uint32_t count = 0, left = LEAD_IN;
    for (uint32_t to = header, from; left && (from = subject->hints.usual_source[to]) != NO_INDEX;
         to = from) {
        Step step = step_through(flow, from, open_edge(subject, from, to));
        uint32_t length = MINIMUM(left, flow->blocks[from].count);
        step.first = step.last + 1 - length;
        left = flow_is_header(flow, from) ? 0 : left - length;
        steps[count++] = step;
    }
    pipeline_init(pipeline, subject->timing->machine, flow->function->section, 0);
    if (count)
        assume_flow_hint(subject, pipeline, steps[count - 1].first);
    while (count)
        step_run(subject, pipeline, steps[--count], NULL);
}

static bool same_route(const Route *a, const Route *b)
{
    for (uint32_t i = 0; i < a->count && i < b->count; i++)
        if (a->items[i].edge != b->items[i].edge)
            return false;
    return a->count == b->count;
}

/* Which way is likely depends on the hints, and those on the way taken before. */
static void choose_route(const Region *region, Pipeline pipeline, bool has_choice, Workspace *work)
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

static const Edge *exit_of(const Region *region, Step step)
{
    const Flow *flow = &region->subject->flow;
    uint32_t b = flow_block_of(flow, step.last);
    for (uint32_t e = 0; e < flow->blocks[b].edge_count; e++) {
        const Edge *edge = &flow->blocks[b].edges[e];
        if (!flow_loop_holds(flow, region->loop, edge->to) && edge_is_allowed(region->subject, b, edge))
            return edge;
    }
    return NULL;
}

/* The loop is left at the last exit on its path or, if that has none, by the likeliest way to one. */
static void time_exit(Region *region, Pipeline pipeline, uint32_t period_cycles, Workspace *work,
                      LoopTiming *loop)
{
    int64_t start = pipeline.cycle;
    uint32_t position = loop->steady.path.instruction_count;
    for (uint32_t count = work->route.count; count && !loop->has_exit; count--) {
        Step last = work->route.items[count - 1];
        const Slot *steady = &work->slots.items[position - 1];
        position -= last.last + 1 - last.first;
        last.edge = exit_of(region, last);
        if (!last.edge)
            continue;
        /* The period that just ran started from the same state, and knows both ways of a direct branch. */
        if (region->subject->instructions[last.last].opcode->kind == KIND_COND) {
            loop->has_exit = true;
            loop->last_iteration = (uint32_t)(steady->issue + 1 - start) + period_cycles +
                                   (last.edge->taken ? steady->miss_if_taken : steady->miss_if_not_taken);
            return;
        }
        route_run(region->subject, &pipeline, &(Route){work->route.items, count - 1, 0}, NULL);
        step_run(region->subject, &pipeline, last, NULL);
        loop->has_exit = true;
    }
    if (!loop->has_exit && region_aim(region, GOAL_LEAVE)) {
        region_walk(region, &pipeline, &work->other, NULL);
        loop->has_exit = true;
    }
    loop->last_iteration = (uint32_t)(pipeline.cycle - start);
}

static double cycles_if_moved(const Subject *subject, Pipeline pipeline, const Route *route, uint32_t bytes)
{
    uint32_t cycles;
    pipeline_shift_code(&pipeline, bytes);
    uint32_t period = route_settle(subject, &pipeline, route, NULL, &cycles);
    return period ? (double)cycles / period : 0;
}

static void describe_path(const Subject *subject, uint32_t header, LoopTiming *loop)
{
    bool has_event = false, is_named = false;
    for (uint32_t i = 0; i < loop->steady.path.instruction_count; i++) {
        uint32_t index = loop->steady.instructions[i];
        loop->has_calls |=
            instruction_is_call(&subject->instructions[index], subject->flow.function->section);
        loop->may_block |= instruction_may_block(&subject->instructions[index]);
        has_event |= is_hint_event(subject, index);
        is_named |= subject->hints.named_by[index - subject->first] != NO_INDEX;
    }
    loop->hint_varies = subject->hints.entry_varies[header] && is_named && !has_event;
}

static const char *time_loop(Subject *subject, Region *region, Workspace *work, LoopTiming *loop)
{
    Timing *timing = subject->timing;
    if (!region_aim(region, GOAL_ROUND))
        return "the forced branches leave no path round it";
    loop->has_other_paths = region_count_routes(region, 2) > 1;

    Pipeline entered;
    enter_loop(subject, region->start, &entered);
    Pipeline pipeline = entered;
    region_walk(region, &pipeline, &work->route, NULL);
    loop->first_iteration = (uint32_t)(pipeline.cycle - entered.cycle);
    choose_route(region, pipeline, loop->has_other_paths, work);

    uint32_t cycles, period = route_settle(subject, &pipeline, &work->route, &work->slots, &cycles);
    if (!period)
        return "its timing does not repeat within 512 iterations";
    loop->steady = route_schedule(&timing->arena, timing->program, &work->route, &work->slots, period);
    describe_path(subject, region->start, loop);
    find_bounds(subject, loop);

    if (subject->analysis->options->loop_details) {
        find_extreme_paths(region, &entered, &pipeline, loop);
        loop->moved_one_word = cycles_if_moved(subject, pipeline, &work->route, 4);
        loop->moved_half_line = cycles_if_moved(subject, pipeline, &work->route, LINE_BYTES / 2);
    }
    time_exit(region, pipeline, cycles, work, loop);
    return NULL;
}

static void describe_kernel(const Subject *subject, LoopTiming *loop)
{
    Timing *timing = subject->timing;
    loop->kernel = program_kernel_at(timing->program, subject->flow.function->section,
                                     subject->instructions[loop->header].address);
    if (!loop->kernel)
        return;
    loop->unrolled = loop->kernel->unrolled;
    loop->prologue -= MINIMUM(loop->kernel->prologue_words, loop->header - subject->first);
    timing->functions[subject->index].kernel_count++;
    for (uint32_t l = loop->parent; l != NO_INDEX; l = timing->loops.items[l].parent)
        timing->loops.items[l].holds_kernel = true;
}

static void list_loops(const Subject *subject)
{
    const Flow *flow = &subject->flow;
    Timing *timing = subject->timing;
    for (uint32_t l = 0; l < flow->loop_count; l++) {
        const Loop *loop = &flow->loops[l];
        uint32_t header = flow->blocks[loop->header].first;

        VECTOR_PUSH(
            timing->loops,
            (LoopTiming){.function = subject->index,
                         .header = header,
                         .name = place_name(&timing->arena, timing->program, header),
                         .parent = loop->parent == NO_INDEX ? NO_INDEX : subject->first_loop + loop->parent,
                         .depth = loop->depth,
                         .has_inner_loops = loop->last_descendant > l,
                         .has_side_entry = loop->has_side_entry,
                         .prologue = header,
                         .unrolled = 1});
        describe_kernel(subject, subject_loop(subject, l));
    }
    timing->functions[subject->index].first_loop = subject->first_loop;
    timing->functions[subject->index].loop_count = flow->loop_count;
    for (uint32_t i = 0; i < flow->function->count; i++) {
        uint32_t loop = flow->blocks[flow->block_of[i]].loop;
        timing->loop_of[subject->first + i] = loop == NO_INDEX ? NO_INDEX : subject->first_loop + loop;
    }
}

static bool way_is_allowed(const void *subject, uint32_t from, uint32_t to)
{
    return way_is_open(subject, from, to);
}

void time_loops(Subject *subject)
{
    Flow *flow = &subject->flow;
    list_loops(subject);
    count_loops(subject);
    if (!flow->loop_count)
        return;
    ValueTracker tracker;
    tracker_init(&tracker, flow,
                 (SsaOptions){.trusts_abi = true, .is_open = way_is_allowed, .context = subject});
    Workspace work = {0};
    uint32_t *heights = ARENA_NEW(&flow->arena, uint32_t, flow->loop_count);
    for (uint32_t l = flow->loop_count; l--;) {
        LoopTiming *loop = subject_loop(subject, l);
        uint32_t parent = flow->loops[l].parent;
        if (parent != NO_INDEX)
            heights[parent] = MAXIMUM(heights[parent], heights[l] + 1);
        if (heights[l] >= MAX_NEST_HEIGHT) {
            loop->problem = "it holds a nest of 16 loops or more";
            continue;
        }
        Region region = region_of_loop(subject, l, &work.blocks);
        loop->problem = time_loop(subject, &region, &work, loop);
        if (!subject->analysis->is_joined[subject->index])
            set_derived_trips(subject, loop, tracker_trip_count(&tracker, l));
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

double loop_nest_cycles(const Timing *timing, uint32_t loop)
{
    const LoopProfile *estimate = &timing->estimate.loops[loop];
    return estimate->cost.cycles / estimate->iterations;
}
