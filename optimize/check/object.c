/* Compares sections, their bytes, relocations and symbols. */
#include "optimize/check/proofs.h"

#include <stdlib.h>
#include <string.h>

/* The next piece of a section such as .init is taken to need no more alignment than this. */
enum { LARGEST_PIECE_ALIGNMENT = 128 };

bool same_outline(const Program *before, const Program *after)
{
    if (before->sections.count != after->sections.count || before->functions.count != after->functions.count)
        return false;
    for (uint32_t i = 0; i < before->sections.count; i++) {
        const Section *old = &before->sections.items[i], *new = &after->sections.items[i];
        if (strcmp(old->name, new->name) != 0 || old->alignment != new->alignment ||
            old->is_code != new->is_code || old->is_allocated != new->is_allocated ||
            old->is_writable != new->is_writable || old->is_nobits != new->is_nobits)
            return false;
    }
    for (uint32_t i = 0; i < before->functions.count; i++)
        if (before->functions.items[i].section != after->functions.items[i].section ||
            before->functions_by_address.items[i] != after->functions_by_address.items[i])
            return false;
    return true;
}

/* These follow the code, so their bytes change. */
static bool is_about_code(const Section *section)
{
    return section_describes_code(section) || section_lists_handlers(section);
}

/* Bytes */

/* For bytes of the original that all have the same shift. */
static bool same_bytes(const AddressMap *map, int32_t section, uint32_t start, uint32_t end)
{
    const Section *old = &map->before->sections.items[section], *new = &map->after->sections.items[section];
    uint32_t moved = shifted_address(map, section, start);
    if (start >= end)
        return true;
    if (moved > new->size || end - start > new->size - moved)
        return false;
    for (uint32_t i = 0; (old->bytes || new->bytes) && i < end - start; i++)
        if ((old->bytes ? old->bytes[start + i] : 0) != (new->bytes ? new->bytes[moved + i] : 0))
            return false;
    return true;
}

/* Loads and stores drop an address's low bits, so data must also keep its place in the quadword. */
static bool keeps_alignment(const AddressMap *map, uint32_t function)
{
    const Section *section = &map->before->sections.items[map->before->functions.items[function].section];
    uint32_t least = section->data_end > map->end[function] ? QUADWORD_BYTES : 4;
    return map->shift[function] % MAXIMUM(section->alignment, least) == 0;
}

/* Whether execution may go on into whatever the linker puts after a section's last function. */
static bool runs_off_section(const Program *program, const Function *function)
{
    const Symbol *name = program_label_at(program, function->section, function->address);
    const Opcode *last = last_opcode(program, function);
    return !opcode_ends_flow(last) &&
           !(name && name->size && (opcode_links(last) || last->kind == KIND_STOP));
}

static bool same_section(const AddressMap *map, int32_t section)
{
    const Program *before = map->before;
    uint32_t size = before->sections.items[section].size, compared = 0, shift = 0;
    const Function *function = NULL;
    for (uint32_t position = program_first_function(before, section, 0);
         position < program_first_function(before, section + 1, 0); position++) {
        uint32_t f = before->functions_by_address.items[position];
        function = &before->functions.items[f];
        if (map->after->functions.items[f].address != function->address + shift || !keeps_alignment(map, f) ||
            !same_bytes(map, section, compared, function->address))
            return false;
        shift = map->shift[f];
        compared = map->claims[f].count ? map->end[f] : function->address;
        for (uint32_t i = 0; !map->claims[f].count && i < function->count; i++) {
            const Instruction *at = &before->instructions.items[function->first + i];
            if (at->immediate.section == SECTION_CONSTANT && at->opcode->kind != KIND_HINT)
                continue;
            if (!same_bytes(map, section, compared, at->address))
                return false;
            compared = at->address + 4;
        }
    }
    if (function && runs_off_section(before, function) && shift % LARGEST_PIECE_ALIGNMENT)
        return false;
    return map->after->sections.items[section].size == size + shift &&
           same_bytes(map, section, compared, size);
}

/* Relocations */

/* A relocation in a rewritten function must be that of an operand, since the proof covers only those. */
static bool belongs_to_operand(const Program *program, const Relocation *relocation)
{
    uint32_t index = program_instruction_in(program, relocation->section, relocation->address);
    if (index == NO_INDEX)
        return false;
    const Instruction *at = &program->instructions.items[index];
    return at->opcode->kind == KIND_HINT || immediate_equal(at->immediate, relocation->target);
}

