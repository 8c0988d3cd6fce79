/* A forward data flow over the original's blocks. */
#include "optimize/check/provenance.h"

#include <stdlib.h>
#include <string.h>

static const RegisterFact unknown = {.origin = {ROOT_UNKNOWN, 0}, .loaded_from = ROOT_UNKNOWN};

bool copies_register(const Instruction *instruction)
{
    bool has_zero = instruction->immediate.section == SECTION_CONSTANT && !instruction->immediate.value;
    return instruction_is(instruction, OP_LR) ||
           (has_zero && (instruction_is(instruction, OP_ORI) || instruction_is(instruction, OP_SHLQBYI) ||
                         instruction_is(instruction, OP_ROTQBYI)));
}

bool fold_constants(const Instruction *instruction, uint32_t a, uint32_t b, uint32_t *result)
{
    uint32_t number = (uint32_t)instruction->immediate.value, half = number & 0xffff;
    switch (instruction->opcode->id) {
    case OP_IL:
    case OP_ILA:
    case OP_AI:
    case OP_A:
        *result = a + b + number;
        break;
    case OP_SF:
        *result = b - a;
        break;
    case OP_SHLI:
        *result = (number & 63) < 32 ? a << (number & 63) : 0;
        break;
    case OP_ILH:
        *result = half << 16 | half;
        break;
    case OP_ILHU:
        *result = half << 16;
        break;
    case OP_IOHL:
        *result = a | half;
        break;
    default:
        *result = a;
        return copies_register(instruction);
    }
    return instruction->immediate.section == SECTION_CONSTANT;
}

PointerOrigin origin_of_symbol(FunctionProof *proof, Immediate immediate)
{
    if (immediate.section == SECTION_CONSTANT)
        return (PointerOrigin){0, 0};
    if (immediate.symbol == NO_INDEX)
        return unknown.origin;
    immediate.value = (int32_t)proof->map->before->symbols.items[immediate.symbol].address;
    uint32_t root = 0;
    while (root < proof->symbol_count && !immediate_equal(proof->symbols[root], immediate))
        root++;
    if (root == SYMBOL_ROOTS)
        return unknown.origin;
    uint64_t bit = UINT64_C(1) << (REGISTER_ROOTS + root);
    if (root == proof->symbol_count)
        proof->symbols[proof->symbol_count++] = immediate;
    const Symbol *symbol = &proof->map->before->symbols.items[immediate.symbol];
    proof->variables |= symbol_is_variable(symbol) ? bit : 0;
    proof->constants |= symbol_is_constant(proof->map->before, symbol) ? bit : 0;
    return (PointerOrigin){bit, bit};
}

/* Whether the result is an index, a count or a mask, even if an operand is an address. */
static bool gives_no_address(const Instruction *instruction)
{
    int32_t number = instruction->immediate.value;
    return instruction_has(instruction,
                           OPCODE_MULTIPLY | OPCODE_COMPARE | OPCODE_COUNT_BITS | OPCODE_FORM_MASK) ||
           instruction_is(instruction, OP_SHLH) || instruction_is(instruction, OP_SHLHI) ||
           (instruction_is(instruction, OP_SHLI) && number) ||
           (instruction_is(instruction, OP_ANDI) && number >= 0);
}

PointerOrigin origin_of_sum(PointerOrigin a, PointerOrigin b)
{
    PointerOrigin sum = {a.points_into | b.points_into, a.depends_on | b.depends_on};
    if (a.points_into && b.points_into && !(a.points_into & b.points_into & ROOT_NUMBER))
        sum.points_into &= ~ROOT_NUMBER;
    return sum;
}

