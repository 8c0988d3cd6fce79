/* The cheapest and the dearest path round a loop: all are tried if they are few, else a search picks two. */
#include "sched/paths/route.h"

#include <stdlib.h>

enum { MAX_ROUTES_TRIED = 16 };

typedef struct {
    const Region *region;
    const Pipeline *entered, *steady;
    LoopTiming *loop;
    Route route;
} Contest;

static void try_route(Contest *contest)
{
    const Subject *subject = contest->region->subject;
    Pipeline pipeline = *contest->entered;
    uint32_t total, period = route_settle(subject, &pipeline, &contest->route, NULL, &total);
    if (!period) {
        contest->loop->all_paths_tried = false;
        return;
    }
    double cycles = (double)total / period;
    PathCost *beaten = cycles < contest->loop->cheapest.cycles  ? &contest->loop->cheapest
                       : cycles > contest->loop->dearest.cycles ? &contest->loop->dearest
                                                                : NULL;
    if (beaten)
        *beaten = (PathCost){route_path(&subject->timing->arena, &contest->route), cycles};
}

/* Route number n takes, at each block, the edge whose share of the routes holds n. */
static void pick_route(Contest *contest, uint32_t number)
{
    const Region *region = contest->region;
    const Flow *flow = &region->subject->flow;
    contest->route.count = 0;
    for (uint32_t b = region->start, e = 0;;) {
        const Edge *edge = &flow->blocks[b].edges[e++];
        if (!region_allows(region, b, edge))
            continue;
        bool ends = region_ends_with(region, edge);
        uint32_t share = ends ? 1 : region->subject->route_counts[edge->to];
        if (number >= share) {
            number -= share;
            continue;
        }
        VECTOR_PUSH(contest->route, step_through(flow, b, edge));
        if (ends)
            return;
        b = edge->to;
        e = 0;
    }
}

/* The best way found to the start of a block. */
typedef struct {
    Pipeline *state; /* only until the block has been run */
    uint32_t from;
    const Edge *edge;
} Arrival;

static void offer(Arrival *arrival, const Pipeline *state, uint32_t from, const Edge *edge, int sign)
{
    if (arrival->state && sign * (state->cycle - arrival->state->cycle) <= 0)
        return;
    if (!arrival->state)
        arrival->state = alloc_resize(NULL, 1, sizeof *state);
    *arrival->state = *state;
    arrival->from = from;
    arrival->edge = edge;
}

static void run_block(const Region *region, uint32_t b, Arrival *arrivals, Arrival *end, int sign)
{
    const Subject *subject = region->subject;
    const Block *block = &subject->flow.blocks[b];
    uint32_t last = block_last(block);
    if (block->first < last)
        step_run(subject, arrivals[b].state, (Step){block->first, last - 1, NULL}, NULL);
    for (const Edge *edge = block->edges; edge < block->edges + block->edge_count; edge++) {
        if (!region_allows(region, b, edge))
            continue;
        Pipeline state = *arrivals[b].state;
        step_run(subject, &state, (Step){last, last, edge}, NULL);
        offer(region_ends_with(region, edge) ? end : &arrivals[edge->to], &state, b, edge, sign);
    }
    free(arrivals[b].state);
    arrivals[b].state = NULL;
}

/* Keeps only the earliest (sign -1) or latest (+1) arrival at each block, so it takes one sweep. */
static void search_route(Contest *contest, Arrival *arrivals, int sign)
{
    const Region *region = contest->region;
    Arrival end = {0};
    offer(&arrivals[region->start], contest->steady, NO_INDEX, NULL, sign);
    for (uint32_t i = 0; i < region->block_count; i++)
        if (arrivals[region->blocks[i]].state)
            run_block(region, region->blocks[i], arrivals, &end, sign);
    free(end.state);

    Route *route = &contest->route;
    route->count = 0;
    for (const Arrival *arrival = &end; arrival->edge; arrival = &arrivals[arrival->from])
        VECTOR_PUSH(*route, step_through(&region->subject->flow, arrival->from, arrival->edge));
    route_reverse(route);
}

void find_extreme_paths(const Region *region, const Pipeline *entered, const Pipeline *steady,
                        LoopTiming *loop)
{
    Contest contest = {region, entered, steady, loop, {0}};
    loop->cheapest = loop->dearest = (PathCost){loop->steady.path, loop->steady.cycles};
    uint32_t count = region_count_routes(region, MAX_ROUTES_TRIED + 1);
    loop->all_paths_tried = count <= MAX_ROUTES_TRIED;
    if (count > MAX_ROUTES_TRIED) {
        Arrival *arrivals = alloc_zeroed(region->subject->flow.block_count, sizeof *arrivals);
        for (int sign = -1; sign <= 1; sign += 2) {
            search_route(&contest, arrivals, sign);
            try_route(&contest);
        }
        free(arrivals);
    } else {
        for (uint32_t number = 0; number < count && count > 1; number++) {
            pick_route(&contest, number);
            try_route(&contest);
        }
    }
    free(contest.route.items);
}
