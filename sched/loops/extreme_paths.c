/* The cheapest and the dearest path round a loop: all are tried if they are few, else a search picks two. */
#include "sched/loops/loops.h"

#include <stdlib.h>

enum { MAX_ROUTES_TRIED = 16 };

typedef struct {
    const AcyclicRegion *region;
    const Pipeline *entered, *steady;
    LoopTiming *loop;
    Route route;
} PathSearch;

static void try_route(PathSearch *search)
{
    const FunctionContext *context = search->region->context;
    Pipeline pipeline = *search->entered;
    uint32_t total, period = route_settle(context, &pipeline, &search->route, NULL, &total);
    if (!period) {
        search->loop->all_paths_tried = false;
        return;
    }
    double cycles = (double)total / period;
    PathCost *beaten = cycles < search->loop->cheapest.cycles  ? &search->loop->cheapest
                       : cycles > search->loop->dearest.cycles ? &search->loop->dearest
                                                               : NULL;
    if (beaten)
        *beaten = (PathCost){route_path(&context->timing->arena, &search->route), cycles};
}

/* Routes are numbered edge by edge: if 3 go by a block's first edge, number 3 is the first by its second. */
static void pick_route(PathSearch *search, uint32_t number)
{
    const AcyclicRegion *region = search->region;
    const Flow *flow = &region->context->flow;
    search->route.count = 0;
    for (uint32_t b = region->start, e = 0;;) {
        const Edge *edge = &flow->blocks[b].edges[e++];
        if (!region_allows(region, b, edge))
            continue;
        bool ends = region_ends_with(region, edge);
        uint32_t share = ends ? 1 : region->context->route_counts[edge->to];
        if (number >= share) {
            number -= share;
            continue;
        }
        VECTOR_PUSH(search->route, step_through(flow, b, edge));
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
} BlockArrival;

/* Keeps an arrival if it is the earliest (sign -1) or the latest (+1) so far. */
static void offer(BlockArrival *arrival, const Pipeline *state, uint32_t from, const Edge *edge, int sign)
{
    if (arrival->state && sign * (state->cycle - arrival->state->cycle) <= 0)
        return;
    if (!arrival->state)
        arrival->state = alloc_resize(NULL, 1, sizeof *state);
    *arrival->state = *state;
    arrival->from = from;
    arrival->edge = edge;
}

static void run_block(const AcyclicRegion *region, uint32_t b, BlockArrival *arrivals, BlockArrival *end,
                      int sign)
{
    const FunctionContext *context = region->context;
    const Block *block = &context->flow.blocks[b];
    uint32_t last = block_last(block);
    if (block->first < last)
        step_run(context, arrivals[b].state, (RouteStep){block->first, last - 1, NULL}, NULL);
    for (const Edge *edge = block->edges; edge < block->edges + block->edge_count; edge++) {
        if (!region_allows(region, b, edge))
            continue;
        Pipeline state = *arrivals[b].state;
        step_run(context, &state, (RouteStep){last, last, edge}, NULL);
        offer(region_ends_with(region, edge) ? end : &arrivals[edge->to], &state, b, edge, sign);
    }
    free(arrivals[b].state);
    arrivals[b].state = NULL;
}

/* Keeps only the best arrival at each block, so it takes one sweep, and may miss the true extreme. */
static void search_route(PathSearch *search, BlockArrival *arrivals, int sign)
{
    const AcyclicRegion *region = search->region;
    BlockArrival end = {0};
    offer(&arrivals[region->start], search->steady, NO_INDEX, NULL, sign);
    for (uint32_t i = 0; i < region->block_count; i++)
        if (arrivals[region->blocks[i]].state)
            run_block(region, region->blocks[i], arrivals, &end, sign);
    free(end.state);

    Route *route = &search->route;
    route->count = 0;
    for (const BlockArrival *arrival = &end; arrival->edge; arrival = &arrivals[arrival->from])
        VECTOR_PUSH(*route, step_through(&region->context->flow, arrival->from, arrival->edge));
    route_reverse(route);
}

void find_extreme_paths(const AcyclicRegion *region, const Pipeline *entered, const Pipeline *steady,
                        LoopTiming *loop)
{
    PathSearch search = {region, entered, steady, loop, {0}};
    loop->cheapest = loop->dearest = (PathCost){loop->steady.path, loop->steady.cycles};
    uint32_t count = region_count_routes(region, MAX_ROUTES_TRIED + 1);
    loop->all_paths_tried = count <= MAX_ROUTES_TRIED;
    if (count > MAX_ROUTES_TRIED) {
        BlockArrival *arrivals = alloc_zeroed(region->context->flow.block_count, sizeof *arrivals);
        for (int sign = -1; sign <= 1; sign += 2) {
            search_route(&search, arrivals, sign);
            try_route(&search);
        }
        free(arrivals);
    } else {
        for (uint32_t number = 0; number < count && count > 1; number++) {
            pick_route(&search, number);
            try_route(&search);
        }
    }
    free(search.route.items);
}
