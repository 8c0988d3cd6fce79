/* Weighs the blocks of a function for the optimizer. */
#include "optimize/plan/region.h"

#include <stdlib.h>

/* A longer block is scheduled in parts, which bounds the time that its pairs of accesses take. */
enum { MAX_REGION = 512 };

static const double heaviest = 1e12;

static double weight_of(const Timing *timing, const LoopTiming *loop)
{
    double weight = 1;
    for (; loop && weight < heaviest;
         loop = loop->parent == NO_INDEX ? NULL : &timing->loops.items[loop->parent])
        weight *= (double)MAXIMUM(loop->trips, 2);
    return weight;
}

static Region region_of_block(const Flow *flow, const Timing *timing, const Block *block)
{
    Region region = {block->first, block->count, .next = NO_INDEX, .target = NO_INDEX};
    for (const Edge *edge = block->edges; edge < block->edges + block->edge_count; edge++) {
        if (!edge->taken)
            region.next = edge->to;
        else if (!opcode_is_indirect(flow->instructions[block_last(block)].opcode))
            region.target = edge->to;
    }
    if (timing->loop_of[block->first] != NO_INDEX)
        region.loop = &timing->loops.items[timing->loop_of[block->first]];
    region.weight = weight_of(timing, region.loop);
    region.is_on_path = region.loop && region.loop->is_fallback;
    for (uint32_t i = block->first; i <= block_last(block); i++)
        region.is_on_path |= timing->estimate.instructions[i].cycles > 0;
    return region;
}

void body_build(Body *body, const Timing *timing, uint32_t function, const bool *is_entered)
{
    const Function *whole = &timing->program->functions.items[function];
    *body = (Body){.program = timing->program, .function = whole};
    Flow *flow = &body->flow;
    flow_build_with(flow, timing->program, whole, (FlowCuts){true, is_entered, .longest = MAX_REGION});
    body->count = flow->block_count;
    body->region_of = flow->block_of;
    body->regions = ARENA_NEW(&flow->arena, Region, body->count);
    for (uint32_t b = 0; b < body->count; b++)
        body->regions[b] = region_of_block(flow, timing, &flow->blocks[b]);
    for (uint32_t i = whole->first; i < whole->first + whole->count; i++) {
        const Instruction *instruction = &flow->instructions[i];
        registers_add(&body->mentioned, instruction->writes);
        for (size_t k = 0; k < COUNT_OF(instruction->reads); k++)
            registers_add(&body->mentioned, instruction->reads[k]);
        body->reads_flags |= instruction_is(instruction, OP_FSCRRD);
    }
}

void body_free(Body *body)
{
    free(body->live);
    flow_free(&body->flow);
}
