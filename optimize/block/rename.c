#include "optimize/block/block.h"

#include <stdlib.h>

#include "optimize/block/order.h"

/* In slots. Another value may be written to the register in the slot in which this one is last read. */
typedef struct {
    int32_t from, until;
    uint8_t reg;
} LiveRange;

/* Value i is made by op i, and value count + r comes in register r. */
typedef struct {
    const DependenceGraph *graph;
    Registers crowded; /* their values are spread over the spare registers */
    LiveRange *ranges;
    uint32_t *next_in_register; /* by value: the next that has the same register */
    uint32_t first_in_register[REGISTER_COUNT];
} Renaming;

static uint32_t value_read(const DependenceGraph *graph, uint32_t op, size_t operand)
{
    uint32_t producer = graph->nodes[op].producer[operand];
    return producer == NO_INDEX ? graph->task->count + graph->task->ops[op].code.reads[operand]
                                : graph->nodes[producer].head;
}

static void assign(Renaming *renaming, uint32_t value, uint8_t reg)
{
    renaming->ranges[value].reg = reg;
    renaming->next_in_register[value] = renaming->first_in_register[reg];
    renaming->first_in_register[reg] = value;
}

static bool try_assign(Renaming *renaming, uint32_t value, uint8_t reg)
{
    const LiveRange *range = &renaming->ranges[value];
    for (uint32_t other = renaming->first_in_register[reg]; other != NO_INDEX;
         other = renaming->next_in_register[other])
        if (renaming->ranges[other].from < range->until && range->from < renaming->ranges[other].until)
            return false;
    assign(renaming, value, reg);
    return true;
}

static void find_live_ranges(Renaming *renaming, const int32_t *slots)
{
    const DependenceGraph *graph = renaming->graph;
    const SchedulingTask *task = graph->task;
    for (uint8_t r = 0; r != REGISTER_COUNT; r++) {
        bool passes_through = registers_have(&task->live_out, r) && !registers_have(&graph->written, r);
        renaming->ranges[task->count + r] = (LiveRange){-1, passes_through ? INT32_MAX : -1, r};
        assign(renaming, task->count + r, r);
    }
    for (uint32_t op = 0; op < task->count; op++) {
        const Instruction *instruction = &task->ops[op].code;
        int32_t slot = slots[op];
        renaming->ranges[op] = (LiveRange){slot, slot, NO_REGISTER};
        for (size_t k = 0; k < 3 && instruction->reads[k] != NO_REGISTER; k++) {
            LiveRange *read = &renaming->ranges[value_read(graph, op, k)];
            read->until = MAXIMUM(read->until, slot);
        }
        if (written_by(instruction) == NO_REGISTER)
            continue;
        uint32_t value = graph->nodes[op].head;
        bool is_result = graph->nodes[op].is_final && registers_have(&task->live_out, instruction->writes);
        renaming->ranges[value].until =
            is_result ? INT32_MAX : MAXIMUM(renaming->ranges[value].until, slot + 1);
        if (renaming->ranges[value].reg == NO_REGISTER &&
            (is_result || registers_have(&graph->pinned, instruction->writes)))
            assign(renaming, value, instruction->writes);
    }
}

/* A value takes over the register of an operand that dies, or else the one that has been idle longest. */
static void assign_spread(Renaming *renaming, uint32_t op, Registers allowed)
{
    const DependenceGraph *graph = renaming->graph;
    for (size_t k = 0; k < 3 && graph->task->ops[op].code.reads[k] != NO_REGISTER; k++) {
        uint8_t reg = renaming->ranges[value_read(graph, op, k)].reg;
        if (registers_have(&allowed, reg) && try_assign(renaming, op, reg))
            return;
    }
    int32_t idle_since[REGISTER_COUNT];
    for (unsigned r = 0; r < REGISTER_COUNT; r++) {
        uint32_t latest = renaming->first_in_register[r];
        idle_since[r] =
            renaming->ranges[latest].from < renaming->ranges[op].from ? renaming->ranges[latest].until : 0;
    }
    uint32_t *order = order_by(idle_since, REGISTER_COUNT);
    for (unsigned i = 0; i < REGISTER_COUNT && renaming->ranges[op].reg == NO_REGISTER; i++)
        if (registers_have(&allowed, order[i]))
            try_assign(renaming, op, (uint8_t)order[i]);
    free(order);
}

/* Gives each value its own register if that is free, else one of `spare`, else one of `more`. Returns the
 * registers of the values that found none. */
static Registers assign_all(Renaming *renaming, const uint32_t *order, Registers spare, Registers more)
{
    const DependenceGraph *graph = renaming->graph;
    Registers unassigned = NO_REGISTERS;
    for (uint32_t i = 0; i < graph->task->count; i++) {
        uint32_t op = order[i];
        uint8_t own = written_by(graph_code(graph, op));
        if (own == NO_REGISTER || graph->nodes[op].head != op || renaming->ranges[op].reg != NO_REGISTER)
            continue;
        if (registers_have(&renaming->crowded, own)) {
            assign_spread(renaming, op, registers_union(spare, registers_of(own)));
            continue;
        }
        bool is_assigned = try_assign(renaming, op, own);
        for (unsigned r = 0; r < 2 * REGISTER_COUNT && !is_assigned; r++)
            is_assigned = registers_have(r < REGISTER_COUNT ? &spare : &more, r % REGISTER_COUNT) &&
                          try_assign(renaming, op, (uint8_t)(r % REGISTER_COUNT));
        if (!is_assigned)
            registers_add(&unassigned, own);
    }
    return unassigned;
}

Registers rename_in_order(const DependenceGraph *graph, const int32_t *cycles, Registers crowded, Op *out)
{
    const SchedulingTask *task = graph->task;
    Arena arena = {0};
    Renaming renaming = {.graph = graph,
                         .crowded = crowded,
                         .ranges = ARENA_NEW(&arena, LiveRange, task->count + REGISTER_COUNT),
                         .next_in_register = ARENA_NEW(&arena, uint32_t, task->count + REGISTER_COUNT)};
    memset(renaming.first_in_register, 0xff, sizeof renaming.first_in_register);
    int32_t *slots = ARENA_NEW(&arena, int32_t, task->count);
    for (uint32_t op = 0; op < task->count; op++)
        slots[op] = 2 * cycles[op] + graph->nodes[op].pipe;
    find_live_ranges(&renaming, slots);
    uint32_t *order = order_by(slots, task->count);
    Registers unassigned =
        assign_all(&renaming, order, registers_without(LENDABLE_REGISTERS, graph->mentioned),
                   registers_without(LENDABLE_REGISTERS, graph->pinned));
    for (uint32_t i = 0; i < task->count && registers_are_none(unassigned); i++) {
        uint32_t op = order[i];
        out[i] = task->ops[op];
        out[i].pairs = i + 1 < task->count && cycles[order[i + 1]] == cycles[op];
        int32_t free_from = i ? cycles[order[i - 1]] + graph->nodes[order[i - 1]].issue_cycles : 0;
        out[i].stalls = (uint8_t)MAXIMUM(cycles[op] - free_from, 0);
        out[i].padded = false;
        for (size_t k = 0; k < 3 && out[i].code.reads[k] != NO_REGISTER; k++)
            out[i].code.reads[k] = renaming.ranges[value_read(graph, op, k)].reg;
        if (written_by(&out[i].code) != NO_REGISTER)
            out[i].code.writes = renaming.ranges[graph->nodes[op].head].reg;
    }
    free(order);
    arena_free(&arena);
    return unassigned;
}
