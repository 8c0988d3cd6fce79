/* Tries each unroll factor with rising initiation intervals, and lets the timing choose among the results. */
#include <math.h>
#include <stdlib.h>

#include "optimize/hints/hints.h"
#include "optimize/modulo/modulo.h"

enum { MAX_UNROLL = 8, ATTEMPTS = 4, PINNING_ROUNDS = 4, FINE_STEPS = 3 };

typedef struct {
    Trial *trial;
    SchedulingTask task;
    uint32_t region;
    Registers borrowed;                /* the spare registers that the best offer uses */
    double start_words, offered_words; /* of the window, at first and in the latest offer */
    double best_added_words;
} LoopSearch;

static Registers borrowed_by(const ModuloSchedule *modulo)
{
    Registers used = NO_REGISTERS;
    for (size_t i = 0; i < modulo->graph->task->count * (size_t)modulo->unroll; i++)
        registers_add(&used, modulo->registers[i]);
    return registers_without(used, modulo->graph->mentioned);
}

/* Says whether the loop could be written out, whether or not that was a gain. */
static bool offer(LoopSearch *search, const ModuloSchedule *modulo)
{
    Plan *plan = search->trial->plan;
    remove_hints(plan, search->trial->start.window, search->region);
    uint32_t last = modulo_expand(modulo, plan, search->region);
    if (last == NO_INDEX) {
        plan_restore(plan, &search->trial->start);
        return false;
    }
    improve_hint(plan, search->trial->start.window, last);
    if (trial_offer(search->trial)) {
        search->borrowed = borrowed_by(modulo);
        search->best_added_words = plan->word_count - search->start_words;
    }
    search->offered_words = plan->word_count;
    return true;
}

/* Values that find no register are pinned to their own for another round. The last round pins all. */
static bool try_interval(LoopSearch *search, const DependenceGraph *unpinned, int32_t unroll,
                         int32_t interval)
{
    uint32_t count = search->task.count;
    DependenceGraph pinned = {0};
    ModuloSchedule modulo = {unpinned, interval, unroll, .times = alloc_zeroed(count, sizeof(int32_t)),
                             .registers = alloc_zeroed(count, (size_t)unroll)};
    bool is_written = false;
    for (int round = 1; round <= PINNING_ROUNDS && !is_written; round++) {
        Registers unassigned = NO_REGISTERS;
        bool is_scheduled = false;
        for (uint32_t attempt = 0; attempt < ATTEMPTS && !is_written; attempt++) {
            if (!modulo_schedule(&modulo, attempt))
                continue;
            is_scheduled = true;
            unassigned = modulo_allocate(&modulo);
            is_written = registers_are_none(unassigned) && offer(search, &modulo);
        }
        if (!is_scheduled || is_written || round == PINNING_ROUNDS)
            break;
        bool pins_all = round + 1 == PINNING_ROUNDS || registers_are_none(unassigned);
        Registers pins = pins_all ? ALL_REGISTERS : registers_union(modulo.graph->pinned, unassigned);
        graph_free(&pinned);
        graph_build(&pinned, &search->task, pins);
        modulo.graph = &pinned;
    }
    graph_free(&pinned);
    free(modulo.times);
    free(modulo.registers);
    return is_written;
}

/* A longer interval has fewer stages to write out. Says whether half of the added words would pay for it. */
static bool may_pay_in_words(const LoopSearch *search, int32_t more_cycles)
{
    const Plan *plan = search->trial->plan;
    return (search->offered_words - search->start_words) / 2 * plan->word_price >
           more_cycles * plan->regions[search->region].weight;
}

/* Whether the kernel's further copies of the loop could save their price. */
static bool may_pay_in_cycles(const LoopSearch *search, int32_t unroll, int32_t interval)
{
    const Plan *plan = search->trial->plan;
    double words = (double)unroll * search->task.count - search->task.count - search->best_added_words;
    return (search->trial->cost.loop_cycles - interval) * plan->regions[search->region].weight >
           words * plan->word_price;
}

static void try_unrolling(LoopSearch *search, const DependenceGraph *graph, int32_t unroll)
{
    /* If hbrp made the best loop slower than its interval, that interval is tried again, unrolled further. */
    int32_t limit = (int32_t)ceil(search->trial->cost.loop_cycles);
    int32_t least = modulo_least_interval(graph, unroll, limit);
    if (!may_pay_in_cycles(search, unroll, least))
        return;
    for (int32_t interval = least, step; interval < limit; interval += step) {
        step = 1 + (interval - least) / FINE_STEPS;
        if (!try_interval(search, graph, unroll, interval))
            continue;
        step = MAXIMUM(step, interval / 8);
        if (!may_pay_in_words(search, step))
            return;
    }
}

static bool has_rebased_access(const DependenceGraph *graph)
{
    for (uint32_t i = 0; i < graph->task->count; i++)
        if (graph->nodes[i].rebases)
            return true;
    return false;
}

Pipelining modulo_search(Trial *trial, Plan *plan, uint32_t region, SchedulingTask task)
{
    LoopSearch search = {.trial = trial, .task = task, .region = region};
    trial_begin(trial, plan, window_around(plan, region));
    search.start_words = plan->word_count;
    DependenceGraph graphs[2];
    for (size_t i = 0; i < COUNT_OF(graphs); i++) {
        search.task.may_rebase = i;
        graph_build(&graphs[i], &search.task, NO_REGISTERS);
    }
    bool has_spare = registers_count(modulo_dead(graphs)) > 0;
    int32_t most = has_spare ? MINIMUM(MAX_UNROLL, MAX_KERNEL / (int32_t)task.count) : 1;
    for (int32_t unroll = 1; unroll <= most; unroll++) {
        for (size_t i = 1U + has_rebased_access(&graphs[1]); i--;) {
            search.task.may_rebase = i;
            try_unrolling(&search, &graphs[i], unroll);
        }
    }
    graph_free(&graphs[0]);
    graph_free(&graphs[1]);
    return (Pipelining){trial->cost.loop_cycles, search.borrowed};
}

SchedulingTask loop_task(const Plan *plan, uint32_t region, const Ops *ops, const uint8_t *tested_distances)
{
    SchedulingTask task = plan_task(plan, region, ops);
    task.is_loop = true;
    task.keeps_flags = plan->reads_flags;
    task.tested_distances = tested_distances;
    return task;
}

Pipelining try_pipelining(Plan *plan, uint32_t region, SchedulingTask task, Registers freed)
{
    task.live_in = registers_without(task.live_in, freed);
    task.live_out = registers_without(task.live_out, freed);
    Trial trial;
    Pipelining found = modulo_search(&trial, plan, region, task);
    trial_end(&trial, false);
    return found;
}

int32_t least_interval(SchedulingTask task, double limit)
{
    DependenceGraph graph;
    task.may_rebase = true;
    graph_build(&graph, &task, NO_REGISTERS);
    int32_t least = modulo_least_interval(&graph, MAX_DISTANCE, (int32_t)ceil(limit));
    graph_free(&graph);
    return least;
}
