/* What an instruction's word says. */
#include "instruction.h"

#include <string.h>

/* Without a branch, which would be hard to predict. The field of OPERAND_NONE is empty. */
static uint8_t register_of(OperandKind kind, uint32_t word)
{
    const OperandField *field = &operand_fields[kind];
    return (uint8_t)((word >> field->position & ((1U << field->width) - 1)) | (uint32_t)!kind * NO_REGISTER);
}

void instruction_set_word(Instruction *instruction, const Opcode *opcode, uint32_t word, int32_t section)
{
    instruction->opcode = opcode;
    instruction->word = word;
#pragma GCC unroll 3
    for (size_t i = 0; i < COUNT_OF(instruction->reads); i++)
        instruction->reads[i] = register_of(opcode->reads[i], word);
    instruction->writes = register_of(opcode->writes, word);

    /* Only a hint has two immediates, and the kind of the second is then the lower. */
    const uint8_t *kinds = opcode->operands;
    OperandKind kind = MAXIMUM(MAXIMUM(kinds[0], kinds[1]), MAXIMUM(kinds[2], kinds[3]));
    instruction->hinted_branch = 0;
    if (kind >= OPERAND_BRINST) {
        instruction->hinted_branch = instruction->address + (uint32_t)operand_decode(kind, word);
        kind = kinds[1];
    }
    int32_t value = operand_decode(kind, word) * (kind >= OPERAND_S3);
    instruction->immediate =
        kind == OPERAND_REL18
            ? (Immediate){(int32_t)(instruction->address + (uint32_t)value), section, NO_INDEX}
            : (Immediate){value, SECTION_CONSTANT, NO_INDEX};
}

unsigned instruction_channel(const Instruction *instruction)
{
    return (unsigned)operand_decode(OPERAND_CH, instruction->word);
}

bool instruction_may_block(const Instruction *instruction)
{
    return instruction->opcode->kind == KIND_CHANNEL && channel_blocks(instruction_channel(instruction)) &&
           strcmp(instruction->opcode->mnemonic, "rchcnt") != 0;
}
