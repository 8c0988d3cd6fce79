/* Finds the loads that surely read what a store of the loop wrote, so that a recurrence can pass through
 * them. */
#include "sched/loops/chain_links.h"

#include <stdlib.h>
#include <string.h>

#include "alias.h"

enum {
    MAX_DISTANCE = 8,  /* in iterations */
    MAX_STORES = 64,   /* that are tried for each load */
    STORE_TO_LOAD = 1, /* a load sees a store of the cycle before */
};

typedef struct {
    ChainLinks links; /* by position on the path, and then those that hand on */
    Registers used;
    uint32_t length;
    uint8_t (*held_in)[MAX_DISTANCE +
                       1]; /* by store: the register for its value of so many iterations ago, or 0 */
} Linker;

static uint8_t spare_register(Linker *linker)
{
    for (uint8_t r = REGISTER_COUNT - 1; r > STACK_REGISTER; r--) {
        if (!registers_have(&linker->used, r)) {
            registers_add(&linker->used, r);
            return r;
        }
    }
    return 0;
}

/* The iterations after which a load reads the very address of a store, or NO_INDEX. */
static uint32_t distance_of(const MemoryAccess *accesses, uint32_t store, uint32_t load)
{
    const MemoryAccess *written = &accesses[store], *read = &accesses[load];
    for (uint32_t distance = store > load;
         written->address.base == read->address.base && distance <= MAX_DISTANCE; distance++)
        if ((!distance || read->has_step) &&
            read->address.offset + distance * read->step == written->address.offset)
            return distance;
    return NO_INDEX;
}

static void link_load(Linker *linker, const MemoryAccess *accesses, const IndexVector *stores, uint32_t load)
{
    uint32_t nearest = 0, least = NO_INDEX;
    for (uint32_t s = 0; s < stores->count; s++) {
        uint32_t distance = distance_of(accesses, stores->items[s], load);
        nearest = distance <= least ? s : nearest;
        least = MINIMUM(least, distance);
    }
    if (least == NO_INDEX)
        return;
    uint8_t *held_in = linker->held_in[nearest];
    for (uint32_t distance = 0; distance <= least; distance++)
        if (!held_in[distance] && !(held_in[distance] = spare_register(linker)))
            return;
    linker->links.items[stores->items[nearest]].writes = held_in[0];
    linker->links.items[stores->items[nearest]].latency = STORE_TO_LOAD;
    linker->links.items[load].reads[2] = held_in[least];
}

static void link_memory(Linker *linker, const FunctionContext *context, const IndexVector *stores)
{
    Instruction *code = alloc_resize(NULL, linker->length, sizeof *code);
    MemoryAccess *accesses = alloc_zeroed(linker->length, sizeof *accesses);
    linker->held_in = alloc_zeroed(stores->count, sizeof *linker->held_in);
    for (uint32_t i = 0; i < linker->length; i++)
        code[i] = context->instructions[linker->links.items[i].instruction];
    describe_accesses(NULL, (CodeRun){.code = code, .count = linker->length, .is_loop = true}, accesses);
    for (uint32_t i = 0; i < linker->length; i++)
        if (code[i].opcode->kind == KIND_LOAD)
            link_load(linker, accesses, stores, i);
    for (uint32_t s = 0; s < stores->count; s++) {
        const uint8_t *held_in = linker->held_in[s];
        for (uint32_t distance = MAX_DISTANCE; distance; distance--)
            if (held_in[distance])
                VECTOR_PUSH(linker->links, (ChainLink){NO_INDEX,
                                                       {held_in[distance - 1], NO_REGISTER, NO_REGISTER},
                                                       .writes = held_in[distance]});
    }
    free(linker->held_in);
    free(accesses);
    free(code);
}

ChainLinks find_chain_links(const FunctionContext *context, const LoopTiming *loop)
{
    Linker linker = {.length = loop->steady.path.instruction_count};
    IndexVector stores = {0};
    bool has_load = false;
    for (uint32_t i = 0; i < linker.length; i++) {
        const Instruction *instruction = &context->instructions[loop->steady.instructions[i]];
        ChainLink link = {loop->steady.instructions[i], .writes = instruction->writes,
                          .latency = instruction->opcode->latency[context->timing->machine.march],
                          .is_call = instruction_is_call(instruction, context->flow.function->section)};
        memcpy(link.reads, instruction->reads, sizeof link.reads);
        VECTOR_PUSH(linker.links, link);
        registers_add(&linker.used, link.writes);
        for (size_t r = 0; r < COUNT_OF(link.reads); r++)
            registers_add(&linker.used, link.reads[r]);
        has_load |= instruction->opcode->kind == KIND_LOAD;
        if (instruction->opcode->kind == KIND_STORE && stores.count < MAX_STORES)
            VECTOR_PUSH(stores, i);
    }
    /* One pass through an inner loop does not show how far its pointers step. */
    if (has_load && stores.count && !loop->has_inner_loops)
        link_memory(&linker, context, &stores);
    free(stores.items);

    uint32_t kept = 0;
    for (uint32_t i = 0; i < linker.links.count; i++)
        if (linker.links.items[i].writes != NO_REGISTER)
            linker.links.items[kept++] = linker.links.items[i];
    linker.links.count = kept;
    return linker.links;
}
