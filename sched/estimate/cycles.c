/* Turns frequencies into cycles. What a block costs depends on the way into it, so each edge is charged by
 * itself: as in a loop's steady state where that has the edge, and else from the state in which its source is
 * most often left. A branch costs the miss of each way, times the probability of that way. */
#include "sched/estimate/estimate.h"

#include <math.h>
#include <stdlib.h>

#include "sched/paths/route.h"

/* Further edges into a block cost what the commonest does. */
enum { MAX_TIMED_WAYS_IN = 8 };

typedef struct {
    Pipeline *state;    /* before its last instruction, from when it is first reached until it is left */
    uint32_t commonest; /* of the forward edges into it, or NO_INDEX */
    uint32_t ways_timed;
} BlockTiming;

typedef struct {
    const FunctionContext *context;
    const Flow *flow;
    const Frequencies *runs;
    double *uncharged; /* by edge: the runs of its target that are still to be charged */
    BlockTiming *blocks;
    SlotVector slots;
} Charging;

static const Edge *commonest_way_out(const Charging *work, const Block *block)
{
    const double *counts = &work->runs->edges[block->first_edge];
    uint32_t best = 0;
    for (uint32_t e = 1; e < block->edge_count; e++)
        best = counts[e] > counts[best] ? e : best;
    return &block->edges[best];
}

static void charge(const Charging *work, uint32_t b, const Slot *slots, double runs)
{
    const Block *block = &work->flow->blocks[b];
    InstructionProfile *profile = &work->context->timing->estimate.instructions[block->first];
    for (uint32_t i = 0; i < block->count; i++)
        profile[i].cycles += runs * slot_cycles(&slots[i]);
    if (block->edge_count < 2 || block->edges[0].taken || work->runs->blocks[b] == 0)
        return;
    const Slot *branch = &slots[block->count - 1];
    double runs_on = fmin(work->runs->edges[block->first_edge] / work->runs->blocks[b], 1);
    profile[block->count - 1].cycles +=
        runs * (runs_on * branch->miss_if_not_taken + (1 - runs_on) * branch->miss_if_taken -
                branch->cycles[CAUSE_BRANCH_MISS]);
}

static uint32_t edge_between(const Flow *flow, uint32_t from, uint32_t to, bool taken)
{
    const Block *block = &flow->blocks[from];
    uint32_t found = NO_INDEX;
    for (uint32_t e = 0; e < block->edge_count; e++)
        if (block->edges[e].to == to && (found == NO_INDEX || block->edges[e].taken == taken))
            found = block->first_edge + e;
    return found;
}

/* All iterations but the first of each entry are steady. */
static void charge_steady_state(Charging *work, uint32_t loop)
{
    const Schedule *steady = &context_loop(work->context, loop)->steady;
    double iterations = work->runs->blocks[work->flow->loops[loop].header];
    double share = iterations > 0 ? fmax(1 - work->runs->entries[loop] / iterations, 0) : 0;
    uint32_t length = steady->path.instruction_count;
    for (uint32_t at = 0, before = length - 1; at < length; before = at - 1) {
        uint32_t b = flow_block_of(work->flow, steady->instructions[at]);
        uint32_t edge = edge_between(work->flow, flow_block_of(work->flow, steady->instructions[before]), b,
                                     steady->slots[before].taken);
        double runs = work->uncharged[edge] * (at ? share : 1);
        work->uncharged[edge] -= runs;
        for (uint32_t pass = 0; pass < steady->period; pass++)
            charge(work, b, &steady->slots[pass * length + at], runs / steady->period);
        at += work->flow->blocks[b].count;
    }
}

static void choose_ways_in(Charging *work)
{
    const Flow *flow = work->flow;
    for (uint32_t b = 0; b < flow->block_count; b++)
        work->blocks[b].commonest = NO_INDEX;
    for (int lumps = 0; lumps < 2; lumps++) {
        for (const Block *block = flow->blocks; block < flow->blocks + flow->block_count; block++) {
            for (uint32_t e = 0, id = block->first_edge; e < block->edge_count; e++, id++) {
                if (block->edges[e].to == NO_INDEX || work->runs->edges[id] == 0)
                    continue;
                BlockTiming *to = &work->blocks[block->edges[e].to];
                if (!lumps && !block->edges[e].is_back &&
                    (to->commonest == NO_INDEX || work->runs->edges[id] > work->runs->edges[to->commonest]))
                    to->commonest = id;
                if (lumps && to->commonest != NO_INDEX && id != to->commonest &&
                    to->ways_timed++ >= MAX_TIMED_WAYS_IN) {
                    work->uncharged[to->commonest] += work->uncharged[id];
                    work->uncharged[id] = 0;
                }
            }
        }
    }
}

