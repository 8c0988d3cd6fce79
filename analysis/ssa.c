/* Builds SSA form one register at a time, in one pass over the blocks in reverse postorder. A loop's header
 * gets a phi if the loop writes the register, and any other block if its predecessors disagree. */
#include "ssa.h"

#include <stdlib.h>

/* `usual` is what an unknown callee may write. */
static const Registers *written_by_callee(const Ssa *ssa, const Instruction *instruction,
                                          const Registers *usual)
{
    const Flow *flow = ssa->flow;
    if (!(ssa->options.trusts_abi ? instruction_is_call(instruction, flow->function->section)
                                  : instruction_calls_out(instruction)))
        return NULL;
    const Function *callee = ssa->options.callee_writes ? direct_callee(flow->program, instruction) : NULL;
    return callee ? &ssa->options.callee_writes[callee - flow->program->functions.items] : usual;
}

static void find_clobbers(Ssa *ssa)
{
    const Flow *flow = ssa->flow;
    Registers *usual = ARENA_NEW(&ssa->arena, Registers, 1);
    *usual = ssa->options.trusts_abi ? VOLATILE_REGISTERS : ALL_REGISTERS;
    ssa->first_clobber = ARENA_NEW(&ssa->arena, uint32_t, flow->block_count + 1);
    for (uint32_t b = 0; b < flow->block_count; b++) {
        for (uint32_t i = flow->blocks[b].first, last = block_last(&flow->blocks[b]); i <= last; i++) {
            const Registers *writes = written_by_callee(ssa, &flow->instructions[i], usual);
            if (writes)
                VECTOR_PUSH(ssa->clobbers, (Clobber){i, writes});
        }
        ssa->first_clobber[b + 1] = ssa->clobbers.count;
    }
}

/* A counting sort. */
static void list_writers(Ssa *ssa)
{
    const Instruction *code = ssa->flow->instructions;
    uint32_t first = ssa->flow->function->first, end = first + ssa->flow->function->count;
    for (uint32_t i = first; i < end; i++)
        ssa->first_writer[code[i].writes]++;
    for (size_t r = 1; r < COUNT_OF(ssa->first_writer); r++)
        ssa->first_writer[r] += ssa->first_writer[r - 1];
    ssa->writers = ARENA_NEW(&ssa->arena, uint32_t, end - first);
    for (uint32_t i = end; i-- > first;)
        ssa->writers[--ssa->first_writer[code[i].writes]] = i;
}

/* A way in that passes the header by can bring a new value of any register. */
static void find_loop_writes(Ssa *ssa)
{
    const Flow *flow = ssa->flow;
    Registers *writes = ssa->loop_writes = ARENA_NEW(&ssa->arena, Registers, flow->loop_count);
    for (uint32_t b = 0; b < flow->block_count; b++) {
        const Block *block = &flow->blocks[b];
        if (block->loop == NO_INDEX)
            continue;
        Registers own = flow->loops[block->loop].has_side_entry ? ALL_REGISTERS : writes[block->loop];
        for (uint32_t c = ssa->first_clobber[b]; c < ssa->first_clobber[b + 1]; c++)
            own = registers_union(own, *ssa->clobbers.items[c].writes);
        for (uint32_t i = block->first; i <= block_last(block); i++)
            registers_add(&own, flow->instructions[i].writes);
        writes[block->loop] = own;
    }
    for (uint32_t l = flow->loop_count; l--;)
        if (flow->loops[l].parent != NO_INDEX)
            writes[flow->loops[l].parent] = registers_union(writes[flow->loops[l].parent], writes[l]);
}

void ssa_init(Ssa *ssa, const Flow *flow, SsaOptions options)
{
    *ssa = (Ssa){.flow = flow, .options = options};
    find_clobbers(ssa);
    list_writers(ssa);
    find_loop_writes(ssa);
}

void ssa_free(Ssa *ssa)
{
    free(ssa->made.items);
    free(ssa->clobbers.items);
    arena_free(&ssa->arena);
}