/* Skips the relocations that need no comparing. Returns null at the end. */
static const Relocation *next_relocation(const AddressMap *map, const Program *program, uint32_t *position)
{
    while (*position < program->relocations.count) {
        const Relocation *at = &program->relocations.items[(*position)++];
        bool is_rewritten =
            (program == map->before ? is_replaced : is_replacement)(map, at->section, at->address);
        if (!is_about_code(&program->sections.items[at->section]) &&
            !(is_rewritten && belongs_to_operand(program, at)))
            return at;
    }
    return NULL;
}

/* The linker may put another file's definition in place of a global one, so its name matters too. */
static const char *global_name(const Program *program, Immediate target)
{
    const Symbol *symbol = target.symbol == NO_INDEX ? NULL : &program->symbols.items[target.symbol];
    return symbol && symbol->is_global ? symbol->name : "";
}

static bool same_relocations(const AddressMap *map)
{
    for (uint32_t i = 0, j = 0;;) {
        const Relocation *old = next_relocation(map, map->before, &i),
                         *new = next_relocation(map, map->after, &j);
        if (!old || !new)
            return !old && !new;
        uint32_t moved = (is_replaced(map, old->section, old->address) ? moved_table_word : shifted_address)(
            map, old->section, old->address);
        if (old->type != new->type || old->section != new->section || moved != new->address ||
            !same_address(map, old->target, new->target) ||
            strcmp(global_name(map->before, old->target), global_name(map->after, new->target)) != 0)
            return false;
    }
}

/* Symbols */

typedef VECTOR(Symbol) SymbolVector;

static int compare_names(const void *left, const void *right)
{
    return strcmp(((const Symbol *)left)->name, ((const Symbol *)right)->name);
}

/* Those that the object file defines, by name. An undefined one matters only where a relocation names it. */
static SymbolVector defined_symbols(const Program *program)
{
    SymbolVector symbols = {0};
    for (const Symbol *at = program->symbols.items;
         at && at < program->symbols.items + program->symbols.count; at++)
        if (!at->is_temporary && (at->section != SECTION_EXTERNAL || at->common_alignment))
            VECTOR_PUSH(symbols, *at);
    sort_items(symbols.items, symbols.count, sizeof(Symbol), compare_names);
    return symbols;
}

/* A label that is not at a cut point names no place that code can reach, and need only stay in rewritten
 * code. */
static bool has_followed(const AddressMap *map, int32_t section, uint32_t old, uint32_t new, bool is_entry)
{
    Immediate from = {(int32_t)old, section, NO_INDEX}, to = {(int32_t) new, section, NO_INDEX};
    uint32_t function = program_function_at(map->before, section, old);
    if (is_entry || !is_replaced(map, section, old) || function == NO_INDEX ||
        map->before->functions.items[function].address == old)
        return same_address(map, from, to);
    uint32_t start = map->after->functions.items[function].address;
    return start <= new && map->end[function] + map->shift[function] >= new;
}

static bool same_symbol(const AddressMap *map, const Symbol *old, const Symbol *new)
{
    if (strcmp(old->name, new->name) != 0 || old->section != new->section || old->type != new->type ||
        old->is_global != new->is_global || old->is_weak != new->is_weak ||
        old->common_alignment != new->common_alignment)
        return false;
    if (old->section < 0)
        return old->address == new->address && old->size == new->size;
    return is_about_code(&map->before->sections.items[old->section]) ||
           (has_followed(map, old->section, old->address, new->address, old->is_global) &&
            has_followed(map, old->section, old->address + old->size, new->address + new->size, false));
}

static bool same_symbols(const AddressMap *map)
{
    SymbolVector old = defined_symbols(map->before), new = defined_symbols(map->after);
    bool same = old.count == new.count;
    for (uint32_t i = 0; same && i < old.count; i++)
        same = same_symbol(map, &old.items[i], &new.items[i]);
    free(old.items);
    free(new.items);
    return same;
}

bool same_object(const AddressMap *map)
{
    for (uint32_t i = 0; i < map->before->sections.count; i++)
        if (!is_about_code(&map->before->sections.items[i]) && !same_section(map, (int32_t)i))
            return false;
    return same_relocations(map) && same_symbols(map);
}
