/* Walks the tree of DWARF's entries, and gives each word the calls that it was inlined through.
 * On the way each function gets its signature. */
#include "lexer/debug/dwarf_reader.h"

#if WITH_LIBDW

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

/* So that no file takes long: how deep entries may nest, and how deep the inlining of a word may be on
 * average. */
enum { MAX_ENTRY_DEPTH = 256, MAX_AVERAGE_INLINING = 64 };

typedef struct {
    DwarfReader *dwarf;
    Dwarf_Files *files; /* of the unit at hand; null in assembly, where .file numbers them */
    size_t steps_left;
    bool is_whole;
} EntryReader;

/* What the entries around an entry say of it. */
typedef struct {
    uint32_t section; /* of its function; NO_INDEX if that has no code in the program */
    const InlinedCall *call;
    unsigned depth;
} EntryScope;

static bool take_steps(EntryReader *entries, size_t count)
{
    entries->is_whole &= count <= entries->steps_left;
    entries->steps_left -= MINIMUM(count, entries->steps_left);
    return entries->steps_left > 0;
}

static uint64_t number_of(Dwarf_Die *entry, unsigned name, uint64_t otherwise)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr(entry, name, &attribute), &number) == 0 ? number : otherwise;
}

static int compare_file_numbers(const void *left, const void *right)
{
    return ORDER(((const FileNumber *)left)->number, ((const FileNumber *)right)->number);
}

static SourcePlace call_place(const EntryReader *entries, Dwarf_Die *entry)
{
    const Image *image = entries->dwarf->image;
    FileNumber file = {(int64_t)number_of(entry, DW_AT_call_file, INT64_MAX), NO_INDEX};
    if (entries->files) {
        file.index = source_file_of(entries->dwarf, entries->files, (size_t)file.number);
    } else if (image->file_numbers.count) {
        const FileNumber *known = bsearch(&file, image->file_numbers.items, image->file_numbers.count,
                                          sizeof file, compare_file_numbers);
        file.index = known ? known->index : NO_INDEX;
    }
    uint32_t line = (uint32_t)number_of(entry, DW_AT_call_line, 0);
    return file.index == NO_INDEX ? (SourcePlace){0} : (SourcePlace){file.index, line};
}

/* An outer call is read before those within it, so each word ends up with its innermost. */
static const InlinedCall *read_inlined_call(EntryReader *entries, Dwarf_Die *entry, EntryScope scope)
{
    const DwarfReader *dwarf = entries->dwarf;
    SourcePlace place = call_place(entries, entry);
    if (!place.line)
        return scope.call;
    InlinedCall *call = ARENA_NEW(&dwarf->program->arena, InlinedCall, 1);
    *call = (InlinedCall){entry_name(&dwarf->program->arena, entry, "?"), place, scope.call};
    Dwarf_Addr base, start, end;
    ptrdiff_t next = 0;
    while ((next = dwarf_ranges(entry, next, &base, &start, &end)) > 0) {
        /* A function's cold part may lie in another section of an object. */
        uint32_t section = dwarf->program->is_linked ? scope.section : object_section_at(dwarf, start);
        Instruction *words;
        uint32_t count = section == NO_INDEX ? 0 : words_between(dwarf, section, start, end, &words);
        if (!take_steps(entries, (size_t)count + 1))
            break;
        for (uint32_t i = 0; i < count; i++)
            words[i].inlined_at = call;
    }
    entries->is_whole &= next >= 0;
    return call;
}

/* Whether an entry describes the function of this symbol. GCC names a copy of f "f.part.0" or the like, and
 * does not record the mangled name of a static function. */
static bool describes(Dwarf_Die *entry, const Symbol *symbol)
{
    Dwarf_Attribute attribute;
    const char *name = dwarf_formstring(dwarf_attr_integrate(entry, DW_AT_linkage_name, &attribute));
    if (!name && !(name = dwarf_diename(entry)))
        return false;
    if (strncmp(symbol->name, "_Z", 2) == 0)
        return strstr(symbol->name, name) != NULL;
    size_t length = strcspn(symbol->name, ".");
    return strncmp(symbol->name, name, length) == 0 && !name[length];
}

/* Overlays share their addresses, and the linker moves the functions that it discards to address 0. In those
 * two cases a symbol of the function's name must be there. */
