/* A forward data flow over the rewritten function: the registers that are sure to equal their slots. */
#include "optimize/check/proofs.h"

#include <stdlib.h>
#include <string.h>

/* By the ABI, an interrupt leaves this many bytes below the stack pointer alone. */
enum { RED_ZONE = 2000, SLOT_COUNT = RED_ZONE / QUADWORD_BYTES + 1 };

/* By slot: the register that equals it, or NO_REGISTER. */
typedef struct {
    uint8_t holds[SLOT_COUNT];
} SavedSlots;

bool accesses_idle_stack(const Instruction *instruction, int32_t floor)
{
    int32_t offset = operand_decode(OPERAND_S14, instruction->word);
    return (instruction_is(instruction, OP_LQD) || instruction_is(instruction, OP_STQD)) &&
           instruction->reads[instruction_base_operand(instruction)] == STACK_REGISTER &&
           instruction->immediate.section == SECTION_CONSTANT && offset >= -RED_ZONE &&
           offset + QUADWORD_BYTES <= floor;
}

/* A store whose select may send it below the floor goes to the first slot there. */
static bool may_spoil(const Instruction *code, size_t slot, int32_t floor)
{
    return code->opcode->kind == KIND_STORE &&
           (int32_t)slot * -QUADWORD_BYTES == (floor & -QUADWORD_BYTES) - QUADWORD_BYTES;
}

/* False for a load whose slot may hold something else. */
static bool apply(SavedSlots *slots, const Instruction *code, int32_t floor)
{
    if (accesses_idle_stack(code, floor)) {
        uint8_t *slot = &slots->holds[-operand_decode(OPERAND_S14, code->word) / QUADWORD_BYTES];
        if (code->opcode->kind == KIND_STORE)
            *slot = code->reads[0];
        return code->opcode->kind == KIND_STORE || *slot == code->writes;
    }
    for (size_t i = 0; i < SLOT_COUNT; i++)
        if (slots->holds[i] == code->writes || code->writes == STACK_REGISTER ||
            instruction_calls_out(code) || may_spoil(code, i, floor))
            slots->holds[i] = NO_REGISTER;
    return true;
}

typedef struct {
    SavedSlots *before; /* by instruction of the function */
    bool *is_reached;
    IndexVector due;
} SlotFlow;

static void flow_into(SlotFlow *flow, uint32_t at, const SavedSlots *slots)
{
    SavedSlots met = *slots;
    for (size_t i = 0; i < SLOT_COUNT && flow->is_reached[at]; i++)
        if (met.holds[i] != flow->before[at].holds[i])
            met.holds[i] = NO_REGISTER;
    if (!flow->is_reached[at] || memcmp(&met, &flow->before[at], sizeof met) != 0)
        VECTOR_PUSH(flow->due, at);
    flow->is_reached[at] = true;
    flow->before[at] = met;
}

static bool has_idle_load(const FunctionProof *proof, int32_t floor)
{
    const Instruction *code = &proof->map->after->instructions.items[proof->new_function->first];
    for (uint32_t i = 0; i < proof->new_function->count; i++)
        if (code[i].opcode->kind == KIND_LOAD && accesses_idle_stack(&code[i], floor))
            return true;
    return false;
}

bool restores_are_idle(const FunctionProof *proof, int32_t floor)
{
    if (!has_idle_load(proof, floor))
        return true;
    const Program *program = proof->map->after;
    const Function *function = proof->new_function;
    SlotFlow flow = {alloc_zeroed(function->count, sizeof(SavedSlots)),
                     .is_reached = alloc_zeroed(function->count, sizeof(bool))};
    SavedSlots none;
    memset(&none, NO_REGISTER, sizeof none);
    const CutPoints *claim = &proof->map->claims[proof->index];
    for (const CutPoint *cut = claim->items; cut < claim->items + claim->count; cut++)
        if (cut->before == proof->function->first || proof->use->entries[cut->before])
            flow_into(&flow, cut->after - function->first, &none);
    bool are_idle = true;
    while (flow.due.count && are_idle) {
        uint32_t at = flow.due.items[--flow.due.count];
        const Instruction *code = &program->instructions.items[function->first + at];
        SavedSlots slots = flow.before[at];
        are_idle = apply(&slots, code, floor);
        uint32_t target = target_in(program, function, code);
        if (target != NO_INDEX)
            flow_into(&flow, target - function->first, &slots);
        if (!opcode_ends_flow(code->opcode) && at + 1 < function->count)
            flow_into(&flow, at + 1, &slots);
    }
    free(flow.before);
    free(flow.is_reached);
    free(flow.due.items);
    return are_idle;
}
