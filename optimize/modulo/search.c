/* Searches for the best pipelining of a loop, and finds out what the user could allow for a better one. */
#include <math.h>
#include <stdlib.h>

#include "optimize/modulo/modulo.h"

/* More loops than would fit in the local store once pipelined. */
enum { MAX_LOOPS = 2048 };
enum { MAX_COPIES = 8, MAX_KERNEL = 256, ATTEMPTS = 4, PINNING_ROUNDS = 4, FINE_STEPS = 3 };

typedef struct {
    Trial trial;
    Task task;
    uint32_t region;
    Registers borrowed; /* the spare registers that the best offer uses */
} Search;

static Registers borrowed_by(const Modulo *modulo)
{
    Registers used = NO_REGISTERS;
    for (size_t i = 0; i < modulo->graph->task->count * (size_t)modulo->copies; i++)
        registers_add(&used, modulo->names[i]);
    return registers_without(used, modulo->graph->mentioned);
}

/* Says whether the loop could be written out, whether or not that was a gain. */
static bool offer(Search *search, const Modulo *modulo)
{
    Plan *plan = search->trial.plan;
    remove_hints(plan, search->trial.window, search->region);
    uint32_t last = modulo_expand(modulo, plan, search->region);
    if (last == NO_INDEX) {
        trial_withdraw(&search->trial);
        return false;
    }
    improve_hint(plan, search->trial.window, last);
    if (trial_offer(&search->trial))
        search->borrowed = borrowed_by(modulo);
    return true;
}

/* Values that find no register are pinned to their own, and the loop is scheduled again; at last all are. */
static bool try_interval(Search *search, const Graph *unpinned, int32_t copies, int32_t interval)
{
    uint32_t count = search->task.count;
    Graph pinned = {0};
    Modulo modulo = {unpinned, interval,
                     copies,   alloc_zeroed(count, sizeof(int32_t)),
                     0,        alloc_zeroed(count, (size_t)copies)};
    bool is_written = false;
    for (int round = 1; round <= PINNING_ROUNDS && !is_written; round++) {
        Registers homeless = NO_REGISTERS;
        bool is_scheduled = false;
        for (uint32_t attempt = 0; attempt < ATTEMPTS && !is_written; attempt++) {
            if (!modulo_schedule(&modulo, attempt))
                continue;
            is_scheduled = true;
            homeless = modulo_name_values(&modulo);
            is_written = !registers_count(homeless) && offer(search, &modulo);
        }
        if (!is_scheduled || is_written || round == PINNING_ROUNDS)
            break;
        bool pins_all = round + 1 == PINNING_ROUNDS || !registers_count(homeless);
        Registers pins = pins_all ? ALL_REGISTERS : registers_union(modulo.graph->pinned, homeless);
        graph_free(&pinned);
        graph_build(&pinned, &search->task, pins);
        modulo.graph = &pinned;
    }
    graph_free(&pinned);
    free(modulo.times);
    free(modulo.names);
    return is_written;
}

static void try_copies(Search *search, const Graph *graph, int32_t copies)
{
    /* Where hbrp made a loop slower than its interval, the same interval with more copies shares that cost.
     */
    int32_t limit = (int32_t)ceil(search->trial.cost.loop_cycles);
    int32_t least = modulo_least_interval(graph, copies, limit);
    for (int32_t interval = least; interval < limit; interval += 1 + (interval - least) / FINE_STEPS)
        if (try_interval(search, graph, copies, interval))
            return;
}

static bool has_floating_access(const Graph *graph)
{
    for (uint32_t i = 0; i < graph->task->count; i++)
        if (graph->nodes[i].floats)
            return true;
    return false;
}

/* Leaves the trial open, and the plan as it was. */
static Search search_loop(Plan *plan, uint32_t region, Task task)
{
    Search search = {.task = task, .region = region};
    trial_begin(&search.trial, plan, window_around(plan, region));
    Graph graphs[2];
    for (size_t i = 0; i < COUNT_OF(graphs); i++) {
        search.task.may_float = i;
        graph_build(&graphs[i], &search.task, NO_REGISTERS);
    }
    bool has_spare = registers_count(modulo_spare(graphs)) > 0;
    int32_t most = has_spare ? MINIMUM(MAX_COPIES, MAX_KERNEL / (int32_t)task.count) : 1;
    for (int32_t copies = 1; copies <= most; copies++) {
        for (size_t i = 1U + has_floating_access(&graphs[1]); i--;) {
            search.task.may_float = i;
            try_copies(&search, &graphs[i], copies);
        }
    }
    graph_free(&graphs[0]);
    graph_free(&graphs[1]);
    return search;
}

typedef struct {
    double cycles;
    unsigned borrowed;
} Finding;

static Finding what_if(Plan *plan, uint32_t region, Task task)
{
    Search search = search_loop(plan, region, task);
    trial_end(&search.trial, false);
    return (Finding){search.trial.cost.loop_cycles,
                     registers_count(registers_without(search.borrowed, plan->body.scratch))};
}

