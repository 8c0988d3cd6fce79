/* Builds SSA form one register at a time, in one pass over the blocks in reverse postorder. A loop's header
 * gets a phi if the loop writes the register, and any other block if its predecessors disagree. */
#include "ssa.h"

#include <stdlib.h>

enum { OPERANDS = 3 };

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

/* A way in that passes the header by can bring a new value of any register. */
static void find_loop_writes(Ssa *ssa)
{
    const Flow *flow = ssa->flow;
    Registers *writes = ssa->loop_writes = ARENA_NEW(&ssa->arena, Registers, flow->loop_count);
    for (uint32_t b = 0; b < flow->block_count; b++) {
        const Block *block = &flow->blocks[b];
        if (block->loop == NO_INDEX)
            continue;
        if (flow->loops[block->loop].has_side_entry)
            writes[block->loop] = ALL_REGISTERS;
        for (uint32_t i = block->first; i <= block_last(block); i++) {
            const Instruction *instruction = &flow->instructions[i];
            if (ssa->clobbers[i - flow->function->first])
                writes[block->loop] =
                    registers_union(writes[block->loop], *ssa->clobbers[i - flow->function->first]);
            registers_add(&writes[block->loop], instruction->writes);
        }
    }
    for (uint32_t l = flow->loop_count; l--;)
        if (flow->loops[l].parent != NO_INDEX)
            writes[flow->loops[l].parent] = registers_union(writes[flow->loops[l].parent], writes[l]);
}

static uint32_t define(Ssa *ssa, Definition definition)
{
    definition.first_input = ssa->inputs.count;
    for (uint32_t k = 0; k < definition.input_count; k++)
        VECTOR_PUSH(ssa->inputs, NO_INDEX);
    VECTOR_PUSH(ssa->definitions, definition);
    return ssa->definitions.count - 1;
}

static uint32_t *inputs_of(const Ssa *ssa, uint32_t definition)
{
    return &ssa->inputs.items[ssa->definitions.items[definition].first_input];
}

void ssa_init(Ssa *ssa, const Flow *flow, SsaOptions options)
{
    *ssa = (Ssa){.flow = flow, .options = options};
    const Function *function = flow->function;
    for (uint32_t i = function->first; i < function->first + function->count; i++)
        define(ssa, (Definition){DEFINED_BY_INSTRUCTION, flow->instructions[i].writes, flow_block_of(flow, i),
                                 i, .input_count = OPERANDS});
    Registers *usual = ARENA_NEW(&ssa->arena, Registers, 1);
    *usual = options.trusts_abi ? VOLATILE_REGISTERS : ALL_REGISTERS;
    ssa->clobbers = ARENA_NEW(&ssa->arena, const Registers *, function->count);
    for (uint32_t i = 0; i < function->count; i++)
        ssa->clobbers[i] = written_by_callee(ssa, &flow->instructions[function->first + i], usual);
    find_loop_writes(ssa);
}

