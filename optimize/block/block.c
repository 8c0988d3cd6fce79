/* Schedules a block, and renames values where a register's reuse is all that holds it back. */
#include "optimize/block/block.h"

#include <stdlib.h>

enum { RENAMING_TRIES = 6 };

/* A value's stay in a register, in slots. Another may arrive in the slot in which it is last read. */
typedef struct {
    int32_t from, until;
    uint8_t name;
} Stay;

/* Value i is made by op i, and value count + r comes in register r. */
typedef struct {
    const Graph *graph;
    Registers crowded; /* their values are spread over the spare registers */
    Stay *stays;
    uint32_t *next_in_register; /* the values that have a name, chained by that name */
    uint32_t first_in_register[REGISTER_COUNT];
} Naming;

static uint32_t value_read(const Graph *graph, uint32_t op, size_t operand)
{
    uint32_t producer = graph->nodes[op].producer[operand];
    return producer == NO_INDEX ? graph->task->count + graph->task->ops[op].code.reads[operand]
                                : graph->nodes[producer].head;
}

static bool makes_value(const Graph *graph, uint32_t op)
{
    const Instruction *instruction = &graph->task->ops[op].code;
    return instruction->writes != NO_REGISTER && !ends_region(instruction);
}

static void give_name(Naming *naming, uint32_t value, uint8_t name)
{
    naming->stays[value].name = name;
    naming->next_in_register[value] = naming->first_in_register[name];
    naming->first_in_register[name] = value;
}

static bool try_name(Naming *naming, uint32_t value, uint8_t name)
{
    const Stay *stay = &naming->stays[value];
    for (uint32_t other = naming->first_in_register[name]; other != NO_INDEX;
         other = naming->next_in_register[other])
        if (naming->stays[other].from < stay->until && stay->from < naming->stays[other].until)
            return false;
    give_name(naming, value, name);
    return true;
}

static void find_stays(Naming *naming, const int32_t *cycles)
{
    const Graph *graph = naming->graph;
    const Task *task = graph->task;
    for (uint8_t r = 0; r != REGISTER_COUNT; r++) {
        bool passes_through = registers_have(&task->live_out, r) && !registers_have(&graph->written, r);
        naming->stays[task->count + r] = (Stay){-1, passes_through ? INT32_MAX : -1, r};
        give_name(naming, task->count + r, r);
    }
    for (uint32_t op = 0; op < task->count; op++) {
        const Instruction *instruction = &task->ops[op].code;
        int32_t slot = slot_at(graph, op, cycles[op]);
        naming->stays[op] = (Stay){slot, slot, NO_REGISTER};
        for (size_t k = 0; k < 3 && instruction->reads[k] != NO_REGISTER; k++) {
            Stay *read = &naming->stays[value_read(graph, op, k)];
            read->until = MAXIMUM(read->until, slot);
        }
        if (!makes_value(graph, op))
            continue;
        uint32_t value = graph->nodes[op].head;
        bool is_result = graph->nodes[op].is_final && registers_have(&task->live_out, instruction->writes);
        naming->stays[value].until = is_result ? INT32_MAX : MAXIMUM(naming->stays[value].until, slot + 1);
        if (naming->stays[value].name == NO_REGISTER &&
            (is_result || registers_have(&graph->pinned, instruction->writes)))
            give_name(naming, value, instruction->writes);
    }
}

/* A value takes over the register of an operand that dies, or else the one that has been idle longest. */
static void name_apart(Naming *naming, uint32_t op, Registers allowed)
{
    const Graph *graph = naming->graph;
    for (size_t k = 0; k < 3 && graph->task->ops[op].code.reads[k] != NO_REGISTER; k++) {
        uint8_t name = naming->stays[value_read(graph, op, k)].name;
        if (registers_have(&allowed, name) && try_name(naming, op, name))
            return;
    }
    int32_t idle_since[REGISTER_COUNT];
    for (unsigned r = 0; r < REGISTER_COUNT; r++) {
        uint32_t latest = naming->first_in_register[r];
        idle_since[r] = naming->stays[latest].from < naming->stays[op].from ? naming->stays[latest].until : 0;
    }
    uint32_t *order = order_by(idle_since, REGISTER_COUNT);
    for (unsigned i = 0; i < REGISTER_COUNT && naming->stays[op].name == NO_REGISTER; i++)
        if (registers_have(&allowed, order[i]))
            try_name(naming, op, (uint8_t)order[i]);
    free(order);
}

/* Gives each value its own register if that is free, else one of `spare`, else one of `more`. Returns the
 * registers of the values that found none. */
static Registers name_values(Naming *naming, const uint32_t *order, Registers spare, Registers more)
{
    const Graph *graph = naming->graph;
    Registers homeless = NO_REGISTERS;
    for (uint32_t i = 0; i < graph->task->count; i++) {
        uint32_t op = order[i];
        uint8_t own = graph->task->ops[op].code.writes;
        if (!makes_value(graph, op) || graph->nodes[op].head != op || naming->stays[op].name != NO_REGISTER)
            continue;
        if (registers_have(&naming->crowded, own)) {
            Registers allowed = spare;
            registers_add(&allowed, own);
            name_apart(naming, op, allowed);
            continue;
        }
        bool has_name = try_name(naming, op, own);
        for (unsigned r = 0; r < 2 * REGISTER_COUNT && !has_name; r++)
            has_name = registers_have(r < REGISTER_COUNT ? &spare : &more, r % REGISTER_COUNT) &&
                       try_name(naming, op, (uint8_t)(r % REGISTER_COUNT));
        if (!has_name)
            registers_add(&homeless, own);
    }
    return homeless;
}

