/* Where each operand lies in a word, and how its value is stored. */
#include "opcode.h"

const OperandField operand_fields[OPERAND_COUNT] = {
    [OPERAND_RT] = {0, 7, 0, false, 0, 0, 127},
    [OPERAND_RA] = {7, 7, 0, false, 0, 0, 127},
    [OPERAND_RB] = {14, 7, 0, false, 0, 0, 127},
    [OPERAND_RC] = {0, 7, 0, false, 0, 0, 127},
    [OPERAND_RT_RRR] = {21, 7, 0, false, 0, 0, 127},
    [OPERAND_BASE] = {7, 7, 0, false, 0, 0, 127},
    [OPERAND_CH] = {7, 7, 0, false, 0, 0, 127},
    [OPERAND_SPR] = {7, 7, 0, false, 0, 0, 127},
    [OPERAND_S3] = {14, 7, 0, true, 0, 0, 0},
    [OPERAND_S7N] = {14, 7, 0, true, 0, 0, 0},
    [OPERAND_U3] = {14, 7, 0, false, 0, 0, 0},
    [OPERAND_U7] = {14, 7, 0, false, 0, 0, 0},
    [OPERAND_S6] = {14, 7, 0, true, 0, -32, 31},
    [OPERAND_S7] = {14, 7, 0, true, 0, -64, 63},
    [OPERAND_U5] = {14, 7, 0, false, 0, 0, 127},
    [OPERAND_U6] = {14, 7, 0, false, 0, 0, 127},
    [OPERAND_SCALE_A] = {14, 8, 0, false, 173, 0, 127},
    [OPERAND_SCALE_B] = {14, 8, 0, false, 155, 0, 127},
    [OPERAND_S10] = {14, 10, 0, true, 0, -512, 511},
    [OPERAND_S10B] = {14, 10, 0, true, 0, -512, 511},
    [OPERAND_S14] = {14, 10, 4, true, 0, -8192, 8191},
    [OPERAND_S16] = {7, 16, 0, true, 0, -32768, 32767},
    [OPERAND_X16] = {7, 16, 0, false, 0, -32768, 65535},
    [OPERAND_ABS18] = {7, 16, 2, false, 0, -131072, 262143},
    [OPERAND_REL18] = {7, 16, 2, true, 0, -262144, 262143},
    [OPERAND_U18] = {7, 18, 0, false, 0, 0, 262143},
    [OPERAND_U14] = {0, 14, 0, false, 0, 0, 16383},
    /* These two are split: the low 7 bits are at 0, and only the rest at `position`. */
    [OPERAND_BRINST] = {23, 9, 2, true, 0, -1024, 1023},
    [OPERAND_BRINST_REG] = {14, 9, 2, true, 0, -1024, 1023},
};

static uint32_t place_bits(OperandKind kind, uint32_t stored)
{
    const OperandField *field = &operand_fields[kind];
    stored &= (1U << field->width) - 1;
    return operand_is_hinted_branch(kind) ? (stored & 0x7f) | (stored >> 7) << field->position
                                          : stored << field->position;
}

uint32_t operand_encode(OperandKind kind, int32_t value)
{
    const OperandField *field = &operand_fields[kind];
    return place_bits(kind, field->bias ? field->bias - (uint32_t)value : (uint32_t)value >> field->shift);
}

uint32_t operand_mask(OperandKind kind)
{
    return place_bits(kind, UINT32_MAX);
}

int32_t operand_decode(OperandKind kind, uint32_t word)
{
    const OperandField *field = &operand_fields[kind];
    uint32_t bits = operand_is_hinted_branch(kind) ? (word & 0x7f) | (word >> field->position) << 7
                                                   : word >> field->position;
    int32_t value = (int32_t)(bits & ((1U << field->width) - 1));
    if (field->is_signed && value >> (field->width - 1))
        value -= 1 << field->width;
    return field->bias ? field->bias - value : value * (1 << field->shift);
}
