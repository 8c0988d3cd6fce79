/* Finds the dominator tree in one pass in reverse postorder: a block's immediate dominator is the nearest
 * common ancestor of its predecessors. Myers's skew-binary jumps make each climb of the tree logarithmic. */
#include "flow_private.h"

static uint32_t depth_of(const Flow *flow, uint32_t block)
{
    return block == NO_INDEX ? 0 : flow->blocks[block].dominator_depth;
}

static uint32_t jump_of(const Flow *flow, uint32_t block)
{
    return block == NO_INDEX ? NO_INDEX : flow->blocks[block].dominator_jump;
}

static uint32_t climb_to(const Flow *flow, uint32_t block, uint32_t depth)
{
    while (depth_of(flow, block) > depth) {
        uint32_t jump = jump_of(flow, block);
        block = depth_of(flow, jump) >= depth ? jump : flow->blocks[block].dominator;
    }
    return block;
}

static uint32_t common_dominator(const Flow *flow, uint32_t a, uint32_t b)
{
    a = climb_to(flow, a, depth_of(flow, b));
    b = climb_to(flow, b, depth_of(flow, a));
    while (a != b) {
        bool may_jump = jump_of(flow, a) != jump_of(flow, b);
        a = may_jump ? jump_of(flow, a) : flow->blocks[a].dominator;
        b = may_jump ? jump_of(flow, b) : flow->blocks[b].dominator;
    }
    return a;
}

bool flow_dominates(const Flow *flow, uint32_t dominator, uint32_t block)
{
    return climb_to(flow, block, depth_of(flow, dominator)) == dominator;
}

/* A back edge changes nothing, unless its loop has a side entry. Then the header is given no dominator. */
static uint32_t immediate_dominator(const Flow *flow, uint32_t b)
{
    const Block *block = &flow->blocks[b];
    if (block->is_entry || (flow_is_header(flow, b) && flow->loops[block->loop].has_side_entry))
        return NO_INDEX;
    uint32_t found = b;
    for (uint32_t p = 0; p < block->predecessor_count; p++) {
        uint32_t from = block->predecessors[p];
        if (flow->blocks[from].rank < block->rank)
            found = found == b ? from : common_dominator(flow, found, from);
    }
    return found;
}

void flow_find_dominators(Flow *flow)
{
    for (uint32_t rank = 0; rank < flow->block_count; rank++) {
        Block *block = &flow->blocks[flow->order[rank]];
        uint32_t parent = immediate_dominator(flow, flow->order[rank]);
        uint32_t near = jump_of(flow, parent), far = jump_of(flow, near);
        bool is_even =
            depth_of(flow, parent) - depth_of(flow, near) == depth_of(flow, near) - depth_of(flow, far);
        block->dominator = parent;
        block->dominator_depth = depth_of(flow, parent) + 1;
        block->dominator_jump = is_even ? far : parent;
    }
}
