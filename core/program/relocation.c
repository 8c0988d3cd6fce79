/* What each type of relocation does to the bytes that it names. */
#include "relocation.h"

#include "bytes.h"

typedef enum { RANGE_ANY, RANGE_SIGNED, RANGE_SIGNED_OR_UNSIGNED } RelocationRange;

typedef struct {
    const char *name;
    uint8_t size;      /* in bytes */
    OperandKind field; /* OPERAND_NONE if the value takes all the bytes */
    RelocationRange range;
    bool is_relative;
} RelocationRule;

static const RelocationRule rules[RELOCATION_COUNT] = {
    [RELOCATION_NONE] = {"SPU_NONE", 0, OPERAND_NONE, RANGE_ANY, false},
    [RELOCATION_ADDR10] = {"SPU_ADDR10", 4, OPERAND_S14, RANGE_SIGNED_OR_UNSIGNED, false},
    [RELOCATION_ADDR16] = {"SPU_ADDR16", 4, OPERAND_ABS18, RANGE_SIGNED_OR_UNSIGNED, false},
    [RELOCATION_ADDR16_HI] = {"SPU_ADDR16_HI", 4, OPERAND_X16, RANGE_ANY, false},
    [RELOCATION_ADDR16_LO] = {"SPU_ADDR16_LO", 4, OPERAND_X16, RANGE_ANY, false},
    [RELOCATION_ADDR18] = {"SPU_ADDR18", 4, OPERAND_U18, RANGE_SIGNED_OR_UNSIGNED, false},
    [RELOCATION_ADDR32] = {"SPU_ADDR32", 4, OPERAND_NONE, RANGE_ANY, false},
    [RELOCATION_REL16] = {"SPU_REL16", 4, OPERAND_REL18, RANGE_SIGNED_OR_UNSIGNED, true},
    [RELOCATION_ADDR7] = {"SPU_ADDR7", 4, OPERAND_U7, RANGE_ANY, false},
    [RELOCATION_REL9] = {"SPU_REL9", 4, OPERAND_BRINST, RANGE_SIGNED, true},
    [RELOCATION_REL9I] = {"SPU_REL9I", 4, OPERAND_BRINST_REG, RANGE_SIGNED, true},
    [RELOCATION_ADDR10I] = {"SPU_ADDR10I", 4, OPERAND_S10, RANGE_SIGNED, false},
    [RELOCATION_ADDR16I] = {"SPU_ADDR16I", 4, OPERAND_S16, RANGE_SIGNED, false},
    [RELOCATION_REL32] = {"SPU_REL32", 4, OPERAND_NONE, RANGE_ANY, true},
    [RELOCATION_ADDR16X] = {"SPU_ADDR16X", 4, OPERAND_X16, RANGE_SIGNED_OR_UNSIGNED, false},
    [RELOCATION_PPU32] = {"SPU_PPU32", 4, OPERAND_NONE, RANGE_ANY, false},
    [RELOCATION_PPU64] = {"SPU_PPU64", 8, OPERAND_NONE, RANGE_ANY, false},
    [RELOCATION_ADD_PIC] = {"SPU_ADD_PIC", 0, OPERAND_NONE, RANGE_ANY, false},
};

const char *relocation_name(RelocationType type)
{
    return rules[type].name;
}

uint32_t relocation_size(RelocationType type)
{
    return rules[type].size;
}

bool relocation_is_of_data(RelocationType type)
{
    return rules[type].size && rules[type].field == OPERAND_NONE;
}

void relocation_set_operand(const Relocation *relocation, Instruction *instruction)
{
    Immediate target = relocation->target;
    RelocationType type = relocation->type;
    if (operand_is_hinted_branch(rules[type].field)) {
        if (target.section == relocation->section)
            instruction->hinted_branch = (uint32_t)target.value;
        return;
    }
    bool is_high = type == RELOCATION_ADDR16_HI, is_low = type == RELOCATION_ADDR16_LO;
    if (target.section != SECTION_CONSTANT)
        instruction->flags |= (is_high ? INSTRUCTION_HIGH_HALF : 0) | (is_low ? INSTRUCTION_LOW_HALF : 0);
    else if (is_high || is_low)
        target.value = (int32_t)((uint32_t)target.value >> (is_high ? 16 : 0) & 0xffff);
    instruction->immediate = target;
}

static bool fits(const RelocationRule *rule, int32_t value)
{
    if (rule->range == RANGE_ANY)
        return true;
    const OperandField *field = &operand_fields[rule->field];
    int32_t limit = 1 << (field->width + field->shift - (rule->range == RANGE_SIGNED));
    return value >= -limit && value < limit;
}

bool relocation_apply(RelocationType type, uint8_t *bytes, uint32_t address, uint32_t target)
{
    const RelocationRule *rule = &rules[type];
    uint32_t value = rule->is_relative ? target - address : target;
    if (type == RELOCATION_ADDR16_HI)
        value >>= 16;

    uint64_t bits = value;
    if (rule->field != OPERAND_NONE)
        bits = (load_big_endian(bytes) & ~operand_mask(rule->field)) |
               operand_encode(rule->field, (int32_t)value);
    for (size_t i = rule->size; i-- > 0; bits >>= 8)
        bytes[i] = (uint8_t)bits;
    return fits(rule, (int32_t)value);
}
