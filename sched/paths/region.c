/* Chooses routes through a loop's body or a function. */
#include "sched/paths/region.h"

#include <stdlib.h>

#include "sched/paths/forced.h"

/* `reach` holds, for each block, the length of the longest way from it to the goal, or this. */
#define NO_WAY (-1.0)
/* In that length, a loop outweighs any plausible run of straight code. */
enum { LOOP_WEIGHT = 1000 };

AcyclicRegion region_of_loop(const FunctionContext *context, uint32_t index, IndexVector *storage)
{
    const Flow *flow = &context->flow;
    const Loop *loop = &flow->loops[index];
    const uint32_t *blocks = &flow->members[loop->first_member];
    if (loop->last_descendant > index) { /* the members are in order only within each loop */
        VECTOR_RESERVE(*storage, loop->member_count);
        for (uint32_t i = 0; i < loop->member_count; i++)
            storage->items[i] = flow->blocks[blocks[i]].rank;
        sort_indexes(storage->items, loop->member_count);
        for (uint32_t i = 0; i < loop->member_count; i++)
            storage->items[i] = flow->order[storage->items[i]];
        blocks = storage->items;
    }
    return (AcyclicRegion){context, index, loop->header, blocks, loop->member_count, GOAL_ROUND};
}

static bool region_holds(const AcyclicRegion *region, uint32_t block)
{
    return region->loop == NO_INDEX ? block != NO_INDEX
                                    : flow_loop_holds(&region->context->flow, region->loop, block);
}

bool region_ends_with(const AcyclicRegion *region, const Edge *edge)
{
    if (region->goal == GOAL_LEAVE)
        return !region_holds(region, edge->to);
    return edge->is_back && edge->to == region->start;
}

static double reach_by(const AcyclicRegion *region, uint32_t block, const Edge *edge)
{
    if (!edge_is_allowed(region->context, block, edge))
        return NO_WAY;
    if (region_ends_with(region, edge))
        return 0;
    return edge->is_back || !region_holds(region, edge->to) ? NO_WAY : region->context->reach[edge->to];
}

bool region_allows(const AcyclicRegion *region, uint32_t block, const Edge *edge)
{
    return reach_by(region, block, edge) >= 0;
}

bool region_aim(AcyclicRegion *region, Goal goal)
{
    const FunctionContext *context = region->context;
    region->goal = goal;
    for (uint32_t i = region->block_count; i--;) {
        uint32_t b = region->blocks[i];
        const Block *block = &context->flow.blocks[b];
        double longest = NO_WAY;
        for (uint32_t e = 0; e < block->edge_count; e++) {
            double reach = reach_by(region, b, &block->edges[e]);
            longest = MAXIMUM(longest, reach);
        }
        context->reach[b] =
            longest < 0 ? NO_WAY : longest + block->count + LOOP_WEIGHT * flow_is_header(&context->flow, b);
    }
    return context->reach[region->start] >= 0;
}

uint32_t region_count_routes(const AcyclicRegion *region, uint32_t limit)
{
    const FunctionContext *context = region->context;
    uint32_t *routes = context->route_counts;
    for (uint32_t i = region->block_count; i--;) {
        uint32_t b = region->blocks[i];
        const Block *block = &context->flow.blocks[b];
        routes[b] = 0;
        for (const Edge *edge = block->edges; edge < block->edges + block->edge_count; edge++) {
            if (region_allows(region, b, edge))
                routes[b] += region_ends_with(region, edge) ? 1 : routes[edge->to];
            routes[b] = MINIMUM(routes[b], limit);
        }
    }
    return routes[region->start];
}

uint32_t cases_behind(const Flow *flow, const Edge *edge)
{
    const Block *to = edge->to == NO_INDEX ? NULL : &flow->blocks[edge->to];
    return to && to->predecessor_count == 1 && to->edge_count > 1 && to->edges[0].taken ? to->edge_count : 0;
}

/* In a loop a branch goes its likely way. Through a whole function that would often be an early return, so
 * there an unhinted branch takes the longer way. */
static const Edge *choose_edge(const AcyclicRegion *region, const Pipeline *pipeline, uint32_t b)
{
    const FunctionContext *context = region->context;
    const Block *block = &context->flow.blocks[b];
    const Instruction *branch = &context->instructions[block_last(block)];
    bool by_length = region->loop == NO_INDEX && block->loop == NO_INDEX;
    bool by_outcome = !by_length || pipeline_serving_hint(pipeline, branch);
    bool taken = is_likely_taken(context->whole, pipeline, block_last(block));
    /* A switch is timed through its table, and not on its default. */
    if (block->edge_count == 2 &&
        !cases_behind(&context->flow, &block->edges[0]) != !cases_behind(&context->flow, &block->edges[1])) {
        by_outcome = true;
        taken = cases_behind(&context->flow, &block->edges[1]);
    }
    if (branch->flags & (INSTRUCTION_MARKED_TAKEN | INSTRUCTION_MARKED_NOT_TAKEN)) {
        by_outcome = true;
        taken = branch->flags & INSTRUCTION_MARKED_TAKEN;
    }
    const Guide *guides = context->whole->options->guides;
    if (guides && guides[block_last(block)].has_way) {
        by_outcome = true;
        taken = guides[block_last(block)].taken;
    }

    const Edge *best = NULL;
    for (const Edge *edge = block->edges; edge < block->edges + block->edge_count; edge++) {
        if (!region_allows(region, b, edge))
            continue;
        if (best && by_outcome && edge->taken != best->taken)
            best = edge->taken == taken ? edge : best;
        else if (!best || (by_length && reach_by(region, b, edge) > reach_by(region, b, best)))
            best = edge;
    }
    return best;
}

void region_walk(const AcyclicRegion *region, Pipeline *pipeline, Route *route, SlotVector *slots)
{
    const FunctionContext *context = region->context;
    route->count = 0;
    for (uint32_t b = region->start;;) {
        RouteStep step = step_through(&context->flow, b, NULL);
        if (step.first < step.last)
            step_run(context, pipeline, (RouteStep){step.first, step.last - 1, NULL}, slots);
        step.edge = choose_edge(region, pipeline, b);
        step_run(context, pipeline, (RouteStep){step.last, step.last, step.edge}, slots);
        VECTOR_PUSH(*route, step);
        if (region_ends_with(region, step.edge))
            return;
        b = step.edge->to;
    }
}
