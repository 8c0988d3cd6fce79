/* What --taken and --not-taken leave of a function's flow. */
#include "sched/analysis.h"

bool edge_is_allowed(const Subject *subject, uint32_t block, const Edge *edge)
{
    uint32_t last = block_last(&subject->flow.blocks[block]);
    Forced forced = subject->analysis->forced[last];
    return !forced || opcode_links(subject->instructions[last].opcode) ||
           edge->taken == (forced == FORCED_TAKEN);
}

void find_open_blocks(Subject *subject)
{
    Flow *flow = &subject->flow;
    bool *is_open = subject->is_open = ARENA_NEW(&flow->arena, bool, flow->block_count);
    for (uint32_t rank = 0; rank < flow->block_count; rank++) {
        uint32_t b = flow->order[rank];
        const Block *block = &flow->blocks[b];
        is_open[b] |= block->is_entry;
        for (uint32_t e = 0; e < block->edge_count && is_open[b]; e++)
            if (block->edges[e].to != NO_INDEX && edge_is_allowed(subject, b, &block->edges[e]))
                is_open[block->edges[e].to] = true;
    }
}

const Edge *open_edge(const Subject *subject, uint32_t from, uint32_t to)
{
    const Block *block = &subject->flow.blocks[from];
    for (const Edge *edge = block->edges; edge < block->edges + block->edge_count; edge++)
        if (edge->to == to && (!subject->is_open[to] || edge_is_allowed(subject, from, edge)))
            return edge;
    return NULL;
}

bool way_is_open(const Subject *subject, uint32_t from, uint32_t to)
{
    if (!subject->is_open[from])
        return !subject->is_open[to];
    return !subject->analysis->forced[block_last(&subject->flow.blocks[from])] ||
           open_edge(subject, from, to);
}