static bool is_back_edge(const Flow *flow, uint32_t from, uint32_t to)
{
    return flow->blocks[from].rank >= flow->blocks[to].rank;
}

static bool is_open(const Ssa *ssa, uint32_t from, uint32_t to)
{
    return !ssa->options.is_open || is_back_edge(ssa->flow, from, to) ||
           ssa->options.is_open(ssa->options.context, from, to);
}

static uint32_t define(Ssa *ssa, Definition definition)
{
    VECTOR_PUSH(ssa->made, definition);
    return ssa->flow->function->count + ssa->made.count - 1;
}

/* The definition on entry comes first, so it is the first that its block makes. */
static uint32_t definition_at_start(Ssa *ssa, uint32_t b, uint8_t reg)
{
    const Flow *flow = ssa->flow;
    const Block *block = &flow->blocks[b];
    const uint32_t *at_end = ssa->followed[reg]->at_end;
    uint32_t only =
        block->is_entry ? define(ssa, (Definition){DEFINED_ON_ENTRY, reg, b, NO_INDEX, 0}) : NO_INDEX;
    bool varies = flow_is_header(flow, b) && registers_have(&ssa->loop_writes[block->loop], reg);
    for (uint32_t p = 0; p < block->predecessor_count && !varies; p++) {
        uint32_t from = block->predecessors[p];
        if (is_back_edge(flow, from, b) || !is_open(ssa, from, b))
            continue;
        varies = only != NO_INDEX && only != at_end[from];
        only = at_end[from];
    }
    if (!varies && only != NO_INDEX)
        return only;
    return define(ssa, (Definition){DEFINED_BY_PHI, reg, b, NO_INDEX, block->predecessor_count + 1});
}

/* `written` is 1 + the block's last instruction that writes the register, or 0. */
static uint32_t definition_at_end(Ssa *ssa, uint32_t b, uint8_t reg, uint32_t written)
{
    uint32_t current = definition_at_start(ssa, b, reg);
    for (uint32_t c = ssa->first_clobber[b]; c < ssa->first_clobber[b + 1]; c++) {
        Clobber call = ssa->clobbers.items[c];
        if (!registers_have(call.writes, reg) || ssa->flow->instructions[call.instruction].writes == reg)
            continue;
        current = define(ssa, (Definition){DEFINED_BY_CALL, reg, b, call.instruction, 1});
        written = written > call.instruction ? written : 0;
    }
    return written ? written - 1 - ssa->flow->function->first : current;
}

static const FollowedRegister *follow(Ssa *ssa, uint8_t reg)
{
    if (ssa->followed[reg])
        return ssa->followed[reg];
    const Flow *flow = ssa->flow;
    FollowedRegister *followed = ssa->followed[reg] = ARENA_NEW(&ssa->arena, FollowedRegister, 1);
    uint32_t *at_end = followed->at_end = ARENA_NEW(&ssa->arena, uint32_t, flow->block_count);
    for (uint32_t w = ssa->first_writer[reg]; w < ssa->first_writer[reg + 1]; w++)
        at_end[flow_block_of(flow, ssa->writers[w])] = ssa->writers[w] + 1;
    followed->first_made = ssa->made.count;
    for (uint32_t rank = 0; rank < flow->block_count; rank++) {
        uint32_t b = flow->order[rank];
        at_end[b] = definition_at_end(ssa, b, reg, at_end[b]);
    }
    followed->end_made = ssa->made.count;
    return followed;
}

/* The last instruction of the same block before this one that writes a register, or NO_INDEX. */
static uint32_t writer_before(const Ssa *ssa, uint32_t b, uint32_t instruction, uint8_t reg)
{
    const uint32_t *writers = &ssa->writers[ssa->first_writer[reg]];
    uint32_t before = count_below(writers, ssa->first_writer[reg + 1] - ssa->first_writer[reg], instruction);
    return before && writers[before - 1] >= ssa->flow->blocks[b].first ? writers[before - 1] : NO_INDEX;
}

