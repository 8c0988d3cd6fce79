/* Modulo variable expansion (Lam, 1988). Each copy of the unrolled kernel has its own instance of a value.
 * The kernel repeats, so an instance's live range may wrap round from the kernel's end to its start. */
#include <stdlib.h>

#include "optimize/block/order.h"
#include "optimize/modulo/modulo.h"

typedef struct {
    ModuloSchedule *modulo;
    int32_t slots;         /* the length of the kernel */
    int32_t *ends;         /* by value: the slot of its last use, in iteration 0 */
    bool *is_carried;      /* by value: the next iteration reads it */
    bool *is_busy;         /* by register and slot */
    Registers spare, pool; /* the pool also has the registers of the values that no other iteration reads */
    Registers dead;        /* those of both that hold nothing before or after the loop */
} KernelAllocator;

Registers modulo_dead(const DependenceGraph *graph)
{
    Registers in_use = registers_union(graph->task->live_in, graph->task->live_out);
    Registers renamed = registers_without(graph->written, graph->pinned);
    return registers_without(registers_union(modulo_spare(graph), renamed), in_use);
}

Registers modulo_spare(const DependenceGraph *graph)
{
    return lendable_besides(registers_union(graph->task->live_in, graph->task->live_out), graph->mentioned);
}

static void find_live_ranges(KernelAllocator *allocator)
{
    const ModuloSchedule *modulo = allocator->modulo;
    const SchedulingTask *task = modulo->graph->task;
    const OpNode *nodes = modulo->graph->nodes;
    for (uint32_t op = 0; op < task->count; op++) {
        const Instruction *code = &task->ops[op].code;
        int32_t *end = &allocator->ends[nodes[op].head];
        *end = MAXIMUM(*end, slot_of(modulo, op, 0) + 1);
        if (nodes[op].is_final && registers_have(&task->live_out, code->writes))
            *end = MAXIMUM(*end, slot_of(modulo, task->count - 1, 0) + 1);
        for (unsigned k = 0; k < 3; k++) {
            if (nodes[op].producer[k] == NO_INDEX ||
                (nodes[op].rebases && k == instruction_base_operand(code)))
                continue;
            uint32_t value = nodes[nodes[op].producer[k]].head;
            allocator->ends[value] =
                MAXIMUM(allocator->ends[value], slot_of(modulo, op, nodes[op].is_carried[k]));
            allocator->is_carried[value] |= nodes[op].is_carried[k];
        }
    }
}

static int32_t lifetime(const KernelAllocator *allocator, uint32_t value)
{
    return allocator->ends[value] - slot_of(allocator->modulo, value, 0);
}

/* A compiler spreads a long loop's values over all the registers, though few are live at once. So if none is
 * spare, such a value gives up its own. */
static uint8_t take_whole_register(KernelAllocator *allocator)
{
    Registers from = registers_are_none(allocator->spare) ? allocator->dead : allocator->spare;
    uint8_t reg = (uint8_t)registers_take_first(&from);
    registers_drop(&allocator->spare, reg);
    registers_drop(&allocator->pool, reg);
    registers_drop(&allocator->dead, reg);
    return reg;
}

/* A value that one iteration hands to the next keeps its registers to itself, and starts in its own. */
static bool assign_carried(KernelAllocator *allocator, uint32_t value, uint8_t home)
{
    ModuloSchedule *modulo = allocator->modulo;
    int32_t count = 1;
    while (count < modulo->unroll &&
           (modulo->unroll % count || 2 * count * modulo->interval < lifetime(allocator, value)))
        count++;
    if (registers_count(allocator->dead) + 1 < (unsigned)count)
        return false;
    for (int32_t copy = 0; copy < modulo->unroll; copy++) {
        uint8_t reg = copy >= count ? *register_of(modulo, value, copy - count - 1) : home;
        if (copy && copy < count)
            reg = take_whole_register(allocator);
        *register_of(modulo, value, copy - 1) = reg;
    }
    return true;
}

static bool try_register(KernelAllocator *allocator, uint32_t value, int32_t iteration, unsigned reg)
{
    bool *is_busy = &allocator->is_busy[reg * (size_t)allocator->slots];
    int32_t from = slot_of(allocator->modulo, value, iteration), until = from + lifetime(allocator, value);
    for (int32_t slot = from; slot < until; slot++)
        if (is_busy[slot % allocator->slots])
            return false;
    for (int32_t slot = from; slot < until; slot++)
        is_busy[slot % allocator->slots] = true;
    *register_of(allocator->modulo, value, iteration) = (uint8_t)reg;
    return true;
}

static bool assign_instance(KernelAllocator *allocator, uint32_t value, int32_t iteration)
{
    for (unsigned r = 0; r < 2 * REGISTER_COUNT; r++)
        if (registers_have(r < REGISTER_COUNT ? &allocator->spare : &allocator->pool, r % REGISTER_COUNT) &&
            try_register(allocator, value, iteration, r % REGISTER_COUNT))
            return true;
    return false;
}

/* First every instance that fits in its own register, which saves moves at the exits; then the others. */
static void assign_local(KernelAllocator *allocator, const uint32_t *order, Registers *unassigned)
{
    ModuloSchedule *modulo = allocator->modulo;
    const SchedulingTask *task = modulo->graph->task;
    for (uint32_t i = 0; i < 2 * task->count; i++) {
        uint32_t value = order[i % task->count];
        uint8_t home = task->ops[value].code.writes;
        if (home == NO_REGISTER || modulo->graph->nodes[value].head != value || allocator->is_carried[value])
            continue;
        for (int32_t iteration = 0; iteration < modulo->unroll; iteration++) {
            if (*register_of(modulo, value, iteration) != NO_REGISTER)
                continue;
            if (i < task->count && registers_have(&allocator->pool, home))
                try_register(allocator, value, iteration, home);
            else if (i >= task->count && !assign_instance(allocator, value, iteration))
                registers_add(unassigned, home);
        }
    }
}

Registers modulo_allocate(ModuloSchedule *modulo)
{
    const DependenceGraph *graph = modulo->graph;
    uint32_t count = graph->task->count;
    int32_t slots = 2 * modulo->interval * modulo->unroll;
    Arena arena = {0};
    KernelAllocator allocator = {modulo,
                                 slots,
                                 ARENA_NEW(&arena, int32_t, count),
                                 ARENA_NEW(&arena, bool, count),
                                 ARENA_NEW(&arena, bool, REGISTER_COUNT *(size_t)slots),
                                 modulo_spare(graph),
                                 registers_without(graph->written, graph->pinned),
                                 modulo_dead(graph)};
    find_live_ranges(&allocator);
    memset(modulo->registers, NO_REGISTER, count * (size_t)modulo->unroll);
    Registers unassigned = NO_REGISTERS;
    int32_t *shortness = ARENA_NEW(&arena, int32_t, count);
    for (uint32_t value = 0; value < count; value++) {
        uint8_t home = graph->task->ops[value].code.writes;
        shortness[value] = -lifetime(&allocator, value);
        if (registers_have(&graph->pinned, home)) {
            memset(register_of(modulo, value, -1), home, (size_t)modulo->unroll);
        } else if (allocator.is_carried[value]) {
            registers_drop(&allocator.pool, home);
            if (!assign_carried(&allocator, value, home))
                registers_add(&unassigned, home);
        }
    }
    uint32_t *order = order_by(shortness, count);
    assign_local(&allocator, order, &unassigned);
    free(order);
    arena_free(&arena);
    return unassigned;
}
