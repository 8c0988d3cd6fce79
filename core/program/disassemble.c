/* An instruction as text. A listing has one per word, so numbers do not go through printf. */
#include "program.h"

#include <stdio.h>
#include <string.h>

enum { NAME_LIMIT = 96 };

static char *put_name(char *out, const char *name)
{
    size_t length = strnlen(name, NAME_LIMIT);
    for (size_t i = 0; i < length; i++)
        *out++ = (char)((unsigned char)name[i] < ' ' ? '?' : name[i]);
    return name[length] ? stpcpy(out, "...") : out;
}

static char *put_number(char *out, int32_t value)
{
    char digits[10];
    size_t count = 0;
    if (value < 0)
        *out++ = '-';
    for (uint32_t rest = value < 0 ? -(uint32_t)value : (uint32_t)value; rest || !count; rest /= 10)
        digits[count++] = (char)('0' + rest % 10);
    while (count)
        *out++ = digits[--count];
    return out;
}

static char *put_sum(char *out, const char *name, uint32_t addend)
{
    out = put_name(out, name);
    if ((int32_t)addend > 0)
        *out++ = '+';
    return addend ? put_number(out, (int32_t)addend) : out;
}

static char *put_address(char *out, const Program *program, Immediate address)
{
    uint32_t value = (uint32_t)address.value;
    if (address.section == SECTION_EXTERNAL)
        return put_sum(out, program->symbols.items[address.symbol].name, value);
    const Symbol *label = program_label_at(program, address.section, value);
    if (label)
        return put_name(out, label->name);
    if (address.symbol != NO_INDEX) {
        const Symbol *symbol = &program->symbols.items[address.symbol];
        return put_sum(out, symbol->name, value - symbol->address);
    }
    if (program->is_linked)
        return out + sprintf(out, "0x%x", value);
    return put_sum(out, program->sections.items[address.section].name, value);
}

static char *put_operand(char *out, const Program *program, int32_t section, const Instruction *instruction,
                         OperandKind kind)
{
    if (operand_is_hinted_branch(kind))
        return put_address(out, program, (Immediate){(int32_t)instruction->hinted_branch, section, NO_INDEX});
    if (!operand_is_immediate(kind)) {
        out = stpcpy(out, operand_prefix(kind));
        return put_number(out, operand_decode(kind, instruction->word));
    }
    if (instruction->immediate.section == SECTION_CONSTANT)
        return put_number(out, instruction->immediate.value);
    out = put_address(out, program, instruction->immediate);
    if (instruction->flags & (INSTRUCTION_HIGH_HALF | INSTRUCTION_LOW_HALF))
        out = stpcpy(out, instruction->flags & INSTRUCTION_HIGH_HALF ? "@h" : "@l");
    return out;
}

size_t program_spell_operand(const Program *program, int32_t section, const Instruction *instruction,
                             OperandKind kind, char text[DISASSEMBLY_SIZE])
{
    return (size_t)(put_operand(text, program, section, instruction, kind) - text);
}

size_t program_disassemble(const Program *program, int32_t section, const Instruction *instruction,
                           char text[DISASSEMBLY_SIZE])
{
    const Opcode *opcode = instruction->opcode;
    char *out = stpcpy(text, opcode->mnemonic);
    size_t first =
        (opcode->flags & OPCODE_SHORT_FORM) && !(instruction->word & operand_mask(opcode->operands[0]));
    for (size_t i = first; i < MAX_OPERANDS && opcode->operands[i]; i++) {
        OperandKind kind = opcode->operands[i];
        *out++ = (char)(i == first ? '\t' : kind == OPERAND_BASE ? '(' : ',');
        out = put_operand(out, program, section, instruction, kind);
        if (kind == OPERAND_BASE)
            *out++ = ')';
    }
    *out = '\0';
    return (size_t)(out - text);
}
