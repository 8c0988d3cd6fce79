/* Binds an instruction to its registers, its immediate and the function that computes it. */
#include "operation.h"

static void perform_nothing(const Operation *operation)
{
    (void)operation;
}

static OperationFunction *family_of(const Opcode *opcode)
{
    switch (opcode->id) {
    case OP_NOP:
    case OP_LNOP:
    case OP_MTSPR:
        return perform_nothing;
    case OP_FCEQ:
    case OP_FCGT:
    case OP_FCMEQ:
    case OP_FCMGT:
    case OP_FREST:
    case OP_FRSQEST:
    case OP_FI:
    case OP_CFLTS:
    case OP_CFLTU:
    case OP_CSFLT:
    case OP_CUFLT:
        return perform_single;
    case OP_FSCRWR:
        return perform_double;
    default:
        break;
    }
    switch (opcode->unit) {
    case UNIT_FP6:
        return perform_single;
    case UNIT_FPD:
        return perform_double;
    case UNIT_SHUF:
        return perform_permute;
    default:
        return perform_integer;
    }
}

/* A word with the immediate in each of the instruction's lanes. */
static uint32_t in_every_lane(OpcodeId id, uint32_t value)
{
    switch (id) {
    case OP_ANDBI:
    case OP_ORBI:
    case OP_XORBI:
    case OP_CEQBI:
    case OP_CGTBI:
    case OP_CLGTBI:
        return (value & 0xff) * 0x01010101U;
    case OP_ILH:
    case OP_AHI:
    case OP_SFHI:
    case OP_ANDHI:
    case OP_ORHI:
    case OP_XORHI:
    case OP_CEQHI:
    case OP_CGTHI:
    case OP_CLGTHI:
    case OP_SHLHI:
    case OP_ROTHI:
    case OP_ROTHMI:
    case OP_ROTMAHI:
        return (value & 0xffff) * 0x00010001U;
    default:
        return value;
    }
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
        .immediate = quadword_splat(in_every_lane(opcode->id, (uint32_t)instruction->immediate.value)),
        .id = opcode->id,
        .march = march,
    };
}