/* Charges some runs of a block that start in a state, which it uses up. */
static void enter_block(Charging *work, uint32_t b, Pipeline *state, double runs, bool keeps_state)
{
    const Block *block = &work->flow->blocks[b];
    uint32_t last = block_last(block);
    work->slots.count = 0;
    if (block->first < last)
        step_run(work->context, state, (RouteStep){block->first, last - 1, NULL}, &work->slots);
    if (keeps_state && !work->blocks[b].state) {
        work->blocks[b].state = alloc_resize(NULL, 1, sizeof *state);
        *work->blocks[b].state = *state;
    }
    step_run(work->context, state, (RouteStep){last, last, commonest_way_out(work, block)}, &work->slots);
    charge(work, b, work->slots.items, runs);
}

static void leave_block(Charging *work, uint32_t b)
{
    const Block *block = &work->flow->blocks[b];
    uint32_t last = block_last(block);
    for (uint32_t e = 0, id = block->first_edge; e < block->edge_count; e++, id++) {
        const Edge *edge = &block->edges[e];
        if (edge->to == NO_INDEX || (work->uncharged[id] == 0 && work->blocks[edge->to].commonest != id))
            continue;
        Pipeline state = *work->blocks[b].state;
        step_run(work->context, &state, (RouteStep){last, last, edge}, NULL);
        enter_block(work, edge->to, &state, work->uncharged[id], work->blocks[edge->to].commonest == id);
    }
    free(work->blocks[b].state);
}

static void count_block(const Charging *work, uint32_t b)
{
    Profile *estimate = &work->context->timing->estimate;
    const Block *block = &work->flow->blocks[b];
    for (uint32_t i = block->first; i <= block_last(block); i++)
        estimate->instructions[i] =
            (InstructionProfile){tidy(work->runs->blocks[b]), tidy(estimate->instructions[i].cycles)};
    for (uint32_t e = 0; e < block->edge_count; e++) {
        const Edge *edge = &block->edges[e];
        double count = tidy(work->runs->edges[block->first_edge + e]);
        if (edge->to != NO_INDEX && (edge->taken || edge->to != b + 1) && count > 0)
            VECTOR_PUSH(estimate->edges,
                        (EdgeProfile){block_last(block), work->flow->blocks[edge->to].first, count});
    }
}

void charge_cycles(const FunctionContext *context, const Frequencies *runs)
{
    const Flow *flow = &context->flow;
    Charging work = {context, flow, runs, alloc_zeroed(flow->edge_count, sizeof(double)),
                     .blocks = alloc_zeroed(flow->block_count, sizeof(BlockTiming))};
    for (uint32_t e = 0; e < flow->edge_count; e++)
        work.uncharged[e] = runs->edges[e];
    for (uint32_t l = flow->loop_count; l--;)
        if (is_timed_loop(context, l))
            charge_steady_state(&work, l);
    choose_ways_in(&work);
    for (uint32_t rank = 0; rank < flow->block_count; rank++) {
        uint32_t b = flow->order[rank];
        if (!work.blocks[b].state && runs->blocks[b] > 0) {
            Pipeline idle;
            pipeline_init(&idle, context->timing->machine, flow->function->section, 0);
            enter_block(&work, b, &idle,
                        b == 0 || (flow_is_header(flow, b) && flow->blocks[b].rank < flow->blocks[0].rank),
                        true);
        }
        if (work.blocks[b].state)
            leave_block(&work, b);
    }
    for (uint32_t b = 0; b < flow->block_count; b++)
        count_block(&work, b);
    free(work.uncharged);
    free(work.blocks);
    free(work.slots.items);
}
