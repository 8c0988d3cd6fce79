/* Liveness, by a worklist: a block is looked at again only when a successor has gained a live register. */
#include "liveness.h"

#include "worklist.h"

/* What other code may read when the instruction has run. */
static Registers seen_after(const Instruction *instruction, VisibleRegisters visible)
{
    if (instruction_may_call_host(instruction))
        return ALL_REGISTERS;
    if (instruction_calls_out(instruction))
        return visible.to_callees;
    if (instruction_is_computed_jump(instruction))
        return registers_union(visible.to_callees, visible.to_callers);
    return opcode_is_indirect(instruction->opcode) ? visible.to_callers : NO_REGISTERS;
}

static Registers live_before(const Flow *flow, const Block *block, Registers live, VisibleRegisters visible)
{
    for (uint32_t i = block->first + block->count; i-- > block->first;) {
        const Instruction *instruction = &flow->instructions[i];
        live = registers_union(live, seen_after(instruction, visible));
        if (!instruction_calls_out(instruction))
            registers_drop(&live, instruction->writes);
        live = registers_union(live, registers_read_by(instruction));
    }
    return live;
}

LiveRegisters *find_live_registers(const Flow *flow, VisibleRegisters visible)
{
    LiveRegisters *live = alloc_zeroed(flow->block_count, sizeof *live);
    Worklist due = worklist_of_all(flow->block_count);
    for (uint32_t b = 0; b < flow->block_count; b++) {
        const Block *block = &flow->blocks[b];
        const Instruction *last = &flow->instructions[block_last(block)];
        live[b].out = seen_after(last, visible);
        for (uint32_t e = 0; e < block->edge_count; e++)
            if (block->edges[e].to == NO_INDEX &&
                !(block->edges[e].taken && opcode_is_indirect(last->opcode)))
                live[b].out =
                    registers_union(live[b].out, registers_union(visible.to_callees, visible.to_callers));
    }
    while (due.count) {
        uint32_t b = flow->block_count - 1 - worklist_take(&due); /* the last block comes first */
        const Block *block = &flow->blocks[b];
        live[b].in = live_before(flow, block, live[b].out, visible);
        for (uint32_t p = 0; p < block->predecessor_count; p++) {
            Registers *out = &live[block->predecessors[p]].out;
            if (registers_count(registers_without(live[b].in, *out)))
                worklist_add(&due, flow->block_count - 1 - block->predecessors[p]);
            *out = registers_union(*out, live[b].in);
        }
    }
    worklist_free(&due);
    return live;
}