PointerOrigin origin_of_result(const Instruction *instruction, const PointerOrigin operands[3],
                               PointerOrigin immediate)
{
    if (instruction->opcode->kind != KIND_PLAIN || instruction->opcode->unit == UNIT_SPR)
        return unknown.origin;
    PointerOrigin result = immediate;
    for (size_t k = 0; k < 3; k++) {
        if (instruction_moves_address(instruction) || immediate.points_into)
            result = origin_of_sum(result, operands[k]);
        else if (k < 2 || !instruction_chooses(instruction))
            result.points_into |= operands[k].points_into;
        result.depends_on |= operands[k].depends_on;
    }
    if (gives_no_address(instruction))
        result.points_into = instruction_is(instruction, OP_MPYA) ? operands[2].points_into : 0;
    /* So is the distance between two addresses in one object. */
    if (!result.points_into || (instruction_is(instruction, OP_SF) &&
                                (operands[0].points_into & operands[1].points_into & ~ROOT_NUMBER)))
        result.points_into |= ROOT_NUMBER;
    return result;
}

/* Whether bytes of an operand may come through unchanged, as when a scalar is put into a loaded quadword. */
static bool passes_bytes(const Instruction *instruction)
{
    static const OpcodeId bitwise[] = {OP_SELB,  OP_AND,  OP_ANDC, OP_ANDI, OP_ANDHI, OP_ANDBI, OP_OR,
                                       OP_ORC,   OP_ORI,  OP_ORHI, OP_ORBI, OP_XOR,   OP_XORI,  OP_XORHI,
                                       OP_XORBI, OP_NAND, OP_NOR,  OP_EQV,  OP_IOHL,  OP_LR};
    for (size_t i = 0; i < COUNT_OF(bitwise); i++)
        if (instruction_is(instruction, bitwise[i]))
            return true;
    return instruction->opcode->unit == UNIT_SHUF ||
           (instruction_is(instruction, OP_AI) && !instruction->immediate.value);
}

/* The SPU stores less than a quadword by loading it, changing a part and storing it again. So a store is
 * partial if its value may hold bytes that came from the memory that it goes to. */
static void note_store(FunctionProof *proof, uint64_t address, uint64_t loaded_from)
{
    if (!address || (address & ROOT_UNKNOWN))
        proof->partly_stored |= loaded_from;
    else
        proof->partly_stored |= loaded_from & ROOT_UNKNOWN ? address : address & loaded_from;
    proof->partly_stored &= ~ROOT_STACK; /* no other pointer shares a quadword of the function's own frame */
}

static void apply(FunctionProof *proof, const Instruction *instruction,
                  RegisterFact facts[REGISTER_COUNT + 1])
{
    OpcodeKind kind = instruction->opcode->kind;
    if (kind != KIND_STORE && (instruction->writes == NO_REGISTER || hands_over(instruction)))
        return;
    const uint8_t *reads = instruction->reads;
    PointerOrigin operands[3], symbol = origin_of_symbol(proof, instruction->immediate);
    RegisterFact result = {.is_constant = true};
    PointerOrigin sum = symbol;
    for (size_t k = kind == KIND_STORE; k < 3; k++) {
        operands[k] = facts[reads[k]].origin;
        sum = origin_of_sum(sum, operands[k]);
        result.loaded_from |= facts[reads[k]].loaded_from;
        result.is_constant &= facts[reads[k]].is_constant;
    }
    uint64_t address = sum.points_into & ROOT_NUMBER ? sum.points_into | ROOT_UNKNOWN : sum.points_into;
    if (kind == KIND_STORE) {
        note_store(proof, address, facts[reads[0]].loaded_from);
        return;
    }
    if (kind == KIND_LOAD) /* what comes from the stack may be a spilled copy of anything */
        result.loaded_from = !address || (address & ROOT_STACK) ? ROOT_UNKNOWN : address;
    else if (!passes_bytes(instruction))
        result.loaded_from = 0;
    result.origin = origin_of_result(instruction, operands, symbol);
    result.is_constant &=
        fold_constants(instruction, facts[reads[0]].constant, facts[reads[1]].constant, &result.constant);
    facts[instruction->writes] = result;
}

