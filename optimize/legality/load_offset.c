/* Position-independent code finds how far from its linked address it was loaded:
 *
 *     ila  $75,.+8        # the linked address of the word after the brsl
 *     brsl $126,4         # its real address
 *     sf   $126,$75,$126
 *
 * The difference is the same wherever the three lie, so they may move. They must lie in one block, where the
 * reads of the two addresses are easy to see, and nothing but the sf may read those. */
#include "optimize/legality/rules.h"

#include <stdlib.h>

static bool links_to_next_word(const Instruction *at, int32_t section)
{
    return opcode_links(at->opcode) && !instruction_is_call(at, section);
}

/* The first instruction after `from` in its block that reads or writes a register, or NO_INDEX. */
static uint32_t next_mention(const Flow *flow, const Block *block, uint32_t from, uint8_t reg)
{
    for (uint32_t i = from + 1; i <= block_last(block); i++) {
        const Instruction *at = &flow->instructions[i];
        if (at->writes == reg || instruction_reads(at, reg))
            return i;
    }
    return NO_INDEX;
}

static bool is_last_read(const Flow *flow, const LiveRegisters *live, uint32_t reader, uint8_t reg)
{
    uint32_t block = flow_block_of(flow, reader),
             next = next_mention(flow, &flow->blocks[block], reader, reg);
    if (flow->instructions[reader].writes == reg)
        return true;
    return next == NO_INDEX ? !registers_have(&live[block].out, reg)
                            : !instruction_reads(&flow->instructions[next], reg);
}

/* The ila that belongs to a brsl, or NO_INDEX. */
static uint32_t partner_of(const Flow *flow, const LiveRegisters *live, uint32_t link)
{
    const Instruction *code = flow->instructions;
    const Block *block = &flow->blocks[flow_block_of(flow, link)];
    uint32_t difference = next_mention(flow, block, link, code[link].writes);
    if (difference == NO_INDEX || !instruction_is(&code[difference], OP_SF) ||
        code[difference].reads[1] != code[link].writes)
        return NO_INDEX;
    for (uint32_t i = difference; --i > link;)
        if (instruction_calls_out(&code[i]))
            return NO_INDEX;
    uint8_t linked = code[difference].reads[0];
    for (uint32_t i = link; i-- > block->first && !instruction_calls_out(&code[i]);)
        if (code[i].writes == linked)
            return instruction_is(&code[i], OP_ILA) && code[i].immediate.section == flow->function->section &&
                           code[i].immediate.value == code[link].immediate.value &&
                           next_mention(flow, block, i, linked) == difference &&
                           is_last_read(flow, live, difference, linked) &&
                           is_last_read(flow, live, difference, code[link].writes)
                       ? i
                       : NO_INDEX;
    return NO_INDEX;
}

/* A compiler finds the offset once in a function. */
void find_load_offset(ObstacleSearch *search, const Function *function)
{
    const Program *program = search->program;
    uint32_t link = function->first, end = function->first + function->count;
    while (link < end && !links_to_next_word(&program->instructions.items[link], function->section))
        link++;
    if (link == end)
        return;
    Flow flow;
    flow_build(&flow, program, function);
    LiveRegisters *live = find_live_registers(&flow, (VisibleRegisters){0});
    uint32_t partner = partner_of(&flow, live, link);
    if (partner != NO_INDEX)
        search->is_load_offset[link] = search->is_load_offset[partner] = true;
    free(live);
    flow_free(&flow);
}
