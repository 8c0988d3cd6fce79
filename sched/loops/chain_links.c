/* Finds the loads that surely read what a store of the loop wrote, so that a recurrence can pass through
 * them. */
#include "sched/loops/chain_links.h"

#include <stdlib.h>
#include <string.h>

#include "value_tracker.h"

enum {
    MAX_DISTANCE = 8,  /* in iterations */
    MAX_STORES = 64,   /* that are tried for each load */
    STORE_TO_LOAD = 1, /* a load sees a store of the cycle before */
};

typedef struct {
    uint32_t position;
    Affine address;
    uint8_t held_in[MAX_DISTANCE + 1]; /* the register for its value of so many iterations ago, or 0 */
} PathStore;

typedef struct {
    ChainLinks links; /* by position on the path, and then those that hand on */
    Registers used;   /* none until a spare one is needed */
    PathStore stores[MAX_STORES];
    uint32_t store_count;
} Linker;

static uint8_t spare_register(Linker *linker)
{
    if (registers_are_none(linker->used)) {
        for (const ChainLink *link = linker->links.items; link < linker->links.items + linker->links.count;
             link++) {
            registers_add(&linker->used, link->writes);
            for (size_t r = 0; r < COUNT_OF(link->reads); r++)
                registers_add(&linker->used, link->reads[r]);
        }
    }
    for (uint8_t r = REGISTER_COUNT - 1; r > STACK_REGISTER; r--) {
        if (!registers_have(&linker->used, r)) {
            registers_add(&linker->used, r);
            return r;
        }
    }
    return 0;
}

/* The iterations after which a load reads the very address of a store, or NO_INDEX. */
static uint32_t distance_of(ValueTracker *tracker, const PathStore *store, uint32_t load, Affine address)
{
    if (store->address.base != address.base)
        return NO_INDEX;
    Induction induction = {0};
    bool has_step = tracker_induction(tracker, 0, address, &induction);
    for (uint32_t distance = store->position > load; distance <= MAX_DISTANCE; distance++)
        if ((!distance || has_step) && address.offset + distance * induction.step == store->address.offset)
            return distance;
    return NO_INDEX;
}

static void link_load(Linker *linker, ValueTracker *tracker, uint32_t load)
{
    Affine address = tracker_address(tracker, load);
    PathStore *nearest = NULL;
    uint32_t least = NO_INDEX;
    for (PathStore *store = linker->stores; store < linker->stores + linker->store_count; store++) {
        uint32_t distance = distance_of(tracker, store, load, address);
        nearest = distance <= least ? store : nearest;
        least = MINIMUM(least, distance);
    }
    if (least == NO_INDEX)
        return;
    uint8_t *held_in = nearest->held_in;
    for (uint32_t distance = 0; distance <= least; distance++)
        if (!held_in[distance] && !(held_in[distance] = spare_register(linker)))
            return;
    linker->links.items[nearest->position].writes = held_in[0];
    linker->links.items[nearest->position].latency = STORE_TO_LOAD;
    linker->links.items[load].reads[2] = held_in[least];
}

/* The path is tracked as a loop of one block. */
static void link_memory(Linker *linker, const FunctionContext *context)
{
    uint32_t length = linker->links.count;
    Instruction *code = alloc_resize(NULL, length, sizeof *code);
    for (uint32_t i = 0; i < length; i++)
        code[i] = context->instructions[linker->links.items[i].instruction];
    Flow flow;
    flow_build_straight(&flow, code, length, 0);
    ValueTracker tracker;
    tracker_init(&tracker, &flow, (SsaOptions){0});
    for (uint32_t s = 0; s < linker->store_count; s++)
        linker->stores[s].address = tracker_address(&tracker, linker->stores[s].position);
    for (uint32_t i = 0; i < length; i++)
        if (code[i].opcode->kind == KIND_LOAD)
            link_load(linker, &tracker, i);
    tracker_free(&tracker);
    flow_free(&flow);
    free(code);

    for (uint32_t s = 0; s < linker->store_count; s++) {
        const uint8_t *held_in = linker->stores[s].held_in;
        for (uint32_t distance = MAX_DISTANCE; distance; distance--)
            if (held_in[distance])
                VECTOR_PUSH(linker->links, (ChainLink){NO_INDEX,
                                                       {held_in[distance - 1], NO_REGISTER, NO_REGISTER},
                                                       .writes = held_in[distance]});
    }
}

ChainLinks find_chain_links(const FunctionContext *context, const LoopTiming *loop)
{
    Linker linker = {0};
    bool has_load = false;
    VECTOR_RESERVE(linker.links, loop->steady.path.instruction_count);
    for (uint32_t i = 0; i < loop->steady.path.instruction_count; i++) {
        const Instruction *instruction = &context->instructions[loop->steady.instructions[i]];
        ChainLink link = {loop->steady.instructions[i], .writes = instruction->writes,
                          .latency = instruction->opcode->latency[context->timing->machine.march],
                          .is_call = instruction_is_call(instruction, context->flow.function->section)};
        memcpy(link.reads, instruction->reads, sizeof link.reads);
        VECTOR_PUSH(linker.links, link);
        has_load |= instruction->opcode->kind == KIND_LOAD;
        if (instruction->opcode->kind == KIND_STORE && linker.store_count < MAX_STORES)
            linker.stores[linker.store_count++].position = i;
    }
    /* One pass through an inner loop does not show how far its pointers step. */
    if (has_load && linker.store_count && !loop->has_inner_loops)
        link_memory(&linker, context);

    uint32_t kept = 0;
    for (uint32_t i = 0; i < linker.links.count; i++)
        if (linker.links.items[i].writes != NO_REGISTER)
            linker.links.items[kept++] = linker.links.items[i];
    linker.links.count = kept;
    return linker.links;
}