/* Only the stack pointer and the registers that the ABI preserves still point where they did. */
static void forget_at_call(RegisterFact facts[REGISTER_COUNT], const Instruction *call)
{
    for (size_t r = 0; r < REGISTER_COUNT; r++) {
        facts[r].is_constant = false;
        if ((r != STACK_REGISTER && r < FIRST_PRESERVED_REGISTER) || r == call->writes)
            facts[r] = unknown;
    }
}

static void flow_into(FunctionProof *proof, uint32_t index, const RegisterFact facts[REGISTER_COUNT],
                      IndexVector *queue)
{
    if (index == NO_INDEX)
        return;
    ProofBlock *block = &proof->blocks[index];
    bool changed = !block->is_reached;
    if (!block->is_reached)
        memcpy(block->facts, facts, sizeof block->facts);
    block->is_reached = true;
    for (size_t r = 0; r < REGISTER_COUNT; r++) {
        RegisterFact *fact = &block->facts[r], was = *fact;
        fact->origin.points_into |= facts[r].origin.points_into;
        fact->origin.depends_on |= facts[r].origin.depends_on;
        fact->loaded_from |= facts[r].loaded_from;
        fact->is_constant &= facts[r].is_constant && facts[r].constant == fact->constant;
        changed |= fact->is_constant != was.is_constant || fact->loaded_from != was.loaded_from ||
                   memcmp(&fact->origin, &was.origin, sizeof was.origin) != 0;
    }
    if (changed && !block->is_queued) {
        block->is_queued = true;
        VECTOR_PUSH(*queue, index);
    }
}

static void flow_out_of(FunctionProof *proof, ProofBlock *block, IndexVector *queue)
{
    const Instruction *code = proof->map->before->instructions.items;
    RegisterFact facts[REGISTER_COUNT + 1] = {[NO_REGISTER].is_constant = true};
    memcpy(facts, block->facts, sizeof block->facts);
    block->is_queued = false;
    for (uint32_t i = block->first; i < block->end; i++)
        apply(proof, &code[i], facts);
    if (instruction_calls_out(&code[block->end - 1]))
        forget_at_call(facts, &code[block->end - 1]);
    flow_into(proof, block->next, facts, queue);
    flow_into(proof, block->target, facts, queue);
}

/* Each register that is live at the function's start, and that the function reads, is a root. */
static void name_incoming(const FunctionProof *proof, RegisterFact facts[REGISTER_COUNT])
{
    bool seen[REGISTER_COUNT + 1] = {[STACK_REGISTER] = true, [NO_REGISTER] = true};
    facts[STACK_REGISTER].origin = (PointerOrigin){ROOT_STACK, ROOT_STACK};
    for (size_t r = 0; r < REGISTER_COUNT; r++)
        facts[r].loaded_from = 0;
    uint64_t root = ROOT_STACK;
    for (uint32_t i = 0; i < proof->function->count; i++) {
        const Instruction *instruction = &proof->map->before->instructions.items[proof->function->first + i];
        for (size_t k = 0; k < 3; k++) {
            uint8_t r = instruction->reads[k];
            if (!seen[r] && is_live(&proof->blocks[0].live_in, r) && !(root >> (REGISTER_ROOTS - 1))) {
                root <<= 1;
                facts[r].origin = (PointerOrigin){root, root};
            }
            seen[r] = true;
        }
    }
}

void find_register_facts(FunctionProof *proof)
{
    RegisterFact facts[REGISTER_COUNT];
    for (size_t r = 0; r < REGISTER_COUNT; r++)
        facts[r] = unknown;
    IndexVector queue = {0};
    for (uint32_t i = 1; i < proof->block_count; i++)
        if (proof->use->entries[proof->blocks[i].first])
            flow_into(proof, i, facts, &queue);
    name_incoming(proof, facts);
    flow_into(proof, 0, facts, &queue);
    for (uint32_t i = 0; i < queue.count; i++)
        flow_out_of(proof, &proof->blocks[queue.items[i]], &queue);
    free(queue.items);
}