/* Puts the ops in the timetable's order, in `out`; or returns the registers that must be pinned for that. */
static Registers arrange(const Graph *graph, const int32_t *cycles, Registers crowded, Op *out)
{
    const Task *task = graph->task;
    Naming naming = {.graph = graph,
                     .crowded = crowded,
                     .stays = alloc_zeroed(task->count + REGISTER_COUNT, sizeof(Stay)),
                     .next_in_register = alloc_zeroed(task->count + REGISTER_COUNT, sizeof(uint32_t))};
    memset(naming.first_in_register, 0xff, sizeof naming.first_in_register);
    find_stays(&naming, cycles);
    int32_t *slots = alloc_zeroed(task->count, sizeof *slots);
    for (uint32_t op = 0; op < task->count; op++)
        slots[op] = slot_at(graph, op, cycles[op]);
    uint32_t *order = order_by(slots, task->count);
    Registers homeless = name_values(&naming, order, registers_without(LENDABLE_REGISTERS, graph->mentioned),
                                     registers_without(LENDABLE_REGISTERS, graph->pinned));
    for (uint32_t i = 0; i < task->count && !registers_count(homeless); i++) {
        uint32_t op = order[i];
        out[i] = task->ops[op];
        out[i].pairs = i + 1 < task->count && cycles[order[i + 1]] == cycles[op];
        int32_t free_from = i ? cycles[order[i - 1]] + graph->nodes[order[i - 1]].issue_cycles : 0;
        out[i].stalls = (uint8_t)MAXIMUM(cycles[op] - free_from, 0);
        out[i].padded = false;
        for (size_t k = 0; k < 3 && out[i].code.reads[k] != NO_REGISTER; k++)
            out[i].code.reads[k] = naming.stays[value_read(graph, op, k)].name;
        if (makes_value(graph, op))
            out[i].code.writes = naming.stays[graph->nodes[op].head].name;
    }
    free(order);
    free(slots);
    free(naming.stays);
    free(naming.next_in_register);
    return homeless;
}

/* Takes the schedule if it is shorter than `result` and its values fit in the registers. Returns those that
 * did not. */
static Registers try_pinning(const Task *task, Registers pinned, const int32_t *ready, Op *out,
                             BlockResult *result)
{
    Graph graph;
    graph_build(&graph, task, pinned);
    Timetable table = search_timetable(&graph, ready);
    Registers homeless = NO_REGISTERS;
    if (table.length < result->length) {
        homeless = arrange(&graph, table.cycles, NO_REGISTERS, out);
        if (!registers_count(homeless))
            result->length = table.length;
    }
    if (!registers_count(pinned)) {
        result->bound = table.bound;
        result->registers_wanted = registers_count(homeless);
    }
    free(table.cycles);
    graph_free(&graph);
    return homeless;
}

/* Where there are too few registers for the freest order, those that there are can still loosen the written
 * one. */
static void try_spreading(const Task *task, Registers crowded, const int32_t *ready, Op *out,
                          BlockResult *result)
{
    Graph graph;
    graph_build(&graph, task, NO_REGISTERS);
    int32_t *cycles = alloc_zeroed(task->count, sizeof *cycles);
    Op *spread = alloc_zeroed(task->count, sizeof *spread);
    for (uint32_t op = 0; op < task->count; op++)
        cycles[op] = (int32_t)op;
    Task renamed = *task;
    renamed.ops = spread;
    if (!registers_count(arrange(&graph, cycles, crowded, spread)))
        try_pinning(&renamed, ALL_REGISTERS, ready, out, result);
    free(spread);
    free(cycles);
    graph_free(&graph);
}

static void advance_ready(const Task *task, const Op *ops, int32_t ready[REGISTER_COUNT + 1])
{
    Pipeline pipeline;
    pipeline_init(&pipeline, (Machine){task->machine.march, .classic = true}, 0, 0);
    for (unsigned r = 0; r < REGISTER_COUNT; r++)
        pipeline_assume_latency(&pipeline, r, ready[r]);
    for (uint32_t i = 0; i < task->count; i++) {
        Instruction placed = ops[i].code;
        placed.address = i && ops[i - 1].pairs ? pipeline.next_address : 16 * i;
        pipeline_issue(&pipeline, &placed, i, &(Outcome){0}, &(Slot){0});
    }
    for (unsigned r = 0; r < REGISTER_COUNT; r++)
        ready[r] = pipeline_latency_left(&pipeline, r);
}

BlockResult schedule_block(const Task *task, int32_t ready[REGISTER_COUNT + 1], Ops *out)
{
    out->count = 0;
    if (!task->count)
        return (BlockResult){0};
    VECTOR_RESERVE(*out, task->count);
    Op *ops = out->items;
    out->count = task->count;
    BlockResult result = {.length = INT32_MAX};
    try_pinning(task, ALL_REGISTERS, ready, ops, &result);
    Registers pinned = NO_REGISTERS;
    for (unsigned i = 0; i < RENAMING_TRIES; i++) {
        Registers homeless = try_pinning(task, pinned, ready, ops, &result);
        if (!registers_count(homeless))
            break;
        pinned = registers_union(pinned, homeless);
    }
    if (registers_count(pinned) && result.length > result.bound)
        try_spreading(task, pinned, ready, ops, &result);
    advance_ready(task, ops, ready);
    ops_space_channels(out, false);
    return result;
}
