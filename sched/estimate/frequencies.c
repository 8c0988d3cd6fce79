/* Carries one call through a function's blocks by the odds of its branches, after Wu and Larus. Here a loop's
 * count is known first: its header runs that often for each entry, and its exits share the entries. */
#include "sched/estimate/estimate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sched/passes.h"
#include "sched/paths/forced.h"

typedef struct {
    double reach;     /* the chance of coming to it, in one pass through what is around it */
    double exit_mass; /* the sum of its exits' `weights` */
    uint32_t exits, last_exit;
    double leave_more; /* how often it is left together with a loop around it */
    double feeds;      /* what its exits share: its entries, unless no way from the start leads to it */
} LoopFlow;

typedef struct {
    Estimator *estimator;
    const FunctionContext *context;
    const Flow *flow;
    LoopFlow *loops;
    uint32_t *leaves; /* by edge: the outermost timed loop that it leaves, or NO_INDEX */
    double *weights;  /* by such an edge */
} FrequencyPass;

Frequencies frequencies_new(Flow *flow)
{
    return (Frequencies){ARENA_NEW(&flow->arena, double, flow->block_count),
                         ARENA_NEW(&flow->arena, double, flow->edge_count),
                         ARENA_NEW(&flow->arena, double, flow->loop_count)};
}

static uint32_t outermost_left(const FrequencyPass *work, uint32_t from, uint32_t to)
{
    uint32_t left = NO_INDEX;
    for (uint32_t l = work->flow->blocks[from].loop;
         is_timed_loop(work->context, l) && !flow_loop_holds(work->flow, l, to);
         l = work->flow->loops[l].parent)
        left = l;
    return left;
}

/* An exit weighs as much as an iteration is likely to come to it and take it. */
static void weigh_exits(FrequencyPass *work)
{
    const Flow *flow = work->flow;
    double *reach = alloc_zeroed(flow->block_count, sizeof *reach);
    reach[0] = 1;
    for (uint32_t rank = 0; rank < flow->block_count; rank++) {
        uint32_t b = flow->order[rank];
        const Block *block = &flow->blocks[b];
        if (flow_is_header(flow, b) && is_timed_loop(work->context, block->loop)) {
            work->loops[block->loop].reach = fmin(reach[b], 1);
            reach[b] = reach[b] > 0;
        }
        for (uint32_t e = 0; e < block->edge_count; e++) {
            const Edge *edge = &block->edges[e];
            uint32_t id = block->first_edge + e, left = work->leaves[id] = outermost_left(work, b, edge->to);
            double passed = work->weights[id] = fmin(reach[b], 1) * work->estimator->odds[id];
            if (left != NO_INDEX && work->context->is_open[b] && edge_is_allowed(work->context, b, edge)) {
                LoopFlow *loop = &work->loops[left];
                loop->exit_mass += passed;
                loop->exits++;
                loop->last_exit = id;
                passed = loop->reach;
            }
            if (edge->to != NO_INDEX && !edge->is_back)
                reach[edge->to] += passed;
        }
    }
    free(reach);
}

static void share_exits(FrequencyPass *work, uint32_t l)
{
    const Flow *flow = work->flow;
    const LoopFlow *loop = &work->loops[l];
    double leaving = fmax(loop->feeds - loop->leave_more, 0);
    for (uint32_t m = 0; m < flow->loops[l].member_count; m++) {
        const Block *block = &flow->blocks[flow->members[flow->loops[l].first_member + m]];
        for (uint32_t id = block->first_edge; id < block->first_edge + block->edge_count; id++) {
            if (work->leaves[id] != l)
                continue;
            double share = loop->exit_mass > 0 ? work->weights[id] / loop->exit_mass
                                               : loop->exits && id == loop->last_exit;
            work->estimator->runs.edges[id] = leaving * share;
            for (uint32_t inner = block->loop; inner != l; inner = flow->loops[inner].parent)
                work->loops[inner].leave_more += leaving * share;
        }
    }
}

static void start_loop(FrequencyPass *work, uint32_t l)
{
    Estimator *estimator = work->estimator;
    const Loop *loop = &work->flow->loops[l];
    double *entries = &estimator->runs.entries[l], *runs = &estimator->runs.blocks[loop->header];
    work->loops[l].feeds = *entries;
    estimator->entry_basis[l] = estimator->block_basis[loop->header];
    /* Code that we cannot see may lead to a loop that the start does not. */
    if (*entries == 0 && work->flow->blocks[loop->header].rank < work->flow->blocks[0].rank &&
        work->context->is_open[loop->header]) {
        *entries = *runs = 1;
        estimator->entry_basis[l] = BASIS_ASSUMED;
    }
    /* A mean over the iterations around it holds only if it is entered in all of them. */
    if (estimator->counts[l].varies && estimator->entry_basis[l] == BASIS_ASSUMED)
        estimator->counts[l].basis = BASIS_ASSUMED;
    *runs = fmin(*runs + *entries * fmax(estimator->counts[l].trips - 1, 0), MAX_COUNT);
    estimator->block_basis[loop->header] =
        (uint8_t)basis_least_sure(estimator->entry_basis[l], estimator->counts[l].basis);
    share_exits(work, l);
}

static bool may_stay_by(const FrequencyPass *work, uint32_t b, uint32_t e)
{
    const Block *block = &work->flow->blocks[b];
    const Edge *edge = &block->edges[e];
    return work->leaves[block->first_edge + e] == NO_INDEX && edge_is_allowed(work->context, b, edge) &&
           (!edge->is_back || is_timed_loop(work->context, work->flow->blocks[edge->to].loop));
}

