/* The opcode table, and finding a row by mnemonic or by word. */
#include "opcode.h"

#include <stdlib.h>
#include <string.h>

#define OPERANDS_4(a, b, c, d, ...) OPERAND_##a, OPERAND_##b, OPERAND_##c, OPERAND_##d
#define OPERANDS_3(a, b, c, ...) OPERAND_##a, OPERAND_##b, OPERAND_##c
#define WRITTEN(...) OPERANDS_4(__VA_ARGS__, NONE, NONE, NONE, NONE)
#define READ(...) OPERANDS_3(__VA_ARGS__, NONE, NONE, NONE)
#define FLAGS_3(a, b, c, ...) (OPCODE_##a | OPCODE_##b | OPCODE_##c)
#define FLAGS(...) FLAGS_3(__VA_ARGS__, NO_FLAG, NO_FLAG, NO_FLAG)
#define ROW(id, name, word, bits, unit, kind, cell, celledp, operands, reads, writes, flags)                 \
    {name,                                                                                                   \
     FLAGS flags,                                                                                            \
     word,                                                                                                   \
     OP_##id,                                                                                                \
     bits,                                                                                                   \
     UNIT_##unit,                                                                                            \
     KIND_##kind,                                                                                            \
     {cell, celledp},                                                                                        \
     {WRITTEN operands},                                                                                     \
     {READ reads},                                                                                           \
     OPERAND_##writes},

const Opcode opcode_table[OPCODE_COUNT] = {
#include "opcodes.def"
};

static int compare_mnemonic(const void *name, const void *row)
{
    return strcmp(name, ((const Opcode *)row)->mnemonic);
}

const Opcode *opcode_find(const char *name, size_t length)
{
    char lower[sizeof opcode_table[0].mnemonic] = {0};
    if (length >= sizeof lower)
        return NULL;
    for (size_t i = 0; i < length; i++)
        lower[i] = (char)(name[i] >= 'A' && name[i] <= 'Z' ? name[i] - 'A' + 'a' : name[i]);
    return bsearch(lower, opcode_table, OPCODE_COUNT, sizeof opcode_table[0], compare_mnemonic);
}

enum { OPCODE_SHIFT = 21, FEATURE_MASK = 7 << 18 };

void decoder_init(Decoder *decoder)
{
    memset(decoder->row, OPCODE_COUNT, sizeof decoder->row);
    for (unsigned row = 0; row < OPCODE_COUNT; row++) {
        const Opcode *opcode = &opcode_table[row];
        if (!(opcode->flags & OPCODE_ALIAS) && !(opcode->base_word & FEATURE_MASK))
            memset(&decoder->row[opcode->base_word >> OPCODE_SHIFT], (int)row,
                   1U << (11 - opcode->opcode_bits));
    }
}

const Opcode *decoder_find(const Decoder *decoder, uint32_t word)
{
    unsigned row = decoder->row[word >> OPCODE_SHIFT];
    if (row == OPCODE_COUNT)
        return NULL;
    const Opcode *plain = &opcode_table[row];
    if (!(plain->flags & OPCODE_FEATURE_BITS) || !(word & FEATURE_MASK))
        return plain;
    /* A variant's mnemonic is the plain one with a letter added, so it sorts after it. */
    for (const Opcode *variant = plain; variant < opcode_table + OPCODE_COUNT; variant++)
        if ((variant->flags & OPCODE_FEATURE_BITS) &&
            variant->base_word == (plain->base_word | (word & FEATURE_MASK)))
            return variant;
    return plain;
}

const char *march_name(March march)
{
    return march == MARCH_CELL ? "cell" : "celledp";
}

const char *unit_name(Unit unit)
{
    static const char *const names[UNIT_COUNT] = {"FX2",  "FX3", "FXB",  "FP6", "FP7", "FPD", "NOP",
                                                  "LNOP", "LS",  "SHUF", "SPR", "BR",  "HBR"};
    return names[unit];
}
