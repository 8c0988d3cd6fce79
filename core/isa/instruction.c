/* What an instruction's word says. */
#include "instruction.h"

static uint8_t register_of(OperandKind kind, uint32_t word)
{
    return kind == OPERAND_NONE ? NO_REGISTER : (word >> operand_fields[kind].position) % REGISTER_COUNT;
}

void instruction_set_word(Instruction *instruction, const Opcode *opcode, uint32_t word, int32_t section)
{
    instruction->opcode = opcode;
    instruction->word = word;
    for (size_t i = 0; i < COUNT_OF(instruction->reads); i++)
        instruction->reads[i] = register_of(opcode->reads[i], word);
    instruction->writes = register_of(opcode->writes, word);

    instruction->hinted_branch = 0;
    instruction->immediate = (Immediate){0, SECTION_CONSTANT, NO_INDEX};
    for (size_t i = 0; i < MAX_OPERANDS; i++) {
        OperandKind kind = opcode->operands[i];
        if (!operand_is_immediate(kind))
            continue;
        int32_t value = operand_decode(kind, word);
        uint32_t named = instruction->address + (uint32_t)value;
        if (operand_is_hinted_branch(kind))
            instruction->hinted_branch = named;
        else if (kind == OPERAND_REL18)
            instruction->immediate = (Immediate){(int32_t)named, section, NO_INDEX};
        else
            instruction->immediate.value = value;
    }
}

unsigned instruction_channel(const Instruction *instruction)
{
    return (unsigned)operand_decode(OPERAND_CH, instruction->word);
}

bool instruction_makes_word_mask(const Instruction *instruction)
{
    static const OpcodeId makers[] = {OP_CEQ,  OP_CEQI, OP_CGT,   OP_CGTI,  OP_CLGT, OP_CLGTI,
                                      OP_FCEQ, OP_FCGT, OP_FCMEQ, OP_FCMGT, OP_FSM};
    for (size_t i = 0; i < COUNT_OF(makers); i++)
        if (instruction_is(instruction, makers[i]))
            return true;
    return false;
}
