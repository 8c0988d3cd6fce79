/* Finds registers for a pipelined loop's values. Each copy of the kernel has its own instance of a value,
 * which occupies a register for an arc of the kernel's circle. */
#include <stdlib.h>

#include "optimize/block/block.h"
#include "optimize/modulo/modulo.h"

typedef struct {
    Modulo *modulo;
    int32_t circle; /* in slots */
    int32_t *ends;  /* by value: the slot of its last use, in iteration 0 */
    bool *is_carried;
    bool *is_busy;         /* by register and slot */
    Registers spare, pool; /* the pool also has the registers of the loop's own passing values */
} Colouring;

Registers modulo_spare(const Graph *graph)
{
    Registers in_use = registers_union(graph->task->live_in, graph->task->live_out);
    return registers_without(LENDABLE_REGISTERS, registers_union(in_use, graph->mentioned));
}

static void find_ends(Colouring *colouring)
{
    const Modulo *modulo = colouring->modulo;
    const Task *task = modulo->graph->task;
    const Node *nodes = modulo->graph->nodes;
    for (uint32_t op = 0; op < task->count; op++) {
        const Instruction *code = &task->ops[op].code;
        int32_t *end = &colouring->ends[nodes[op].head];
        *end = MAXIMUM(*end, slot_of(modulo, op, 0) + 1);
        if (nodes[op].is_final && registers_have(&task->live_out, code->writes))
            *end = MAXIMUM(*end, slot_of(modulo, task->count - 1, 0) + 1);
        for (unsigned k = 0; k < 3; k++) {
            if (nodes[op].producer[k] == NO_INDEX || (nodes[op].floats && k == base_operand(code)))
                continue;
            uint32_t value = nodes[nodes[op].producer[k]].head;
            colouring->ends[value] =
                MAXIMUM(colouring->ends[value], slot_of(modulo, op, nodes[op].is_carried[k]));
            colouring->is_carried[value] |= nodes[op].is_carried[k];
        }
    }
}

static int32_t lifetime(const Colouring *colouring, uint32_t value)
{
    return colouring->ends[value] - slot_of(colouring->modulo, value, 0);
}

/* A value that one iteration hands to the next keeps its registers to itself, and starts in its own. */
static bool name_carried(Colouring *colouring, uint32_t value, uint8_t home)
{
    Modulo *modulo = colouring->modulo;
    int32_t count = 1;
    while (count < modulo->copies &&
           (modulo->copies % count || 2 * count * modulo->interval < lifetime(colouring, value)))
        count++;
    if (registers_count(colouring->spare) + 1 < (unsigned)count)
        return false;
    for (int32_t copy = 0; copy < modulo->copies; copy++) {
        uint8_t name = copy >= count ? *name_of(modulo, value, copy - count - 1) : home;
        if (copy && copy < count) {
            for (name = 0; !registers_have(&colouring->spare, name);)
                name++;
            registers_drop(&colouring->spare, name);
        }
        *name_of(modulo, value, copy - 1) = name;
    }
    return true;
}

static bool try_register(Colouring *colouring, uint32_t value, int32_t iteration, unsigned name)
{
    bool *is_busy = &colouring->is_busy[name * (size_t)colouring->circle];
    int32_t from = slot_of(colouring->modulo, value, iteration), until = from + lifetime(colouring, value);
    for (int32_t slot = from; slot < until; slot++)
        if (is_busy[slot % colouring->circle])
            return false;
    for (int32_t slot = from; slot < until; slot++)
        is_busy[slot % colouring->circle] = true;
    *name_of(colouring->modulo, value, iteration) = (uint8_t)name;
    return true;
}

static bool name_instance(Colouring *colouring, uint32_t value, int32_t iteration)
{
    for (unsigned r = 0; r < 2 * REGISTER_COUNT; r++)
        if (registers_have(r < REGISTER_COUNT ? &colouring->spare : &colouring->pool, r % REGISTER_COUNT) &&
            try_register(colouring, value, iteration, r % REGISTER_COUNT))
            return true;
    return false;
}

/* First every instance that fits in its own register, which saves moves at the exits; then the others. */
static void name_passing(Colouring *colouring, const uint32_t *order, Registers *homeless)
{
    Modulo *modulo = colouring->modulo;
    const Task *task = modulo->graph->task;
    for (uint32_t i = 0; i < 2 * task->count; i++) {
        uint32_t value = order[i % task->count];
        uint8_t home = task->ops[value].code.writes;
        if (home == NO_REGISTER || modulo->graph->nodes[value].head != value || colouring->is_carried[value])
            continue;
        for (int32_t iteration = 0; iteration < modulo->copies; iteration++) {
            if (*name_of(modulo, value, iteration) != NO_REGISTER)
                continue;
            if (i < task->count && registers_have(&colouring->pool, home))
                try_register(colouring, value, iteration, home);
            else if (i >= task->count && !name_instance(colouring, value, iteration))
                registers_add(homeless, home);
        }
    }
}

Registers modulo_name_values(Modulo *modulo)
{
    const Graph *graph = modulo->graph;
    uint32_t count = graph->task->count;
    int32_t circle = 2 * modulo->interval * modulo->copies;
    Colouring colouring = {modulo,
                           circle,
                           alloc_zeroed(count, sizeof(int32_t)),
                           alloc_zeroed(count, sizeof(bool)),
                           alloc_zeroed(REGISTER_COUNT, (size_t)circle),
                           modulo_spare(graph),
                           registers_without(graph->written, graph->pinned)};
    find_ends(&colouring);
    memset(modulo->names, NO_REGISTER, count * (size_t)modulo->copies);
    Registers homeless = NO_REGISTERS;
    int32_t *shortness = alloc_zeroed(count, sizeof *shortness);
    for (uint32_t value = 0; value < count; value++) {
        uint8_t home = graph->task->ops[value].code.writes;
        shortness[value] = -lifetime(&colouring, value);
        if (registers_have(&graph->pinned, home)) {
            memset(name_of(modulo, value, -1), home, (size_t)modulo->copies);
        } else if (colouring.is_carried[value]) {
            registers_drop(&colouring.pool, home);
            if (!name_carried(&colouring, value, home))
                registers_add(&homeless, home);
        }
    }
    uint32_t *order = order_by(shortness, count);
    name_passing(&colouring, order, &homeless);
    free(order);
    free(shortness);
    free(colouring.ends);
    free(colouring.is_carried);
    free(colouring.is_busy);
    return homeless;
}
