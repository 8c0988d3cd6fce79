/* libdw sorts all rows of a line table by address. That shuffles sequences which share addresses, as overlays
 * do, or of which one ends where the next begins. So each sequence is moved to addresses of its own first.
 *
 * This walks the table (DWARF 5, section 6.2) just far enough to find the addresses. libdw reports any
 * damage. */
#include "lexer/debug/dwarf_reader.h"

enum { EXTENDED = 0, FIXED_ADVANCE_PC = 9, END_SEQUENCE = 1, SET_ADDRESS = 2 };

/* Reads an unsigned LEB128 number; a signed one has the same length. */
static size_t take_number(uint8_t **next, const uint8_t *end)
{
    size_t value = 0;
    for (unsigned shift = 0; *next < end; shift += 7) {
        uint8_t byte = *(*next)++;
        if (shift < 28)
            value |= (size_t)(byte & 0x7f) << shift;
        if (!(byte & 0x80))
            break;
    }
    return value;
}

/* operand_counts[0] is the first special opcode. Each opcode below it has the count of its operands there. */
static void separate_statements(uint8_t *next, const uint8_t *end, const uint8_t *operand_counts,
                                uint32_t spacing)
{
    uint32_t sequence = 0;
    while (end - next > 2) {
        unsigned opcode = *next++;
        if (opcode == EXTENDED) {
            size_t length = take_number(&next, end);
            if (!length || length > (size_t)(end - next))
                return;
            if (*next == SET_ADDRESS && length == 5)
                store_big_endian(next + 1, load_big_endian(next + 1) % spacing + sequence * spacing);
            sequence += *next == END_SEQUENCE;
            next += length;
        } else if (opcode == FIXED_ADVANCE_PC && opcode < operand_counts[0]) {
            next += 2;
        } else if (opcode < operand_counts[0]) {
            for (unsigned i = 0; i < operand_counts[opcode]; i++)
                take_number(&next, end);
        }
    }
}

static void separate_unit(uint8_t *unit, size_t size, uint32_t spacing)
{
    enum { SHORTEST_HEADER = 14 };
    if (size < SHORTEST_HEADER)
        return;
    unsigned version = unit[1];
    size_t length_at = version >= 5 ? 4 : 2, counts_at = length_at + 4 + (version >= 4 ? 5 : 4);
    uint64_t statements_at = (uint64_t)length_at + 4 + load_big_endian(unit + length_at);
    if (statements_at < size && counts_at + unit[counts_at] <= statements_at)
        separate_statements(unit + statements_at, unit + size, unit + counts_at, spacing);
}

void separate_sequences(uint8_t *table, size_t size, uint32_t spacing)
{
    while (size >= 4 && load_big_endian(table) <= size - 4) {
        size_t length = load_big_endian(table);
        separate_unit(table + 4, length, spacing);
        table += 4 + length;
        size -= 4 + length;
    }
}
