/* Within a rewritten function only the cut points have counterparts. All that lies between two rewritten
 * functions must move as one piece, so its shift is that of the second one's start. */
#include "optimize/check/address_map.h"

#include <stdlib.h>
#include <string.h>

uint32_t end_before_padding(const Program *program, const Function *function)
{
    const Instruction *first = &program->instructions.items[function->first],
                      *last = first + function->count - 1;
    while (last > first && (last->flags & INSTRUCTION_PADDING))
        last--;
    return last->address + 4;
}

static void find_moved_tables(AddressMap *map, uint32_t function)
{
    const Function *old = &map->before->functions.items[function],
                   *new = &map->after->functions.items[function];
    uint32_t free_address = end_before_padding(map->after, new);
    for (uint32_t at = old->address; at < map->end[function]; at += 4) {
        uint32_t start = at;
        while (program_instruction_at(map->before, old, at) == NO_INDEX &&
               program_table_word(map->before, old->section, at))
            at += 4;
        if (at == start)
            continue;
        free_address += (start - free_address) % QUADWORD_BYTES;
        VECTOR_PUSH(map->tables, (MovedTable){old->section, start, at, free_address});
        free_address += at - start;
    }
}

void address_map_build(AddressMap *map, Arena *arena, const Program *before, const Program *after,
                       const CutPoints *claims)
{
    uint32_t count = before->functions.count;
    *map = (AddressMap){before,
                        after,
                        claims,
                        .cut_at = ARENA_NEW(arena, uint32_t, before->instructions.count),
                        .end = ARENA_NEW(arena, uint32_t, count),
                        .shift = ARENA_NEW(arena, uint32_t, count)};
    memset(map->cut_at, 0xff, before->instructions.count * sizeof(uint32_t));
    int32_t section = SECTION_UNMAPPED;
    for (uint32_t position = count, shift = 0; position--;) {
        uint32_t f = before->functions_by_address.items[position];
        const Function *old = &before->functions.items[f];
        if (old->section != section) {
            section = old->section;
            shift = after->sections.items[section].size - before->sections.items[section].size;
        }
        map->end[f] = end_before_padding(before, old);
        map->shift[f] = shift;
        if (claims[f].count)
            shift = after->functions.items[f].address - old->address;
        for (uint32_t i = 0; i < claims[f].count; i++)
            map->cut_at[claims[f].items[i].before] = claims[f].items[i].after;
    }
    for (uint32_t position = 0; position < count; position++)
        if (claims[before->functions_by_address.items[position]].count)
            find_moved_tables(map, before->functions_by_address.items[position]);
}

/* The last function of a section that starts at or before an address, or NO_INDEX. */
static uint32_t function_from(const Program *program, int32_t section, uint32_t address)
{
    uint32_t position = (int32_t)address < 0 ? 0 : program_first_function(program, section, address + 1);
    uint32_t function = position ? program->functions_by_address.items[position - 1] : NO_INDEX;
    return function != NO_INDEX && program->functions.items[function].section == section ? function
                                                                                         : NO_INDEX;
}

bool is_replaced(const AddressMap *map, int32_t section, uint32_t old)
{
    uint32_t f = function_from(map->before, section, old);
    return f != NO_INDEX && map->claims[f].count && old < map->end[f];
}

bool is_replacement(const AddressMap *map, int32_t section, uint32_t new)
{
    uint32_t f = function_from(map->after, section, new);
    return f != NO_INDEX && map->claims[f].count && new < map->end[f] + map->shift[f];
}

static int compare_with_table(const void *left, const void *right)
{
    const MovedTable *word = left, *table = right;
    if (word->section != table->section)
        return ORDER(word->section, table->section);
    return (word->start >= table->end) - (word->start < table->start);
}

uint32_t moved_table_word(const AddressMap *map, int32_t section, uint32_t old)
{
    MovedTable word = {.section = section, .start = old};
    const MovedTable *table = map->tables.count ? bsearch(&word, map->tables.items, map->tables.count,
                                                          sizeof word, compare_with_table)
                                                : NULL;
    return table ? table->new_start + (old - table->start) : NO_INDEX;
}

uint32_t shifted_address(const AddressMap *map, int32_t section, uint32_t old)
{
    uint32_t f = function_from(map->before, section, old);
    return f == NO_INDEX ? old : old + map->shift[f];
}

Immediate map_new_address(const AddressMap *map, Immediate new)
{
    while (is_replacement(map, new.section, (uint32_t) new.value)) {
        uint32_t index = instruction_at_address(map->after, new);
        if (index == NO_INDEX || !opcode_is_nop(map->after->instructions.items[index].opcode))
            break;
        new.value += 4;
    }
    return new;
}

Immediate map_old_address(const AddressMap *map, Immediate old)
{
    uint32_t address = (uint32_t)old.value;
    if (!is_replaced(map, old.section, address)) {
        old.value = (int32_t)shifted_address(map, old.section, address);
        return map_new_address(map, old);
    }
    if (moved_table_word(map, old.section, address) != NO_INDEX) {
        old.value = (int32_t)moved_table_word(map, old.section, address);
        return old;
    }
    uint32_t index = program_instruction_in(map->before, old.section, address);
    if (index == NO_INDEX || map->cut_at[index] == NO_INDEX)
        return (Immediate){0, SECTION_UNMAPPED, NO_INDEX};
    /* A block of nothing but nops may have become empty, so that its cut point lies just past the function.
     */
    const Function *new = &map->after->functions.items[program_function_of(map->before, index)];
    old.value = (int32_t)(new->address + 4 * (map->cut_at[index] - new->first));
    return map_new_address(map, old);
}

bool same_address(const AddressMap *map, Immediate old, Immediate new)
{
    Immediate a = map_old_address(map, old), b = map_new_address(map, new);
    if (a.section != b.section || a.value != b.value)
        return false;
    return a.section != SECTION_EXTERNAL ||
           !strcmp(map->before->symbols.items[old.symbol].name, map->after->symbols.items[new.symbol].name);
}