/* The exits have their counts already. The other edges share the rest of the block's. */
static void share_edges(FrequencyPass *work, uint32_t b)
{
    const Block *block = &work->flow->blocks[b];
    const double *odds = &work->estimator->odds[block->first_edge];
    double *edges = &work->estimator->runs.edges[block->first_edge];
    double rest = work->estimator->runs.blocks[b], mass = 0, ways = 0;
    for (uint32_t e = 0; e < block->edge_count; e++) {
        rest -= edges[e];
        mass += may_stay_by(work, b, e) ? odds[e] : 0;
        ways += may_stay_by(work, b, e);
    }
    for (uint32_t e = 0; e < block->edge_count; e++)
        if (may_stay_by(work, b, e))
            edges[e] = fmax(rest, 0) * (mass > 0 ? odds[e] / mass : 1 / ways);
}

static void follow_edges(FrequencyPass *work, uint32_t b)
{
    Estimator *estimator = work->estimator;
    const Flow *flow = work->flow;
    const Block *block = &flow->blocks[b];
    uint32_t ways = 0;
    bool shares_exits = false; /* by a guess, with other blocks of a loop whose count is derived */
    for (uint32_t e = 0, id = block->first_edge; e < block->edge_count; e++, id++) {
        uint32_t left = work->leaves[id];
        ways += may_stay_by(work, b, e);
        shares_exits |= left != NO_INDEX && estimator->counts[left].basis == BASIS_DERIVED &&
                        estimator->runs.edges[id] > 0 && estimator->runs.edges[id] < work->loops[left].feeds;
    }
    for (uint32_t e = 0; e < block->edge_count; e++) {
        uint32_t to = block->edges[e].to, left = work->leaves[block->first_edge + e];
        double count = estimator->runs.edges[block->first_edge + e];
        if (to == NO_INDEX || block->edges[e].is_back || count == 0)
            continue;
        estimator->runs.blocks[to] += count;
        for (uint32_t l = flow->blocks[to].loop;
             is_timed_loop(work->context, l) && !flow_loop_holds(flow, l, b); l = flow->loops[l].parent)
            estimator->runs.entries[l] += count;
        bool is_guessed = left == NO_INDEX ? shares_exits || (ways > 1 && estimator->is_guessed[b])
                                           : count < work->loops[left].feeds;
        Basis basis = is_guessed         ? BASIS_ASSUMED
                      : left == NO_INDEX ? estimator->block_basis[b]
                                         : estimator->entry_basis[left];
        estimator->block_basis[to] = (uint8_t)basis_least_sure(estimator->block_basis[to], basis);
    }
}

/* Where all the ways of a guessed branch or out of a loop meet again, the count is as sure as before. */
static void restore_basis(Estimator *estimator, uint32_t b)
{
    const Flow *flow = &estimator->context->flow;
    uint32_t dominator = flow->blocks[b].dominator;
    if (dominator == NO_INDEX)
        return;
    uint32_t loop = flow->blocks[dominator].loop;
    bool is_after_loop = loop != NO_INDEX && !flow_loop_holds(flow, loop, b);
    if (!is_after_loop && estimator->is_guessed[dominator] && is_only_way_into(flow, dominator, b))
        return;
    double before = is_after_loop ? estimator->runs.entries[loop] : estimator->runs.blocks[dominator];
    if (fabs(estimator->runs.blocks[b] - before) <= before * 1e-9)
        estimator->block_basis[b] =
            is_after_loop ? estimator->entry_basis[loop] : estimator->block_basis[dominator];
}

static void propagate_frequencies(Estimator *estimator)
{
    const Flow *flow = &estimator->context->flow;
    FrequencyPass work = {estimator,
                          estimator->context,
                          flow,
                          alloc_zeroed(flow->loop_count, sizeof(LoopFlow)),
                          alloc_zeroed(flow->edge_count, sizeof(uint32_t)),
                          alloc_zeroed(flow->edge_count, sizeof(double))};
    memset(estimator->runs.blocks, 0, flow->block_count * sizeof(double));
    memset(estimator->runs.edges, 0, flow->edge_count * sizeof(double));
    memset(estimator->runs.entries, 0, flow->loop_count * sizeof(double));
    memset(estimator->block_basis, BASIS_NONE, flow->block_count);
    weigh_exits(&work);

    estimator->runs.blocks[0] = 1;
    for (uint32_t l = flow->blocks[0].loop; is_timed_loop(work.context, l); l = flow->loops[l].parent)
        estimator->runs.entries[l] = 1;
    for (uint32_t rank = 0; rank < flow->block_count; rank++) {
        uint32_t b = flow->order[rank];
        restore_basis(estimator, b);
        if (flow_is_header(flow, b) && is_timed_loop(work.context, flow->blocks[b].loop))
            start_loop(&work, flow->blocks[b].loop);
        share_edges(&work, b);
        follow_edges(&work, b);
    }
    free(work.loops);
    free(work.leaves);
    free(work.weights);
}

void estimate_frequencies(Estimator *estimator, const Arguments *arguments)
{
    estimator->given = *arguments;
    estimator->arguments = arguments_are_unknown(arguments) ? NULL : &estimator->given;
    count_trips(estimator);
    find_odds(estimator);
    propagate_frequencies(estimator);
}