/* As if the user had freed every register that the function does not mention. */
static Task with_scratch(const Plan *plan, Task task)
{
    const Body *body = &plan->body;
    Registers unused =
        plan->calls_host ? NO_REGISTERS : registers_without(LENDABLE_REGISTERS, body->mentioned);
    task.live_in = registers_without(task.live_in, unused);
    task.live_out = registers_without(task.live_out, unused);
    return task;
}

static Task with_promise(Task task)
{
    task.no_alias = true;
    return task;
}

static const char *scratch_phrase(Plan *plan, unsigned count)
{
    return arena_printf(&plan->body.arena, "%u %sscratch register%s", count,
                        registers_count(plan->body.scratch) ? "more " : "", count == 1 ? "" : "s");
}

/* The fewest cycles that the order of its effects allows, however many registers there are. */
static int32_t least_by_order(Task task, double cycles)
{
    Graph graph;
    task.may_float = true;
    graph_build(&graph, &task, NO_REGISTERS);
    int32_t least = modulo_least_interval(&graph, MAX_DISTANCE, (int32_t)ceil(cycles));
    graph_free(&graph);
    return least;
}

/* Tries the loop with more freedom than the user gave. */
static void explain(Plan *plan, uint32_t region, Task task, double cycles)
{
    Finding scratch = what_if(plan, region, with_scratch(plan, task));
    Finding promise = task.no_alias ? (Finding){INFINITY, 0} : what_if(plan, region, with_promise(task));
    Finding both = task.no_alias ? scratch : what_if(plan, region, with_scratch(plan, with_promise(task)));
    Arena *arena = &plan->body.arena;
    const char *text = "";
    if (scratch.cycles < cycles && scratch.borrowed)
        text = arena_printf(arena, "; needs %s for %.4g", scratch_phrase(plan, scratch.borrowed),
                            scratch.cycles);
    if (promise.cycles < cycles)
        text = arena_printf(arena, "%s; --no-alias would give %.4g", text, promise.cycles);
    if (both.cycles < fmin(cycles, fmin(scratch.cycles, promise.cycles)) && both.borrowed)
        text = arena_printf(arena, "%s; --no-alias and %s would give %.4g", text,
                            scratch_phrase(plan, both.borrowed), both.cycles);
    int32_t least = *text ? 0 : least_by_order(task, cycles);
    if (least > ceil(loop_bound(plan->body.program, plan->body.regions[region].loop)))
        text = arena_printf(arena, "; accesses that must keep their order need %d", least);
    plan->notes[region].held_back = *text ? text + 2 : NULL;
}

static const char *why_not_pipelined(Plan *plan, uint32_t index)
{
    const Region *region = &plan->body.regions[index];
    const LoopTiming *loop = region->loop;
    if (loop->has_calls || may_call_host(region_last(&plan->body, region)))
        return "not pipelined: it makes a call";
    if (region->count > MAX_KERNEL)
        return "not pipelined: it has over 256 instructions";
    if (region->target != index || loop->has_other_paths || loop->problem)
        return "not pipelined: it has several blocks";
    if (region->next == NO_INDEX)
        return "not pipelined: no code of its function follows it";
    for (uint32_t i = region->first; i < region->first + region->count; i++) {
        const Instruction *instruction = &plan->body.program->instructions.items[i];
        if (accesses_status(instruction))
            return "not pipelined: it accesses a status register";
        if (is_barrier(instruction))
            return arena_printf(&plan->body.arena, "not pipelined: no work may pass the %s in line %u",
                                instruction->opcode->mnemonic, instruction->line);
    }
    return NULL;
}

double loop_bound(const Program *program, const LoopTiming *loop)
{
    double odd = loop->bounds.cycles[BOUND_ODD];
    for (uint32_t i = 0; i < loop->steady.path.instruction_count; i++)
        odd -= program->instructions.items[loop->steady.instructions[i]].opcode->unit == UNIT_HBR;
    return fmax(odd, fmax(loop->bounds.cycles[BOUND_EVEN], loop->bounds.cycles[BOUND_RECURRENCE]));
}

void improve_loop(Plan *plan, uint32_t region, uint32_t *loops_tried)
{
    const Region *whole = &plan->body.regions[region];
    if (!whole->loop || whole->loop->header != whole->first || whole->loop->has_inner_loops)
        return;
    plan->notes[region].held_back = why_not_pipelined(plan, region);
    if (!plan->notes[region].held_back && ++*loops_tried > MAX_LOOPS)
        plan->notes[region].held_back = "not pipelined: 2048 loops are tried at most; choose with --function";
    if (plan->notes[region].held_back)
        return;
    Ops ops = plan_written_ops(plan, region);
    Task task = plan_task(plan, region, &ops);
    task.is_loop = true;
    task.keeps_flags = plan->body.reads_flags;
    Search search = search_loop(plan, region, task);
    if (search.trial.cost.loop_cycles > loop_bound(plan->body.program, whole->loop))
        explain(plan, region, task, search.trial.cost.loop_cycles);
    trial_end(&search.trial, true);
    free(ops.items);
    for (uint32_t id = plan->pieces.items[region].next; plan->pieces.items[id].region == region;
         id = plan->pieces.items[id].next)
        if (plan->pieces.items[id].role == ROLE_EXIT)
            improve_hint(plan, window_around(plan, region), id);
}
