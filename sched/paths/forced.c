/* What --taken and --not-taken leave of a function's flow. */
#include "sched/paths/forced.h"

bool is_likely_taken(const ProgramContext *whole, const Pipeline *pipeline, uint32_t index)
{
    const Instruction *instruction = &whole->program->instructions.items[index];
    if (!opcode_is_branch(instruction->opcode))
        return false;
    Forced forced = whole->forced[index];
    return forced ? forced == FORCED_TAKEN : guess_taken(pipeline, instruction);
}

bool edge_is_allowed(const FunctionContext *context, uint32_t block, const Edge *edge)
{
    uint32_t last = block_last(&context->flow.blocks[block]);
    Forced forced = context->whole->forced[last];
    return !forced || opcode_links(context->instructions[last].opcode) ||
           edge->taken == (forced == FORCED_TAKEN);
}

void find_open_blocks(FunctionContext *context)
{
    Flow *flow = &context->flow;
    bool *is_open = context->is_open = ARENA_NEW(&flow->arena, bool, flow->block_count);
    for (uint32_t rank = 0; rank < flow->block_count; rank++) {
        uint32_t b = flow->order[rank];
        const Block *block = &flow->blocks[b];
        is_open[b] |= block->is_entry;
        for (uint32_t e = 0; e < block->edge_count && is_open[b]; e++)
            if (block->edges[e].to != NO_INDEX && edge_is_allowed(context, b, &block->edges[e]))
                is_open[block->edges[e].to] = true;
    }
}

const Edge *open_edge(const FunctionContext *context, uint32_t from, uint32_t to)
{
    const Block *block = &context->flow.blocks[from];
    for (const Edge *edge = block->edges; edge < block->edges + block->edge_count; edge++)
        if (edge->to == to && (!context->is_open[to] || edge_is_allowed(context, from, edge)))
            return edge;
    return NULL;
}

bool way_is_open(const FunctionContext *context, uint32_t from, uint32_t to)
{
    if (!context->is_open[from])
        return !context->is_open[to];
    return !context->whole->forced[block_last(&context->flow.blocks[from])] || open_edge(context, from, to);
}

static bool way_is_allowed(const void *context, uint32_t from, uint32_t to)
{
    return way_is_open(context, from, to);
}

ValueTracker *open_tracker(const FunctionContext *context, ValueTracker *tracker)
{
    if (!tracker->ssa.flow)
        tracker_init(tracker, &context->flow,
                     (SsaOptions){.trusts_abi = true,
                                  .is_open = way_is_allowed,
                                  .context = context,
                                  .callee_writes = context->whole->callee_writes});
    return tracker;
}
