/* Draws a walk from a profile. Loops are left early and rare ways are taken often, to keep it short; the
 * weights undo both. */
#include "sched/advice/trial/walk.h"

#include <stdlib.h>

enum { VISITS_WANTED = 4, LEAST_LENGTH = 2000, LENGTH_PER_INSTRUCTION = 24 };

typedef struct {
    uint32_t to;
    bool taken;
    double count;
    double share; /* of the walk's visits to its block */
    double visits, weight;
} WalkWay;

/* The block after the last stands for the callers. */
typedef struct {
    const Flow *flow;
    VECTOR(WalkWay) ways;
    uint32_t *first_way; /* by block */
} Walker;

static double runs_of(const Flow *flow, const Profile *profile, uint32_t block)
{
    return profile->instructions[block_last(&flow->blocks[block])].count;
}

static int compare_edges(const void *left, const void *right)
{
    const EdgeProfile *a = left, *b = right;
    return a->from != b->from ? ORDER(a->from, b->from) : ORDER(a->to, b->to);
}

Profile profile_for_walks(Arena *arena, const Profile *profile)
{
    Profile view = *profile;
    if (view.edges.count)
        view.edges.items = arena_copy(arena, view.edges.items, view.edges.count, sizeof(EdgeProfile));
    sort_items(view.edges.items, view.edges.count, sizeof(EdgeProfile), compare_edges);
    return view;
}

/* Of the branches to one instruction or, for NO_INDEX, to any. */
static double count_edges(const Profile *profile, uint32_t from, uint32_t to)
{
    const EdgeProfile *edges = profile->edges.items;
    uint32_t low = 0;
    for (uint32_t high = profile->edges.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (edges[middle].from < from ||
            (edges[middle].from == from && to != NO_INDEX && edges[middle].to < to))
            low = middle + 1;
        else
            high = middle;
    }
    double count = 0;
    for (uint32_t e = low;
         e < profile->edges.count && edges[e].from == from && (to == NO_INDEX || edges[e].to == to); e++)
        count += edges[e].count;
    return count;
}

double times_taken(const Flow *flow, const Profile *profile, uint32_t block)
{
    uint32_t last = block_last(&flow->blocks[block]);
    if (profile->breakdowns)
        return profile->breakdowns[last].taken;
    /* A branch out of the function has no edge in a profile. */
    double runs_on = block + 1 < flow->block_count ? runs_of(flow, profile, block + 1) : 0;
    double least = runs_of(flow, profile, block) - runs_on, counted = count_edges(profile, last, NO_INDEX);
    return counted > 0 ? counted : MAXIMUM(least, 0);
}

static double count_of_edge(const Flow *flow, const Profile *profile, uint32_t b, const Edge *edge)
{
    const Block *block = &flow->blocks[b];
    if (block->edge_count == 1)
        return runs_of(flow, profile, b);
    if (!block->edges[0].taken && block->edge_count == 2)
        return edge->taken ? times_taken(flow, profile, b)
                           : runs_of(flow, profile, b) - times_taken(flow, profile, b);
    return edge->to == NO_INDEX ? 0 : count_edges(profile, block_last(block), flow->blocks[edge->to].first);
}

static double least_share(const Flow *flow, uint32_t b, uint32_t to)
{
    uint32_t l = b < flow->block_count ? flow->blocks[b].loop : NO_INDEX;
    if (l == NO_INDEX || flow_loop_holds(flow, l, to))
        return 1.0 / 8;
    return flow->loops[l].last_descendant > l ? 1.0 / 2
           : flow->loops[l].member_count == 1 ? 1.0 / 3
                                              : 1.0 / 8;
}

static void set_shares(Walker *walker, uint32_t b)
{
    WalkWay *first = walker->ways.items + walker->first_way[b],
            *end = walker->ways.items + walker->ways.count;
    double sum = 0;
    for (WalkWay *way = first; way < end; way++)
        sum += way->count;
    for (WalkWay *way = first; way < end; way++)
        way->share = MAXIMUM(way->count / sum, least_share(walker->flow, b, way->to));
    walker->first_way[b + 1] = walker->ways.count;
}

