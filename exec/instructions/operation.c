/* Binds an instruction to its registers, its immediate and the function that computes it. */
#include "operation.h"

static void perform_nothing(const Operation *operation)
{
    (void)operation;
}

static OperationFunction *family_of(const Opcode *opcode)
{
    if (opcode_is_nop(opcode) || opcode->id == OP_MTSPR)
        return perform_nothing;
    if (opcode->unit == UNIT_FPD || opcode->id == OP_FSCRWR)
        return perform_double;
    if (opcode->flags & OPCODE_FLOATING)
        return perform_single;
    return opcode->unit == UNIT_SHUF ? perform_permute : perform_integer;
}

size_t element_bytes(const Opcode *opcode)
{
    switch (opcode->id) {
    case OP_ANDBI:
    case OP_ORBI:
    case OP_XORBI:
    case OP_CEQB:
    case OP_CEQBI:
    case OP_CGTB:
    case OP_CGTBI:
    case OP_CLGTB:
    case OP_CLGTBI:
        return 1;
    case OP_ILH:
    case OP_AH:
    case OP_AHI:
    case OP_SFH:
    case OP_SFHI:
    case OP_ANDHI:
    case OP_ORHI:
    case OP_XORHI:
    case OP_CEQH:
    case OP_CEQHI:
    case OP_CGTH:
    case OP_CGTHI:
    case OP_CLGTH:
    case OP_CLGTHI:
    case OP_SHLHI:
    case OP_ROTHI:
    case OP_ROTHMI:
    case OP_ROTMAHI:
        return 2;
    default:
        if (opcode->unit == UNIT_SHUF && !(opcode->flags & OPCODE_FLOATING))
            return QUADWORD_BYTES;
        return opcode->unit == UNIT_FPD ? 8 : 4;
    }
}

/* A word with the immediate in each of the instruction's elements. */
static uint32_t in_every_element(const Opcode *opcode, uint32_t value)
{
    size_t bytes = element_bytes(opcode);
    return bytes == 1 ? (value & 0xff) * 0x01010101U : bytes == 2 ? (value & 0xffff) * 0x00010001U : value;
}

static bool has_operand(const Opcode *opcode, OperandKind kind)
{
    for (size_t i = 0; i < MAX_OPERANDS; i++)
        if (opcode->operands[i] == kind)
            return true;
    return false;
}

void operation_bind(Operation *operation, const Instruction *instruction, March march,
                    Quadword registers[REGISTER_COUNT], Quadword *fpscr)
{
    const Opcode *opcode = instruction->opcode;
    uint32_t word = instruction->word;
    *operation = (Operation){
        .perform = family_of(opcode),
        .a = &registers[operand_decode(OPERAND_RA, word)],
        .b = has_operand(opcode, OPERAND_RB) ? &registers[operand_decode(OPERAND_RB, word)]
                                             : &operation->immediate,
        .c = &registers[operand_decode(OPERAND_RC, word)],
        .result = instruction->writes == NO_REGISTER ? NULL : &registers[instruction->writes],
        .fpscr = fpscr,
        .immediate = quadword_splat(in_every_element(opcode, (uint32_t)instruction->immediate.value)),
        .id = opcode->id,
        .march = march,
    };
}
