/* The program's mistakes that end a run, and the registers that are then shown. */
#include "state.h"

static void show_register(Spu *spu, unsigned number)
{
    Execution *execution = spu->execution;
    for (uint32_t i = 0; i < execution->registers.count; i++)
        if (execution->registers.items[i].number == number)
            return;
    const uint32_t *word = spu->registers[number].word;
    VECTOR_PUSH(execution->registers, (RegisterValue){(uint8_t)number, {word[0], word[1], word[2], word[3]}});
}

void show_registers(Spu *spu, const Instruction *instruction)
{
    for (size_t i = 0;
         instruction && i < COUNT_OF(instruction->reads) && instruction->reads[i] != NO_REGISTER; i++)
        show_register(spu, instruction->reads[i]);
    show_register(spu, LINK_REGISTER);
    show_register(spu, STACK_REGISTER);
}

void overflow_stack(const Interpreter *interpreter, uint32_t address)
{
    uint32_t limit = interpreter->stack_limit;
    SPU_END(interpreter->spu, END_STACK_OVERFLOW,
            "the stack grew %u bytes into the program and its data, which end at 0x%x and leave it %u bytes",
            limit - address, limit, STACK_TOP - limit);
}

void halt_if_true(const Interpreter *interpreter, const DecodedWord *decoded)
{
    const Operation *operation = &decoded->operation;
    uint32_t a = operation->a->word[0], b = operation->b->word[0];
    const char *relation = NULL;
    if (operation->id == OP_HEQ || operation->id == OP_HEQI)
        relation = a == b ? "equals" : NULL;
    else if (operation->id == OP_HGT || operation->id == OP_HGTI)
        relation = (int32_t)a > (int32_t)b ? "is greater than" : NULL;
    else
        relation = a > b ? "is, without sign, greater than" : NULL;
    if (relation)
        SPU_END(interpreter->spu, END_HALTED, "the program halted: '%s' found that %d %s %d",
                decoded->instruction.opcode->mnemonic, (int32_t)a, relation, (int32_t)b);
}

void check_stack_move(const Interpreter *interpreter, const Operation *operation, const Quadword *old)
{
    const Quadword *stack = operation->result;
    bool is_moved = ((operation->id == OP_AI || operation->id == OP_A) && operation->a == stack) ||
                    ((operation->id == OP_A || operation->id == OP_SF) && operation->b == stack);
    if (!is_moved || stack->word[0] % QUADWORD_BYTES)
        return;
    /* Word 1 is the room that is left, from which sbrk takes the heap. */
    bool is_out_of_room = old->word[1] && old->word[1] < old->word[0] && old->word[0] <= STACK_TOP &&
                          (int32_t)stack->word[1] < 0 &&
                          stack->word[0] - old->word[0] == stack->word[1] - old->word[1];
    if (crosses_stack_limit(interpreter, old->word[0], stack->word[0]))
        overflow_stack(interpreter, stack->word[0]);
    else if (is_out_of_room)
        SPU_END(interpreter->spu, END_STACK_OVERFLOW, "the stack grew %u bytes into the heap",
                -stack->word[1]);
}