static void find_walk_ways(Walker *walker, const Profile *profile)
{
    const Flow *flow = walker->flow;
    double *arrivals = alloc_zeroed(flow->block_count, sizeof *arrivals);
    VECTOR_RESERVE(walker->ways, 1);
    for (uint32_t b = 0; b < flow->block_count; b++) {
        const Block *block = &flow->blocks[b];
        for (uint32_t e = 0; e < block->edge_count && runs_of(flow, profile, b) > 0; e++) {
            const Edge *edge = &block->edges[e];
            double count = count_of_edge(flow, profile, b, edge);
            if (count > 0)
                VECTOR_PUSH(walker->ways, (WalkWay){.to = edge->to, .taken = edge->taken, .count = count});
            if (count > 0 && edge->to != NO_INDEX && !edge->is_back)
                arrivals[edge->to] += count;
        }
        set_shares(walker, b);
    }
    for (uint32_t b = 0; b < flow->block_count; b++) {
        if (!flow->blocks[b].is_entry)
            continue;
        double calls = profile->functions[flow->function - flow->program->functions.items].calls;
        double count = profile->instructions[flow->blocks[b].first].count - arrivals[b];
        if (flow_is_header(flow, b))
            count = MINIMUM(count, MAXIMUM(calls, 1));
        if (count > 0)
            VECTOR_PUSH(walker->ways, (WalkWay){.to = b, .count = count});
    }
    set_shares(walker, flow->block_count);
    free(arrivals);
}

/* The way that is furthest behind its share, or null. */
static WalkWay *next_way(const Walker *walker, uint32_t b)
{
    WalkWay *best = NULL;
    for (uint32_t w = walker->first_way[b]; w < walker->first_way[b + 1]; w++) {
        WalkWay *way = &walker->ways.items[w];
        if (!best || way->share / (way->visits + 0.5) > best->share / (best->visits + 0.5))
            best = way;
    }
    return best;
}

/* Lists the ways as they are taken, those from the callers too. */
static IndexVector take_ways(const Walker *walker)
{
    const Flow *flow = walker->flow;
    IndexVector taken = {0};
    uint32_t wanting = walker->ways.count, b = flow->block_count;
    uint64_t length = 0, limit = LEAST_LENGTH + (uint64_t)LENGTH_PER_INSTRUCTION * flow->function->count;
    while (length < limit && (wanting || b < flow->block_count)) {
        WalkWay *way = next_way(walker, b);
        length += b < flow->block_count ? flow->blocks[b].count : 1;
        b = way && way->to != NO_INDEX ? way->to : flow->block_count;
        if (way) {
            wanting -= ++way->visits == VISITS_WANTED;
            VECTOR_PUSH(taken, (uint32_t)(way - walker->ways.items));
        }
    }
    return taken;
}

Walk walk_of_profile(const Flow *flow, const Profile *profile)
{
    Walker walker = {.flow = flow, .first_way = alloc_zeroed(flow->block_count + 2, sizeof(uint32_t))};
    find_walk_ways(&walker, profile);
    IndexVector taken = take_ways(&walker);

    /* Steps by one edge differ by how they were reached, and by whether their iteration is the first. */
    double *iteration_weights = alloc_zeroed(flow->loop_count + 1, sizeof(double));
    uint32_t first_call_way = walker.first_way[flow->block_count];
    Walk walk = {0};
    for (uint32_t i = 1; i < taken.count; i++) {
        if (taken.items[i] >= first_call_way)
            continue;
        WalkWay *in = &walker.ways.items[taken.items[i - 1]], *out = &walker.ways.items[taken.items[i]];
        double weight = in->count / in->visits;
        uint32_t loop = flow->blocks[in->to].loop;
        if (flow_is_header(flow, in->to))
            iteration_weights[loop] = weight;
        else if (loop != NO_INDEX && iteration_weights[loop] > 0)
            weight *= iteration_weights[loop];
        out->weight += weight;
        VECTOR_PUSH(walk,
                    (WalkStep){in->to, out->to, out->taken, taken.items[i - 1] >= first_call_way, weight});
    }
    for (uint32_t i = 1, step = 0; step < walk.count; i++) {
        const WalkWay *out = &walker.ways.items[taken.items[i]];
        if (taken.items[i] < first_call_way)
            walk.items[step++].weight *= out->count / out->weight;
    }
    free(iteration_weights);
    free(taken.items);
    free(walker.ways.items);
    free(walker.first_way);
    return walk;
}
