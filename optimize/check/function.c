/* The cut points divide a rewritten function into blocks. Each must take any two states that agree on the
 * live registers to two that agree again, and go on to the same place. */
#include "optimize/check/proofs.h"

#include <stdlib.h>
#include <string.h>

static bool same_operation(const AddressMap *map, const Instruction *old, const Instruction *new)
{
    unsigned forms = INSTRUCTION_HIGH_HALF | INSTRUCTION_LOW_HALF | INSTRUCTION_LOOSE_SYMBOL;
    return bare_word(old) == bare_word(new) && old->writes == new->writes &&
           !((old->flags ^ new->flags) & forms) && same_address(map, old->immediate, new->immediate);
}

const char *check_unchanged(const AddressMap *map, uint32_t function)
{
    const Function *code = &map->before->functions.items[function];
    for (uint32_t i = code->first; i < code->first + code->count; i++) {
        const Instruction *old = &map->before->instructions.items[i];
        uint32_t index =
            program_instruction_in(map->after, code->section, old->address + map->shift[function]);
        if (index == NO_INDEX)
            return "its length changed";
        const Instruction *new = &map->after->instructions.items[index];
        if (!same_operation(map, old, new) || memcmp(old->reads, new->reads, sizeof old->reads) != 0)
            return "an operand changed";
    }
    return NULL;
}

/* The block that starts with an instruction, or NO_INDEX. */
static uint32_t block_at(const FunctionProof *proof, uint32_t instruction)
{
    uint32_t low = 0, high = proof->block_count;
    while (high - low > 1) {
        uint32_t middle = (low + high) / 2;
        if (proof->blocks[middle].first <= instruction)
            low = middle;
        else
            high = middle;
    }
    return proof->blocks[low].first == instruction ? low : NO_INDEX;
}

static const char *link_block(const FunctionProof *proof, ProofBlock *block)
{
    const RegisterUse *use = proof->use;
    if (block->first >= block->end || block->new_first > block->new_end)
        return "its parts are out of order";
    uint32_t last = block->end - 1;
    for (uint32_t i = block->first; i < last; i++)
        if (hands_over(&use->program->instructions.items[i]) || use->entries[i + 1])
            return "code moved across a branch or an entry";
    block->next = block_at(proof, use->next[last]);
    block->target = block_at(proof, use->target[last]);
    block->live_in = use->live_in[block->first];
    block->live_out = live_at_end(use, last);
    return use->target[last] != NO_INDEX && block->target == NO_INDEX ? "code moved across a branch's target"
                                                                      : NULL;
}

const char *check_outline(const FunctionProof *proof)
{
    const AddressMap *map = proof->map;
    const Function *old = proof->function, *new = proof->new_function;
    if (map->after->instructions.items[new->first + new->count - 1].address !=
        new->address + 4 * (new->count - 1))
        return "data lies between its instructions";
    /* If the original runs on past its end, the new code must arrive at the same place. */
    bool ends_alike =
        opcode_ends_flow(map->before->instructions.items[old->first + old->count - 1].opcode) ||
        end_before_padding(map->after, new) == map->end[proof->index] + map->shift[proof->index];
    return ends_alike ? NULL : "it runs on into other code";
}

const char *check_ending(const AddressMap *map, const Instruction *old, const SymbolicState *old_state,
                         const Instruction *new, const SymbolicState *new_state)
{
    if (!same_operation(map, old, new) || (instruction_may_call_host(old) && old->word != new->word))
        return "a branch differs";
    for (size_t k = 0; k < COUNT_OF(old->reads); k++)
        if (old_state->registers[old->reads[k]] != new_state->registers[new->reads[k]])
            return "a branch's operand differs";
    return NULL;
}

static const char *check_straight(TermTable *table, const ProofBlock *block)
{
    const AddressMap *map = table->proof->map;
    SymbolicState old = state_at(table, block), new = state_like(table, &old, block->live_in);
    uint32_t old_end = run_straight(table, &old, map->before, block->first, block->end);
    uint32_t new_end = run_straight(table, &new, map->after, block->new_first, block->new_end);
    const char *fault = state_difference(&old, &new, block->live_out);
    if ((old_end < block->end) != (new_end < block->new_end))
        fault = "a branch was added or lost";
    if (!fault && old_end < block->end)
        fault = check_ending(map, &map->before->instructions.items[old_end], &old,
                             &map->after->instructions.items[new_end], &new);
    while (!fault && ++new_end < block->new_end)
        if (!opcode_is_nop(map->after->instructions.items[new_end].opcode))
            fault = "code follows a branch";
    state_free(&old);
    state_free(&new);
    return fault;
}

static const char *check_block(FunctionProof *proof, uint32_t index)
{
    const ProofBlock *block = &proof->blocks[index];
    const Instruction *last = &proof->map->before->instructions.items[block->end - 1];
    TermTable table;
    term_table_init(&table, proof, block);
    bool is_loop = block->target == index && last->opcode->kind == KIND_COND;
    const char *fault = is_loop ? check_loop(&table, block) : check_straight(&table, block);
    term_table_free(&table);
    return fault;
}

const char *check_rewritten(FunctionProof *proof, bool no_alias)
{
    const CutPoints *claim = &proof->map->claims[proof->index];
    const Function *old = proof->function, *new = proof->new_function;
    /* Code that is only jumped to is a part of another function, whose one pointer it may hold in two
     * registers. */
    bool is_part = proof->use->entries[old->first] == ENTRY_BY_JUMP;
    proof->no_alias = no_alias && !is_part;
    proof->is_compiled = proof->use->abi && !is_part;
    proof->block_count = claim->count;
    if (claim->items[0].before != old->first || claim->items[0].after != new->first)
        return "its start moved";
    const char *fault = check_outline(proof);
    if (fault)
        return fault;

    proof->blocks = alloc_zeroed(claim->count, sizeof(ProofBlock));
    CutPoint end = {old->first + old->count, new->first + new->count, 0};
    for (uint32_t i = 0; i < claim->count; i++) {
        CutPoint from = claim->items[i], to = i + 1 < claim->count ? claim->items[i + 1] : end;
        proof->blocks[i] = (ProofBlock){
            .first = from.before, .end = to.before, .new_first = from.after, .new_end = to.after};
    }
    for (uint32_t i = 0; !fault && i < claim->count; i++)
        fault = link_block(proof, &proof->blocks[i]);
    if (!fault)
        find_register_facts(proof);
    for (uint32_t i = 0; !fault && i < claim->count; i++)
        fault = check_block(proof, i);
    free(proof->blocks);
    return fault;
}