void ssa_free(Ssa *ssa)
{
    free(ssa->definitions.items);
    free(ssa->inputs.items);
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

/* A phi's inputs from the predecessors are filled in later, once the back edges' are known. */
static uint32_t definition_at_start(Ssa *ssa, uint32_t b, uint8_t reg)
{
    const Flow *flow = ssa->flow;
    const Block *block = &flow->blocks[b];
    uint32_t outside = block->is_entry
                           ? define(ssa, (Definition){DEFINED_ON_ENTRY, reg, b, .instruction = NO_INDEX})
                           : NO_INDEX;
    uint32_t only = outside;
    bool varies = flow_is_header(flow, b) && registers_have(&ssa->loop_writes[block->loop], reg);
    for (uint32_t p = 0; p < block->predecessor_count && !varies; p++) {
        uint32_t from = block->predecessors[p];
        if (is_back_edge(flow, from, b) || !is_open(ssa, from, b))
            continue;
        varies = only != NO_INDEX && only != ssa->at_end[reg][from];
        only = ssa->at_end[reg][from];
    }
    if (!varies && only != NO_INDEX)
        return only;
    uint32_t phi = define(
        ssa, (Definition){DEFINED_BY_PHI, reg, b, NO_INDEX, .input_count = block->predecessor_count + 1});
    inputs_of(ssa, phi)[block->predecessor_count] = outside;
    return phi;
}

static void follow_block(Ssa *ssa, uint32_t b, uint8_t reg)
{
    const Flow *flow = ssa->flow;
    uint32_t current = definition_at_start(ssa, b, reg);
    uint32_t first = flow->function->first, last = block_last(&flow->blocks[b]);
    for (uint32_t i = flow->blocks[b].first; i <= last; i++) {
        const Instruction *instruction = &flow->instructions[i];
        for (unsigned k = 0; k < OPERANDS; k++)
            if (instruction->reads[k] == reg)
                inputs_of(ssa, i - first)[k] = current;
        if (instruction->writes == reg) {
            current = i - first;
        } else if (ssa->clobbers[i - first] && registers_have(ssa->clobbers[i - first], reg)) {
            uint32_t before = current;
            current = define(ssa, (Definition){DEFINED_BY_CALL, reg, b, i, .input_count = 1});
            inputs_of(ssa, current)[0] = before;
        }
    }
    ssa->at_end[reg][b] = current;
}

static void follow(Ssa *ssa, uint8_t reg)
{
    if (reg == NO_REGISTER || ssa->at_end[reg])
        return;
    const Flow *flow = ssa->flow;
    uint32_t first_new = ssa->definitions.count;
    ssa->at_end[reg] = ARENA_NEW(&ssa->arena, uint32_t, flow->block_count);
    for (uint32_t rank = 0; rank < flow->block_count; rank++)
        follow_block(ssa, flow->order[rank], reg);
    ssa->first_made[reg] = first_new;
    ssa->end_made[reg] = ssa->definitions.count;
    for (uint32_t d = first_new; d < ssa->definitions.count; d++) {
        if (ssa->definitions.items[d].kind != DEFINED_BY_PHI)
            continue;
        uint32_t b = ssa->definitions.items[d].block;
        const uint32_t *from = flow->blocks[b].predecessors;
        for (uint32_t p = 0; p < flow->blocks[b].predecessor_count; p++)
            if (is_open(ssa, from[p], b))
                inputs_of(ssa, d)[p] = ssa->at_end[reg][from[p]];
    }
}

uint32_t ssa_operand(Ssa *ssa, uint32_t instruction, unsigned operand)
{
    follow(ssa, ssa->flow->instructions[instruction].reads[operand]);
    return inputs_of(ssa, instruction - ssa->flow->function->first)[operand];
}

/* The first definition that following a register made at or after an instruction; those at the start of a
 * block come before its first. */
static uint32_t made_from(const Ssa *ssa, uint8_t reg, uint32_t b, uint32_t instruction)
{
    const Block *blocks = ssa->flow->blocks;
    uint32_t low = ssa->first_made[reg], high = ssa->end_made[reg];
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        Definition made = ssa->definitions.items[middle];
        if (made.block != b ? blocks[made.block].rank < blocks[b].rank
                            : made.instruction == NO_INDEX || made.instruction < instruction)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint32_t ssa_before(Ssa *ssa, uint32_t instruction, uint8_t reg)
{
    follow(ssa, reg);
    const Flow *flow = ssa->flow;
    uint32_t b = flow_block_of(flow, instruction), made = made_from(ssa, reg, b, instruction);
    const Block *block = &flow->blocks[b];
    bool is_made_here = made-- > ssa->first_made[reg] && ssa->definitions.items[made].block == b;
    uint32_t call = is_made_here ? ssa->definitions.items[made].instruction : NO_INDEX;
    for (uint32_t i = instruction; i-- > block->first && i != call;)
        if (flow->instructions[i].writes == reg)
            return i - flow->function->first;
    if (is_made_here)
        return made;
    const uint32_t *from = block->predecessors;
    while (is_back_edge(flow, *from, b) || !is_open(ssa, *from, b))
        from++;
    return ssa->at_end[reg][*from];
}

uint32_t ssa_on_entry(Ssa *ssa, uint8_t reg)
{
    follow(ssa, reg);
    uint32_t made = made_from(ssa, reg, 0, ssa->flow->function->first) - 1;
    return made - (ssa->definitions.items[made].kind == DEFINED_BY_PHI);
}

uint32_t ssa_at_end(Ssa *ssa, uint32_t block, uint8_t reg)
{
    follow(ssa, reg);
    return ssa->at_end[reg][block];
}
