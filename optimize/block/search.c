/* List scheduling, then shuffled priorities, then branch and bound, all within a fixed number of steps.
 * A nop can give any op its place in a pair for free, so a cycle is simply an even and an odd slot. */
#include "optimize/block/block.h"

#include <stdlib.h>

#include "optimize/block/order.h"

enum { UNSET = -1, SHUFFLES = 32 };

typedef struct {
    const DependenceGraph *graph;
    uint32_t count;
    int32_t *release; /* the earliest cycle by the incoming registers */
    int32_t *tail;    /* the fewest cycles from its issue to the end */
    int32_t *urgency; /* like `tail`, but also counts the latency of results that later code awaits */
    int32_t *cycles, *earliest;
    uint32_t *waiting; /* predecessors not yet placed */
    uint32_t *order;
    bool idling_may_pay;
    int64_t steps;
    BlockSchedule best;
} BlockSearch;

/* The end of a partial schedule. */
typedef struct {
    int32_t slot; /* the next free one: twice its cycle, plus its pipe */
    int32_t length;
    int32_t fp6_barred; /* the cycle in which rule I5 allows no FP6 instruction */
    uint32_t placed;
} Frontier;

static void find_priorities(BlockSearch *search, const int32_t *ready)
{
    const DependenceGraph *graph = search->graph;
    for (uint32_t i = search->count; i-- > 0;) {
        const Instruction *instruction = graph_code(search->graph, i);
        search->tail[i] = search->urgency[i] = graph->nodes[i].issue_cycles;
        if (graph->nodes[i].is_final && registers_have(&graph->task->live_out, instruction->writes))
            search->urgency[i] = instruction->opcode->latency[graph->task->machine.march];
        FOR_EACH_EDGE (edge, graph, out, i) {
            search->tail[i] = MAXIMUM(search->tail[i], edge->latency + search->tail[edge->to]);
            search->urgency[i] = MAXIMUM(search->urgency[i], edge->latency + search->urgency[edge->to]);
        }
        for (size_t k = 0; k < COUNT_OF(instruction->reads); k++)
            if (graph->nodes[i].producer[k] == NO_INDEX)
                search->release[i] = MAXIMUM(search->release[i], ready[instruction->reads[k]]);
        search->idling_may_pay |= instruction->opcode->unit == UNIT_FP7 || graph->nodes[i].issue_cycles > 1;
    }
}

/* An op's head is its earliest cycle. The ops that start no earlier than some head, and that leave at least
 * some tail, must all pass through their pipes between the two. */
static int32_t lower_bound(BlockSearch *search)
{
    const DependenceGraph *graph = search->graph;
    int32_t *head = search->earliest, bound = 0;
    for (uint32_t i = 0; i < search->count; i++) {
        head[i] = search->release[i];
        FOR_EACH_EDGE (edge, graph, in, i)
            head[i] = MAXIMUM(head[i], head[edge->from] + edge->latency);
        search->cycles[i] = graph->nodes[i].issue_cycles - search->tail[i];
    }
    uint32_t *by_tail = order_by(search->cycles, search->count);
    for (uint32_t from = 0; from < search->count; from++) {
        int32_t busy[2] = {0};
        for (uint32_t k = 0; k < search->count; k++) {
            if (head[by_tail[k]] < head[from])
                continue;
            add_pipe_load(&graph->nodes[by_tail[k]], busy);
            bound = MAXIMUM(bound, head[from] + MAXIMUM(busy[0], busy[1]) - search->cycles[by_tail[k]]);
        }
    }
    free(by_tail);
    return bound;
}

static Frontier start(BlockSearch *search)
{
    for (uint32_t i = 0; i < search->count; i++) {
        search->cycles[i] = UNSET;
        search->waiting[i] = search->graph->nodes[i + 1].first_in - search->graph->nodes[i].first_in;
    }
    return (Frontier){.fp6_barred = UNSET};
}

static Frontier place(BlockSearch *search, Frontier front, uint32_t op)
{
    const DependenceGraph *graph = search->graph;
    int32_t cycle = search->cycles[op] = front.slot / 2, width = graph->nodes[op].issue_cycles;
    FOR_EACH_EDGE (edge, graph, out, op) {
        search->steps--;
        if (--search->waiting[edge->to])
            continue;
        int32_t earliest = search->release[edge->to];
        FOR_EACH_EDGE (needed, graph, in, edge->to)
            earliest = MAXIMUM(earliest, search->cycles[needed->from] + needed->latency);
        search->earliest[edge->to] = earliest;
    }
    return (Frontier){width > 1 ? 2 * (cycle + width) : front.slot + 1, cycle + width,
                      graph_code(search->graph, op)->opcode->unit == UNIT_FP7 ? cycle + 1 : front.fp6_barred,
                      front.placed + 1};
}

static void unplace(BlockSearch *search, uint32_t op)
{
    search->cycles[op] = UNSET;
    FOR_EACH_EDGE (edge, search->graph, out, op)
        search->waiting[edge->to]++;
}