static uint32_t linked_section_of(EntryReader *entries, Dwarf_Die *function, uint64_t start)
{
    const DwarfReader *dwarf = entries->dwarf;
    uint32_t holder_count = 0, holder = NO_INDEX, fit_count = 0, fit = NO_INDEX;
    for (uint32_t i = 0; i < dwarf->code_sections.count && take_steps(entries, 1); i++) {
        uint32_t index = dwarf->code_sections.items[i];
        if (start - dwarf->bases[index] >= dwarf->program->sections.items[index].size)
            continue;
        holder_count++;
        holder = index;
        const Symbol *label = program_label_at(dwarf->program, (int32_t)index, (uint32_t)start);
        if (label && describes(function, label)) {
            fit_count++;
            fit = index;
        }
    }
    if (holder_count == 1 && start != 0)
        return holder;
    entries->is_whole &= fit_count <= 1;
    return fit_count == 1 ? fit : NO_INDEX;
}

/* Gives the function's section, or NO_INDEX. */
static uint32_t read_function(EntryReader *entries, Dwarf_Die *entry)
{
    const DwarfReader *dwarf = entries->dwarf;
    Program *program = dwarf->program;
    Dwarf_Addr base, start, end;
    if (dwarf_ranges(entry, 0, &base, &start, &end) <= 0)
        return NO_INDEX;
    uint32_t section =
        program->is_linked ? linked_section_of(entries, entry, start) : object_section_at(dwarf, start);
    Instruction *first;
    if (section == NO_INDEX || !words_between(dwarf, section, start, end, &first))
        return NO_INDEX;
    const Symbol *label = program_label_at(program, (int32_t)section, first->address);
    /* A copy such as "f.constprop.0" does not take the parameters that f was declared with. */
    if (label && !label->signature && !strchr(label->name, '.'))
        program->symbols.items[label - program->symbols.items].signature =
            read_signature(&program->arena, entry);
    return section;
}

static void read_children(EntryReader *entries, Dwarf_Die *parent, EntryScope outer)
{
    Dwarf_Die entry;
    int status = outer.depth < MAX_ENTRY_DEPTH ? dwarf_child(parent, &entry) : -1;
    for (; status == 0 && take_steps(entries, 1); status = dwarf_siblingof(&entry, &entry)) {
        EntryScope scope = {outer.section, outer.call, outer.depth + 1};
        int tag = dwarf_tag(&entry);
        if (tag == DW_TAG_subprogram)
            scope = (EntryScope){read_function(entries, &entry), NULL, scope.depth};
        else if (tag == DW_TAG_inlined_subroutine && scope.section != NO_INDEX)
            scope.call = read_inlined_call(entries, &entry, scope);
        read_children(entries, &entry, scope);
    }
    entries->is_whole &= status >= 0;
}

static Dwarf_Files *files_of_unit(const DwarfReader *reader, Dwarf_Die *unit)
{
    Dwarf_Off offset = number_of(unit, DW_AT_stmt_list, UINT32_MAX);
    Dwarf_CU *previous = NULL;
    Dwarf_Files *files;
    return dwarf_next_lines(reader->line_tables, offset, &offset, &previous, &files, NULL, NULL, NULL) == 0
               ? files
               : NULL;
}

bool read_entries(DwarfReader *reader)
{
    Dwarf *dwarf = open_entries(reader);
    const Image *image = reader->image;
    sort_items(image->file_numbers.items, image->file_numbers.count, sizeof(FileNumber),
               compare_file_numbers);
    size_t size = reader->word_count + find_debug_section(reader->program, ".debug_info")->size;
    EntryReader entries = {.dwarf = reader, .steps_left = size * MAX_AVERAGE_INLINING, .is_whole = true};
    Dwarf_CU *unit = NULL;
    Dwarf_Die root;
    uint8_t type;
    int status;
    bool is_split = false;
    while ((status = dwarf_get_units(dwarf, unit, &unit, NULL, &type, &root, NULL)) == 0) {
        is_split |= type == DW_UT_skeleton;
        if (type != DW_UT_compile && type != DW_UT_partial)
            continue;
        entries.files = files_of_unit(reader, &root);
        read_children(&entries, &root, (EntryScope){.section = NO_INDEX});
    }
    close_dwarf(dwarf);
    if (is_split)
        image_note(reader->image,
                   "Inlined code is not tied to its caller: the records are in a .dwo file, which is "
                   "not read. Compile without -gsplit-dwarf.");
    return entries.is_whole && status > 0;
}

#endif
