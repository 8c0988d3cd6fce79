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

void address_map_build(AddressMap *map, const Program *before, const Program *after, const Claim *claims)
{
    uint32_t count = before->functions.count;
    *map = (AddressMap){before,
                        after,
                        claims,
                        alloc_zeroed(before->instructions.count, sizeof(uint32_t)),
                        alloc_zeroed(count, sizeof(uint32_t)),
                        alloc_zeroed(count, sizeof(uint32_t))};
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
}

void address_map_free(AddressMap *map)
{
    free(map->cut_at);
    free(map->end);
    free(map->shift);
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

uint32_t shifted_address(const AddressMap *map, int32_t section, uint32_t old)
{
    uint32_t f = function_from(map->before, section, old);
    return f == NO_INDEX ? old : old + map->shift[f];
}

Immediate map_new_address(const AddressMap *map, Immediate new)
{
    while (is_replacement(map, new.section, (uint32_t) new.value)) {
        uint32_t index = program_instruction_in(map->after, new.section, (uint32_t) new.value);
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