static bool can_issue(const BlockSearch *search, Frontier front, uint32_t op)
{
    return search->cycles[op] == UNSET && !search->waiting[op] && search->earliest[op] <= front.slot / 2 &&
           search->graph->nodes[op].pipe == front.slot % 2 &&
           (front.fp6_barred != front.slot / 2 || graph_code(search->graph, op)->opcode->unit != UNIT_FP6);
}

static void keep_if_shorter(BlockSearch *search, Frontier front)
{
    if (front.length >= search->best.length)
        return;
    search->best.length = front.length;
    memcpy(search->best.cycles, search->cycles, search->count * sizeof(int32_t));
}

/* The order as written, which is kept unless another is shorter. */
static void try_written_order(BlockSearch *search)
{
    Frontier front = start(search);
    for (uint32_t op = 0; op < search->count; op++) {
        while (!can_issue(search, front, op))
            front.slot++;
        front = place(search, front, op);
    }
    keep_if_shorter(search, front);
}

static void prioritize(BlockSearch *search, uint64_t *seed, uint32_t noise)
{
    for (uint32_t i = 0; i < search->count; i++)
        search->cycles[i] = (int32_t)next_random(seed, 4 * noise + 1) - 4 * search->urgency[i];
    free(search->order);
    search->order = order_by(search->cycles, search->count);
}

static void try_list_scheduling(BlockSearch *search)
{
    Frontier front = start(search);
    for (uint32_t first = 0; front.placed < search->count;) {
        while (search->cycles[search->order[first]] != UNSET)
            first++;
        uint32_t k = first;
        while (k < search->count && !can_issue(search, front, search->order[k]))
            k++;
        search->steps -= k - first;
        if (k < search->count)
            front = place(search, front, search->order[k]);
        else
            front.slot++;
    }
    keep_if_shorter(search, front);
}

/* Moves the front to the first slot that an op could take, and says whether the best can still be beaten. */
static bool is_promising(BlockSearch *search, Frontier *front)
{
    int32_t next = INT32_MAX, load[2] = {0}, bound = 0;
    for (uint32_t op = 0; op < search->count; op++) {
        const OpNode *node = &search->graph->nodes[op];
        if (search->cycles[op] != UNSET)
            continue;
        load[node->pipe] += node->issue_cycles;
        if (search->waiting[op])
            continue;
        int32_t cycle = MAXIMUM(search->earliest[op], (front->slot + 1 - node->pipe) / 2);
        next = MINIMUM(next, 2 * cycle + node->pipe);
        bound = MAXIMUM(bound, cycle + search->tail[op]);
    }
    search->steps -= search->count;
    front->slot = next;
    bound = MAXIMUM(bound, MAXIMUM((next + 1) / 2 + load[0], next / 2 + load[1]));
    return bound < search->best.length;
}

/* Branch and bound. A slot that an op could take is left empty only where rule I5 or D1 can make that pay. */
static void explore(BlockSearch *search, Frontier front)
{
    if (front.placed == search->count) {
        keep_if_shorter(search, front);
        return;
    }
    for (bool idles = true; idles && search->steps > 0 && is_promising(search, &front); front.slot++) {
        for (uint32_t k = 0; k < search->count && search->best.length > search->best.bound; k++) {
            uint32_t op = search->order[k];
            if (search->steps <= 0 || !can_issue(search, front, op))
                continue;
            explore(search, place(search, front, op));
            unplace(search, op);
            idles = search->idling_may_pay && front.slot % 2 == 0;
        }
    }
}

BlockSchedule search_schedule(const DependenceGraph *graph, const int32_t ready[REGISTER_COUNT + 1])
{
    uint32_t count = graph->task->count;
    Arena arena = {0};
    BlockSearch search = {.graph = graph,
                          .count = count,
                          .release = ARENA_NEW(&arena, int32_t, count),
                          .tail = ARENA_NEW(&arena, int32_t, count),
                          .urgency = ARENA_NEW(&arena, int32_t, count),
                          .cycles = ARENA_NEW(&arena, int32_t, count),
                          .earliest = ARENA_NEW(&arena, int32_t, count),
                          .waiting = ARENA_NEW(&arena, uint32_t, count),
                          .steps = (int64_t)graph->task->effort * count,
                          .best = {alloc_zeroed(count, sizeof(int32_t)), INT32_MAX, 0}};
    find_priorities(&search, ready);
    search.best.bound = lower_bound(&search);
    try_written_order(&search);
    uint64_t seed = 1;
    int64_t kept_for_proof = search.steps / 2;
    for (uint32_t i = 0; i < SHUFFLES && search.best.length > search.best.bound; i++) {
        if (i && search.steps < kept_for_proof)
            break;
        prioritize(&search, &seed, i ? 1 + i % 8 : 0);
        try_list_scheduling(&search);
    }
    if (search.best.length > search.best.bound) {
        prioritize(&search, &seed, 0);
        explore(&search, start(&search));
        if (search.steps > 0)
            search.best.bound = search.best.length;
    }
    arena_free(&arena);
    free(search.order);
    return search.best;
}
