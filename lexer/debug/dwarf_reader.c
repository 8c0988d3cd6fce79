/* Hands a program's debugging sections to libdw, and turns DWARF's addresses and files into the program's. */
#include "lexer/debug/dwarf_reader.h"

#include <stdlib.h>

const Section *find_debug_section(const Program *program, const char *name)
{
    for (uint32_t i = program->sections.count; i-- > 0;)
        if (program->sections.items[i].size && strcmp(program->sections.items[i].name, name) == 0)
            return &program->sections.items[i];
    return NULL;
}

#if WITH_LIBDW

void dwarf_reader_begin(DwarfReader *reader, Image *image)
{
    enum { GAP = 8 }; /* keeps the end of a section apart from the next, and all code away from address 0 */
    Program *program = &image->program;
    *reader = (DwarfReader){.image = image, .program = program, .address_limit = LOCAL_STORE_SIZE};
    reader->bases = ARENA_NEW(&reader->scratch, uint32_t, program->sections.count);
    uint32_t next = GAP;
    for (uint32_t i = 0; i < image->code.count; i++) {
        uint32_t words = image->code.items[i].words.count;
        if (!words)
            continue;
        VECTOR_PUSH(reader->code_sections, i);
        reader->bases[i] = program->is_linked ? program->sections.items[i].address : next;
        reader->word_count += words;
        next += 4 * words + GAP;
    }
    while (!program->is_linked && reader->address_limit <= next && reader->address_limit <= INT32_MAX)
        reader->address_limit *= 2;
}

void dwarf_reader_end(DwarfReader *reader)
{
    close_dwarf(reader->line_tables);
    free(reader->code_sections.items);
    arena_free(&reader->scratch);
}

/* An offset into a debugging section stays as it is. What is not code goes to the last address, past all
 * code. */
static uint32_t relocated_value(const DwarfReader *reader, Immediate target)
{
    if (target.section == SECTION_CONSTANT)
        return (uint32_t)target.value;
    if (target.section >= 0 && reader->bases[target.section])
        return reader->bases[target.section] + (uint32_t)target.value;
    if (target.section >= 0 &&
        strncmp(reader->program->sections.items[target.section].name, ".debug", 6) == 0)
        return (uint32_t)target.value;
    return reader->address_limit - 1;
}

static uint8_t *relocated_copy(DwarfReader *reader, const Section *section)
{
    const Program *program = reader->program;
    uint8_t *bytes = arena_alloc(&reader->scratch, section->size, 1);
    if (section->bytes)
        memcpy(bytes, section->bytes, section->size);
    for (uint32_t i = 0; i < program->relocations.count; i++) {
        const Relocation *relocation = &program->relocations.items[i];
        if (&program->sections.items[relocation->section] == section &&
            relocation->type == RELOCATION_ADDR32 && (uint64_t)relocation->address + 4 <= section->size)
            store_big_endian(bytes + relocation->address, relocated_value(reader, relocation->target));
    }
    return bytes;
}

static Dwarf *open_sections(DwarfReader *reader, const char *const *names, size_t name_count)
{
    NamedBytes *sections = ARENA_NEW(&reader->scratch, NamedBytes, name_count);
    size_t count = 0;
    for (size_t i = 0; i < name_count; i++) {
        const Section *section = find_debug_section(reader->program, names[i]);
        /* In assembly a section without bytes is all zeros and relocations. In ELF it is damaged. */
        if (!section || (!section->bytes && (!reader->program->text || section->size > MAX_SECTION_SIZE)))
            continue;
        uint8_t *bytes = relocated_copy(reader, section);
        if (strcmp(names[i], ".debug_line") == 0)
            separate_sequences(bytes, section->size, reader->address_limit);
        sections[count++] = (NamedBytes){names[i], {bytes, section->size}};
    }
    struct Elf *elf = open_elf_of_sections(&reader->scratch, sections, count);
    Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    if (!dwarf)
        elf_end(elf);
    return dwarf;
}

/* Without .debug_info, libdw does not put the compiler's directory before the names of files, so they stay as
 * they are in the assembly file. */
Dwarf *open_line_tables(DwarfReader *reader)
{
    static const char *const names[] = {".debug_line", ".debug_line_str", ".debug_str"};
    return open_sections(reader, names, COUNT_OF(names));
}

/* libdw checks each offset into .debug_line against that section, so it must be there too. */
Dwarf *open_entries(DwarfReader *reader)
{
    static const char *const names[] = {
        ".debug_info",     ".debug_line", ".debug_abbrev", ".debug_types",    ".debug_str",
        ".debug_line_str", ".debug_addr", ".debug_ranges", ".debug_rnglists", ".debug_str_offsets"};
    return open_sections(reader, names, COUNT_OF(names));
}

void close_dwarf(Dwarf *dwarf)
{
    struct Elf *elf = dwarf_getelf(dwarf);
    dwarf_end(dwarf);
    elf_end(elf);
}

uint32_t object_section_at(const DwarfReader *reader, uint64_t address)
{
    uint32_t low = 0, high = reader->code_sections.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (reader->bases[reader->code_sections.items[middle]] <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? reader->code_sections.items[low - 1] : NO_INDEX;
}

uint32_t words_between(const DwarfReader *reader, uint32_t section, uint64_t start, uint64_t end,
                       Instruction **first)
{
    const CodeWords *code = &reader->image->code.items[section];
    uint64_t base = reader->bases[section];
    start = MAXIMUM(start, base);
    end = MINIMUM(end, base + 4 * (uint64_t)code->words.count);
    if (start >= end)
        return 0;
    *first = code->words.items + (start - base + 3) / 4;
    return (uint32_t)((end - base + 3) / 4 - (start - base + 3) / 4);
}

uint32_t source_file_of(const DwarfReader *reader, Dwarf_Files *files, size_t number)
{
    const char *name = dwarf_filesrc(files, number, NULL, NULL);
    const char *const *directories;
    size_t count;
    if (!name)
        return NO_INDEX;
    /* A table of version 5 has the compiler's directory as its first, and libdw puts that before the name. */
    if (dwarf_getsrcdirs(files, &directories, &count) == 0 && count && directories[0]) {
        size_t length = strlen(directories[0]);
        if (length && strncmp(name, directories[0], length) == 0 && name[length] == '/')
            name += length + 1;
    }
    return image_source_file(reader->image, name, strlen(name));
}

#endif