/* The last definition in `made` that a block has before an instruction, or NO_INDEX. */
static uint32_t made_before(Ssa *ssa, uint32_t b, uint32_t instruction, uint8_t reg)
{
    const FollowedRegister *followed = follow(ssa, reg);
    const Block *blocks = ssa->flow->blocks;
    uint32_t low = followed->first_made, high = followed->end_made;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        const Definition *made = &ssa->made.items[middle];
        if (made->block != b ? blocks[made->block].rank < blocks[b].rank
                             : made->instruction == NO_INDEX || made->instruction < instruction)
            low = middle + 1;
        else
            high = middle;
    }
    bool is_here = low > followed->first_made && ssa->made.items[low - 1].block == b;
    return is_here ? ssa->flow->function->count + low - 1 : NO_INDEX;
}

uint32_t ssa_before(Ssa *ssa, uint32_t instruction, uint8_t reg)
{
    const Flow *flow = ssa->flow;
    uint32_t b = flow_block_of(flow, instruction), writer = writer_before(ssa, b, instruction, reg);
    bool has_calls = ssa->first_clobber[b] < ssa->first_clobber[b + 1];
    uint32_t made = writer == NO_INDEX || has_calls ? made_before(ssa, b, instruction, reg) : NO_INDEX;
    uint32_t call = made == NO_INDEX ? NO_INDEX : ssa_definition(ssa, made).instruction;
    if (writer != NO_INDEX && (call == NO_INDEX || call < writer))
        return writer - flow->function->first;
    if (made != NO_INDEX)
        return made;
    const uint32_t *from = flow->blocks[b].predecessors;
    while (is_back_edge(flow, *from, b) || !is_open(ssa, *from, b))
        from++;
    return ssa_at_end(ssa, *from, reg);
}

uint32_t ssa_operand(Ssa *ssa, uint32_t instruction, unsigned operand)
{
    uint8_t reg = ssa->flow->instructions[instruction].reads[operand];
    return reg == NO_REGISTER ? NO_INDEX : ssa_before(ssa, instruction, reg);
}

static uint32_t from_outside(Ssa *ssa, uint32_t entry, uint8_t reg)
{
    uint32_t made = made_before(ssa, entry, ssa->flow->blocks[entry].first, reg);
    return made - (ssa_definition(ssa, made).kind == DEFINED_BY_PHI);
}

uint32_t ssa_on_entry(Ssa *ssa, uint8_t reg)
{
    return from_outside(ssa, 0, reg);
}

uint32_t ssa_at_end(Ssa *ssa, uint32_t block, uint8_t reg)
{
    return follow(ssa, reg)->at_end[block];
}

Definition ssa_definition(const Ssa *ssa, uint32_t definition)
{
    const Instruction *instruction = ssa_instruction(ssa, definition);
    if (!instruction)
        return ssa->made.items[definition - ssa->flow->function->count];
    return (Definition){DEFINED_BY_INSTRUCTION, instruction->writes, ssa->flow->block_of[definition],
                        ssa->flow->function->first + definition, COUNT_OF(instruction->reads)};
}

uint32_t ssa_input(Ssa *ssa, Definition user, uint32_t input)
{
    if (user.kind == DEFINED_BY_INSTRUCTION)
        return ssa_operand(ssa, user.instruction, input);
    if (user.kind == DEFINED_BY_CALL)
        return ssa_before(ssa, user.instruction, user.reg);
    const Block *block = &ssa->flow->blocks[user.block];
    if (input == block->predecessor_count)
        return block->is_entry ? from_outside(ssa, user.block, user.reg) : NO_INDEX;
    uint32_t from = block->predecessors[input];
    return is_open(ssa, from, user.block) ? ssa_at_end(ssa, from, user.reg) : NO_INDEX;
}

uint32_t ssa_phi_input(Ssa *ssa, Definition phi, uint32_t input, bool on_back_edges)
{
    const Block *block = &ssa->flow->blocks[phi.block];
    bool is_back =
        input < block->predecessor_count && is_back_edge(ssa->flow, block->predecessors[input], phi.block);
    return is_back == on_back_edges ? ssa_input(ssa, phi, input) : NO_INDEX;
}
